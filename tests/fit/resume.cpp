// Which checkpoints `fit` goes on from.
#include <doctest/doctest.h>

#include <array>
#include <filesystem>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "tautnn/core.hpp"
#include "tautnn/fit/fit.hpp"
#include "tautnn/fit/scalers.hpp"
#include "testing/errors.hpp"
#include "testing/folder.hpp"

namespace resume_tests {

using namespace tautnn;
using namespace testing;

namespace {

using Line = Sequential<Linear<1, 1, NoBias>>;

/// y = w x from w = 0, where each step takes w half the way to 1. An epoch has two steps.
struct Learner {
  Model<Line> model;
  Trainer<Model<Line>, SGD> trainer{model, SGD{.lr = 0.25}};
  Dataset data{Tensor<>{{1}, {1}}, Tensor<>{{1}, {1}}};

  explicit Learner(float start = 0) { model.set("0.weight", {start}); }
  Learner(const Learner&) = delete;

  History fit(const FitOptions<>& options) { return tautnn::fit(trainer, data, mse_loss, options); }
  float weight() const { return model(std::array{1.0F})[0]; }
};

struct ScaledSquare {
  LossOption factor = 1;

  constexpr auto forward(auto p, auto y) const { return factor * pow(p - y, 2); }
};

struct Checkpoint : OutputFolder {
  FitOptions<> options{.epochs = 2, .batch_size = 1, .checkpoint = file, .progress = nullptr};
  Learner first;
};

template <class Self>
struct ScaledError {
  template <class V>
  TAUTNN_FN V value(V prediction, V target) const {
    return slope(prediction, target) * (prediction - target) * V(0.5F);
  }
  template <class V>
  TAUTNN_FN V slope(V prediction, V target) const {
    return (prediction - target) * math::constant<V>(static_cast<const Self*>(this)->factor());
  }
};

class Hidden : public ScaledError<Hidden> {
 public:
  explicit Hidden(const double* factor) : factor_(factor) {}
  double factor() const { return *factor_; }

