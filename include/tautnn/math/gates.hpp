// tanh and sigmoid for recurrent layers, where each step waits for the one before.
//
// In float they are a ratio of two short polynomials, with half the latency of those in
// elementary.hpp, and an error below 4e-7. That is absolute for the sigmoid, which is all that a
// gate needs.
#pragma once

#include "tautnn/math/elementary.hpp"

namespace tautnn::math {
namespace internal {

/// Term n of a polynomial in x^2, for tanh(x / Divisor).
template <bool Numerator, int Divisor>
struct TanhRatio {
  // A minimax fit of tanh(x) / x up to 8.7, past which it rises through 1.
  static constexpr double term(int n) {
    constexpr double above[] = {1, 0.134032123, 0.00352193535, 2.10437069e-05, 1.39620074e-08};
    constexpr double below[] = {1, 0.467365369, 0.0259772126, 0.000332875147, 8.02386385e-07};
    double value = Numerator ? above[n] / (Divisor * Divisor) : below[n];
    for (int i = 0; i < n; ++i) value /= Divisor * Divisor;
    return value;
  }
};

/// tanh(x / Divisor) / Divisor.
template <int Divisor, class V>
TAUTNN_FN V tanh_by_ratio(V x) {
  const V limit = constant<V>(1.0 / Divisor), reach = constant<V>(12 * Divisor);
  const V x2 = at_most(x * x, reach * reach), x4 = x2 * x2;
  const V above =
      math::clamp(x, -reach, reach) * polynomial<TanhRatio<true, Divisor>, 0, 4>(x2, x4);
  return math::clamp(above / polynomial<TanhRatio<false, Divisor>, 0, 4>(x2, x4), -limit, limit);
}

}  // namespace internal

template <class V>
TAUTNN_FN V gate_tanh(V x) {
  if constexpr (internal::is_single<V>)
    return internal::tanh_by_ratio<1>(x);
  else
    return math::tanh(x);
}

template <class V>
TAUTNN_FN V gate_sigmoid(V x) {
  if constexpr (internal::is_single<V>)
    return internal::tanh_by_ratio<2>(x) + constant<V>(0.5);
  else
    return math::sigmoid(x);
}

}  // namespace tautnn::math
