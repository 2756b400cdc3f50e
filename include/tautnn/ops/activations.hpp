// PyTorch's element-wise activations, as types for a Sequential and as functions for forward().
#pragma once

#include "tautnn/graph/number.hpp"
#include "tautnn/math/elementary.hpp"
#include "tautnn/math/gates.hpp"
#include "tautnn/ops/activation.hpp"

namespace tautnn {

/// max(x, 0). NaN stays NaN.
struct ReLU : Activation<ReLU> {
  static constexpr bool cheap = true;

  template <class V>
  static TAUTNN_FN V value(V x) {
    return math::at_least(x, V(0));
  }

  template <class V>
  static TAUTNN_FN V slope_from_output(V y) {
    return math::select(y > V(0), V(1), V(0));
  }
};

/// 1 / (1 + exp(-x)).
struct Sigmoid : Activation<Sigmoid> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return math::sigmoid(x);
  }

  template <class V>
  static TAUTNN_FN V slope_from_output(V y) {
    return y * (V(1) - y);
  }
};

/// The hyperbolic tangent.
struct Tanh : Activation<Tanh> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return math::gate_tanh(x);
  }

  template <class V>
  static TAUTNN_FN V slope_from_output(V y) {
    return V(1) - y * y;
  }
};

/// x where it is positive, and `NegativeSlope` times x elsewhere: `LeakyReLU<>`, `LeakyReLU<0.2>`.
template <Number NegativeSlope = Number{0.01}>
struct LeakyReLU : Activation<LeakyReLU<NegativeSlope>> {
  static constexpr double negative_slope = NegativeSlope.value();
  static_assert(negative_slope >= 0, "tautnn: LeakyReLU's negative slope cannot be below 0");
  static constexpr bool cheap = true;
  static constexpr auto label() { return layer_label("LeakyReLU", negative_slope); }

  template <class V>
  static TAUTNN_FN V value(V x) {
    if constexpr (negative_slope <= 1)
      return math::at_least(x, x * math::constant<V>(negative_slope));
    else
      return x * slope_from_output(x);
  }

  template <class V>
  static TAUTNN_FN V slope_from_output(V y) {
    return math::select(y > V(0), V(1), math::constant<V>(negative_slope));
  }
};

/// x where it is positive, and `Alpha` (exp(x) - 1) elsewhere: `ELU<>`, `ELU<0.5>`.
template <Number Alpha = Number{1.0}>
struct ELU : Activation<ELU<Alpha>> {
  static constexpr double alpha = Alpha.value();
  static_assert(alpha >= 0, "tautnn: ELU's alpha cannot be below 0");
  static constexpr auto label() { return layer_label("ELU", alpha); }

  template <class V>
  static TAUTNN_FN V value(V x) {
    const V below = math::constant<V>(alpha) * math::expm1_of_negative(math::at_most(x, V(0)));
    return math::select(x > V(0), x, below);
  }

  template <class V>
  static TAUTNN_FN V slope_from_output(V y) {
    return math::select(y > V(0), V(1), y + math::constant<V>(alpha));
  }
};

/// x times the normal distribution function of x: PyTorch's default, exact form.
struct GELU : Activation<GELU> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return x * math::normal_cdf(x);
  }
};

/// x sigmoid(x).
struct SiLU : Activation<SiLU> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return x * math::sigmoid(x);
  }
};

/// log(1 + exp(x)).
struct Softplus : Activation<Softplus> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return math::softplus(x);
  }

  template <class V>
  static TAUTNN_FN V slope_from_output(V y) {
    return -math::expm1_of_negative(-y);
  }
};

/// x limited to the range from 0 to 6.
struct ReLU6 : Activation<ReLU6> {
  static constexpr bool cheap = true;

  template <class V>
  static TAUTNN_FN V value(V x) {
    return math::clamp(x, V(0), V(6));
  }

  template <class V>
  static TAUTNN_FN V slope_from_output(V y) {
    return math::select(y < V(6), ReLU::slope_from_output(y), V(0));
  }
};

/// (x + 3) / 6, limited to the range from 0 to 1.
struct Hardsigmoid : Activation<Hardsigmoid> {
  static constexpr bool cheap = true;

  template <class V>
  static TAUTNN_FN V value(V x) {
    const V ramp = (x + V(3)) * math::constant<V>(1.0 / 6);
    return math::passing_nan(x,
                             math::select(x <= V(-3), V(0), math::select(x >= V(3), V(1), ramp)));
  }
};

/// x Hardsigmoid(x).
struct Hardswish : Activation<Hardswish> {
  static constexpr bool cheap = true;

  template <class V>
  static TAUTNN_FN V value(V x) {
    return x * Hardsigmoid::value(x);
  }
};

/// x tanh(softplus(x)).
struct Mish : Activation<Mish> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return x * math::tanh(math::softplus(x));
  }
};

// The same, for a class model's forward(). They are templates, so that tanh and ::tanh get along.
// clang-format off
template <class S> constexpr auto relu(Value<S> x) { return ReLU{}(x); }
template <class S> constexpr auto sigmoid(Value<S> x) { return Sigmoid{}(x); }
template <class S> constexpr auto tanh(Value<S> x) { return Tanh{}(x); }
template <class S> constexpr auto gelu(Value<S> x) { return GELU{}(x); }
template <class S> constexpr auto silu(Value<S> x) { return SiLU{}(x); }
template <class S> constexpr auto softplus(Value<S> x) { return Softplus{}(x); }
template <class S> constexpr auto relu6(Value<S> x) { return ReLU6{}(x); }
template <class S> constexpr auto hardsigmoid(Value<S> x) { return Hardsigmoid{}(x); }
template <class S> constexpr auto hardswish(Value<S> x) { return Hardswish{}(x); }
template <class S> constexpr auto mish(Value<S> x) { return Mish{}(x); }
template <Number NegativeSlope = Number{0.01}, class S>
constexpr auto leaky_relu(Value<S> x) { return LeakyReLU<NegativeSlope>{}(x); }
template <Number Alpha = Number{1.0}, class S>
constexpr auto elu(Value<S> x) { return ELU<Alpha>{}(x); }
// clang-format on

}  // namespace tautnn
