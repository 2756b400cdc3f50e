// The rules of several inputs and outputs, of sums of losses, and of users' losses.
#include "train/heads.hpp"

#include <array>
#include <filesystem>
#include <span>
#include <vector>

#include "tautnn/io/checkpoint.hpp"
#include "testing/allocations.hpp"
#include "testing/misuse.hpp"

namespace training_checks {

TEST_CASE_TEMPLATE_INVOKE(heads_suite, Cpu, PureXtensor);

namespace {

using Problem = HeadsProblem<Cpu>;

std::span<const float> span_of(const auto& tensor) { return {tensor.data(), tensor.size()}; }

int backward_passes = 0;

struct Counter : Layer<Counter> {
  static void forward(auto pass, auto x, auto y) { pass.assign(y, x); }
  static void backward(auto pass, auto x, auto y) {
    ++backward_passes;
    pass.assign(x.grad(), y.grad());
  }
};

/// y = 2 x, on x = 1, 3 against 0, 2. The errors are 2 and 4, so the mean squared error has slope
/// 14, and the mean absolute error 2.
struct Line {
  using Network = Model<Sequential<Linear<1, 1, NoBias>, Counter>>;
  Network model;
  Trainer<Network, SGD> trainer{model, SGD{}};
  Tensor<> x{{1}, {3}}, y{{0}, {2}};

  Line() { model.set("0.weight", {2}); }
  float slope() { return trainer.grad("0.weight")(0, 0); }
};

struct Pinball {
  LossOption quantile = 0.5;

