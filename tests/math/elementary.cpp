#include "tautnn/math/elementary.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "tautnn/math/gates.hpp"
#include "tautnn/math/special.hpp"

namespace elementary_tests {

namespace math = tautnn::math;

static_assert(math::exp(0.0) == 1 && math::log(1.0F) == 0 && math::sigmoid(0.0F) == 0.5F);
static_assert(math::sqrt(144.0) == 12 && math::tanh(100.0) == 1);
static_assert(math::abs(math::exp(1.0) - 2.718281828459045) < 1e-15);

namespace {

/// `function` of `x` in a SIMD register where there is one.
template <class T, class Function>
T in_register(const Function& function, T x) {
#if TAUTNN_HAS_SIMD
  return function(math::simd::batch<T>(x)).get(0);
#else
  return function(x);
#endif
}

/// The largest relative error over [low, high] against the C library in long double, in epsilons.
template <class T, class Ours, class Exact>
long double worst_error(const Ours& ours, const Exact& exact, double low, double high) {
  long double worst = 0;
  for (int i = 0; i < 4001; ++i) {
    const auto x = static_cast<T>(low + (high - low) * (i + 0.37) / 4001);
    const long double expected = exact(static_cast<long double>(x));
    for (const T actual : {ours(x), in_register(ours, x)}) {
      const long double error = std::abs((actual - expected) / expected);
      if (!(error <= worst)) worst = std::isnan(error) ? 1 : error;
    }
  }
  return worst / std::numeric_limits<T>::epsilon();
}

const auto our_exp = [](auto x) { return math::exp(x); };
const auto our_log = [](auto x) { return math::log(x); };
const auto our_log1p = [](auto x) { return math::log1p(x); };
const auto our_tanh = [](auto x) { return math::tanh(x); };
const auto our_sigmoid = [](auto x) { return math::sigmoid(x); };
const auto our_softplus = [](auto x) { return math::softplus(x); };
const auto our_cdf = [](auto x) { return math::normal_cdf(x); };

}  // namespace

static_assert(math::floor(-0.5F) == -1 && math::trunc(-1e15 - 0.5) == -1e15);

TEST_CASE_TEMPLATE("rounding equals the C library's at every size", T, float, double) {
  const auto trunc = [](auto x) { return math::trunc(x); };
  const auto floor = [](auto x) { return math::floor(x); };
  const auto check = [](const auto& ours, T x, T expected) {
    CAPTURE(x);
    CHECK(math::to_bits(ours(x)) == math::to_bits(expected));
    CHECK(math::to_bits(in_register(ours, x)) == math::to_bits(expected));
  };
  for (int exponent = -2; exponent < 70; ++exponent) {
    const T power = std::ldexp(T{1}, exponent);
    for (const T size : {power, std::nextafter(power, T{0}), power * T{1.3F} + T{0.5F}}) {
      for (const T x : {size, -size}) {
        check(trunc, x, std::trunc(x));
        check(floor, x, std::floor(x));
      }
    }
  }
  for (const T x : {math::infinity<T>, -math::infinity<T>, math::not_a_number<T>}) {
    check(trunc, x, x);
    check(floor, x, x);
  }
}

TEST_CASE_TEMPLATE("elementary functions are within a few epsilons", T, float, double) {
  using Exact = long double;
  const auto exp = [](Exact x) { return std::exp(x); };
  const auto log = [](Exact x) { return std::log(x); };
  const auto log1p = [](Exact x) { return std::log1p(x); };
  const auto tanh = [](Exact x) { return std::tanh(x); };
  const auto sigmoid = [](Exact x) { return 1 / (1 + std::exp(-x)); };
  const auto softplus = [](Exact x) { return std::log1p(std::exp(x)); };
  const auto cdf = [](Exact x) { return std::erfc(-x / std::sqrt(2.0L)) / 2; };
  const bool single = sizeof(T) == 4;
  CHECK(worst_error<T>(our_exp, exp, single ? -86 : -707, single ? 88.7 : 709.7) < 2);
  CHECK(worst_error<T>(our_log, log, 0, 3) < 2);
  CHECK(worst_error<T>(our_log, log, 1, 1e30) < 2);
  CHECK(worst_error<T>(our_log, log, 1e-42, 1e-37) < 2);
  CHECK(worst_error<T>(our_log1p, log1p, -0.99, 3) < 4);
  CHECK(worst_error<T>(our_log1p, log1p, -1e-6, 1e-6) < 2);
  CHECK(worst_error<T>(our_tanh, tanh, -25, 25) < 3);
  CHECK(worst_error<T>(our_tanh, tanh, -1e-4, 1e-4) < 3);
  CHECK(worst_error<T>(our_sigmoid, sigmoid, -86, 100) < 3);
  CHECK(worst_error<T>(our_softplus, softplus, -80, 100) < 4);
  // Rounding x / sqrt 2 alone costs x^2 epsilons in the lower tail.
  CHECK(worst_error<T>(our_cdf, cdf, -3, 40) < 9 + 4);
}

TEST_CASE_TEMPLATE("elementary functions at their edges", T, float, double) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  const auto gives = [](const auto& function, T x, T expected) {
    const auto same = [&](T y) { return y == expected || (std::isnan(y) && std::isnan(expected)); };
    return same(function(x)) && same(in_register(function, x));
  };
  CHECK(gives(our_exp, -infinity, 0));
  CHECK(gives(our_exp, 1000, infinity));
  CHECK(gives(our_log, 0, -infinity));
  CHECK(gives(our_log, -1, nan));
  CHECK(gives(our_log, infinity, infinity));
  CHECK(gives(our_tanh, -infinity, -1));
  CHECK(gives(our_tanh, 0, 0));
  CHECK(gives(our_sigmoid, infinity, 1));
  CHECK(gives(our_sigmoid, -1000, 0));
  CHECK(gives(our_cdf, -infinity, 0));
  const auto passes_nan = [&](const auto&... each) { return (gives(each, nan, nan) && ...); };
  CHECK(passes_nan(our_exp, our_log, our_log1p, our_tanh, our_sigmoid, our_softplus, our_cdf));
  CHECK_FALSE(math::is_finite(nan));
  CHECK_FALSE(math::is_finite(-infinity));
  CHECK(math::is_finite(std::numeric_limits<T>::max()));
}