 private:
  const double* factor_;
};

template <int Factor>
struct Fixed : ScaledError<Fixed<Factor>> {
  static double factor() { return Factor; }
};

struct Open {
  double margin;
  std::vector<int> steps;
  bool both[2];
};

struct Derived : Open {
  double more;
};

struct Optional {
  double first;
  std::optional<double> second;
};

struct Referring {
  double& shared;
};

}  // namespace

TEST_CASE_FIXTURE(Checkpoint, "a checkpoint of other start weights is refused") {
  first.fit(options);
  const std::string before = content(file);
  Learner other{0.25F};
  check_error([&] { other.fit(options); }, {"cannot resume", "other weights"});
  CHECK(other.weight() == 0.25F);
  first.model.set("0.weight", {7});
  check_error([&] { first.fit(options); }, {"other weights"});
  CHECK(content(file) == before);
}

TEST_CASE_FIXTURE(Checkpoint, "a checkpoint never undoes training") {
  first.fit(options);
  mse_loss(first.trainer.forward(std::array{1.0F}), std::array{1.0F}).backward();
  first.trainer.step();
  options.epochs = 3;
  check_error([&] { first.fit(options); }, {"behind the trainer", "5 steps to its 4"});
  CHECK(first.weight() == 1 - 0x1p-5F);
}

TEST_CASE_FIXTURE(Checkpoint, "a second call goes on, however the first ended") {
  SUBCASE("with the weights of an earlier epoch") {
    options.metrics = {{"error", [](const auto& output, const auto&) { return 1 - output(0, 0); }}};
    options.monitor = "error";
    options.restore_best = true;
    first.fit(options);
    CHECK(first.weight() == 0.75F);
    options.restore_best = false;
  }
  SUBCASE("inside an epoch") {
    options.on_batch_end = [](FitEvent& event) { event.stop = event.epoch == 2; };
    first.fit(options);
  }
  SUBCASE("with an exception") {
    options.on_epoch_end = [](FitEvent& event) {
      if (event.epoch == 2) throw std::runtime_error{"interrupted"};
    };
    CHECK_THROWS_WITH(first.fit(options), "interrupted");
  }
  options.on_batch_end = options.on_epoch_end = {};
  options.epochs = 3;
  CHECK(first.fit(options).epochs() == 3);
  CHECK(first.weight() == 1 - 0x1p-6F);

  // So does a restart, though the second call began with other weights.
  Learner restarted;
  options.epochs = 4;
  restarted.fit(options);
  CHECK(restarted.weight() == 1 - 0x1p-8F);
}

TEST_CASE_FIXTURE(Checkpoint, "a restart may load weights that the run has saved") {
  const auto weights = folder / "weights", killed = folder / "killed";
  SUBCASE("of an earlier epoch") {
    options.on_epoch_end = [&](FitEvent& event) {
      if (event.epoch == 1) save(first.model, weights);
    };
    first.fit(options);
  }
  SUBCASE("just before it was killed, with no time for the checkpoint") {
    bool saves_itself = false;
    SUBCASE("as the best") { options.save_best = weights; }
    SUBCASE("in a callback") { saves_itself = true; }
    options.on_epoch_end = [&](FitEvent& event) {
      if (saves_itself) save(first.model, weights);
      if (event.epoch == 2) std::filesystem::copy_file(file, killed);
    };
    first.fit(options);
    std::filesystem::rename(killed, file);
  }
  options.on_epoch_end = {};
  options.epochs = 3;
  check_error([&] { Learner{0.25F}.fit(options); }, {"other weights"});
  Learner restarted;
  load(restarted.model, weights);
  CHECK(restarted.fit(options).epochs() == 3);
  CHECK(restarted.weight() == 1 - 0x1p-6F);
}

TEST_CASE_FIXTURE(Checkpoint, "a stage resumes after one that a callback stops") {
  const auto program = [&](std::size_t epochs, double enough = 0.1) {
    Learner learner;
    FitOptions<> stage = options;
    stage.epochs = 50;
    stage.checkpoint = folder / "first stage";
    stage.on_epoch_end = [&](FitEvent& event) { event.stop = event.loss < enough; };
    learner.fit(stage);
    options.epochs = epochs;
    learner.fit(options);
    return learner.weight();
  };
  // The first stage has the losses 5/8 and 5/128. Each restart adds an epoch to it.
  for (int start = 0; start < 3; ++start) CHECK(program(1) == 1 - 0x1p-6F);
  CHECK(program(2) == 1 - 0x1p-8F);
  std::filesystem::remove(folder / "first stage");
  check_error([&] { program(3, 1); }, {"other weights"});
}

TEST_CASE_FIXTURE(Checkpoint, "a restart may leave its scalers to the checkpoint") {
  const auto program = [&](float start, const Dataset* for_scalers) {
    Model<Sequential<MinMax<1>, Linear<1, 1, NoBias>>> model;
    model.set("1.weight", {start});
    if (for_scalers != nullptr) fit_scalers(model, *for_scalers);
    Trainer trainer{model, SGD{.lr = 0.25}};
    fit(trainer, first.data, mse_loss, options);
    return model(std::array{1.0F})[0];
  };
  const Dataset unit{Tensor<>{{0}, {1}}, first.data.y}, wide{2 * unit.x, unit.y};
  program(0, &unit);
  options.epochs = 3;
  check_error([&] { program(0.25F, nullptr); }, {"other weights"});
  check_error([&] { program(0, &wide); }, {"other weights"});
  CHECK(program(0, nullptr) == 1 - 0x1p-6F);
}

TEST_CASE_FIXTURE(Checkpoint, "a run that is over says so") {
  std::ostringstream shown;
  SUBCASE("by its epochs") {
    first.fit(options);
    options.epochs = 1;
  }
  SUBCASE("by its patience") {
    options.epochs = 9;
    options.patience = 1;
    options.min_delta = 10;
    first.fit(options);
  }
  options.progress = &shown;
  CHECK(Learner{}.fit(options).epochs() == 2);
  CHECK(shown.str().starts_with("nothing left to do: resumed after epoch 2  loss "));
  CHECK_FALSE(has(shown.str(), "2/"));
}

TEST_CASE_FIXTURE(Checkpoint, "a checkpoint of other loss options is refused") {
  const auto run = [&](const auto& loss) {
    Learner learner;
    return fit(learner.trainer, learner.data, loss, options).epochs();
  };
  SUBCASE("of the library's") {
    run(huber_loss.with({.delta = 100}));
    check_error([&] { run(huber_loss.with({.delta = 200})); }, {"HuberLoss{200}", "{100}"});
    CHECK(run(huber_loss.with({.delta = 100})) == 2);
  }
  SUBCASE("of a traced loss, which trains with them") {
    const LossFunction<ScaledSquare> scaled;
    fit(first.trainer, first.data, scaled.with({.factor = 0.5}), options);
    CHECK(first.weight() == 1 - 0.75F * 0.75F * 0.75F * 0.75F);
    check_error([&] { run(scaled); }, {"ScaledSquare{0.5}", "{1}"});
  }
  SUBCASE("that a user's class hides") {
    const double two = 2, another_two = 2, three = 3;
    run(LossFunction<Hidden>{Hidden{&two}});
    check_error([&] { run(LossFunction<Hidden>{Hidden{&three}}); }, {"fit.loss_options"});
    CHECK(run(LossFunction<Hidden>{Hidden{&another_two}}) == 2);
  }
}

TEST_CASE("a loss is spelled with its options") {
  const auto spelled = [](const auto& loss) { return detail::loss_text<float, Cpu>(loss, 3); };
  CHECK(spelled(cross_entropy.with({.weight = {1, 2, 9}, .label_smoothing = 0.1})) ==
        "CrossEntropyLoss{{1, 2, 9}, 0.1}");
  CHECK(spelled(binary_cross_entropy_with_logits.with({.pos_weight = 2})) ==
        "BCEWithLogitsLoss{{2, 2, 2}}");
  CHECK(spelled(nll_loss) == "NLLLoss{{1, 1, 1}}");
  CHECK(spelled(LossFunction<Fixed<2>>{}) == "Fixed<2>{}");

  detail::OptionSpeller spell{1};
  CHECK(spell(Open{0.5, {1, 2}, {true, false}}) == "{0.5, {1, 2}, {1, 0}}");
  CHECK(spell.is_complete);
  double shared = 0;
  CHECK(has(spell(Derived{}), "?"));
  CHECK(has(spell(Optional{}), "?"));
  CHECK(has(spell(Referring{shared}), "?"));
}

TEST_CASE_FIXTURE(Checkpoint, "a checkpoint of a metric that should go the other way is refused") {
  options.metrics = {{"output", [](const auto& output, const auto&) { return output(0, 0); }}};
  options.monitor = "output";
  first.fit(options);
  options.metrics[0].higher_is_better = false;
  check_error([&] { Learner{}.fit(options); }, {"fit.best_is"});
}

TEST_CASE_FIXTURE(Checkpoint, "a checkpoint of another network is refused") {
  first.fit(options);
  Model<Sequential<Linear<1, 1, NoBias>, Tanh>> model;
  model.set("0.weight", {0});
  Trainer trainer{model, SGD{.lr = 0.25}};
  check_error([&] { fit(trainer, first.data, mse_loss, options); }, {"the model has Tanh"});
}

TEST_CASE_FIXTURE(Checkpoint, "the sample that records its start resumes") {
  // It is of one epoch and a half.
  std::filesystem::copy_file(TAUTNN_SOURCE_DIR "/tests/io/samples/fit_with_start_v1.safetensors",
                             file);
  check_error([&] { Learner{0.25F}.fit(options); }, {"other weights"});
  CHECK(first.fit(options)["loss"] == std::vector{1.25 / 2, 1.25 / 32});
}

}  // namespace resume_tests
