// check_gradients must pass a user's right layers, and find each kind of mistake in wrong ones.
#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <tuple>

#include "tautnn/core.hpp"

namespace check_gradients_tests {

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

/// y = x + 0.00001 gain x, so the gain's gradient is faint beside the outputs.
template <bool Right>
struct FaintGain : Layer<FaintGain<Right>> {
  static constexpr std::array state{State{"gain", {3}, Init::constant(1)}};

  static constexpr void forward(auto pass, auto x, auto y, auto gain) {
    pass.assign(y, x + 1e-5 * gain * x);
  }

  static constexpr void backward(auto pass, auto x, auto y, auto gain) {
    pass.assign(x.grad(), y.grad() * (1 + 1e-5 * gain));
    pass.column_sums(gain.grad(), y.grad() * x * (Right ? 1e-5 : 1.01e-5));
  }
};

/// Makes every gradient before it tiny.
struct Shrink : Layer<Shrink> {
  static constexpr void forward(auto pass, auto x, auto y) { pass.assign(y, x * 1e-12); }
  static constexpr void backward(auto pass, auto x, auto y) {
    pass.assign(x.grad(), y.grad() * 1e-12);
  }
};

/// Costs its input four digits, which the size of the outputs does not show once a norm follows.
struct Lift : Layer<Lift> {
  static constexpr void forward(auto pass, auto x, auto y) { pass.assign(y, x + 1e4); }
  static constexpr void backward(auto pass, auto x, auto y) { pass.assign(x.grad(), y.grad()); }
};

template <class... Layers>
std::string verdict(GradientCheckOptions options = {}) {
  const GradientCheck check = check_gradients<Sequential<Shape<3>, Layers...>>(options);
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

TEST_CASE("check_gradients measures each tensor by the size of its own gradients") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    const GradientCheckOptions options{.seed = {seed}};
    CHECK(verdict<FaintGain<true>>(options) == "passed");
    CHECK(verdict<FaintGain<false>>(options) == "0.gain");
    CHECK(verdict<Gain<Mistake::none>, Shrink>(options) == "passed");
    CHECK(verdict<Gain<Mistake::parameter>, Shrink>(options) == "0.gain");
  }
}

TEST_CASE("check_gradients takes neither rounding nor a kink for a mistake") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    // The true gradient of the bias is zero.
    CHECK(verdict<Linear<3, 3>, BatchNorm1d<3>>({.seed = {seed}}) == "passed");
    CHECK(verdict<Linear<3, 3>, Lift, BatchNorm1d<3>>({.seed = {seed}}) == "passed");
    // About one input in twelve is within this step of zero.
    CHECK(verdict<ReLU>({.seed = {seed}, .step = 0.1}) == "passed");
  }
}

namespace {

/// The first input has an index beside two numbers. Only the second meets the layer under test.
template <bool Right>
struct TwoOfEach {
  using Input = Inputs<TimeSeries<3>, TimeSeries<3>>;
  Embedding<5, 2> table;
  Softsign<Right> squash;

  constexpr auto forward(auto first, auto second) const {
    auto mixed = table(narrow<-1, 0, 1>(first)) * narrow<-1, 1, 2>(first);
    return std::tuple{last_step(mixed), sum<-1>(squash(second))};
  }
};

}  // namespace

TEST_CASE("every input and output is checked") {
  CHECK(check_gradients<TwoOfEach<true>>().passed);
  const GradientCheck wrong = check_gradients<TwoOfEach<false>>();
  CHECK(!wrong.passed);
  CHECK(std::string{wrong.worst} == "input 1");
}

}  // namespace check_gradients_tests
