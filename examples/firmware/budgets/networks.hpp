// The networks whose size and speed are measured, and their input.
#pragma once

#include <array>
#include <cstddef>
#include <tautnn/core.hpp>

namespace budgets {

using namespace tautnn;

using Pima = Sequential<Linear<8, 12>, ReLU, Linear<12, 8>, ReLU, Linear<8, 1>, Sigmoid>;
using PimaDropout = Sequential<Linear<8, 12>, ReLU, Dropout<>, Linear<12, 8>, Dropout<>, ReLU,
                               Linear<8, 1>, Sigmoid>;
using Wide = Sequential<Linear<16, 64>, ReLU, Linear<64, 64>, ReLU, Linear<64, 4>>;
using Deep = Sequential<Linear<9, 31>, Tanh, Linear<31, 29>, Tanh, Linear<29, 23>, Tanh,
                        Linear<23, 19>, Tanh, Linear<19, 17>, Tanh, Linear<17, 13>, Tanh,
                        Linear<13, 11>, Tanh, Linear<11, 7>, Softmax>;
using Mixed = Sequential<Linear<10, 32>, BatchNorm1d<32>, GELU, Residual<Linear<32, 32>, SiLU>,
                         LayerNorm<32>, Linear<32, 16>, ELU<>, Linear<16, 8>, Softplus,
                         Linear<8, 8>, Tanh, Linear<8, 3>, LogSoftmax>;
using Large = Sequential<Linear<64, 512>, ReLU, Linear<512, 512>, ReLU, Linear<512, 10>>;
using Filter = Sequential<Conv2d<16, 16, 3, Padding<1>, Groups<16>>, ReLU>;
using Depthwise = Sequential<Shape<16, 10, 10>, Filter, Filter, Filter, GlobalAvgPool>;

using Cnn = Sequential<Shape<3, 15, 15>, Conv2d<3, 6, 3, Padding<1>>, ReLU, MaxPool2d<2>,
                       Conv2d<6, 10, 3>, ReLU, Flatten, Linear<250, 5>>;

inline constexpr std::size_t max_size = 1600;

inline constexpr auto input = [] {
  std::array<float, max_size> values{};
  for (std::size_t i = 0; i < max_size; ++i) values[i] = static_cast<float>(i * 7 % 11) / 4 - 1;
  return values;
}();

/// What an image knows about its network. The empty image has no outputs.
struct Subject {
  std::size_t outputs, weight_bytes, multiply_adds;
  /// The input, the output and `scratch_bytes`.
  std::size_t planned_bytes;
  const float* host_output;
};

extern const Subject subject;
void infer(const float* x, float* y);

}  // namespace budgets
