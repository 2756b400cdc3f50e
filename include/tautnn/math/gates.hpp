// The tanh of the Tanh layer and of recurrent gates, and those gates' sigmoid.
//
// In float they are a ratio of two short polynomials, with half the latency of those in
// elementary.hpp, and an error below 4.1e-7. That is absolute for the sigmoid, which is all that a
// gate needs.
#pragma once

#include "tautnn/math/elementary.hpp"

namespace tautnn::math {
namespace internal {

/// tanh(x / Divisor) / Divisor, for a power of two, which scales the terms exactly.
template <int Divisor, class V>
TAUTNN_FN V tanh_by_ratio(V x) {
  constexpr double unit = Divisor * Divisor;
  const V limit = constant<V>(1.0 / Divisor), reach = constant<V>(12 * Divisor);
  const V s = at_most(x * x, reach * reach);
  // A minimax fit of tanh(x) / x up to 8.7, past which it rises through 1. Both sides are of degree
  // four in s. As two quadratics each, they take the fewest multiplications in a row and in all.
  const V first =
      multiply_add(s + constant<V>(1331.71375 * unit), s, constant<V>(13048.4111 * unit * unit));
  const V second =
      multiply_add(multiply_add(s, constant<V>(0.0174006 / unit), constant<V>(3.05378222)), s,
                   constant<V>(95.5121918 * unit));
  const V third =
      multiply_add(s + constant<V>(73.4952545 * unit), s, constant<V>(175.254669 * unit * unit));
  const V fourth =
      multiply_add(s + constant<V>(341.361176 * unit), s, constant<V>(7111.26416 * unit * unit));
  // Past its reach the ratio grows with x. Constant evaluation and -ffast-math forbid an overflow.
  if constexpr (lane_count<V> == 1 || TAUTNN_ASSUMES_FINITE) x = math::clamp(x, -reach, reach);
  return math::clamp(x * first * second / (third * fourth), -limit, limit);
}

}  // namespace internal

template <class V>
TAUTNN_FN V gate_tanh(V x) {
  if constexpr (internal::is_single<V>)
    return internal::tanh_by_ratio<1>(math::unwrapped(x));
  else
    return math::tanh(x);
}

template <class V>
TAUTNN_FN V gate_sigmoid(V x) {
  if constexpr (internal::is_single<V>)
    return V(internal::tanh_by_ratio<2>(math::unwrapped(x))) + constant<V>(0.5);
  else
    return math::sigmoid(x);
}

}  // namespace tautnn::math
