// The rules of a Trainer, on batches. Expected values are arithmetic on a line through the origin.
#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <sstream>
#include <vector>

#include "testing/allocations.hpp"
#include "testing/batches.hpp"
#include "testing/errors.hpp"

namespace trainer_tests {

using namespace tautnn;
using namespace testing;

namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// y = 2 x, on x = 1, 3 against 0, 2. The errors are 2 and 4, so the mean squared error is 10 with
/// slope 14, and the mean absolute error is 3 with slope 2.
template <class T = float>
struct Line {
  using Network = Model<Sequential<Linear<1, 1, NoBias>>, T>;
  Network model;
  Trainer<Network, SGD> trainer{model, SGD{.lr = 0.125}};
  Tensor<T> x{{1}, {3}}, y{{0}, {2}};

  Line() { model.set("0.weight", {2}); }
  auto loss() { return mse_loss(trainer.forward(x), y); }
  T weight() const { return model.get("0.weight")(0, 0); }
  T slope() { return trainer.grad("0.weight")(0, 0); }
};

struct Normalising {
  using Network = Model<Sequential<BatchNorm1d<1>>>;
  Network model;
  Trainer<Network, SGD> trainer{model, SGD{.lr = 0}};
  Tensor<> x{{1}, {3}}, y{{0}, {2}};

  void train(const Tensor<>& inputs) {
    mse_loss(trainer.forward(inputs), y).backward();
    trainer.step();
  }
  Numbers statistics() const {
    return {model.get("0.running_mean")(0), model.get("0.running_var")(0),
            model.get("0.num_batches_tracked")()};
  }
  void check_statistics(const Numbers& expected) const {
    check_numbers("mean, variance and batches", statistics(), expected, 1e-6);
  }
};

template <class L>
concept GoesBackward = requires(L loss) { loss.backward(); };

}  // namespace

TEST_CASE_TEMPLATE("backward accumulates, and step consumes", T, float, double) {
  Line<T> line;
  const auto first = line.loss();
  first.backward();
  CHECK(line.slope() == 14);
  line.loss().backward();
  CHECK(line.slope() == 28);
  CHECK(line.weight() == 2);

  line.trainer.step();
  CHECK(line.weight() == 2 - 28 * 0.125);
  CHECK(line.trainer.steps() == 1);
  CHECK(first.item() == 10);
  check_error([&] { line.trainer.step(); }, {"step()", "backward()"});
  line.loss().backward();
  CHECK(line.slope() == -1.5 + 3 * (-4.5 - 2));
}

TEST_CASE_FIXTURE(Line<>, "zero_grad may come between forward and backward") {
  loss().backward();
  const auto second = loss();
  trainer.zero_grad();
  check_error([&] { trainer.step(); }, {"backward()"});
  second.backward();
  CHECK(slope() == 14);
}

TEST_CASE_FIXTURE(Line<>, "the rate may change between steps") {
  trainer.optimizer.lr = 0.5;
  loss().backward();
  trainer.step();
  CHECK(weight() == -5);
}

TEST_CASE_FIXTURE(Line<>, "calls that need gradients say so") {
  loss();
  check_error([&] { trainer.step(); }, {"step() needs a loss.backward()"});
  check_error([&] { trainer.clip_grad_norm(1); }, {"clip_grad_norm() needs a loss.backward()"});
  check_error([&] { slope(); }, {"grad() needs a loss.backward()"});
  loss().backward();
  check_error([&] { trainer.clip_grad_value(-1); }, {"above 0", "-1"});
  check_error([&] { trainer.grad("0.bias"); }, {"\"0.bias\"", "it has 0.weight"});
  CHECK(weight() == 2);
}

TEST_CASE_FIXTURE(Line<>, "a stale loss or prediction is an error") {
  const auto prediction = trainer.forward(x);
  const auto old = mse_loss(prediction, y);
  SUBCASE("after a forward") {
    loss().backward();
    check_error([&] { mse_loss(prediction, y); }, {"mse_loss", "stale"});
    check_error([&] { old.backward(); }, {"stale"});
    CHECK(slope() == 14);
  }
  SUBCASE("after an evaluate") {
    trainer.evaluate(x);
    check_error([&] { old.backward(); }, {"stale"});
  }
  SUBCASE("after a step") {
    l1_loss(prediction, y).backward();
    trainer.step();
    check_error([&] { old.backward(); }, {"stale"});
  }
  SUBCASE("after four more losses") {
    for (int i = 0; i < 4; ++i) l1_loss(prediction, y);
    check_error([&] { old.backward(); }, {"stale", "4 more losses"});
  }
  SUBCASE("after its own backward") {
    old.backward();
    check_error([&] { (old * 2).backward(); }, {"already"});
    CHECK(slope() == 14);
  }
  CHECK(old.item() == 10);
}

