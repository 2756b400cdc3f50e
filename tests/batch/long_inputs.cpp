// Sums over millions of terms, and the time and memory that long inputs take.
#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "tautnn/batch/training.hpp"
#include "tautnn/core.hpp"
#include "testing/allocations.hpp"

using namespace tautnn;

namespace {

/// Within 1e-5 of the value, however small.
doctest::Approx close_to(double value) { return doctest::Approx(value).epsilon(1e-5).scale(0); }

template <std::size_t Rank>
Tensor<float, Rank> filled(const std::size_t (&shape)[Rank], float value) {
  return Tensor<float, Rank>(std::to_array(shape), value);
}

template <class Net>
void check_against_stream(std::size_t steps) {
  const Model<Net> model{Seed{1}};
  Tensor<float, 3> x = filled({2, steps, 1}, 0);
  for (std::size_t i = 0; i < x.size(); ++i) x.data()[i] = std::sin(static_cast<float>(i % 977));
  const auto y = model(x * 1.0F);

  Stream stream{model};
  std::vector<float> streamed(steps);
  stream.process(std::span{x.data() + steps, steps}, streamed);
  const std::size_t outputs = y.size() / 2;
  float worst = 0;
  for (std::size_t i = 1; i <= outputs; ++i)
    worst = std::max(worst, std::abs(y.data()[y.size() - i] - streamed[steps - i]));
  CHECK(worst < 1e-5F);
}

/// The first step of one sequence, at every step. It is causal, but keeps nothing in `Carried`.
struct FirstStep : Layer<FirstStep> {
  static constexpr void forward(auto pass, auto x, auto y) {
    pass.assign(y, ops::rows(x, 0, ops::Index<1>{}));
  }
};

struct Doubled : Layer<Doubled> {
  static constexpr bool rowwise = true;
  static constexpr void forward(auto pass, auto x, auto y) { pass.assign(y, 2 * x); }
};

}  // namespace

TEST_CASE("every count of terms is summed once") {
  for (const std::size_t count : {0U, 1U, 64U, 65U, 1024U, 1025U, 1089U, 16384U, 16385U, 270000U}) {
    CHECK(ops::sum_of(count, std::size_t{0}, [](std::size_t i) { return i + 1; }) ==
          count * (count + 1) / 2);
  }
  const std::size_t past_the_top = (std::size_t{17} << 20) + 5;
  CHECK(ops::join_runs<1>(past_the_top, std::plus{},
                          [](std::size_t, std::size_t size) { return size; }) == past_the_top);
}

