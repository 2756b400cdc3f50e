// Training with the core alone: spans and arrays, a View, the caller's memory, the misuse handler.
#include <doctest/doctest.h>

#include <array>
#include <limits>
#include <span>

#include "tautnn/core.hpp"
#include "testing/allocations.hpp"
#include "testing/fixtures.hpp"
#include "testing/misuse.hpp"

namespace spans_tests {

using namespace tautnn;
using namespace testing;

namespace {

/// y = 2 x, on x = 1, 3 against 0, 2: the mean squared error is 10. Its slope is 14 for the last
/// weight, which starts at 2, and 28 for the first, which starts at 1.
using Chain = Sequential<Linear<1, 1, NoBias>, Linear<1, 1, NoBias>>;
constexpr std::array<float, 2> flash{1, 2}, x{1, 3}, y{0, 2};

template <class Frozen = Freeze<>>
struct Device {
  View<Chain> view{flash};
  TrainerMemory<View<Chain>, SGD, 2, Frozen> memory;
  Trainer<View<Chain>, SGD, Frozen, 2> trainer{view, SGD{.lr = 0.125}, memory};

  void train() {
    mse_loss(trainer.forward(std::span<const float>{x}), std::span<const float>{y}).backward();
    trainer.step();
  }
  Numbers weights() const {
    std::array<float, 2> values{};
    trainer.copy_weights(values);
    return numbers(values);
  }
};

struct DropsAResult {
  using Input = Shape<1>;
  Linear<1, 1, NoBias> used, dropped;

  constexpr auto forward(auto input) const {
    dropped(input);
    return used(input);
  }
};

}  // namespace

TEST_CASE("a View trains in the caller's memory, without the heap") {
  std::array<float, 1> output{};
  CHECK(allocations_in([&] {
          Device<> device;
          device.train();
          output = device.trainer(std::array{1.F});
        }) == 0);
  CHECK(output[0] == (1 - 28 * 0.125) * (2 - 14 * 0.125));
}

TEST_CASE("frozen layers stay as they are, and take no memory") {
  Device<Freeze<"0">> head;
  head.train();
  CHECK(head.weights() == Numbers{1, 2 - 14 * 0.125});
  Device<Freeze<"1">> body;
  body.train();
  CHECK(body.weights() == Numbers{1 - 28 * 0.125, 2});

  using Wide = Sequential<Sequential<Linear<32, 32>, ReLU, Linear<32, 32>>, Linear<32, 1>>;
  CHECK(sizeof(TrainerMemory<View<Wide>, Adam, 1, Freeze<"0">>) < weight_bytes<Wide> / 4);
  CHECK(sizeof(TrainerMemory<View<Wide>, Adam>) > weight_bytes<Wide> * 4);
}

TEST_CASE_TEMPLATE("the caller's memory trains exactly like the heap", T, float, double) {
  using Net = Sequential<Linear<1, 3>, BatchNorm1d<3>, Dropout<0.3>, Linear<3, 2>>;
  Model<Net, T> model{Seed{3}};
  const Model<Net, T> start = model;
  const View<Net, T>& view = start;
  TrainerMemory<View<Net, T>, Adam, 5> memory;
  for (T& value : memory.values) value = std::numeric_limits<T>::quiet_NaN();
  Trainer on_heap{model, Adam{.lr = 0.1}};
  Trainer in_memory{view, Adam{.lr = 0.1}, memory};
  in_memory.seed(Seed{3});

  const std::array<std::array<T, 1>, 3> samples{{{1}, {-2}, {4}}};
  const auto train = [&](auto& trainer) {
    for (int step = 0; step < 5; ++step) {
      cross_entropy(trainer.forward(samples), std::array{1, 0, 1}).backward();
      trainer.step();
    }
  };
  train(on_heap);
  train(in_memory);
  std::array<T, weight_count<Net>> trained{};
  in_memory.copy_weights(trained);
  CHECK(numbers(trained) == Numbers(model.data(), model.data() + trained.size()));
  CHECK(numbers(trained) != Numbers(start.data(), start.data() + trained.size()));
}

TEST_CASE_FIXTURE(Device<>, "misuse goes to the handler once, and changes nothing") {
  const std::array<float, 3> three{};
  const auto attempt = [&](std::span<const float> inputs, std::span<const float> targets) {
    mse_loss(trainer.forward(inputs), targets).backward();
  };
  check_misuse([&] { attempt(three, three); }, "room for 2 rows, but the batch has 3");
  check_misuse([&] { attempt({}, {}); }, "[rows, 1] values, but got 0");
  check_misuse([&] { attempt(x, three); }, "[2, 1] targets, but got 3");
  check_misuse([&] { trainer.step(); }, "step() needs a loss.backward()");

  const auto prediction = trainer.forward(x);
  CHECK(numbers(prediction) == Numbers{2, 6});
  const auto first = mse_loss(prediction, y);
  mse_loss(prediction, y);
  check_misuse([&] { first.backward(); }, "stale");
  check_misuse([&] { cross_entropy(std::array{0.F, 0.F}, 2); }, "row 0 is 2");

  train();
  CHECK(weights() == Numbers{1 - 28 * 0.125, 2 - 14 * 0.125});
}

TEST_CASE_FIXTURE(Device<>, "a handler that returns cannot let a NaN reach the weights") {
  const std::array bad{1.F, std::numeric_limits<float>::quiet_NaN()};
  check_misuse([&] { mse_loss(trainer.forward(bad), y).backward(); }, "row 1");
  check_misuse([&] { trainer.step(); }, "blocked");
  CHECK(weights() == Numbers{1, 2});
  trainer.recover();
  train();
  CHECK(weights() == Numbers{1 - 28 * 0.125, 2 - 14 * 0.125});
}

TEST_CASE("a layer whose result is dropped is not decayed") {
  Model<DropsAResult> model;
  model.set_weights(std::array{1.0F, 1.0F});
  Trainer trainer{model, SGD{.lr = 0.5, .weight_decay = 1}};
  mse_loss(trainer.forward(0.0F), 0).backward();
  trainer.step();
  CHECK(model.data()[0] == 0.5F);
  CHECK(model.data()[1] == 1);
}

}  // namespace spans_tests
