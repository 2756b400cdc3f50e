// PyTorch's element-wise functions, for a forward().
#pragma once

#include <concepts>

#include "tautnn/ops/arithmetic.hpp"

namespace tautnn {
namespace detail {

template <class Self>
struct CostlyMap : Map<Self> {
  static constexpr bool cheap = false;
};

// clang-format off
struct Exp : CostlyMap<Exp> {
  static TAUTNN_FN auto value(auto x) { return math::exp(x); }
  static TAUTNN_FN auto slope_from_output(auto y) { return y; }
};
struct Log : CostlyMap<Log> { static TAUTNN_FN auto value(auto x) { return math::log(x); } };
struct Sin : CostlyMap<Sin> { static TAUTNN_FN auto value(auto x) { return math::sin(x); } };
struct Cos : CostlyMap<Cos> { static TAUTNN_FN auto value(auto x) { return math::cos(x); } };
struct Erf : CostlyMap<Erf> { static TAUTNN_FN auto value(auto x) { return math::erf(x); } };
struct Pow : CostlyMap<Pow> { static TAUTNN_FN auto value(auto a, auto b) { return math::pow(a, b); } };
struct Trunc : CostlyMap<Trunc> { static TAUTNN_FN auto value(auto x) { return math::trunc(x); } };
struct Floor : CostlyMap<Floor> { static TAUTNN_FN auto value(auto x) { return math::floor(x); } };
struct Sqrt : Map<Sqrt> { static TAUTNN_FN auto value(auto x) { return math::sqrt(x); } };
struct Abs : Map<Abs> { static TAUTNN_FN auto value(auto x) { return math::abs(x); } };
struct Square : Map<Square> { static TAUTNN_FN auto value(auto x) { return math::square(x); } };
struct Cube : Map<Cube> { static TAUTNN_FN auto value(auto x) { return math::square(x) * x; } };
// clang-format on

struct Detach : Map<Detach> {
  static constexpr unsigned constant_operands = 0b1;
  static constexpr Idle idle = Idle::in_inference;
  static TAUTNN_FN auto value(auto x) { return x; }
};

/// The mean where neither is larger: a tie shares the gradient, and NaN comes through.
template <class A, class B>
TAUTNN_FN auto first_if(auto first, auto second, A a, B b) {
  const auto tie = a * math::constant<A>(0.5) + b * math::constant<B>(0.5);
  return math::select(first, a, math::select(second, b, tie));
}

struct Maximum : Map<Maximum> {
  static TAUTNN_FN auto value(auto a, auto b) { return first_if(a > b, a < b, a, b); }
};

struct Minimum : Map<Minimum> {
  static TAUTNN_FN auto value(auto a, auto b) { return first_if(a<b, a> b, a, b); }
};

struct Clamp : Map<Clamp> {
  template <class V>
  static TAUTNN_FN V value(V x, V low, V high) {
    return math::clamp(x, low, high);
  }

  static TAUTNN_FN auto value(auto x, auto low, auto high) {
    const auto raised = math::select(x < low, low, x);
    return math::select(raised > high, high, raised);
  }
};

}  // namespace detail

// They are templates, so that they get along with the C library's.
// clang-format off
template <class S> constexpr auto exp(Value<S> x) { return detail::Exp{}(x); }
template <class S> constexpr auto log(Value<S> x) { return detail::Log{}(x); }
template <class S> constexpr auto sqrt(Value<S> x) { return detail::Sqrt{}(x); }
template <class S> constexpr auto sin(Value<S> x) { return detail::Sin{}(x); }
template <class S> constexpr auto cos(Value<S> x) { return detail::Cos{}(x); }
template <class S> constexpr auto erf(Value<S> x) { return detail::Erf{}(x); }
template <class S> constexpr auto abs(Value<S> x) { return detail::Abs{}(x); }
template <class S> constexpr auto trunc(Value<S> x) { return detail::Trunc{}(x); }
template <class S> constexpr auto floor(Value<S> x) { return detail::Floor{}(x); }
template <class S> constexpr auto square(Value<S> x) { return detail::Square{}(x); }

/// The same value, through which no gradient goes back.
template <class S> constexpr auto detach(Value<S> x) { return detail::Detach{}(x); }

template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto minimum(const A& a, const B& b) { return detail::apply_map<detail::Minimum>(a, b); }
template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto maximum(const A& a, const B& b) { return detail::apply_map<detail::Maximum>(a, b); }
// clang-format on

/// `x` limited to the range from `low` to `high`, which are numbers or values.
template <class S, detail::IsOperand Low, detail::IsOperand High>
constexpr auto clamp(Value<S> x, const Low& low, const High& high) {
  return detail::apply_map<detail::Clamp>(x, low, high);
}

/// Either side may be a plain number. The usual exponents take no logarithm.
template <class A, class B>
  requires detail::MapOperands<A, B>
constexpr auto pow(const A& base, const B& exponent) {
  if constexpr (!detail::IsValue<B>) {
    const auto n = static_cast<double>(exponent);
    const auto x = detail::as_value(base);
    if (n == 1) return x;
    if (n == 2) return square(x);
    if (n == 3) return detail::Cube{}(x);
    if (n == 0.5) return sqrt(x);
    if (n == -0.5) return 1 / sqrt(x);
    if (n == -1) return 1 / x;
    if (n == -2) return 1 / square(x);
  }
  return detail::apply_map<detail::Pow>(base, exponent);
}

}  // namespace tautnn