  const char* problem(std::size_t) const { return quantile.item() < 1 ? nullptr : "%s: too high"; }
  constexpr auto forward(auto p, auto y) const {
    return maximum(quantile * (y - p), (quantile - 1) * (y - p));
  }
};
constexpr LossFunction<Pinball> pinball;

struct Cubed {
  template <class V>
  TAUTNN_FN V value(V p, V target) const {
    return (p - target) * math::square(p - target);
  }
};

/// The `slope` that it inherits is that of another `value`.
struct Tripled : BCELoss {
  template <class V>
  TAUTNN_FN V value(V p, V target) const {
    return V(3) * BCELoss::value(p, target);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Line, "a sum goes backward once for each trainer, or not at all") {
  Line other;
  const auto p = trainer.forward(x);
  const auto squared = mse_loss(p, y);
  backward_passes = 0;
  (squared + 3 * mse_loss(other.trainer.forward(x), y) + 4 * l1_loss(p, y) + squared).backward();
  CHECK(backward_passes == 2);
  CHECK(slope() == 14 + 4 * 2 + 14);
  CHECK(other.slope() == 3 * 14);

  const auto fresh = l1_loss(p, y);
  check_error([&] { (fresh + squared).backward(); }, {"already"});
  CHECK(backward_passes == 2);
  (-fresh).backward();
  CHECK(slope() == 34);
}

TEST_CASE_FIXTURE(Line, "a gradient from outside is checked like a target") {
  const auto p = trainer.forward(x);
  check_error([&] { p.backward(Tensor<>{{1, 2}}); }, {"[2, 1]", "gradients have shape [1, 2]"});
  check_error([&] { p.backward(std::array{1, 2, 3}); }, {"[2, 1] gradients, but got 3"});
  p.backward(p - y);
  CHECK(slope() == 14);
  trainer.step();
  check_error([&] { p.backward(y); }, {"stale"});
}

TEST_CASE_FIXTURE(Line, "a trainer of frozen layers still gives the gradient of its input") {
  Trainer critic{model, SGD{}, Freeze<"0">{}, RequiresGrad<0>{}};
  const auto p = critic.forward(x);
  check_error([&] { critic.input_grad(); }, {"input_grad() needs a loss.backward()"});
  mse_loss(p, y).backward();
  CHECK(critic.input_grad() == Tensor<>{{4}, {8}});
  critic.forward(x);
  check_error([&] { critic.input_grad(); }, {"needs a loss.backward()"});
}

TEST_CASE_FIXTURE(Line, "a loss's slope is derived unless it is given for that value") {
  LossFunction<Cubed>{}(trainer.forward(x), y).backward();
  CHECK(slope() == (3 * 4 * 1 + 3 * 16 * 3) / 2);
  trainer.zero_grad();
  LossFunction<Tripled>{}(trainer.forward(Tensor<>{{0.25F}}), 1).backward();
  CHECK(slope() == doctest::Approx(3 * -2 * 0.25));
  trainer.zero_grad();
  model.set("0.weight", {0});
  binary_cross_entropy_with_logits(trainer.forward(x), Tensor<>{{0}, {1}}).backward();
  CHECK(slope() == (0.5 * 1 - 0.5 * 3) / 2);
}

TEST_CASE_FIXTURE(Line, "a traced loss checks its options and targets, and allocates once") {
  const auto p = trainer.forward(x);
  check_error([&] { pinball(p, y, {.quantile = 2}); }, {"too high"});
  check_error([&] { pinball(p, Tensor<>{{1, 2}}); }, {"[2, 1]", "[1, 2]"});
  Line other;
  check_error([&] { pinball(p, other.trainer.forward(x)); }, {"two passes"});
  CHECK(pinball(p, y).item() == 1.5);
  CHECK(allocations_in([&] { pinball(p, y, {.quantile = 0.25}).backward(); }) == 0);
  CHECK(slope() == 0.75 * 2);
  CHECK(pinball(std::array{2.F, 6.F}, std::array{3, 2}, {.quantile = 0.25}).item() == 3.25 / 2);
}

TEST_CASE("a traced loss compares scaled values, like any other") {
  Model<Sequential<Linear<1, 1, NoBias>, InverseStandardize<1>>> model;
  model.set("0.weight", {2});
  model.set("1.mean", {100});
  model.set("1.scale", {8});
  Trainer trainer{model, SGD{}};
  const auto loss = pinball(trainer.forward(Tensor<>{{3}}), 116);
  loss.backward();
  CHECK(loss.item() == 0.5 * (6 - 2));
  CHECK(trainer.grad("0.weight")(0, 0) == 0.5 * 3);
}

TEST_CASE_FIXTURE(Problem, "a traced loss that declares its shapes takes plain predictions") {
  const Tensor<> log_p = batch<float>(given.at("log_p"), Shape<2>{});
  check_close("plain", ppo.with({.clip = 0.05})(log_p, chosen, old, advantage).item(),
              torch_case("ppo_narrow").at("loss"));
  check_error([&] { ppo(x, chosen, old, advantage); }, {"[19, 2]", "[19, 3]"});
  check_error([&] { ppo(log_p, chosen, chosen, advantage); }, {"[19]", "[19, 2]"});
}

TEST_CASE_FIXTURE(Problem, "several heads train on spans in the caller's memory, without a heap") {
  TrainerMemory<Model<Heads>, SGD, 19, Freeze<>, RequiresGrad<0, 1>> memory;
  std::array<float, 19> of_gain{};
  const auto run = [&](auto& trainer) {
    const auto [log_p, value, h] = trainer.forward(span_of(x), span_of(gain));
    (ppo(log_p, span_of(chosen), span_of(old), span_of(advantage)) +
     0.5 * mse_loss(value, span_of(returns)))
        .backward();
    trainer.template copy_input_grad<1>(of_gain);
  };
  Trainer trainer{model, SGD{}, memory};
  CHECK(allocations_in([&] { run(trainer); }) == 0);
  check_close("gain", of_gain, torch_case("ppo").at("gain"));
  check_misuse([&] { trainer.copy_input_grad(of_gain); }, "57 values, but has room for 19");
  check_case("ppo", trainer);
  check_misuse([&] { trainer.forward(span_of(x), std::array{1.F}); },
               "[19, 1] values as input 1, but got 1");
}

TEST_CASE("a large traced loss works in the LossScratch of a TrainerMemory") {
  using Network = Model<Sequential<Linear<1, 1, NoBias>>>;
  using Memory = TrainerMemory<Network, SGD, 8192, Freeze<>, LossScratch<400'000>>;
  static Memory memory;
  Network model;
  model.set("0.weight", {2});
  Trainer trainer{model, SGD{}, memory};
  const std::vector<float> ones(8192, 1);
  pinball(trainer.forward(ones), ones).backward();
  CHECK(trainer.grad("0.weight")(0, 0) == 0.5);
}

TEST_CASE_FIXTURE(Problem, "several inputs are checked, and go through checkpoints") {
  Model<Heads> fresh;
  Trainer first{model, SGD{.lr = 0.1, .momentum = 0.9}, RequiresGrad<0, 1>{}};
  Trainer second{fresh, SGD{}, RequiresGrad<0, 1>{}};
  const auto train = [&](auto& trainer) {
    mse_loss(std::get<1>(trainer.forward(x, gain)), returns).backward();
    trainer.step();
  };
  train(first);
  save_checkpoint(first, "heads-checkpoint.safetensors");
  load_checkpoint(second, "heads-checkpoint.safetensors");
  std::filesystem::remove("heads-checkpoint.safetensors");
  train(first);
  train(second);
  CHECK(fresh.get("embed.weight") == model.get("embed.weight"));
  CHECK(numbers(fresh.get("actor.bias")) == numbers(column(given.at("state:actor.bias"))));

  check_error([&] { first.forward(x, Tensor<float, 1>{1, 2}); }, {"[19, 3]", "input 1", "[2]"});
  gain(4) = std::numeric_limits<float>::quiet_NaN();
  check_error([&] { train(first); }, {"row 4", "input"});
}

}  // namespace training_checks
