// Models, streams, trainers and their results, when they are moved, copied and ended.
#include <doctest/doctest.h>

#include <memory>
#include <numeric>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/core.hpp"
#include "testing/allocations.hpp"
#include "testing/misuse.hpp"

namespace lifetimes_tests {

// NOLINTBEGIN(bugprone-use-after-move): that is the subject.

using namespace tautnn;
using testing::check_misuse;

namespace {

/// y = w x, with one weight.
using Gain = Sequential<Linear<1, 1, NoBias>>;
using Learner = Trainer<Model<Gain>, SGD>;
constexpr std::array<float, 1> one{1};

Model<Gain> gain_of(float weight) {
  Model<Gain> model;
  model.set("0.weight", {weight});
  return model;
}

/// The gradient of (w - 0)^2 is 2w, so a step halves the weight.
constexpr SGD halving{.lr = 0.25};

void halve(auto& trainer) {
  mse_loss(trainer.forward(one), 0).backward();
  trainer.step();
}

struct Amp {
  Model<Gain> model;
  Stream<Gain> stream{model};
};

static_assert(!std::is_constructible_v<View<Gain>, Model<Gain>>);
static_assert(!std::is_convertible_v<const Model<Gain>, View<Gain>>);
static_assert(!std::is_assignable_v<View<Gain>&, Model<Gain>>);
static_assert(!std::is_constructible_v<View<Gain>, std::vector<float>>);
static_assert(!std::is_constructible_v<Trainer<View<Gain>, SGD>, Model<Gain>, SGD>);
static_assert(std::is_convertible_v<Model<Gain>&, View<Gain>> &&
              std::is_constructible_v<View<Gain>, std::vector<float>&> &&
              std::is_trivially_copyable_v<View<Gain>>);
constexpr auto constant_loss = cross_entropy.with({.weight = {1, 4}});
static_assert(constant_loss.criterion.weight(1) == 4);
static_assert(std::is_trivially_copyable_v<Stream<Gain, float, false>>, "as firmware has it");

}  // namespace

TEST_CASE("a stream that is assigned along with its model plays that model") {
  Amp live{gain_of(2)};
  live = Amp{gain_of(3)};
  CHECK(live.stream.step(one)[0] == 3);
  live.model.set("0.weight", {5});
  CHECK(live.stream.step(one)[0] == 5);

  // Its own streams stay too.
  Stream listener{live.model};
  live = Amp{};
  live.model.set("0.weight", {6});
  CHECK(live.stream.step(one)[0] == 6);
  CHECK(listener.step(one)[0] == 6);

  std::vector<Amp> rack;
  for (const float weight : {1.0F, 2.0F, 3.0F}) rack.push_back(Amp{gain_of(weight)});
  rack.erase(rack.begin());
  rack[1].model.set("0.weight", {7});
  CHECK(rack[0].stream.step(one)[0] == 2);
  CHECK(rack[1].stream.step(one)[0] == 7);
}

TEST_CASE("a stream keeps the weights alive, and its copies use no heap") {
  auto original = std::make_unique<Amp>(Amp{gain_of(4)});
  Amp copy = *original;
  original.reset();
  CHECK(copy.stream.step(one)[0] == 4);
  CHECK(testing::allocations_in([&] {
          Stream other{copy.model};
          other = std::move(copy.stream);
          CHECK(other.step(one)[0] == 4);
        }) == 0);
  CHECK(copy.stream.step(one)[0] == 4);
}

TEST_CASE("a trainer follows its model, and Views stay with theirs") {
  Model<Gain> model = gain_of(8), kept = gain_of(1);
  const View<Gain> view = kept;
  Trainer trainer{model, halving};
  kept = std::move(model);
  halve(trainer);
  CHECK(kept(one)[0] == 4);
  CHECK(view(one)[0] == 4);

  Model<Gain> last = std::move(kept);
  last = gain_of(6);
  halve(trainer);
  CHECK(last(one)[0] == 3);

  // To and fro, it leaves nothing behind.
  Stream stream{last};
  Model<Gain> other;
  CHECK(testing::allocations_in([&] {
          other = std::move(last);
          last = std::move(other);
        }) == 0);
  halve(trainer);
  CHECK(stream.step(one)[0] == 1.5F);
}

TEST_CASE("erasing from a vector of models leaves each trainer with its own") {
  std::vector<Model<Gain>> models{gain_of(2), gain_of(8), gain_of(32)};
  Trainer first{models[0], halving}, second{models[1], halving}, third{models[2], halving};
  models.erase(models.begin());
  halve(second);
  halve(third);
  check_misuse([&] { first.forward(one); }, "model is gone");
  CHECK(models[0](one)[0] == 4);
  CHECK(models[1](one)[0] == 16);

  mse_loss(third.forward(one), 0).backward();
  models.pop_back();
  check_misuse([&] { third.step(); }, "model is gone");
}

TEST_CASE("what was moved from refuses every use, until it is assigned to") {
  Model<Gain> model = gain_of(2);
  const Model<Gain> owner = std::move(model);
  std::array<float, 1> y{};
  check_misuse([&] { model(one); }, "moved from");
  check_misuse([&] { model(std::span{one}, std::span{y}); }, "moved from");
  check_misuse([&] { View<Gain>{model}(one); }, "moved from");
  check_misuse([&] { Stream{model}.step(one); }, "moved from");
  check_misuse([&] { model.get("0.weight", y); }, "moved from");
  check_misuse([&] { model.set("0.weight", {1}); }, "moved from");
  check_misuse([&] { model.set_weights(one); }, "moved from");
  check_misuse([&] { static_cast<void>(Model<Gain>{model}); }, "moved from");
  check_misuse([&] { static_cast<void>(Model<Gain, double>{model}); }, "moved from");
  check_misuse([&] { static_cast<void>(Trainer{model, halving}); }, "moved from");
  model = owner;
  CHECK(model(one)[0] == 2);

  Trainer trainer{model, halving};
  mse_loss(trainer.forward(one), 0).backward();
  const Learner heir = std::move(trainer);
  check_misuse([&] { trainer.forward(one); }, "moved from");
  check_misuse([&] { trainer.clip_grad_norm(1); }, "moved from");
  check_misuse([&] { trainer.step(); }, "moved from");
  check_misuse([&] { trainer(one); }, "moved from");
  check_misuse([&] { trainer.copy_weights(y); }, "moved from");
}

TEST_CASE("a loss follows its trainer when that moves, and is refused once it has ended") {
  Model<Gain> model = gain_of(8), other;
  std::optional<Learner> first{std::in_place, model, halving};
  const auto loss = mse_loss(first->forward(one), 0);
  std::optional<Learner> second{std::in_place, other, halving};
  *second = std::move(*first);
  first.reset();
  loss.backward();
  second->step();
  CHECK(model(one)[0] == 4);

  const auto prediction = second->forward(one);
  const auto late = mse_loss(prediction, 0);
  second.reset();
  Trainer successor{model, halving};
  successor.forward(one);
  check_misuse([&] { late.backward(); }, "the trainer has ended");
  check_misuse([&] { mse_loss(prediction, 0); }, "the trainer has ended");
  CHECK(late.item() == 16);
}

TEST_CASE("a TrainerMemory serves one trainer at a time, which may move") {
  Model<Gain> model = gain_of(8);
  TrainerMemory<Model<Gain>, SGD> memory;
  Trainer first{model, halving, memory};
  const auto loss = mse_loss(first.forward(one), 0);
  auto moved = std::move(first);
  loss.backward();
  moved.step();
  CHECK(model(one)[0] == 4);

  Trainer second{model, halving, memory};
  check_misuse([&] { moved.forward(one); }, "another has taken its TrainerMemory");
  halve(second);
  CHECK(model(one)[0] == 2);
}

TEST_CASE("a prediction reads as a span until the next pass, whose input it may be") {
  Model<Gain> model = gain_of(2);
  Trainer trainer{model, halving};
  const auto first = trainer.evaluate(std::array<float, 2>{1, 3});
  const std::span<const float> values = first;
  CHECK(std::vector(values.begin(), values.end()) == std::vector<float>{2, 6});
  CHECK(trainer.evaluate(first).back() == 12);
  check_misuse([&] { CHECK(!math::is_finite(first[0])); }, "stale");
  check_misuse([&] { CHECK(std::span<const float>{first}.empty()); }, "stale");
  check_misuse([&] { CHECK(std::accumulate(first.begin(), first.end(), 0.0F) == 0); }, "stale");
}

TEST_CASE("a loss owns its class weights, however many") {
  const auto weights = [] {
    std::vector<float> rising(20);
    std::iota(rising.begin(), rising.end(), 1.0F);
    return rising;
  };
  const auto of_vector = [&] {
    const std::vector<float> local = weights();
    return BCEWithLogitsLoss{.pos_weight = local};
  }();
  const auto of_span = [&] {
    const std::vector<float> local = weights();
    return binary_cross_entropy_with_logits.with({.pos_weight = std::span{local}});
  }();
  const std::vector<float> in_their_place(20, 1000);

  // At a logit of 0 and a target of 1, each output costs its weight times ln 2.
  const std::array<float, 20> logits{};
  std::array<float, 20> targets{};
  targets.fill(1);
  const auto expected = doctest::Approx(10.5 * 0.69314718);
  CHECK(binary_cross_entropy_with_logits(logits, targets, of_vector).item() == expected);
  CHECK(of_span(logits, targets).item() == expected);
  static constexpr std::array<float, 20> one_heavy{210};
  static constexpr auto constant = binary_cross_entropy_with_logits.with({.pos_weight = one_heavy});
  CHECK(constant(logits, targets).item() == expected);
  CHECK(binary_cross_entropy_with_logits(logits, targets, {.pos_weight = weights()}).item() ==
        expected);
  CHECK(testing::allocations_in([&] {
          of_span(logits, targets);
          binary_cross_entropy_with_logits(logits, targets,
                                           {.pos_weight = std::span{in_their_place}});
        }) == 0);
}

TEST_CASE("set refuses what load refuses, and changes nothing") {
  Model<Sequential<Standardize<1>, BatchNorm1d<1>>> model;
  std::array<float, weight_count<decltype(model)::Network>> block{};
  std::copy_n(model.data(), block.size(), block.begin());
  model.set_weights(block);  // Its scaler may stay unfitted.

  check_misuse([&] { model(one); }, "\"0\" is not fitted");
  check_misuse([&] { Stream{model}.step(one); }, "\"0\" is not fitted");
  model.set("0.mean", {0});
  model.set("0.scale", {0.5F});
  check_misuse([&] { model.set("1.bias", {math::not_a_number<float>}); }, "must be finite");
  check_misuse([&] { model.set("0.scale", {math::infinity<float>}); }, "must be finite");
  check_misuse([&] { model.set("1.running_var", {-1}); }, "cannot be negative");
  check_misuse([&] { model.set("1.num_batches_tracked", {-1}); }, "must be a count");
  block[0] = math::not_a_number<float>;
  check_misuse([&] { model.set_weights(block); }, "\"1.weight\": element 0 is");
  CHECK(model(one)[0] == doctest::Approx(2));

  Model<Gain, double> huge;
  huge.set("0.weight", {1e300});
  check_misuse([&] { static_cast<void>(Model<Gain>{huge}); }, "must be finite");
}

// NOLINTEND(bugprone-use-after-move)

}  // namespace lifetimes_tests