TEST_CASE_FIXTURE(Line<>, "two losses of one prediction add up, each with its scale") {
  const auto prediction = trainer.forward(x);
  const auto squared = mse_loss(prediction, y) / 4;
  const auto absolute = 3 * l1_loss(prediction, y) * 2;
  CHECK(squared.item() == 2.5);
  CHECK(absolute.item() == 18);
  squared.backward();
  CHECK(slope() == 3.5);
  absolute.backward();
  CHECK(slope() == 3.5 + 12);
}

TEST_CASE_FIXTURE(Line<>, "a sum of losses scales, prints and goes backward") {
  const auto prediction = trainer.forward(x);
  const auto sum = (mse_loss(prediction, y) + 4 * l1_loss(prediction, y)) / 2;
  std::ostringstream out;
  out << sum << ' ' << mse_loss(model(x), y) + l1_loss(model(x), y);
  CHECK(out.str() == "11 13");
  sum.backward();
  CHECK(slope() == 7 + 4);
}

TEST_CASE_FIXTURE(Line<>, "a prediction is an xtensor, and what is made of it is plain") {
  const auto prediction = trainer.forward(x);
  const Tensor<> errors = prediction - y;
  CHECK(numbers(errors) == Numbers{2, 4});
  const auto swapped = mse_loss(xt::view(prediction, xt::range(1, -3, -1)), y);
  CHECK(swapped.item() == (6 * 6 + 0) / 2);
  CHECK(!GoesBackward<decltype(swapped)>);
  CHECK(GoesBackward<decltype(loss())>);
}

TEST_CASE_FIXTURE(Line<>, "batches may be lazy, of another type, longer or shorter") {
  mse_loss(trainer.forward(xt::ones<double>({40, 1})), Tensor<int, 1>({40}, 1)).backward();
  CHECK(slope() == doctest::Approx(2));
  loss().backward();
  CHECK(slope() == doctest::Approx(2 + 14));
}

TEST_CASE_FIXTURE(Line<>, "a wrong shape is an error that gives both") {
  const Tensor<> wide({2, 3}, 0.F), empty({0, 1}, 0.F), longer({3, 1}, 0.F);
  check_error([&] { trainer.forward(wide); }, {"[rows, 1]", "[2, 3]"});
  check_error([&] { model(wide); }, {"[rows, 1]", "[2, 3]"});
  check_error([&] { trainer.forward(empty); }, {"at least one row", "[0, 1]"});
  check_error([&] { mse_loss(trainer.forward(x), longer); }, {"[2, 1]", "[3, 1]"});
  check_error([&] { mse_loss(x, wide); }, {"[2, 1]", "[2, 3]"});
  check_error([&] { mse_loss(empty, empty); }, {"at least one row", "[0, 1]"});
  check_error([&] { model.set("0.weight", wide); }, {"0.weight", "[1, 1]", "[2, 3]"});
  CHECK(loss().item() == 10);
}

TEST_CASE_FIXTURE(Line<>, "a non-finite step is blocked until recover") {
  SUBCASE("a loss") {
    check_error([&] { mse_loss(trainer.forward(x), Tensor<>{{0}, {infinity}}); },
                {"the loss is not finite at step 1", "row 1", "target"});
  }
  SUBCASE("a loss that overflows") {
    check_error([&] { mse_loss(trainer.forward(Tensor<>{{1}, {1e30F}}), y); }, {"need scaling"});
  }
  SUBCASE("a gradient") {
    (loss() * std::numeric_limits<double>::infinity()).backward();
    SUBCASE("as it is") {}
    SUBCASE("clipped by norm") { trainer.clip_grad_norm(1); }
    SUBCASE("clipped by value") { trainer.clip_grad_value(1); }
    check_error([&] { trainer.step(); }, {"a gradient", "step 1"});
  }
  trainer.zero_grad();
  loss().backward();
  check_error([&] { trainer.step(); }, {"blocked", "step 1", "recover()"});
  CHECK(weight() == 2);
  trainer.recover();
  loss().backward();
  trainer.step();
  CHECK(weight() == 2 - 14 * 0.125);
}

TEST_CASE_FIXTURE(Normalising, "running statistics are staged, and committed by step") {
  trainer.forward(x);
  check_statistics({0, 1, 0});
  train(x);
  check_statistics({0.2, 1.1, 1});

  trainer.forward(x);
  model.set("0.running_mean", {1000});
  train(x);
  check_statistics({900.2, 1.19, 2});
}

