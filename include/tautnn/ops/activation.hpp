// The base of element-wise activations.
#pragma once

#include "tautnn/formulas/expression.hpp"
#include "tautnn/graph/layer.hpp"

namespace tautnn {
namespace detail {

template <class A>
struct ActivationValue {
  static constexpr bool cheap = A::cheap;

  template <class V>
  TAUTNN_FN V operator()(V x) const {
    return A::value(x);
  }
};

/// A gradient times the slope at `at`, which is the output if the activation can work from that.
template <class A>
struct ActivationGradient {
  static constexpr bool cheap = A::cheap;

  template <class V>
  TAUTNN_FN V operator()(V gradient, V at) const {
    if constexpr (SlopeFromOutput<A>) {
      return gradient * A::slope_from_output(at);
    } else {
      return gradient * A::slope(at);
    }
  }
};

}  // namespace detail

/// An activation derives from `Activation<itself>` and gives `value(x)` and either
/// `slope_from_output(y)` or `slope(x)`, as static TAUTNN_FN templates. With the first, training
/// can fuse it into the layer before.
template <class Self>
struct Activation : Layer<Self> {
  static constexpr bool fuses = true;
  static constexpr Order order = Order::any;
  /// Says that the formulas are a few instructions, which kernels may then unroll.
  static constexpr bool cheap = false;

  static constexpr void forward(auto pass, auto x, auto y) {
    pass.assign(y, ops::map(detail::ActivationValue<Self>{}, x));
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    if constexpr (detail::SlopeFromOutput<Self>) {
      pass.assign(x.grad(), ops::map(detail::ActivationGradient<Self>{}, y.grad(), y));
    } else {
      pass.assign(x.grad(), ops::map(detail::ActivationGradient<Self>{}, y.grad(), x));
    }
  }
};

}  // namespace tautnn
