// Dual numbers: a value and its rate of change. A formula that is written for any `V` gives its own
// slope when it runs on these. At a kink the slope is PyTorch's.
#pragma once

#include <type_traits>

#include "tautnn/math/elementary.hpp"
#include "tautnn/math/special.hpp"

namespace tautnn::math {

template <class V>
struct Dual {
  V value, tangent;

  TAUTNN_FN Dual(V at, V rate) : value(at), tangent(rate) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  TAUTNN_FN Dual(Number number) : value(constant<V>(number)), tangent(constant<V>(0)) {}

  // clang-format off
  TAUTNN_FN Dual operator-() const { return {-value, -tangent}; }
  template <class Other> TAUTNN_FN Dual& operator+=(Other other) { return *this = *this + other; }
  template <class Other> TAUTNN_FN Dual& operator-=(Other other) { return *this = *this - other; }
  template <class Other> TAUTNN_FN Dual& operator*=(Other other) { return *this = *this * other; }
  template <class Other> TAUTNN_FN Dual& operator/=(Other other) { return *this = *this / other; }
  // clang-format on
};

template <class V>
struct LaneTraits<Dual<V>> {
  using Scalar = math::Scalar<V>;
  static constexpr std::size_t count = 1;
};

template <class T>
inline constexpr bool is_dual = false;
template <class V>
inline constexpr bool is_dual<Dual<V>> = true;

template <class A, class B>
concept EitherDual = is_dual<A> || is_dual<B>;

template <class A, class B>
using ValueOf = decltype(std::conditional_t<is_dual<A>, A, B>::value);

/// `x` changing at this `rate`, or staying as it is.
template <bool Varies, class V>
TAUTNN_FN auto varying_if(V x, [[maybe_unused]] V rate) {
  if constexpr (Varies)
    return Dual<V>{x, rate};
  else
    return x;
}

/// The value of a dual number, a `V` or a plain number.
template <class V, class X>
TAUTNN_FN V value_as(X x) {
  if constexpr (is_dual<X>)
    return x.value;
  else if constexpr (std::is_arithmetic_v<X>)
    return constant<V>(x);
  else
    return x;
}

template <class V, class X>
TAUTNN_FN V tangent_as([[maybe_unused]] X x) {
  if constexpr (is_dual<X>)
    return x.tangent;
  else
    return constant<V>(0);
}

// A side that does not vary adds no term: zero times an infinite value would be NaN.

template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN Dual<V> operator+(A a, B b) {
  const V sum = value_as<V>(a) + value_as<V>(b);
  if constexpr (!is_dual<A>)
    return {sum, b.tangent};
  else if constexpr (!is_dual<B>)
    return {sum, a.tangent};
  else
    return {sum, a.tangent + b.tangent};
}

template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN Dual<V> operator-(A a, B b) {
  if constexpr (is_dual<B>)
    return a + -b;
  else
    return a + -value_as<V>(b);
}

template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN Dual<V> operator*(A a, B b) {
  const V x = value_as<V>(a), y = value_as<V>(b);
  if constexpr (!is_dual<A>)
    return {x * y, x * b.tangent};
  else if constexpr (!is_dual<B>)
    return {x * y, a.tangent * y};
  else
    return {x * y, a.tangent * y + x * b.tangent};
}

template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN Dual<V> operator/(A a, B b) {
  const V y = value_as<V>(b), ratio = value_as<V>(a) / y;
  if constexpr (!is_dual<A>)
    return {ratio, -(ratio * b.tangent) / y};
  else if constexpr (!is_dual<B>)
    return {ratio, a.tangent / y};
  else
    return {ratio, (a.tangent - ratio * b.tangent) / y};
}

// clang-format off
template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN auto operator<(A a, B b) { return value_as<V>(a) < value_as<V>(b); }
template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN auto operator<=(A a, B b) { return value_as<V>(a) <= value_as<V>(b); }
template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN auto operator>(A a, B b) { return value_as<V>(a) > value_as<V>(b); }
template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN auto operator>=(A a, B b) { return value_as<V>(a) >= value_as<V>(b); }
template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN auto operator==(A a, B b) { return value_as<V>(a) == value_as<V>(b); }
template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN auto operator!=(A a, B b) { return value_as<V>(a) != value_as<V>(b); }
// clang-format on

template <class Condition, class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN Dual<V> select(Condition condition, A if_true, B if_false) {
  return {math::select(condition, value_as<V>(if_true), value_as<V>(if_false)),
          math::select(condition, tangent_as<V>(if_true), tangent_as<V>(if_false))};
}

template <class V>
TAUTNN_FN Dual<V> at_least(Dual<V> x, Dual<V> bound) {
  return {at_least(x.value, bound.value), math::select(x < bound, bound.tangent, x.tangent)};
}

template <class V>
TAUTNN_FN Dual<V> at_most(Dual<V> x, Dual<V> bound) {
  return {at_most(x.value, bound.value), math::select(x > bound, bound.tangent, x.tangent)};
}

template <class V>
TAUTNN_FN Dual<V> nan_or(Dual<V> x, Dual<V> otherwise) {
  return {math::nan_or(x.value, otherwise.value), math::nan_or(x.value, otherwise.tangent)};
}

template <class V>
TAUTNN_FN Dual<V> passing_nan(Dual<V> x, Dual<V> result) {
  return {passing_nan(x.value, result.value), result.tangent};
}

template <class V>
TAUTNN_FN Dual<V> multiply_add(Dual<V> a, Dual<V> b, Dual<V> c) {
  return a * b + c;
}

/// `tangent` of a function of `x`, or 0 where `x` does not vary, however steep the function is.
template <class V>
TAUTNN_FN V if_varying(Dual<V> x, V tangent) {
  return math::select(x.tangent == V(0), V(0), tangent);
}

/// The chain rule, for a function of `x` that has this value and slope.
template <class V>
TAUTNN_FN Dual<V> chain(Dual<V> x, V value, V slope) {
  return {value, x.tangent * slope};
}

// clang-format off
template <class V> TAUTNN_FN Dual<V> sign(Dual<V> x) { return {math::sign(x.value), V(0)}; }
template <class V> TAUTNN_FN Dual<V> trunc(Dual<V> x) { return {math::trunc(x.value), V(0)}; }
template <class V> TAUTNN_FN Dual<V> floor(Dual<V> x) { return {math::floor(x.value), V(0)}; }
template <class V> TAUTNN_FN Dual<V> abs(Dual<V> x) { return chain(x, math::abs(x.value), math::sign(x.value)); }
template <class V> TAUTNN_FN Dual<V> square(Dual<V> x) { return chain(x, x.value * x.value, x.value + x.value); }
template <class V> TAUTNN_FN Dual<V> log(Dual<V> x) { return {math::log(x.value), if_varying(x, x.tangent / x.value)}; }
template <class V> TAUTNN_FN Dual<V> log1p(Dual<V> x) { return {math::log1p(x.value), if_varying(x, x.tangent / (V(1) + x.value))}; }
template <class V> TAUTNN_FN Dual<V> softplus(Dual<V> x) { return chain(x, math::softplus(x.value), math::sigmoid(x.value)); }
template <class V> TAUTNN_FN Dual<V> expm1_of_negative(Dual<V> x) { return chain(x, math::expm1_of_negative(x.value), math::exp(x.value)); }
template <class V> TAUTNN_FN Dual<V> sin(Dual<V> x) { return chain(x, math::sin(x.value), math::cos(x.value)); }
template <class V> TAUTNN_FN Dual<V> cos(Dual<V> x) { return chain(x, math::cos(x.value), -math::sin(x.value)); }
// clang-format on

template <class V>
TAUTNN_FN Dual<V> sqrt(Dual<V> x) {
  const V y = math::sqrt(x.value);
  return {y, if_varying(x, x.tangent / (y + y))};
}

template <class V>
TAUTNN_FN Dual<V> exp(Dual<V> x) {
  const V y = math::exp(x.value);
  return chain(x, y, y);
}

template <class V>
TAUTNN_FN Dual<V> tanh(Dual<V> x) {
  const V y = math::tanh(x.value);
  return chain(x, y, V(1) - y * y);
}

template <class V>
TAUTNN_FN Dual<V> sigmoid(Dual<V> x) {
  const V y = math::sigmoid(x.value);
  return chain(x, y, y * (V(1) - y));
}

template <class V>
TAUTNN_FN Dual<V> normal_cdf(Dual<V> x) {
  const V density = math::exp(x.value * x.value * V(-0.5F)) * constant<V>(0.39894228040143268);
  return chain(x, math::normal_cdf(x.value), density);
}

template <class V>
TAUTNN_FN Dual<V> erf(Dual<V> x) {
  return chain(x, math::erf(x.value),
               math::exp(-x.value * x.value) * constant<V>(internal::two_over_root_pi));
}

template <class A, EitherDual<A> B, class V = ValueOf<A, B>>
TAUTNN_FN Dual<V> pow(A base, B exponent) {
  const V x = value_as<V>(base), n = value_as<V>(exponent), y = math::pow(x, n), zero = V(0);
  V tangent = zero;
  if constexpr (is_dual<A>)
    tangent =
        if_varying(base, base.tangent * math::select(n == zero, zero, n * math::pow(x, n - V(1))));
  if constexpr (is_dual<B>) {
    const V slope = y * math::log(x);
    tangent = tangent +
              if_varying(exponent,
                         exponent.tangent *
                             math::select(x == zero, math::select(n < zero, slope, zero), slope));
  }
  return {y, tangent};
}

}  // namespace tautnn::math
