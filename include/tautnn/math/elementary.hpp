// exp, log and their relatives, without branches or tables, from the operations in lanes.hpp.
//
// The standard library's cannot run at compile time or on registers, and pull errno into firmware.
// These are within a few units in the last place, pass NaN on, and flush subnormal results to zero.
// No intermediate value overflows, so they also hold under -ffast-math.
#pragma once

#include <cstddef>
#include <limits>

#include "tautnn/math/lanes.hpp"

namespace tautnn::math {
namespace internal {

template <class V>
inline constexpr bool is_single = sizeof(Scalar<V>) == 4;

template <class V>
inline constexpr int mantissa_bits = is_single<V> ? 23 : 52;

template <class V>
inline constexpr int exponent_bias = is_single<V> ? 127 : 1023;

/// exp(x) and 1 / exp(x) are normal numbers while |x| is at most this.
template <class V>
inline constexpr double exp_limit = is_single<V> ? 86.5 : 707.5;

// ln 2 in two parts. The first has few bits, so its product with an exponent is exact.
inline constexpr double ln2_high = 0.693145751953125;
inline constexpr double ln2_low = 1.42860682030941723212e-6;

/// The sum of Series::term(n) * x^(n - First), for n from First to Last. Even and odd powers form
/// separate chains, which halves the latency.
template <class Series, int First, int Last, class V>
TAUTNN_FN V polynomial(V x, V x_squared) {
  constexpr double even = Series::term(First);
  if constexpr (First == Last) {
    return constant<V>(even);
  } else {
    constexpr double odd = Series::term(First + 1);
    const V pair = multiply_add(x, constant<V>(odd), constant<V>(even));
    if constexpr (First + 1 == Last) {
      return pair;
    } else {
      return multiply_add(polynomial<Series, First + 2, Last>(x, x_squared), x_squared, pair);
    }
  }
}

struct ExpSeries {
  static constexpr double term(int n) { return n == 0 ? 1 : term(n - 1) / n; }
};

/// A minimax fit of exp(r) - 1 for |r| up to ln(2) / 2, with a relative error of 1.8e-8.
struct ExpSingleFit {
  static constexpr double term(int n) {
    constexpr double terms[] = {
        0, 1, 0.49999997, 0.166665435, 0.0416672006, 0.00836658571, 0.00138825097};
    return terms[n];
  }
};

/// Padé's exp(r) is P(r) / P(-r). These are the terms of P's even powers, or of its odd ones.
template <int Degree, int Odd>
struct PadeSeries {
  static constexpr double of_power(int k) {
    return k == 0 ? 1 : of_power(k - 1) * (Degree - k + 1) / ((2 * Degree - k + 1) * k);
  }
  static constexpr double term(int n) { return of_power(2 * n + Odd); }
};

struct AtanhSeries {
  static constexpr double term(int n) { return 1.0 / (2 * n + 1); }
};

// Chebyshev fits of erfc(z) exp(z^2) / t in 2t - 1, where t = 2 / (2 + z), for z up to 28.
struct ErfcSingleFit {
  static constexpr double term(int n) {
    constexpr double terms[] = {0.510791356,     0.343580307,    0.139735805,   0.0182218643,
                                -0.0107522837,   -0.00324428567, 0.00153126937, 0.00043197216,
                                -0.000302131915, -3.7270472e-5,  4.34049508e-5};
    return terms[n];
  }
};

struct ErfcDoubleFit {
  static constexpr double term(int n) {
    constexpr double terms[] = {
        0.51079135262101148,    0.3435803422069072,     0.13973604627802911,
        0.018221115753228479,   -0.010755330944785661,  -0.0032395925269390732,
        0.0015453060290439301,  0.00041864792577831428, -0.00033153672591439913,
        -1.7184822727523002e-5, 7.2235029508573679e-5,  -1.7079110475233636e-5,
        -1.0845789467804893e-5, 8.0760946192197361e-6,  -5.7223504060430801e-7,
        -1.8562937978630757e-6, 1.0255951632364767e-6,  4.8118076641168563e-8,
        -3.2718957040835648e-7, 1.1884132491613595e-7,  4.2936449110394253e-8,
        -3.4770309030613237e-8, 2.8760167500651217e-10, 2.692285766892147e-9};
    return terms[n];
  }
};

/// A power of two, and what is left of a number beside it.
template <class V>
struct SplitExp {
  V power, rest;
};

/// exp(x) = 2^Lower * power * exp(rest), where |rest| is at most ln(2) / 2. `x` is NaN or has a
/// normal exponential.
template <int Lower = 0, class V>
TAUTNN_FN SplitExp<V> reduce_exp(V x) {
  // Floats of this size are whole numbers, so the sum rounds, and has the exponent in its last
  // bits.
  constexpr auto rounder =
      static_cast<Scalar<V>>((is_single<V> ? 0x1.8p23 : 0x1.8p52) + exponent_bias<V> - Lower);
  const auto bits = to_bits(multiply_add(x, constant<V>(1.4426950408889634), V(rounder)));
  // As integers, because -ffast-math would cancel a float that is added and subtracted.
  const V n = from_integer<V>(bits - to_bits(rounder));
  return {from_bits<V>(shift<mantissa_bits<V>>(bits)),
          multiply_add(n, constant<V>(-ln2_low), multiply_add(n, constant<V>(-ln2_high), x))};
}

/// The same, with exp(x) = 2^Lower * power * (1 + rest).
template <int Lower = 0, class V>
TAUTNN_FN SplitExp<V> split_exp(V x) {
  using Series = std::conditional_t<is_single<V>, ExpSingleFit, ExpSeries>;
  const auto [power, r] = reduce_exp<Lower>(x);
  const V r2 = r * r;
  return {power, multiply_add(polynomial<Series, 2, (is_single<V> ? 6 : 13)>(r, r2), r2, r)};
}

/// log((1 + s) / (1 - s)) for |s| <= 0.172.
template <class V>
TAUTNN_FN V twice_atanh(V s) {
  const V s2 = s * s;
  const V twice = s + s;
  constexpr int last = is_single<V> ? 4 : 10;
  return multiply_add(twice * s2, polynomial<AtanhSeries, 1, last>(s2, s2 * s2), twice);
}

}  // namespace internal

template <class V>
TAUTNN_FN V exp(V x) {
  const V low = constant<V>(-internal::exp_limit<V>);
  const V high = constant<V>(internal::is_single<V> ? 88.7228 : 709.7827);
  const auto [half_power, rest] = internal::split_exp<1>(math::clamp(x, low, high));
  V half = multiply_add(rest, half_power, half_power);
  // This keeps -ffast-math from doubling the power first, which may overflow.
  if constexpr (TAUTNN_ASSUMES_FINITE) half = math::abs(half);
  const V y = half + half;
  return passing_nan(
      x, math::select(x < low, constant<V>(0), math::select(x > high, V(infinity<Scalar<V>>), y)));
}

/// exp(x) - 1 for x <= 0, accurate near zero.
template <class V>
TAUTNN_FN V expm1_of_negative(V x) {
  const auto [power, rest] = internal::split_exp(at_least(x, constant<V>(-40)));
  return multiply_add(power, rest, power - constant<V>(1));
}

template <class V>
TAUTNN_FN V tanh(V x) {
  // A negative argument keeps the result at exactly 1 once it saturates.
  const V e = expm1_of_negative(math::abs(x) * constant<V>(-2));
  const V one = constant<V>(1);
  const V magnitude = math::select(e <= -one, one, e / (constant<V>(-2) - e));
  return passing_nan(x, math::select(x < constant<V>(0), -magnitude, magnitude));
}

/// 1 / (1 + exp(-x)).
template <class V>
TAUTNN_FN V sigmoid(V x) {
  const V limit = constant<V>(internal::exp_limit<V>);
  const auto [power, r] = internal::reduce_exp(math::clamp(-x, constant<V>(-40), limit));
  // exp(r) as a ratio is shorter than as a polynomial, and shares the one division.
  constexpr int degree = internal::is_single<V> ? 3 : 6;
  const V r2 = r * r, r4 = r2 * r2;
  const V even = internal::polynomial<internal::PadeSeries<degree, 0>, 0, degree / 2>(r2, r4);
  const V odd =
      r * internal::polynomial<internal::PadeSeries<degree, 1>, 0, (degree - 1) / 2>(r2, r4);
  V y = (even - odd) / multiply_add(power, even + odd, even - odd);
  // -ffast-math may estimate the quotient.
  if constexpr (TAUTNN_ASSUMES_FINITE) y = at_most(y, constant<V>(1));
  return passing_nan(x, math::select(x < -limit, constant<V>(0), y));
}

template <class V>
TAUTNN_FN V log(V x) {
  using Limits = std::numeric_limits<Scalar<V>>;
  using Integer = Bits<Scalar<V>>;
  constexpr int digits = internal::mantissa_bits<V>;
  constexpr auto smallest = Limits::min();
  const V zero = constant<V>(0), one = constant<V>(1);

  // x = m 2^n, with m between sqrt(1/2) and sqrt(2).
  const auto subnormal = x < V(smallest);
  const V normal = math::abs(x) * math::select(subnormal, constant<V>(0x1p54), one);
  const Integer root_half = to_bits(constant<Scalar<V>>(0.70710678118654752));
  const auto offset = to_bits(normal) - root_half;
  const V m = from_bits<V>((offset & Integer{(Integer{1} << digits) - 1}) + root_half);
  const V n =
      from_integer<V>(shift<-digits>(offset)) - math::select(subnormal, constant<V>(54), zero);

  const V small_part =
      multiply_add(n, constant<V>(internal::ln2_low), internal::twice_atanh((m - one) / (m + one)));
  const V y = multiply_add(n, constant<V>(internal::ln2_high), small_part);
  const V outside = math::select(x < zero, V(not_a_number<Scalar<V>>), V(-infinity<Scalar<V>>));
  return passing_nan(
      x, math::select(x <= zero, outside, math::select(x <= V(largest<Scalar<V>>), y, x)));
}

/// log(1 + x), accurate near zero.
template <class V>
TAUTNN_FN V log1p(V x) {
  const V bound = constant<V>(0.25);
  const V near = math::clamp(x, -bound, bound);
  return math::select(math::abs(x) < bound, internal::twice_atanh(near / (constant<V>(2) + near)),
                      math::log(constant<V>(1) + x));
}

/// log(1 + exp(x)).
template <class V>
TAUTNN_FN V softplus(V x) {
  return at_least(x, constant<V>(0)) + math::log1p(math::exp(-math::abs(x)));
}

/// The standard normal distribution function, (1 + erf(x / sqrt 2)) / 2.
template <class V>
TAUTNN_FN V normal_cdf(V x) {
  using Fit =
      std::conditional_t<internal::is_single<V>, internal::ErfcSingleFit, internal::ErfcDoubleFit>;
  constexpr int last = internal::is_single<V> ? 10 : 23;
  const V one = constant<V>(1);
  const V z = at_most(math::abs(x) * constant<V>(0.70710678118654752), constant<V>(28));
  const V half_t = one / (constant<V>(2) + z);
  const V u = multiply_add(half_t, constant<V>(4), -one);
  const V tail = math::exp(-z * z) * half_t * internal::polynomial<Fit, 0, last>(u, u * u);
  return math::select(x < constant<V>(0), tail, one - tail);
}

}  // namespace tautnn::math
