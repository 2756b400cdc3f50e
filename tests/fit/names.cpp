// Data whose columns or classes differ from those that they are used with.
#include <doctest/doctest.h>

#include <memory>

#include "tautnn/core.hpp"
#include "tautnn/fit/fit.hpp"
#include "tautnn/fit/scalers.hpp"
#include "testing/errors.hpp"
#include "testing/folder.hpp"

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
  check_error([&] { validate(); }, {R"(class 0: expected "rose")", "keep_names(nullptr)"});
  CHECK(trainer.steps() == 0);
  model.keep_names(nullptr);
  validate();
  CHECK(trainer.steps() == 1);
}

TEST_CASE_FIXTURE(Flowers, "a model's names go through a checkpoint with its weights") {
  const testing::OutputFolder out;
  save_checkpoint(trainer, out.folder / "nameless");
  model.keep_names(std::make_shared<Metadata>(Metadata{.class_names = training.class_names}));
  save_checkpoint(trainer, out.file);
  load_checkpoint(trainer, out.folder / "nameless");
  CHECK(model.kept_names() == nullptr);
  load_checkpoint(trainer, out.file);
  REQUIRE(model.kept_names() != nullptr);
  CHECK(model.kept_names()->class_names == training.class_names);
}
