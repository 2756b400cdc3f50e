// Dropout.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/formulas/expression.hpp"
#include "tautnn/graph/layer.hpp"
#include "tautnn/graph/number.hpp"
#include "tautnn/math/random.hpp"

namespace tautnn {
namespace detail {

/// Element i of a mask: zero if its draw is among the lowest `dropped` of 2^31.
template <class T, class Source>
struct DropoutMask {
  Source random;
  std::uint32_t dropped;
  T scale;

  TAUTNN_FN T operator()(std::size_t i) const {
    return random.bits32(static_cast<std::uint32_t>(i)) / 2 < dropped ? T{0} : scale;
  }
};

}  // namespace detail

/// In training, zeroes each element with probability `P` and scales the rest by 1 / (1 - P). It
/// costs nothing in inference.
template <Number P = Number{0.5}>
struct Dropout : detail::BuiltIn<Dropout<P>> {
  static constexpr double p = P.value();
  static_assert(p >= 0 && p <= 1, "tautnn: Dropout's probability must be between 0 and 1");

  template <class S>
  using Saved = Scratch<PerRow<S::columns>>;
  static constexpr bool fuses = true;
  static constexpr Order order = Order::any;
  static constexpr Idle idle = Idle::in_inference;
  static constexpr auto label() { return layer_label("Dropout", p); }

  template <class Pass, class X>
  static constexpr void forward(Pass pass, X x, auto y) {
    if constexpr (Pass::training) {
      using T = typename X::Element;
      constexpr auto dropped = static_cast<std::uint32_t>(p * 0x1p31);
      constexpr auto scale = static_cast<T>(1 / (p < 1 ? 1 - p : 1));
      const auto [mask] = pass.saved();
      using Mask = detail::DropoutMask<T, decltype(pass.random_in_engine())>;
      pass.generate(mask, Mask{pass.random_in_engine(), dropped, scale});
      pass.assign(y, x * mask);
    } else {
      pass.assign(y, x);
    }
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    const auto [mask] = pass.saved();
    pass.assign(x.grad(), y.grad() * mask);
  }
};

}  // namespace tautnn
