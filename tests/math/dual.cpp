#include "tautnn/math/dual.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <initializer_list>

namespace dual_tests {

namespace math = tautnn::math;
using Dual = math::Dual<double>;

// PyTorch's slopes at kinks.
static_assert(math::abs(Dual{0, 1}).tangent == 0);
static_assert(math::clamp(Dual{2, 1}, Dual(0), Dual(2)).tangent == 1);
static_assert(math::pow(Dual{-2, 1}, 0.0).tangent == 0);

TEST_CASE("a side that does not vary adds no term") {
  CHECK((Dual{math::infinity<double>, 1} * 2).tangent == 2);
  CHECK(math::sqrt(Dual(0)).tangent + math::log(Dual(0)).tangent == 0);
  CHECK(math::pow(Dual{-2, 1}, Dual(3)).tangent == doctest::Approx(12));
  CHECK(math::pow(0.0, Dual{2, 1}).tangent == 0);
}

TEST_CASE("dual numbers give the slopes of finite differences") {
  const auto check = [](const char* name, auto function) {
    CAPTURE(name);
    for (const double x : {-0.7, -0.1, 0.3, 0.9}) {
      constexpr double step = 1e-6;
      const Dual y = function(Dual{x, 3});
      CHECK(std::abs(y.value - function(x)) < 1e-14);
      CHECK(std::abs(y.tangent / 3 - (function(x + step) - function(x - step)) / (2 * step)) <
            1e-8);
    }
  };
  check("arithmetic", [](auto x) { return (2 - x) * x / (x + 3) - 1 / (x * x + 1) + -x / 4; });
  check("in place", [](auto x) {
    auto y = x;
    return (((y += 2) *= x) -= 0.5) /= x + 1;
  });
  check("multiply_add", [](auto x) { return math::multiply_add(x, x, math::square(x)); });
  check("roots", [](auto x) { return math::sqrt(math::abs(x)) * math::sign(x); });
  check("exp", [](auto x) { return math::exp(x) + math::expm1_of_negative(x - 1); });
  check("log", [](auto x) { return math::log(x + 2) + math::log1p(x); });
  check("tanh", [](auto x) { return math::tanh(x) + 2 * math::sigmoid(x) + math::softplus(x); });
  check("normal", [](auto x) { return math::normal_cdf(x) + math::erf(x); });
  check("circle", [](auto x) { return math::sin(x) + 2 * math::cos(x); });
  check("pow", [](auto x) { return math::pow(x + 1, x) + math::pow(x, 3.0) + math::pow(2.0, x); });
  check("bounds", [](auto x) { return math::at_least(x, -x * x) + math::at_most(x, x * x); });
  check("select", [](auto x) { return math::select(x > 0, x * x, 1.0); });
}

}  // namespace dual_tests
