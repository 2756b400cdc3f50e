// sin, cos, erf, pow and rounding, in the manner of elementary.hpp.
#pragma once

#include <type_traits>

#include "tautnn/math/elementary.hpp"

namespace tautnn::math {
namespace internal {

inline constexpr double two_over_root_pi = 1.12837916709551257;

/// sin(x) / x, in powers of x^2.
struct SineSeries {
  static constexpr double term(int n) { return n == 0 ? 1 : -term(n - 1) / (2 * n * (2 * n + 1)); }
};

/// erf(x) / x, in powers of x^2.
struct ErfSeries {
  static constexpr double term(int n) {
    return n == 0 ? two_over_root_pi : -term(n - 1) * (2 * n - 1) / (n * (2 * n + 1));
  }
};

template <class V>
struct WholePart {
  /// `parity` is 1 for an even number, and -1 for an odd one.
  V whole, parity;
};

/// Of a number that is not negative. From 2^30 on, and for NaN, it is that of 2^30.
template <class V>
TAUTNN_FN WholePart<V> whole_part(V x) {
  const V limit = constant<V>(0x1p30);
  const auto n = to_integer(math::select(x < limit, x, limit));
  return {from_integer<V>(n), V(1) - V(2) * from_integer<V>(n & Bits<Scalar<V>>{1})};
}

/// sin(x - turns * pi), where that angle is at most pi / 2. pi comes in three parts, of which the
/// first two have so few bits that their products are exact.
template <class V>
TAUTNN_FN V sine_of_rest(V x, V turns) {
  V r = multiply_add(turns, constant<V>(-3.140625), x);
  r = multiply_add(turns, constant<V>(-9.67502593994140625e-4), r);
  r = multiply_add(turns, constant<V>(-1.50995799097837643e-7), r);
  r = math::clamp(r, constant<V>(-1.75), constant<V>(1.75));
  const V r2 = r * r;
  const V y =
      multiply_add(r * r2, polynomial<SineSeries, 1, is_single<V> ? 6 : 11>(r2, r2 * r2), r);
  return passing_nan(x, math::select(x <= V(largest<Scalar<V>>), math::clamp(y, V(-1), V(1)),
                                     V(not_a_number<Scalar<V>>)));
}

inline constexpr double one_over_pi = 0.318309886183790672;

/// `x` rounded towards zero, or `Down`. From 1 / epsilon on, every number is whole already.
template <bool Down, class V>
TAUTNN_FN V rounded(V x) {
  const V limit = constant<V>(is_single<V> ? 0x1p23 : 0x1p52);
  const auto has_fraction = math::abs(x) < limit;
  const V inside = math::select(has_fraction, x, V(0));
  V whole = V(0);
  if constexpr (is_single<V>) {
    whole = from_integer<V>(to_integer(inside));
  } else {  // In two parts, since the conversions take 31 bits.
    const V high = from_integer<V>(to_integer(inside * V(0x1p-26))) * V(0x1p26);
    whole = high + from_integer<V>(to_integer(inside - high));
  }
  if constexpr (Down) whole = whole - math::select(whole > inside, V(1), V(0));
  // A zero keeps its sign.
  whole = from_bits<V>(to_bits(whole) | (to_bits(x) ^ to_bits(math::abs(x))));
  return passing_nan(x, math::select(has_fraction, whole, x));
}

}  // namespace internal

// In float, sin and cos are within 1e-6 for |x| up to 10^4. Beyond that, the error grows to what a
// rounding of x would cause.

template <class V>
TAUTNN_FN V sin(V x) {
  const V size = math::abs(x);
  const auto [turns, parity] =
      internal::whole_part(multiply_add(size, constant<V>(internal::one_over_pi), V(0.5F)));
  return internal::sine_of_rest(size, turns) * math::select(x < V(0), -parity, parity);
}

template <class V>
TAUTNN_FN V cos(V x) {
  const V size = math::abs(x);
  const auto [turns, parity] = internal::whole_part(size * constant<V>(internal::one_over_pi));
  return internal::sine_of_rest(size, turns + V(0.5F)) * -parity;
}

template <class V>
TAUTNN_FN V erf(V x) {
  const V half = V(0.5F), small = math::clamp(x, -half, half), s2 = small * small;
  constexpr int last = internal::is_single<V> ? 6 : 12;
  const V tail = normal_cdf(math::abs(x) * constant<V>(-1.41421356237309505));
  const V size = V(1) - (tail + tail);
  return passing_nan(
      x, math::select(math::abs(x) < half,
                      small * internal::polynomial<internal::ErfSeries, 0, last>(s2, s2 * s2),
                      math::select(x < V(0), -size, size)));
}

template <class V>
TAUTNN_FN V trunc(V x) {
  return internal::rounded<false>(x);
}

template <class V>
TAUTNN_FN V floor(V x) {
  return internal::rounded<true>(x);
}

/// A negative base needs a whole exponent, and gives NaN otherwise.
template <class V>
  requires(Real<V> || lane_count<V> > 1)
TAUTNN_FN V pow(V base, V exponent) {
  const V size = math::exp(exponent * math::log(math::abs(base))), steps = math::abs(exponent);
  const auto [whole, parity] = internal::whole_part(steps);
  const V of_negative = math::select(at_most(steps, constant<V>(0x1p30)) == whole, size * parity,
                                     V(not_a_number<Scalar<V>>));
  return math::select(exponent == V(0), V(1), math::select(base < V(0), of_negative, size));
}

}  // namespace tautnn::math
