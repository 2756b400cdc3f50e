// Data whose columns or classes differ from those that they are used with.
#include <doctest/doctest.h>

#include <memory>

#include "tautnn/core.hpp"
#include "tautnn/fit/fit.hpp"
#include "tautnn/fit/scalers.hpp"
#include "testing/errors.hpp"
#include "testing/folder.hpp"

namespace names_tests {

using namespace tautnn;
using testing::check_error;

namespace {

using Net = Sequential<Standardize<2>, Linear<2, 3>>;

struct Flowers {
  Dataset training{Tensor<>{{1, 2}, {3, 4}, {5, 7}}, Tensor<>{{0}, {1}, {2}}};
  Dataset other{Tensor<>{{1, 2}, {3, 4}}, Tensor<>{{0}, {1}}};
  Model<Net> model;
  Trainer<Model<Net>, SGD> trainer{model, SGD{}};

  Flowers() {
    for (Dataset* data : {&training, &other}) {
      data->feature_names = {"length", "width"};
      data->target_names = {"kind"};
      data->class_names = {"iris", "lily", "rose"};
    }
    fit_scalers(model, training);
  }

  void train(const Dataset& data) { fit(trainer, data, cross_entropy, {.progress = nullptr}); }

  template <class... Names>
  Metadata saved(const Names&... names) const {
    const testing::OutputFolder out;
    save(model, out.file, names...);
    Model<Net> loaded;
    return load(loaded, out.file);
  }

  void validate() {
    fit(trainer, training, cross_entropy, {.validation = &other, .progress = nullptr});
  }
};

}  // namespace

TEST_CASE_FIXTURE(Flowers, "validation data with other names is refused before any step") {
  const char* cause = "";
  SUBCASE("a class is missing") {
    other.class_names = {"iris", "rose"};
    cause = R"(class 1: expected "lily", found "rose")";
  }
  SUBCASE("a class is new") {
    other.class_names.emplace_back("tulip");
    cause = R"(class 3: expected no more, found "tulip")";
  }
  SUBCASE("the features are in another order") {
    other.feature_names = {"width", "length"};
    cause = R"(feature 0: expected "length", found "width")";
  }
  SUBCASE("the target is another") {
    other.target_names = {"colour"};
    cause = R"(target 0: expected "kind", found "colour")";
  }
  SUBCASE("numbers are encoded in one of the two") {
    training.class_names = {"1", "2", "3"};
    other.class_names.clear();
    cause = "only one of the two";
  }
  check_error([&] { validate(); }, {"validation data", cause, ".class_names"});
  CHECK(trainer.steps() == 0);
}

TEST_CASE_FIXTURE(Flowers, "validation data whose indices agree is taken") {
  SUBCASE("without the last class") { other.class_names.pop_back(); }
  SUBCASE("without class names") { other.class_names.clear(); }
  SUBCASE("without any names") { other = Dataset{other.x, other.y}; }
  validate();
  CHECK(trainer.steps() == 1);
}

TEST_CASE_FIXTURE(Flowers, "scalers are not fitted to other columns than the model's own") {
  model.keep_names(std::make_shared<Metadata>(Metadata{.feature_names = {"width", "length"}}));
  check_error([&] { fit_scalers(model, other); }, {"feature 0", "keep_names(nullptr)"});
  CHECK(model.get("0.mean")(0) == 3);
  model.keep_names(nullptr);
  fit_scalers(model, other);
  CHECK(model.get("0.mean")(0) == 2);
}

TEST_CASE_FIXTURE(Flowers, "a model is not trained on other columns or classes than its own") {
  model.keep_names(std::make_shared<Metadata>(Metadata{.class_names = {"rose", "lily", "iris"}}));
  check_error([&] { validate(); },
              {R"("iris" is class 0)", "2 in the model", "keep_names(nullptr)"});
  CHECK(trainer.steps() == 0);
  model.keep_names(nullptr);
  validate();
  CHECK(trainer.steps() == 1);
}

TEST_CASE_FIXTURE(Flowers, "a model's names go through a checkpoint with its weights") {
  const testing::OutputFolder out;
  model.keep_names(nullptr);
  save_checkpoint(trainer, out.folder / "nameless");
  model.keep_names(std::make_shared<Metadata>(Metadata{.class_names = training.class_names}));
  save_checkpoint(trainer, out.file);
  load_checkpoint(trainer, out.folder / "nameless");
  CHECK(model.kept_names() == nullptr);
  load_checkpoint(trainer, out.file);
  REQUIRE(model.kept_names() != nullptr);
  CHECK(detail::io::names_kept_by(model).class_names == training.class_names);
}

TEST_CASE_FIXTURE(Flowers, "a name that has moved since the last training is refused") {
  SUBCASE("after fit_scalers") {}
  SUBCASE("after fit") {
    model.keep_names(nullptr);
    train(training);
  }
  Dataset swapped = other;
  swapped.feature_names = {"width", "length"};
  check_error([&] { train(swapped); }, {R"("width" is feature 0)", "1 in the model"});
  other.class_names = {"lily", "rose"};
  check_error([&] { train(other); }, {R"("lily" is class 0)"});
  training = Dataset{training.x, training.y};
  check_error([&] { validate(); }, {R"("lily" is class 0 in the validation data)"});
}

TEST_CASE_FIXTURE(Flowers, "the names of a new task replace the model's") {
  model.keep_names(std::make_shared<Metadata>(detail::names_of(training)));
  SUBCASE("others") {
    other.feature_names = {"length", "weight"};
    other.class_names = {"cat", "dog"};
  }
  SUBCASE("none") { other = Dataset{other.x, other.y}; }
  train(other);
  CHECK(saved().feature_names == other.feature_names);
  CHECK(saved().target_names == other.target_names);
  CHECK(saved().class_names == other.class_names);
}

TEST_CASE_FIXTURE(Flowers, "data without the last class, or without targets, costs no class name") {
  model.keep_names(std::make_shared<Metadata>(detail::names_of(training)));
  other.class_names.pop_back();
  train(other);
  CHECK(saved().class_names == training.class_names);
  CHECK(saved(other).class_names == training.class_names);
  fit_scalers(model, Dataset{other.x, xt::zeros<float>({2, 0})});
  CHECK(saved().class_names == training.class_names);
}

TEST_CASE("a resumed run gives the model its names") {
  const testing::OutputFolder out;
  for (int start = 0; start < 2; ++start) {
    Flowers run;
    run.model.keep_names(nullptr);
    fit(run.trainer, run.training, cross_entropy, {.checkpoint = out.file, .progress = nullptr});
    REQUIRE(run.model.kept_names() != nullptr);
    CHECK(detail::io::names_kept_by(run.model).class_names == run.training.class_names);
  }
}

}  // namespace names_tests
