// What the calls on xtensors give back.
#include <doctest/doctest.h>

#include <optional>

#include "tautnn/batch/training.hpp"
#include "tautnn/core.hpp"
#include "tautnn/io/checkpoint.hpp"
#include "tautnn/report/prediction.hpp"
#include "testing/errors.hpp"
#include "testing/misuse.hpp"

namespace predictions_tests {

using namespace tautnn;
using testing::check_error;

TEST_CASE("a trainer's prediction keeps its values through later passes, and the trainer's end") {
  Model<Sequential<Linear<1, 1, NoBias>>> model;
  model.set("0.weight", {2});
  std::optional trainer{Trainer{model, SGD{}}};
  const auto p = trainer->evaluate(Tensor<>{{1}, {2}});
  const auto lazy = p + 1;
  const auto second = trainer->evaluate(p), third = trainer->evaluate(second);
  CHECK(mse_loss(trainer->forward(p), third).item() == (4 * 4 + 8 * 8) / 2);
  check_error([&] { mse_loss(p, p); }, {"stale"});
  CHECK(trainer->evaluate(xt::broadcast(xt::view(p, 1), {100, 1}))(99, 0) == 8);
  trainer.reset();
  CHECK(Tensor<>{lazy} == Tensor<>{{3}, {5}});
  CHECK(second == Tensor<>{{4}, {8}});
  CHECK(model(third) == Tensor<>{{16}, {32}});
}

TEST_CASE("in a TrainerMemory there is no room for that, so a stale prediction is refused") {
  using Net = Sequential<Linear<1, 1, NoBias>>;
  Model<Net> model;
  model.set("0.weight", {2});
  TrainerMemory<Model<Net>, SGD, 2> memory;
  Trainer trainer{model, SGD{}, memory};
  const auto p = trainer.evaluate(Tensor<>{{1}, {2}});
  CHECK(trainer.evaluate(p) == Tensor<>{{4}, {8}});
  testing::check_misuse([&] { CHECK(!math::is_finite(xt::sum(p)())); }, "stale");
  check_error([&] { mse_loss(trainer.forward(Tensor<>{{1}, {2}}), p); }, {"overwritten"});
}

TEST_CASE("probabilities are a Tensor in every other way") {
  Model<Sequential<Shape<2>, Softmax>> model;
  auto p = model(Tensor<>{{0, 0}, {0, 200}});
  const Tensor<> expected{{0.5F, 0.5F}, {0, 1}};
  static_assert(detail::holds_probabilities<decltype(p)>() &&
                detail::holds_probabilities<decltype(xt::col(p, 0))>() &&
                !detail::holds_probabilities<decltype(xt::log(p))>());

  const auto rank_of = []<class T, std::size_t Rank>(const Tensor<T, Rank>&) { return Rank; };
  CHECK(rank_of(p) == 2);
  CHECK(p == expected);
  CHECK(xt::eval(p * 2 - p) == expected);
  CHECK(xt::sum(p, {1}) == Tensor<float, 1>{1, 1});
  CHECK(xt::view(model(p * 0), 1, xt::all()) == Tensor<float, 1>{0.5F, 0.5F});
  CHECK(xt::reshape_view(p, {4})(3) == 1);
  CHECK(xt::transpose(p)(0, 1) == 0);
  CHECK(Tensor<>{xt::concatenate(xt::xtuple(p, expected))}(3, 1) == 1);
  p = p + 1;
  p -= 1;
  xt::noalias(p) = expected * 2;
  CHECK(p(1, 1) == 2);
  p = expected;
  const float* const memory = p.data();
  const Tensor<> taken = std::move(p);
  CHECK(taken.data() == memory);
}

TEST_CASE("probabilities in a plain Tensor are told from logits by their range") {
  const Tensor<float, 1> scores = xt::linspace<float>(-6, 6, 40);
  const Tensor<float, 1> probabilities = xt::linspace<float>(0.001F, 0.999F, 40);
  check_error([&] { return Logits{probabilities}; }, {"40 rows", "Probabilities{...}"});
  CHECK(Logits{scores}.classes()[0] == 0);
  CHECK(Logits{scores / 20 + 0.5F}.classes()[0] == 1);
}

TEST_CASE("checkpoints refuse a trainer that was moved from, or whose model is gone") {
  std::optional<Model<Sequential<Linear<1, 1>>>> model{std::in_place};
  Trainer first{*model, SGD{}};
  auto second = std::move(first);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  check_error([&] { save_checkpoint(first, "never written"); }, {"moved from"});
  model.reset();
  check_error([&] { load_checkpoint(second, "never read"); }, {"model is gone"});
}

}  // namespace predictions_tests
