// The operations on values that become members of the network.
//
// Images and signals are [samples, channels, positions...], and weights are in PyTorch's layouts.
// A bias, or a norm's weight, is plain arithmetic here. A pass moves it into the layer.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "importer/graph/value.hpp"

namespace tautnn::importer {

using Window = std::vector<Slide>;

/// Each of `results(sample)`, joined over the samples.
Values for_each_sample(std::size_t samples, const std::function<Values(std::size_t)>& results);

/// Pads so that there is a window for each stride of `size` positions.
void pad_to_same(Slide& slide, std::size_t size, bool odd_one_last);
void share_padding(Slide& slide, std::size_t total, bool odd_one_last);

/// Along the last axis.
Value linear(const Value& x, const Tensor& weight);
/// The rows of `table`, which may have any number of further axes.
Value embedding(const Value& indices, const Tensor& table);
Value prelu(const Value& x, const Value& slope);

/// One number for each channel, in a shape that broadcasts to `x`.
Value per_channel(const Value& numbers, const Value& x);
Value convolution(const Value& x, const Tensor& weight, const Window& window, std::size_t groups);
Value transposed_convolution(const Value& x, const Tensor& weight, const Window& window,
                             std::size_t groups);

struct Pooling {
  bool is_max = false, ceil_mode = false, counts_padding = false;
};
Value pool(const Value& x, const Window& window, Pooling pooling);
/// `nn.Upsample` of the positions to `sizes`, with options such as "LinearMode".
Value upsample(const Value& x, const Dims& sizes, std::vector<std::string> options);
/// Position `i` along axis `a` of the result lies at `places[a][i]` of `x`. Unless it
/// `interpolates`, those are whole numbers. PyTorch's places make it an Upsample.
Value resize(const Value& x, const std::vector<Numbers>& places, bool interpolates);

struct BatchNorm {
  Value weight, bias, mean, variance;
  double eps, momentum;
};
Value batch_norm(const Value& x, const BatchNorm& norm);
Value instance_norm(const Value& x, const Value& weight, const Value& bias, double eps);
/// Over the last axis. Without `centred` it is an RMSNorm.
Value layer_norm(const Value& x, double eps, bool centred = true);

/// One level of a GRU or an LSTM.
struct Recurrent {
  std::string name;
  /// Each has the directions as its first axis. The biases may be absent.
  Tensor weight_ih, weight_hh, bias_ih, bias_hh;
  std::vector<std::string> options;
};
/// From [samples, steps, features], and perhaps states of [samples, directions, hidden], to the
/// output of [samples, steps, directions * hidden] and the last states.
Values recurrent(const Value& x, const Values& states, const Recurrent& layer);

}  // namespace tautnn::importer
