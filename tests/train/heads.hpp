// Several inputs and outputs, sums of losses and traced losses against PyTorch, on any back end:
// `TEST_CASE_TEMPLATE_INVOKE(heads_suite, Backend)`. See tools/make_training_fixtures.py.
#pragma once

#include <doctest/doctest.h>

#include <limits>
#include <string>
#include <tuple>

#include "testing/batches.hpp"
#include "testing/errors.hpp"

namespace training_checks {

using namespace tautnn;
using namespace testing;

/// Its last output is also read by the other two, and one input and one output have no sizes.
struct Heads {
  using Input = Inputs<Shape<3>, Shape<>>;
  Linear<3, 4> embed;
  Linear<4, 2> actor;
  Linear<4, 1> critic;

  constexpr auto forward(auto x, auto gain) const {
    auto h = tanh(embed(x) * reshape<1>(gain));
    return std::tuple{log_softmax(actor(h)), select<-1, 0>(critic(h)), h};
  }
};

struct ClippedObjective {
  using Input = Inputs<Shape<2>, Shape<2>, Shape<>, Shape<>>;
  LossOption clip = 0.2;

  constexpr auto forward(auto log_p, auto chosen, auto old_log_p, auto advantage) const {
    auto ratio = exp(sum<-1>(log_p * chosen) - old_log_p);
    return -minimum(ratio * advantage, clamp(ratio, 1 - clip, 1 + clip) * advantage);
  }
};
inline constexpr LossFunction<ClippedObjective> ppo;

/// Three predictions, of which one is detached. The targets take the shapes of the first two.
struct Joint {
  constexpr auto forward(auto value, auto returns, auto log_p, auto h, auto chosen) const {
    auto spread = sum<-1>(h);
    return pow(value - returns, 2) * exp(-spread) + spread * detach(sum<-1>(log_p * chosen));
  }
};

struct Esr {
  LossOption emphasis = 0.85;

  constexpr auto filter(auto x) const { return x - emphasis * delay<1>(x); }
  constexpr auto forward(auto prediction, auto target) const {
    return sum(pow(filter(prediction - target), 2)) / (sum(pow(filter(target), 2)) + 1e-8);
  }
};
inline constexpr LossFunction<Esr> esr;

using Amplifier = Sequential<TimeSeries<1>, Linear<1, 3>, Tanh, Linear<3, 1>>;

inline Fixture torch_case(const std::string& name) {
  return read_fixture("train/fixtures/heads.txt", name);
}

/// One number for each sample.
inline Tensor<float, 1> column(const Numbers& values) {
  return xt::flatten(batch<float>(values, Shape<1>{}));
}

template <class Backend>
struct HeadsProblem {
  Fixture given = torch_case("heads");
  Model<Heads, float, Backend> model;
  Tensor<> x = batch<float>(given.at("x"), Shape<3>{}),
           chosen = batch<float>(given.at("chosen"), Shape<2>{}),
           outside = batch<float>(given.at("outside"), Shape<4>{});
  Tensor<float, 1> gain = column(given.at("gain")), actions = column(given.at("actions")),
                   returns = column(given.at("returns")), old = column(given.at("old")),
                   advantage = column(given.at("advantage"));

  HeadsProblem() { load(model, with_prefix(given, "state:")); }
};

/// Checks the gradients of the parameters and of both inputs, and discards them.
void check_case(const std::string& name, auto& trainer) {
  INFO(name);
  const Fixture torch = torch_case(name);
  check_trainer_gradients<float>(trainer, torch);
  check_close("x", trainer.input_grad(), torch.at("x"));
  check_close("gain", trainer.template input_grad<1>(), torch.at("gain"));
  trainer.zero_grad();
}

void check_case(const std::string& name, auto& trainer, const auto& loss) {
  check_close(name, loss.item(), torch_case(name).at("loss"));
  loss.backward();
  check_case(name, trainer);
}

template <class Backend>
void check_heads() {
  HeadsProblem<Backend> p;
  Trainer trainer{p.model, SGD{}, RequiresGrad<0, 1>{}};
  const auto predictions = trainer.forward(p.x, p.gain);
  const auto& [log_p, value, h] = predictions;
  check_close("log_p", log_p, p.given.at("log_p"));
  check_close("value", value, p.given.at("value"));
  check_close("h", h, p.given.at("h"));
  CHECK(value.dimension() == 1);

  const auto squared = [&] { return mse_loss(std::get<1>(predictions), p.returns); };
  check_case("sum", trainer,
             nll_loss(log_p, p.actions) + 0.5 * squared() - l1_loss(value, p.returns));

  // The loss waits in its slot while its output gets a gradient of zero.
  const auto waiting = squared();
  h.backward(p.outside);
  waiting.backward();
  check_case("outside", trainer);

  check_case("ppo", trainer, ppo(log_p, p.chosen, p.old, p.advantage) + squared() / 2);
  check_case("ppo_narrow", trainer, ppo.with({.clip = 0.05})(log_p, p.chosen, p.old, p.advantage));
  check_case("joint", trainer, LossFunction<Joint>{}(value, p.returns, log_p, h, p.chosen));

  const auto [log_p2, value2, h2] = trainer.evaluate(p.x, p.gain, PassOptions{});
  check_close("evaluated", LossFunction<Joint>{}(value2, p.returns, log_p2, h2, p.chosen).item(),
              torch_case("joint").at("loss"));

  p.advantage(7) = std::numeric_limits<float>::infinity();
  check_error([&] { ppo(std::get<0>(trainer.forward(p.x, p.gain)), p.chosen, p.old, p.advantage); },
              {"the loss is not finite", "row 7", "target"});
}

inline Tensor<float, 3> two_sequences(const Numbers& values) {
  return batch<float>(values, Shape<9, 1>{});
}

template <class Backend>
void check_error_to_signal() {
  const Fixture given = torch_case("amplifier");
  const auto dry = two_sequences(given.at("dry")), wet = two_sequences(given.at("wet"));
  Model<Amplifier, float, Backend> model;
  load(model, with_prefix(given, "state:"));
  Trainer trainer{model, SGD{}};
  const auto check = [&](const char* name, const auto& loss) {
    check_close(name, loss.item(), torch_case(name).at("loss"));
    loss.backward();
    check_trainer_gradients<float>(trainer, torch_case(name));
    trainer.zero_grad();
  };
  check("esr", esr(trainer.forward(dry), wet));
  check("esr_half", esr(trainer.forward(dry), wet, {.emphasis = 0.5}));
}

TEST_CASE_TEMPLATE_DEFINE("traced losses and several heads", Backend, heads_suite) {
  SUBCASE("two inputs and three outputs") { check_heads<Backend>(); }
  SUBCASE("error-to-signal with pre-emphasis") { check_error_to_signal<Backend>(); }
}

}  // namespace training_checks
