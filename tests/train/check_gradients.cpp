// check_gradients must pass a user's right layers, and find each kind of mistake in wrong ones.
#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <limits>
#include <string>

#include "tautnn/core.hpp"

using namespace tautnn;

namespace {

enum class Mistake : std::uint8_t { none, input, parameter, forgotten, not_a_number };

/// y = gain x.
template <Mistake Made>
struct Gain : Layer<Gain<Made>> {
  using Input = Shape<3>;
  static constexpr std::array state{State{"gain", {3}, Init::constant(1)}};

  static constexpr void forward(auto pass, auto x, auto y, auto gain) { pass.assign(y, x * gain); }

  static constexpr void backward(auto pass, auto x, auto y, auto gain) {
    // The first mistake is invisible while the gain has its start value.
    if constexpr (Made == Mistake::input) {
      pass.assign(x.grad(), y.grad());
    } else {
      pass.assign(x.grad(), y.grad() * gain * (Made == Mistake::not_a_number ? nan : 1));
    }
    if constexpr (Made != Mistake::forgotten) {
      pass.column_sums(gain.grad(), y.grad() * x * (Made == Mistake::parameter ? 1.001 : 1));
    }
  }

  static constexpr double nan = std::numeric_limits<double>::quiet_NaN();
};

template <bool Right>
struct Softsign : Activation<Softsign<Right>> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return x / (V(1) + math::abs(x));
  }

  template <class V>
  static TAUTNN_FN V slope_from_output(V y) {
    return math::square(V(1) - (Right ? math::abs(y) : y));
  }
};

template <class L>
std::string verdict() {
  const GradientCheck check = check_gradients<Sequential<Shape<3>, L>>();
  return check ? "passed" : check.worst;
}

}  // namespace

TEST_CASE("check_gradients passes a user's right layers") {
  CHECK(verdict<Gain<Mistake::none>>() == "passed");
  CHECK(verdict<Softsign<true>>() == "passed");
}

TEST_CASE("check_gradients names the gradient that is wrong") {
  CHECK(verdict<Gain<Mistake::input>>() == "input");
  CHECK(verdict<Gain<Mistake::not_a_number>>() == "input");
  CHECK(verdict<Gain<Mistake::parameter>>() == "0.gain");
  CHECK(verdict<Gain<Mistake::forgotten>>() == "0.gain");
  CHECK(verdict<Softsign<false>>() == "input");
}
