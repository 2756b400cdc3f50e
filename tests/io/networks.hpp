// The networks of the stored samples and of PyTorch's files. They must never change.
#pragma once

#include "tautnn/core.hpp"

namespace stored {

using namespace tautnn;

/// The twin of the class in tools/make_weight_fixtures.py.
struct Nested {
  using Input = Shape<3>;
  MinMax<3> scaler;
  Sequential<Linear<3, 4>, Sequential<BatchNorm1d<4>, ReLU>, Dropout<0.2>> body;
  Linear<4, 4> blocks[2];
  LayerNorm<4> norm;
  Linear<4, 2, NoBias> head;

  constexpr auto forward(auto x) const {
    auto h = body(scaler(x));
    for (const auto& block : blocks) h = h + tanh(block(h));
    return head(norm(h));
  }
};

/// With Nested, it calls every layer of version 1, so that no label can change unnoticed.
struct Assorted {
  using Input = Shape<2>;
  Standardize<2> scaler;
  Linear<2, 2> linear;
  BatchNorm1d<4, 1e-3> batch_norm;
  LayerNorm<4, 1e-3> layer_norm;
  InverseMinMax<4> range;
  InverseStandardize<4> deviation;

  constexpr auto forward(auto x) const {
    const auto h = linear(scaler(x));
    const auto joined = cat(sigmoid(h) * gelu(h) - silu(h), leaky_relu(h) + elu<0.5>(softplus(h)));
    return deviation(range(softmax(batch_norm(joined)) + log_softmax(layer_norm(joined))));
  }
};

}  // namespace stored
