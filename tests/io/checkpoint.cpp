#include "tautnn/io/checkpoint.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <span>
#include <sstream>
#include <vector>

#include "io/files.hpp"
#include "io/networks.hpp"
#include "tautnn/fit/fit.hpp"
#include "testing/errors.hpp"

namespace checkpoint_tests {

using namespace tautnn;
using namespace testing;
using stored::Nested;

namespace {

using Small = Sequential<Linear<3, 4>, BatchNorm1d<4>, ReLU, Dropout<0.2>, Linear<4, 2>>;

Dataset noise(std::size_t rows, std::uint64_t seed) {
  const Random random{Seed{seed}};
  Dataset data;
  data.x.resize({rows, 3});
  data.y.resize({rows, 2});
  std::size_t position = 0;
  for (float& value : data.x) value = static_cast<float>(random.normal(position++));
  for (float& value : data.y) value = static_cast<float>(random.normal(position++));
  data.feature_names = {"a", "b", "c"};
  return data;
}

const Dataset training = noise(21, 1), validation = noise(8, 2);

void train(auto& trainer, StepLR& schedule, std::size_t first, std::size_t last) {
  for (std::size_t epoch = first; epoch < last; ++epoch) {
    const std::span x{training.x.data(), training.x.size()},
        y{training.y.data(), training.y.size()};
    mse_loss(trainer.forward(x), y).backward();
    trainer.step();
    schedule.step(trainer.optimizer);
  }
}

struct Learner {
  Model<Small> model;
  Trainer<Model<Small>, Adam> trainer;
  StepLR schedule{.step_size = 2, .gamma = 0.5};

  explicit Learner(Seed seed = {1}, double lr = 0.1)
      : model{seed}, trainer{model, Adam{.lr = lr}} {}
  Learner(const Learner&) = delete;