TEST_CASE_TEMPLATE("one value that is not finite is found, wherever it is", T, float, double) {
  using Limits = std::numeric_limits<T>;
  std::array<T, 300> values{Limits::max(), Limits::lowest(), Limits::denorm_min(), -T{0}};
  CHECK(math::all_finite(values.data(), values.size()));
  for (const T wrong :
       {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), -Limits::quiet_NaN()}) {
    for (const std::size_t place : {4U, 255U, 256U, 299U}) {
      values[place] = wrong;
      CHECK_FALSE(math::all_finite(values.data(), values.size()));
      CHECK(math::all_finite(values.data(), place));
      values[place] = 0;
    }
  }
}

TEST_CASE("the gates of recurrent layers are within 4.1e-7, and saturate exactly") {
  const auto gate_tanh = [](auto x) { return math::gate_tanh(x); };
  const auto gate_sigmoid = [](auto x) { return math::gate_sigmoid(x); };
  double worst = 0;
  for (int i = -100'000; i <= 100'000; ++i) {
    const float x = static_cast<float>(i) / 4001;
    const double tanh = std::tanh(double{x}), sigmoid = 1 / (1 + std::exp(-double{x}));
    worst = std::max(
        {worst, std::abs(gate_tanh(x) - tanh), std::abs(in_register(gate_tanh, x) - tanh),
         std::abs(gate_sigmoid(x) - sigmoid), std::abs(in_register(gate_sigmoid, x) - sigmoid)});
  }
  CHECK(worst < 4.1e-7);
  for (const float x : {30.0F, 1e30F, std::numeric_limits<float>::infinity()}) {
    CHECK(std::array{in_register(gate_tanh, x), in_register(gate_tanh, -x),
                     in_register(gate_sigmoid, x),
                     in_register(gate_sigmoid, -x)} == std::array{1.0F, -1.0F, 1.0F, 0.0F});
  }
  CHECK(std::isnan(in_register(gate_tanh, std::numeric_limits<float>::quiet_NaN())));
}

TEST_CASE_TEMPLATE("sin, cos, erf and pow agree with the C library", T, float, double) {
  using Exact = long double;
  // Relative errors mean nothing near a root of a sine, so these are raised by 2.
  const auto our_sin = [](auto x) { return math::sin(x) + decltype(x)(2); };
  const auto our_cos = [](auto x) { return math::cos(x) + decltype(x)(2); };
  for (const double reach : {7.0, 1e4}) {
    CHECK(worst_error<T>(our_sin, [](Exact x) { return std::sin(x) + 2; }, -reach, reach) < 2);
    CHECK(worst_error<T>(our_cos, [](Exact x) { return std::cos(x) + 2; }, -reach, reach) < 2);
  }
  CHECK(math::sin(T{1e-20F}) == T{1e-20F});
  CHECK(math::abs(math::sin(T{1e30F})) <= 1);
  CHECK(math::is_nan(math::cos(math::infinity<T>)));

  const auto our_erf = [](auto x) { return math::erf(x); };
  const auto erf = [](Exact x) { return std::erf(x); };
  CHECK(worst_error<T>(our_erf, erf, -7, 7) < 8);
  CHECK(worst_error<T>(our_erf, erf, -1e-5, 1e-5) < 2);

  for (const T n : {T{5}, T{-4}}) {
    const auto our_pow = [=](auto x) { return math::pow(x, decltype(x)(n)); };
    CHECK(worst_error<T>(our_pow, [=](Exact x) { return std::pow(x, Exact{n}); }, -9, 9) < 32);
  }
  CHECK(math::is_nan(math::pow(T{-2}, T{0.5})));
  CHECK(math::pow(T{0}, T{0}) == 1);
  CHECK(math::pow(T{0}, T{1.5}) == 0);
  CHECK(math::pow(T{0}, T{-1}) == math::infinity<T>);
}

}  // namespace elementary_tests