TEST_CASE_FIXTURE(Normalising, "a NaN never reaches the running statistics") {
  train(x);
  const Tensor<> bad{{1}, {not_a_number}};
  SUBCASE("with a loss") {
    check_error([&] { train(bad); }, {"step 2", "row 1", "input"});
  }
  SUBCASE("without one, between the batches of a step") {
    mse_loss(trainer.forward(x), x).backward();
    trainer.forward(bad);
  }
  check_error([&] { train(x); }, {"step 2"});
  check_statistics({0.2, 1.1, 1});
  trainer.recover();
  train(x);
  check_statistics({0.38, 1.19, 2});
}

TEST_CASE_FIXTURE(Normalising, "BatchNorm refuses to train on one row") {
  const Tensor<> row({1, 1}, 5.F);
  check_error([&] { trainer.forward(row); }, {"BatchNorm", "at least 2 rows", "got 1"});
  train(x);
  check_statistics({0.2, 1.1, 1});
}

TEST_CASE_FIXTURE(Normalising, "BatchNorm keeps its precision far from zero") {
  const double unit = 1 / std::sqrt(1 + 1e-5);
  check_close("outputs", trainer.forward(Tensor<>{{1e7F - 1}, {1e7F + 1}}), {-unit, unit});
}

TEST_CASE_FIXTURE(Normalising, "a copy of BatchNorm's tensors evaluates the same") {
  train(x);
  Network copy;
  for (const char* key :
       {"0.weight", "0.bias", "0.running_mean", "0.running_var", "0.num_batches_tracked"}) {
    copy.set(key, model.get(key));
  }
  check_close("the copy", copy(std::array{1.F}), {0.7627667});
  CHECK(copy.get("0.num_batches_tracked")() == 1);
}

TEST_CASE_FIXTURE(Normalising, "evaluate uses the running statistics, and leaves them") {
  train(x);
  const auto prediction = trainer.evaluate(Tensor<>({1, 1}, 1.F));
  check_close("the prediction", prediction, {0.7627667});
  const auto loss = l1_loss(prediction, Tensor<>({1, 1}, 1.F));
  check_close("the loss", loss.item(), {1 - 0.7627667});
  CHECK(!GoesBackward<decltype(loss)>);
  train(x);
  check_statistics({0.38, 1.19, 2});
  check_error([&] { trainer.grad("0.running_mean"); }, {"no gradient"});
}

TEST_CASE("training through an unfitted scaler is an error") {
  Model<Sequential<Standardize<1>, Linear<1, 1, NoBias>>> model;
  Trainer trainer{model, SGD{}};
  const Tensor<> x{{1}, {3}};
  check_error([&] { trainer.forward(x); }, {"\"0\" is not fitted"});
  model.set("0.mean", {2});
  check_error([&] { model(x); }, {"\"0\" is not fitted"});
  model.set("0.scale", {0.5});
  model.set("1.weight", {1});
  CHECK(numbers(trainer.forward(x)) == Numbers{-2, 2});
}

TEST_CASE("plain losses take integer classes, masked classes and many weights") {
  const Tensor<int, 1> classes{0, 19};
  Tensor<> scores({2, 20}, 0.F);
  check_error([&] { cross_entropy(Tensor<>({2, 2}, 0.F), Tensor<int, 1>{0, 2}); },
              {"row 1 is 2", "2 classes"});
  check_error([&] { cross_entropy(Tensor<>({2, 1}, 0.F), classes); }, {"with_logits"});

  scores(1, 0) = -infinity;
  std::vector<double> weight(20, 1);
  weight[19] = 3;
  check_close("weighted", cross_entropy(scores, classes, {.weight = weight}).item(),
              {(std::log(20) + 3 * std::log(19)) / 4});
}

TEST_CASE("a saturated probability costs 100") {
  CHECK(binary_cross_entropy(Tensor<>{{0}, {1}}, Tensor<>{{1}, {0}}).item() == 100);
}

TEST_CASE("steps after the first allocate nothing") {
  // Wide enough for xtensor's loops and for BLAS.
  Model<Sequential<Linear<2, 512>, Dropout<0.1>, Linear<512, 512>, BatchNorm1d<512>>> model;
  Trainer trainer{model, Adam{}};
  const auto step = [&](const Tensor<>& x, const Tensor<int, 1>& y) {
    cross_entropy(trainer.forward(x), y).backward();
    trainer.clip_grad_norm(1);
    trainer.step();
  };
  const Tensor<> full({20, 2}, 1.F), last({3, 2}, 1.F);
  const Tensor<int, 1> full_classes({20}, 1), last_classes({3}, 1);
  CHECK(allocations_in([&] { step(full, full_classes); }) > 0);
  CHECK(allocations_in([&] { step(last, last_classes); }) == 0);
  CHECK(allocations_in([&] { step(full, full_classes); }) == 0);
}

}  // namespace trainer_tests