  History fit(const FitOptions<>& options, const Dataset& data = training) {
    return tautnn::fit(trainer, data, mse_loss, options);
  }
};

FitOptions<> usual_options() {
  return {.epochs = 60,
          .batch_size = 5,
          .validation = &validation,
          .schedule = ReduceLROnPlateau{.factor = 0.5, .patience = 1},
          .patience = 6,
          .progress = nullptr};
}

void check_same(const History& a, const History& b) {
  REQUIRE(a.names() == b.names());
  for (const std::string& name : a.names()) CHECK(a[name] == b[name]);
  CHECK(a.best_epoch == b.best_epoch);
  CHECK(a.stopped_early == b.stopped_early);
}

}  // namespace

TEST_CASE_FIXTURE(OutputFolder, "a loop that resumes is bit-identical to one that never stopped") {
  Learner whole, first, second{Seed{2}, 7};
  train(whole.trainer, whole.schedule, 0, 8);
  train(first.trainer, first.schedule, 0, 3);
  save_checkpoint(first.trainer, file, 3, first.schedule, std::array{-1.5F, 2.0F});

  std::size_t epoch = 0;
  std::array<float, 2> own{};
  second.schedule = {};
  load_checkpoint(second.trainer, file, epoch, second.schedule, own);
  CHECK(own == std::array{-1.5F, 2.0F});
  CHECK(same_bits(second.model, first.model));
  train(second.trainer, second.schedule, epoch, 8);
  CHECK(same_bits(second.model, whole.model));
  CHECK(second.trainer.steps() == 8);
  CHECK(second.trainer.optimizer.lr == 0.1 / 16);

  load(second.model, file);
  CHECK(same_bits(second.model, first.model));
}

TEST_CASE_FIXTURE(OutputFolder, "a trainer of a View resumes, if its frozen weights are the same") {
  using Tuner = Trainer<View<Small>, SGD, Freeze<"0", "1">>;
  const Model<Small> model{Seed{1}}, other{Seed{2}};
  const SGD settings{.lr = 0.1, .momentum = 0.9};
  Tuner whole{model, settings}, resumed{model, SGD{}}, wrong{other, settings};
  StepLR schedule{.step_size = 100};
  train(whole, schedule, 0, 2);
  save_checkpoint(whole, file);
  load_checkpoint(resumed, file);
  train(whole, schedule, 2, 4);
  train(resumed, schedule, 2, 4);
  CHECK(whole(std::array<float, 3>{1, 2, 3}) == resumed(std::array<float, 3>{1, 2, 3}));
  check_error([&] { load_checkpoint(wrong, file); }, {"\"0.weight\": differs from the View's"});
  CHECK(wrong.steps() == 0);

  Learner adam;
  check_error([&] { load_checkpoint(adam.trainer, file); },
              {R"(optimizer: expected "Adam", found "SGD")", "optimizer.0.0.weight\": is missing"});
}

TEST_CASE_FIXTURE(OutputFolder, "a checkpoint that does not fit changes nothing") {
  Learner saved, other{Seed{2}, 7};
  train(saved.trainer, saved.schedule, 0, 1);
  save_checkpoint(saved.trainer, file, 1, saved.schedule);
  int epoch = 0;
  double real_epoch = 0;
  CosineAnnealingLR cosine;
  check_error([&] { load_checkpoint(other.trainer, file, epoch, cosine); },
              {"extra.1.T_max\": is missing", "extra.1.gamma\": is not part"});
  check_error([&] { load_checkpoint(other.trainer, file, real_epoch, other.schedule); },
              {"extra.0\": expected F64"});
  CHECK(epoch == 0);
  CHECK(other.trainer.optimizer.lr == 7);
  CHECK(same_bits(other.model, Model<Small>{Seed{2}}));

  save(saved.model, file);
  check_error([&] { load_checkpoint(other.trainer, file); }, {"found only weights"});
  const std::array<float, 6> x{1, 2, 3, 4, 5, 7};
  mse_loss(saved.trainer.forward(x), std::array<float, 4>{}).backward();
  check_error([&] { save_checkpoint(saved.trainer, file); }, {"holds no gradients"});
}

TEST_CASE_FIXTURE(OutputFolder, "a checkpoint of a network that trains otherwise is refused") {
  Learner saved;
  save_checkpoint(saved.trainer, file);
  const auto refused = [&]<class Norm, class Hidden, class Drop>(const char* cause, auto frozen) {
    Model<Sequential<Linear<3, 4>, Norm, Hidden, Drop, Linear<4, 2>>> model;
    Trainer trainer{model, Adam{}, frozen};
    check_error([&] { load_checkpoint(trainer, file); }, {cause});
  };
  refused.operator()<BatchNorm1d<4>, Tanh, Dropout<0.2>>("the model has Tanh", Freeze<>{});
  refused.operator()<BatchNorm1d<4>, ReLU, Dropout<0.3>>("Dropout(0.3)", Freeze<>{});
  refused.operator()<BatchNorm1d<4, 1e-5, 0.5>, ReLU, Dropout<0.2>>("momentum 0.5", Freeze<>{});
  refused.operator()<BatchNorm1d<4>, ReLU, Dropout<0.2>>(
      R"(frozen: expected "0.weight, 0.bias", found "none")", Freeze<"0">{});
}

TEST_CASE("the checkpoint of version 1 opens") {
  Model<Nested> model, expected;
  Trainer trainer{model, Adam{}};
  int epoch = 0;
  StepLR schedule;
  load_checkpoint(trainer, io_folder / "samples" / "checkpoint_v1.safetensors", epoch, schedule);
  // It is of three steps at a rate of 0 from PyTorch's weights, so only the statistics moved.
  load(expected, fixture("f32"));
  CHECK(std::equal(model.data(), model.data() + parameter_count<Nested>, expected.data()));
  CHECK(epoch == 3);
  CHECK(trainer.steps() == 3);
  CHECK(trainer.optimizer.betas.second == 0.75);
  CHECK(schedule.state.epoch == 3);
}

TEST_CASE_FIXTURE(OutputFolder, "the checkpoint of fit of version 1 resumes") {
  // At this rate each step takes w half the way to 1. The sample is of two steps from 0.
  Model<Sequential<Linear<1, 1, NoBias>>> model;
  Trainer trainer{model, SGD{.lr = 0.25}};
  std::filesystem::copy_file(io_folder / "samples" / "fit_v1.safetensors", file);
  const History history = fit(
      trainer, Dataset{Tensor<>{{1.0F}}, Tensor<>{{1.0F}}}, mse_loss,
      {.epochs = 3, .schedule = StepLR{.step_size = 9}, .checkpoint = file, .progress = nullptr});
  CHECK(history["loss"] == std::vector{1.0, 0.25, 0.0625});
  CHECK(model(std::array{1.0F})[0] == 0.875F);
}

TEST_CASE_FIXTURE(OutputFolder, "fit resumes bit-identically from every epoch") {
  Learner whole;
  const History expected = whole.fit(usual_options());
  REQUIRE(expected.stopped_early);
  REQUIRE(expected["lr"].back() < expected["lr"].front());

  FitOptions<> options = usual_options();
  options.checkpoint = file;
  options.save_best = folder / "best.safetensors";
  for (std::size_t last = 1; last <= expected.epochs(); ++last) {
    CAPTURE(last);
    std::filesystem::remove(file);
    FitOptions<> cut_short = options;
    if (last % 2 == 0) {
      cut_short.epochs = last;
    } else {
      cut_short.on_batch_end = [&](FitEvent& at) { at.stop = at.epoch > last && at.batch == 2; };
    }
    Learner{}.fit(cut_short);
    std::filesystem::remove(options.save_best.path());

    Learner resumed;
    std::size_t epochs_run = 0;
    options.on_epoch_end = [&](FitEvent&) { ++epochs_run; };
    check_same(resumed.fit(options), expected);
    options.on_epoch_end = {};
    CHECK(epochs_run == expected.epochs() - last);
    CHECK(same_bits(resumed.model, whole.model));

    Model<Small> best;
    CHECK(load(best, options.save_best.path()).feature_names == training.feature_names);
    CHECK(same_bits(best, whole.model));
  }
}

TEST_CASE_FIXTURE(OutputFolder,
                  "one trainer goes on from its own checkpoint, and so does the count") {
  std::ostringstream shown;
  FitOptions<> options{.epochs = 4, .schedule = StepLR{.step_size = 1}, .progress = nullptr};
  Learner whole, twice;
  const History expected = whole.fit(options);
  options.checkpoint = file;
  options.epochs = 2;
  twice.fit(options);
  options.epochs = 4;
  options.progress = &shown;
  check_same(twice.fit(options), expected);
  CHECK(same_bits(twice.model, whole.model));
  CHECK(shown.str().starts_with("epoch 2/4"));
  CHECK(has(shown.str(), "4/4"));
}

TEST_CASE_FIXTURE(OutputFolder, "fit refuses the checkpoint of another run, and leaves it") {
  FitOptions<> options = usual_options();
  options.epochs = 2;
  options.checkpoint = file;
  Learner{}.fit(options);
  const std::string before = content(file);

  check_error([&] { Learner{}.fit(options, noise(21, 3)); }, {"cannot resume", "fit.training"});
  check_error([&] { Learner{Seed{2}}.fit(options); }, {R"(fit.seed: expected "2", found "1")"});
  check_error([&] { Learner(Seed{1}, 0.2).fit(options); }, {"other settings than lr=0.2"});
  options.batch_size = 6;
  options.schedule = ReduceLROnPlateau{.factor = 0.25, .patience = 1};
  check_error([&] { Learner{}.fit(options); }, {"fit.batch_size", "factor=0.25", "delete it"});
  options.save_best = folder / "." / file.filename();
  check_error([&] { Learner{}.fit(options); }, {"two files"});
  CHECK(content(file) == before);
}

}  // namespace checkpoint_tests
