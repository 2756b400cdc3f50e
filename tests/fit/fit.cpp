#include "tautnn/fit/fit.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <sstream>
#include <vector>

#include "tautnn/core.hpp"
#include "tautnn/fit/scalers.hpp"
#include "testing/errors.hpp"

namespace fit_tests {

using namespace tautnn;
using doctest::Approx;
using testing::check_error;

namespace {

/// y = w x, from w = 0.
using Line = Sequential<Linear<1, 1, NoBias>>;

struct LineFixture {
  Model<Line> model;
  Trainer<Model<Line>, SGD> trainer{model, SGD{.lr = 0.25}};
  /// Each step at this rate takes w half the way to 1.
  Dataset to_one{Tensor<>{{1.0F}}, Tensor<>{{1.0F}}};

  LineFixture() { model.set("0.weight", {0}); }
  float weight() const { return model(std::array{1.0F})[0]; }
};

}  // namespace

TEST_CASE_FIXTURE(LineFixture, "an epoch's loss is the mean over samples, not over batches") {
  const Dataset data{xt::zeros<float>({5, 1}), xt::sqrt(Tensor<>{{1}, {1}, {1}, {1}, {6}})};
  const History history =
      fit(trainer, data, mse_loss,
          {.batch_size = 2, .shuffle = false, .validation = &data, .progress = nullptr});
  CHECK(history["loss"][0] == Approx(2));
  CHECK(history["val_loss"][0] == Approx(2));
  CHECK_FALSE(history.contains("accuracy"));
  CHECK(trainer.steps() == 3);
}

TEST_CASE_FIXTURE(LineFixture, "early stopping restores the best weights") {
  // w goes 1/2, 3/4, 7/8, 15/16, and validation wants 3/4.
  const Dataset validation{Tensor<>{{1.0F}}, Tensor<>{{0.75F}}};
  FitOptions<> options{.epochs = 50, .validation = &validation, .patience = 2, .progress = nullptr};
  SUBCASE("by default") {
    const History history = fit(trainer, to_one, mse_loss, options);
    CHECK(history.epochs() == 4);
    CHECK(history.stopped_early);
    CHECK(history.best_epoch == 1);
    CHECK(history["loss"] == std::vector{1.0, 1.0 / 4, 1.0 / 16, 1.0 / 64});
    CHECK(weight() == 0.75F);
  }
  SUBCASE("unless told not to") {
    options.restore_best = false;
    fit(trainer, to_one, mse_loss, options);
    CHECK(weight() == 0.9375F);
  }
  SUBCASE("gains below min_delta use up patience, but their weights still count as best") {
    options.monitor = "loss";
    options.min_delta = 0.5;
    CHECK(fit(trainer, to_one, mse_loss, options).epochs() == 4);
    CHECK(weight() == 0.9375F);
  }
  SUBCASE("a metric that should rise") {
    options.metrics = {
        {"output", [](const auto& predictions, const auto&) { return predictions(0, 0); }}};
    options.monitor = "val_output";
    options.epochs = 5;
    const History history = fit(trainer, to_one, mse_loss, options);
    CHECK(history["output"][1] == 0.5);
    CHECK(history["val_output"][1] == 0.75);
    CHECK(history.best_epoch == 4);
    CHECK_FALSE(history.stopped_early);
  }
  SUBCASE("a metric that is undefined at first") {
    // Its values are NaN, 1/2, 3/4, 7/8 and 15/16.
    options.metrics = {{"output", [](const auto& predictions, const auto&) {
                          return predictions(0, 0) > 0 ? predictions(0, 0)
                                                       : math::not_a_number<double>;
                        }}};
    options.monitor = "output";
    options.epochs = 5;
    CHECK(fit(trainer, to_one, mse_loss, options).best_epoch == 4);
    CHECK(weight() == 0.96875F);
  }
  SUBCASE("an unknown series") {
    options.monitor = "val_accuracy";
    check_error([&] { fit(trainer, to_one, mse_loss, options); }, {"val_accuracy"});
  }
}

TEST_CASE_FIXTURE(LineFixture, "schedules, clipping, callbacks and progress") {
  std::ostringstream out;
  std::vector<double> batch_losses;
  const History history =
      fit(trainer, to_one, mse_loss,
          {.epochs = 9,
           .schedule = StepLR{.step_size = 2, .gamma = 0.5},
           .max_grad_norm = 0.5,
           .on_batch_end = [&](FitEvent& event) { batch_losses.push_back(event.loss); },
           .on_epoch_end = [](FitEvent& event) { event.stop = event.history.epochs() == 3; },
           .progress = &out});
  CHECK(history["lr"] == std::vector{0.25, 0.25, 0.125});
  CHECK(weight() == Approx(0.5 * (0.25 + 0.25 + 0.125)));
  CHECK(batch_losses == history["loss"]);
  CHECK(out.str().find("3/9") != std::string::npos);
  CHECK(out.str().find('\r') == std::string::npos);
}

TEST_CASE_FIXTURE(LineFixture, "bad settings are refused before any step") {
  const auto refused = [&](FitOptions<> options, const char* cause) {
    options.progress = nullptr;
    const auto steps = trainer.steps();
    check_error([&] { fit(trainer, to_one, mse_loss, options); }, {cause});
    CHECK(trainer.steps() == steps);
  };
  refused({.schedule = StepLR{}}, "step_size");
  refused({.checkpoint = "no such folder/run.safetensors"}, "no such folder");
  refused({.validation = &to_one, .monitor = "accuracy"}, "has loss, val_loss");
  fit(trainer, to_one, mse_loss,
      {.epochs = 2, .schedule = CosineAnnealingLR{.T_max = 2}, .progress = nullptr});
  refused({}, "learning rate is 0");
}

TEST_CASE_FIXTURE(LineFixture, "every epoch has another order, also over several calls") {
  const Dataset data{xt::zeros<float>({20, 1}), xt::arange(20.0F)};
  std::vector<std::vector<double>> orders;
  const Metric note_order{"order", [&](const auto&, const auto& targets) {
                            orders.emplace_back(targets.data(), targets.data() + targets.size());
                            return 0.0;
                          }};
  fit(trainer, data, mse_loss,
      {.epochs = 2, .batch_size = 7, .metrics = {note_order}, .progress = nullptr});
  fit(trainer, data, mse_loss, {.batch_size = 7, .metrics = {note_order}, .progress = nullptr});
  REQUIRE(orders.size() == 3);
  CHECK(std::is_permutation(orders[0].begin(), orders[0].end(), data.y.data()));
  CHECK(orders[0] != orders[1]);
  CHECK(orders[0] != orders[2]);
  CHECK(orders[1] != orders[2]);
}

TEST_CASE_FIXTURE(LineFixture, "a non-finite loss stops training before it reaches the weights") {
  const FitOptions<> options{.epochs = 100, .batch_size = 1, .shuffle = false, .progress = nullptr};
  SUBCASE("a missing value") {
    const Dataset data{Tensor<>{{1}, {NAN}}, Tensor<>{{1}, {1}}};
    check_error([&] { fit(trainer, data, mse_loss, options); },
                {"epoch 1, batch 2", "NaN or infinite input", "row 1 of the training data"});
    CHECK(weight() == 0.5F);
  }
  SUBCASE("a rate that diverges") {
    // The error grows 2e6 times a step. After four it is 1.6e25, and its square is no float.
    trainer.optimizer.lr = 1e6;
    check_error([&] { fit(trainer, to_one, mse_loss, options); },
                {"epoch 5, batch 1", "learning rate"});
    CHECK(std::isfinite(weight()));
  }
}

TEST_CASE("classification: accuracy, class weights, and a last batch of one row for BatchNorm") {
  Model<Sequential<BatchNorm1d<2>>> model;
  Trainer trainer{model, SGD{.lr = 0}};
  const Dataset data{Tensor<>{{1, 0}, {0, 1}, {2, 0}, {0, 2}, {3, 0}},
                     Tensor<>{{0}, {1}, {0}, {1}, {1}}};
  Dataset many{xt::zeros<float>({300, 2}), xt::arange(300) / 256};
  for (std::size_t i = 0; i < many.x.size(); ++i) many.x.data()[i] = data.x.data()[i % 10];
  const auto loss = cross_entropy.with({.weight = {1, 9}});
  const History history =
      fit(trainer, data, loss,
          {.batch_size = 2, .shuffle = false, .validation = &many, .progress = nullptr});
  CHECK(trainer.steps() == 2);
  CHECK(history["accuracy"][0] == Approx(0.8));
  // Validation runs in two batches of unequal weight, and must equal the loss of the whole.
  CHECK(history["val_loss"][0] == Approx(loss(model(many.x), many.y).item()));
}

TEST_CASE("scaling layers") {
  using Net = Sequential<Standardize<3>, Linear<3, 1>, InverseMinMax<1>>;
  Model<Net> model;
  Trainer trainer{model, SGD{.lr = 0.2}};
  Dataset data{Tensor<>{{1, 0.1F, 1e6F}, {3, 0.1F, 1e6F + 2}, {5, 0.1F, 1e6F + 1}},
               Tensor<>{{1000}, {3000}, {5000}}};
  check_error([&] { fit(trainer, data, mse_loss, {.progress = nullptr}); },
              {"not fitted", "fit_scalers"});
  check_error([&] { model(data.x); }, {"not fitted"});

  fit_scalers(model, data);
  CHECK(model.get("0.mean") == Array<>{3, 0.1F, 1e6F + 1});
  CHECK(
      xt::allclose(model.get("0.scale"), Array<double>{std::sqrt(8.0 / 3), 1, std::sqrt(2.0 / 3)}));
  CHECK(model.get("2.min")(0) == 1000);
  CHECK(model.get("2.scale")(0) == 4000);

  // Scaled targets 0, 1/2 and 1 against zero outputs. In raw units this rate would diverge.
  model.set("1.weight", {0, 0, 0});
  model.set("1.bias", {0});
  CHECK(fit(trainer, data, mse_loss, {.epochs = 200, .progress = nullptr})["loss"][0] ==
        Approx(1.25 / 3));
  CHECK(model(std::array{3.0F, 0.1F, 1e6F + 2})[0] == Approx(3000));

  data.x(0, 0) = 7;
  data.y(1, 0) = INFINITY;
  check_error([&] { fit_scalers(model, data); }, {"row 1, column 0"});
  CHECK(model.get("0.mean")(0) == 3);
  check_error([&] { fit_scalers(model, Dataset{data.y, data.y}); }, {"Standardize(3)", "[3, 1]"});
}

TEST_CASE("scalers and BatchNorm on sequences of one step") {
  Model<Sequential<TimeSeries<1>, MinMax<1>, BatchNorm1d<1>, InverseMinMax<1>>> model;
  Trainer trainer{model, SGD{.lr = 0}};
  const Tensor<float, 3> values{{{0}}, {{50}}, {{100}}};
  const BasicDataset<float, 3, 3> data{values, values};
  fit_scalers(model, data);
  model.set("1.weight", {0});
  // Outputs of zero against scaled targets 0, 1/2 and 1, in one batch.
  CHECK(fit(trainer, data, mse_loss, {.batch_size = 2, .progress = nullptr})["loss"][0] ==
        Approx(1.25 / 3));
  CHECK(trainer.steps() == 1);
}

namespace {

/// The squared error, which notes the most rows that it has seen in a batch.
struct NotingLoss {
  std::size_t* most_rows = nullptr;

