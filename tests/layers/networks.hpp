// Networks that hold every layer between them. tools/make_fixtures.py has their PyTorch twins. They
// share one width, because each new width compiles every formula again.
#pragma once

#include <array>
#include <cstddef>

#include "tautnn/core.hpp"

namespace networks {

using namespace tautnn;

inline constexpr std::size_t width = 6;
using Row = Shape<width>;
using Square = Linear<width, width>;

/// Each activation follows a Linear, which takes it in. The shortcuts keep gradients large.
template <class... Activations>
using Activated = Sequential<Residual<Square, Activations>...>;
using ActivationTypes = Activated<ReLU, Sigmoid, Tanh, LeakyReLU<>, ELU<>, GELU, SiLU, Softplus>;

/// All read one value, so none is fused, and `mix` gives each another weight in the result.
struct ActivationFunctions {
  using Input = Row;
  Square first, mix;

  constexpr auto forward(auto x) const {
    const auto h = first(x);
    auto y = relu(h);
    for (const auto next : {sigmoid(h), tanh(h), leaky_relu<0.2>(h), elu<0.5>(h), gelu(h), silu(h),
                            softplus(h), softmax(h), log_softmax(h)}) {
      y = mix(y) + next;
    }
    return y;
  }
};

using Normalised =
    Sequential<Standardize<width>, BatchNorm1d<width>, Square, MinMax<width>,
               BatchNorm1d<width, 0.01, 0.3>, ReLU, Linear<width, width, NoBias>, LayerNorm<width>,
               Dropout<0.0>, InverseMinMax<width>, Square, InverseStandardize<width>>;

struct Gate {
  Square gate;
  constexpr auto forward(auto x) const { return x * sigmoid(gate(x)); }
};

struct Branches {
  using Input = Row;
  Square shared, unused;
  Square blocks[2];
  std::array<Gate, 2> gates;
  Sequential<Sequential<Square, ReLU>, Square, Gate> body;
  BatchNorm1d<width> norm;
  Linear<3 * width, width> head;

  constexpr auto forward(auto x) const {
    const auto before = shared(x);
    auto h = relu(before) - before;
    h = norm(h + h);
    for (const auto& block : blocks) h += shared(tanh(block(h)));
    for (const auto& gate : gates) h -= gate.forward(norm(h));
    h = tanh(h);
    h *= h;
    return head(cat(h, body(before), h));
  }
};

using RankTwo = Sequential<Shape<2, width>, Square, LayerNorm<width, 0.1>,
                           Linear<width, width, NoBias>, Residual<Square, Softmax>, LogSoftmax>;

/// One Dropout, called twice.
struct DroppedTwice {
  using Input = Row;
  Square linear;
  Dropout<0.3> drop;

  constexpr auto forward(auto x) const {
    const auto h = linear(x);
    return drop(h) + drop(h);
  }
};

}  // namespace networks
