// Small networks, each wired so that one shortcut of the engine would be wrong: replacing a
// gradient that it must add to, fusing an activation, or skipping a step.
#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "testing/differences.hpp"
#include "testing/fixtures.hpp"

using namespace tautnn;
using namespace testing;

namespace {

template <class In, class L>
struct CalledTwice {
  using Input = In;
  L layer;

  constexpr auto forward(auto x) const { return layer(x) * layer(sigmoid(x)); }
};

/// Each pooling needs the input in another order than the caller's.
struct ReorderedTwice {
  using Input = Shape<2, 4>;

  constexpr auto forward(auto x) const { return MaxPool1d<2>{}(x)*AvgPool1d<2>{}(x); }
};

/// Both gradients of the product go to one value, through an activation that the Linear takes in.
struct Squared {
  using Input = Shape<2>;
  Linear<2, 2> linear;

  constexpr auto forward(auto x) const {
    const auto h = tanh(linear(x));
    return h * h;
  }
};

/// Only one side of the product leads back to a parameter.
template <bool LayerFirst>
struct OneSided {
  using Input = Shape<1>;
  Linear<1, 1, NoBias> linear;

  constexpr auto forward(auto x) const { return LayerFirst ? linear(x) * x : x * linear(x); }
};

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

/// The weight after a step of rate 1/8 from 2, on one sample with the target 0.
template <class Net, class Frozen = Freeze<>>
float weight_after_step(const char* key, float x) {
  Model<Net> model;
  model.set(key, {2});
  Trainer trainer{model, SGD{.lr = 0.125}, Frozen{}};
  mse_loss(trainer.forward(std::array{x}), std::array{0.F}).backward();
  trainer.step();
  std::array<float, 1> weight{};
  model.get(key, weight);
  return weight[0];
}

}  // namespace

TEST_CASE("a shared layer of any kind adds up the gradients of its calls") {
  check_differences<CalledTwice<TimeSeries<2>, GRU<2, 2>>>();
  check_differences<CalledTwice<TimeSeries<2>, LSTM<2, 2>>>();
  check_differences<CalledTwice<TimeSeries<2>, CausalConv1d<2, 2, 2, Groups<2>>>>();
  check_differences<CalledTwice<Shape<2, 4>, Conv1d<2, 4, 2, Groups<2>>>>();
  check_differences<CalledTwice<Shape<3>, LayerNorm<3>>>();
}

TEST_CASE("a value adds up the gradients of its readers") {
  check_differences<ReorderedTwice>();
  check_differences<Squared>();
}

TEST_CASE("a gradient passes through either side of a join") {
  // The loss is (w x^2)^2, whose slope at w = 2 and x = 1 is 4.
  CHECK(weight_after_step<OneSided<true>>("linear.weight", 1) == 1.5F);
  CHECK(weight_after_step<OneSided<false>>("linear.weight", 1) == 1.5F);
}

TEST_CASE("activations in a row all apply") {
  using AfterLinear = Sequential<Linear<1, 1, NoBias>, Tanh, Sigmoid>;
  using Alone = Sequential<Shape<1>, Tanh, Sigmoid, Tanh>;
  Model<AfterLinear> model;
  model.set("0.weight", {2});
  check_close("after a Linear", model(std::array{0.5F}), {logistic(std::tanh(1))});
  check_close("alone", Model<Alone>{}(std::array{1.F}), {std::tanh(logistic(std::tanh(1)))});
  check_differences<AfterLinear>();
  check_differences<Alone>();
}

TEST_CASE("activations stay outside a layer that reads its output or slices its input") {
  using AfterSoftmax = Sequential<Shape<2>, Softmax, Tanh>;
  check_close("after a Softmax", Model<AfterSoftmax>{}(std::array{1.F, 0.F}),
              {std::tanh(logistic(1)), std::tanh(logistic(-1))});
  check_differences<AfterSoftmax>();
  check_differences<
      Sequential<Shape<2, 4>, AvgPool1d<2>, Tanh, Conv1d<2, 4, 2, Groups<2>>, Tanh>>();
}

TEST_CASE("a network of nothing but idle layers passes its input on") {
  using Idlers = Sequential<Shape<2, 2>, Dropout<0.5>, Flatten>;
  const std::array<float, 4> x{1, 2, 3, 4};
  CHECK(Model<Idlers>{}(x) == x);
  check_differences<Sequential<Shape<2, 2>, Flatten>>();
}

TEST_CASE("a frozen BatchNorm trains on one row") {
  // With eps = 3 it halves its input, so the loss is (w x / 2)^2, and the slope at x = 2 is 4.
  using Net = Sequential<Linear<1, 1, NoBias>, BatchNorm1d<1, 3.0>>;
  CHECK(weight_after_step<Net, Freeze<"1">>("0.weight", 2) == 1.5F);
}