  void evaluate(const auto& pass, auto prediction, auto target, auto loss, auto gradient) const {
    *most_rows = std::max<std::size_t>(*most_rows, pass.rows);
    detail::evaluate_criterion(MSELoss{}, pass, prediction, target, loss, gradient);
  }
};

/// With 300 validation samples and a batch size of 2.
template <class Net, std::size_t Rank>
std::size_t largest_batch(std::array<std::size_t, Rank> shape, std::size_t times_longer = 1) {
  const auto samples = [&](std::size_t rows) {
    shape[0] = rows;
    return BasicDataset<float, Rank>{xt::zeros<float>(shape), xt::zeros<float>({rows})};
  };
  const auto training = samples(2);
  shape[1] *= times_longer;
  const auto validation = samples(300);
  Model<Net> model;
  Trainer trainer{model, SGD{}};
  std::size_t most_rows = 0;
  fit(trainer, training, LossFunction<NotingLoss>{{&most_rows}},
      {.batch_size = 2, .validation = &validation, .progress = nullptr});
  return most_rows;
}

}  // namespace

TEST_CASE("validation takes larger batches than training only where samples are small") {
  CHECK(largest_batch<Line, 2>({0, 1}) == 256);
  using Series = Sequential<TimeSeries<1>, Linear<1, 32>, LastStep, Linear<32, 1>>;
  CHECK(largest_batch<Series, 3>({0, 2000, 1}) == 2);
  CHECK(largest_batch<Series, 3>({0, 2, 1}, 1000) == 2);
  using Images = Sequential<Shape<1, 64, 64>, Conv2d<1, 32, 3>, GlobalAvgPool, Linear<32, 1>>;
  CHECK(largest_batch<Images, 4>({0, 1, 64, 64}) == 2);
}

TEST_CASE_FIXTURE(LineFixture, "doubles that the model's floats cannot tell apart are refused") {
  const Tensor<double> times{{1700000000}, {1700000020}, {1700000050}}, plain{{0}, {1}, {2}};
  const auto train = [&](const Tensor<double>& x, const Tensor<double>& y) {
    fit(trainer, BasicDataset<double>{x, y}, mse_loss, {.progress = nullptr});
  };
  check_error([&] { train(times, plain); }, {"fit:", "column 0 of the inputs", "an offset"});
  check_error([&] { train(plain, times); }, {"column 0 of the targets"});
  CHECK(trainer.steps() == 0);
  train(times - 1700000000, plain);
  CHECK(trainer.steps() == 1);
}

TEST_CASE("a long sequence is validated in the memory of a training batch") {
  const auto check = []<class Net, std::size_t Rank>(Model<Net> model, const auto& loss,
                                                     const Tensor<float, Rank>& y) {
    using Data = BasicDataset<float, 3, Rank>;
    const Tensor<float, 3> x = xt::reshape_view(xt::sin(xt::arange(42.0F)), {2, 21, 1});
    const Data validation{x, y};
    auto shape = y.shape();
    if (shape[1] == 21) shape[1] = 4;
    const Data training{xt::ones<float>({2, 4, 1}), xt::ones<float>(shape)};
    const Metric rows{"rows", [](const auto& outputs, const auto&) {
                        return static_cast<double>(outputs.shape()[0]);
                      }};
    TrainerMemory<Model<Net>, SGD, 4> memory;
    Trainer trainer{model, SGD{.lr = 0.1}, memory};
    const History history =
        fit(trainer, training, loss,
            {.batch_size = 1, .validation = &validation, .metrics = {rows}, .progress = nullptr});
    CHECK(history["val_loss"][0] == Approx(loss(model(x), y).item()));
    CHECK(history["val_rows"][0] == 2);
  };
  using EachStep = Sequential<CausalConv1d<1, 2, 3>, GRU<2, 2>>;
  check(Model<Sequential<TimeSeries<1>, EachStep, LastStep>>{}, mse_loss, Tensor<>{{1, 2}, {3, 4}});
  const Tensor<> classes = xt::reshape_view(xt::fmod(xt::arange(42.0F), 2.0F), {2, 21});
  check(Model<Sequential<TimeSeries<1>, EachStep>>{}, cross_entropy.with({.weight = {1, 3}}),
        classes);
}

}  // namespace fit_tests