TEST_CASE("means over long axes are those of double precision") {
  const Tensor<float, 3> signal = filled({1, 1'000'000, 1}, 0.1F);
  Model<Sequential<TimeSeries<1>, GlobalAvgPool, Linear<1, 1, NoBias>>> pooled;
  pooled.set("1.weight", {1});
  CHECK(pooled(signal)(0, 0) == close_to(0.1));
  CHECK(Trainer{pooled, SGD{}}.forward(signal)(0, 0) == close_to(0.1));

  // So wide that it comes in thousands of pieces, of which the later ones are a little higher.
  Model<Sequential<TimeSeries<1>, Linear<1, 2048, NoBias>, GlobalAvgPool>> wide;
  wide.set("0.weight", xt::ones<float>({2048, 1}));
  Tensor<float, 3> stepped = filled({1, 200'000, 1}, 1);
  xt::view(stepped, 0, xt::range(100'000, 200'000)) = 1.0001F;
  CHECK(wide(stepped)(0, 7) == close_to(1.00005));

  const Tensor<float, 3> channel = filled({1, 1, 100'000}, 0.1F);
  CHECK(Model<Sequential<Shape<1, 100'000>, GlobalAvgPool>>{}(channel)(0, 0) == close_to(0.1));
  CHECK(Model<Sequential<Shape<1, 100'000>, AvgPool1d<100'000>>>{}(channel)(0, 0, 0) ==
        close_to(0.1));

  // All but the first element have a weight of 0.1 in the softmax.
  Tensor<> scores = filled({1, 1'000'001}, std::log(0.1F));
  scores(0, 0) = 0;
  CHECK(Model<Sequential<Shape<1'000'001>, Softmax>>{}(scores)(0, 0) == close_to(1 / 100'001.0));
}

TEST_CASE_TEMPLATE("a loss and its gradients over a long batch", Backend, Cpu, PureXtensor) {
  constexpr std::size_t rows = std::is_same_v<Backend, Cpu> ? 2'000'000 : 200'000;
  Model<Sequential<Linear<1, 2>>, float, Backend> model;
  model.set("0.weight", {1, 1});
  model.set("0.bias", {0, 0});
  Trainer trainer{model, SGD{}};
  const Tensor<> x = filled({rows, 1}, 0.3F), y = filled({rows, 2}, 0);
  const auto loss = mse_loss(trainer.forward(x), y);
  loss.backward();
  CHECK(loss.item() == close_to(0.09));
  CHECK(trainer.grad("0.bias")(1) == close_to(0.3));
  CHECK(trainer.grad("0.weight")(1, 0) == close_to(0.09));

  // Through spans, and added to the first.
  mse_loss(trainer.forward(std::span{x.data(), rows}), std::span{y.data(), 2 * rows}).backward();
  CHECK(trainer.grad("0.weight")(1, 0) == close_to(0.18));
}

TEST_CASE("an index that a long batch repeats, and a loss that sums by rows") {
  Model<Sequential<Shape<1>, Embedding<2, 2>, Flatten>> model;
  model.set("0.weight", {0, 0, 0, 0});
  Trainer trainer{model, SGD{}};
  const Tensor<> ones = filled({300'000, 1}, 1);
  const auto loss = cross_entropy(trainer.forward(ones), ones, {.weight = {1, 0.1}});
  loss.backward();
  CHECK(loss.item() == close_to(std::log(2)));
  CHECK(trainer.grad("0.weight")(1, 0) == close_to(0.5));
}

TEST_CASE_TEMPLATE("BatchNorm's statistics of mostly zeros", Channels, detail::Index<2>,
                   detail::Index<64>) {
  constexpr std::size_t rows = 100'000;
  Tensor<> x = filled({rows, Channels::value}, 0);
  for (std::size_t row = 0; row < rows; row += 5) xt::row(x, static_cast<int>(row)) = 0.7F;
  Model<Sequential<BatchNorm1d<Channels::value, 1e-5, 1.0>>> model;
  Trainer trainer{model, SGD{}};
  mse_loss(trainer.forward(x), x).backward();
  trainer.step();
  CHECK(model.get("0.running_mean")(1) == close_to(0.14));
  CHECK(model.get("0.running_var")(1) == close_to(0.49 * 0.16 * rows / (rows - 1)));
}

TEST_CASE("a long sequence goes in pieces, with its state carried on") {
  check_against_stream<Sequential<CausalConv1d<1, 8, 3, Dilation<5>>, LSTM<8, 8>, Linear<8, 1>>>(
      50'003);
  check_against_stream<Sequential<GRU<1, 8>, LastStep, Linear<8, 1>>>(50'003);

  // Step i is i, so each piece has another mean.
  const Tensor<float, 3> ramp = xt::reshape_view(xt::arange<float>(400'002), {2, 200'001, 1});
  const Tensor<> means = Model<Sequential<TimeSeries<1>, GlobalAvgPool>>{}(ramp);
  CHECK(means(0, 0) == close_to(100'000));
  CHECK(means(1, 0) == close_to(300'001));
  CHECK(Model<Sequential<TimeSeries<1>, FirstStep>>{}(ramp)(1, 200'000, 0) == 200'001);
}

TEST_CASE("inference takes its input, its output and a fixed amount of memory") {
  const Model<Sequential<GRU<1, 8>, Doubled, GlobalAvgPool>> series;
  const Tensor<float, 3> signal = filled({1, 50'000, 1}, 0.1F);
  CHECK(testing::bytes_allocated_in([&] { series(signal); }) < 1'000'000);

  using Small = Sequential<Shape<1, 64, 64>, Conv2d<1, 8, 3>, GlobalAvgPool>;
  const Model<Small> images;
  const Tensor<float, 4> batch = filled({8, 1, 64, 64}, 0.1F);
  CHECK(testing::bytes_allocated_in([&] { images(batch); }) < 2 * scratch_bytes<Small>);
}

TEST_CASE("large images, which go one by one, give what the reference gives") {
  using Net = Sequential<Shape<1, 64, 64>, Conv2d<1, 8, 3>, GlobalAvgPool>;
  const Model<Net> model{Seed{1}};
  const Tensor<float, 4> x = xt::reshape_view(xt::arange<float>(3 * 4096), {3, 1, 64, 64});
  const Tensor<> expected = Model<Net, float, PureXtensor>{model}(x / 4096);
  CHECK(xt::allclose(model(x / 4096), expected, 1e-5, 1e-6));
}
