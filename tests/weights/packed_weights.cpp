// A Model's single samples read a packed copy of the weights. Batches and Views do not, so they
// show whether each way of changing the weights renews it.
#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include "tautnn/tautnn.hpp"
#include "testing/folder.hpp"

namespace packed_weights_tests {

using namespace tautnn;

namespace {

using Net = Sequential<Linear<5, 19>, Tanh, Linear<19, 3>>;
static_assert(!TAUTNN_HAS_SIMD || detail::packed_layout<Net, float>.size > weight_count<Net>);

constexpr std::array<float, 5> sample{1, -2, 0.5F, 3, -1};

/// Checks the model against its stored weights, and that `change` does change its output.
void check_after(Model<Net>& model, const auto& change) {
  const auto before = model(sample);
  change();
  const auto after = model(sample), stored = View<Net>{model}(sample);
  CHECK(after != before);
  for (std::size_t i = 0; i < after.size(); ++i) CHECK(std::abs(after[i] - stored[i]) < 1e-5);
}

}  // namespace

TEST_CASE("a second network with as many tensors has copies of its dense weights alone") {
  using First = Sequential<LayerNorm<4>, LayerNorm<4>, Linear<4, 4>>;
  using Second = Sequential<Linear<4, 4>, Linear<4, 4>, LayerNorm<4>>;
  static_assert(detail::packed_layout<First, float>.tensors[4].offset != detail::none);
  std::size_t index = 0;
  for (const auto& tensor : detail::packed_layout<Second, float>.tensors) {
    CHECK((tensor.offset != detail::none) == (index == 0 || index == 2));
    ++index;
  }
}

TEST_CASE_FIXTURE(testing::OutputFolder, "single samples follow every change of the weights") {
  const Dataset data{xt::ones<float>({4, 5}), xt::ones<float>({4, 3})};
  Model<Net> model{Seed{1}};
  const Model<Net> other{Seed{2}};
  Trainer trainer{model, SGD{.lr = 0.01}, Freeze<"0">{}};
  const auto step = [&] {
    mse_loss(trainer.forward(data.x), data.y).backward();
    trainer.step();
  };

  check_after(model, step);
  save_checkpoint(trainer, file);
  check_after(model, [&] { model = other; });
  check_after(model, [&] { load_checkpoint(trainer, file); });
  check_after(model, [&] { model.set("0.weight", other.get("0.weight")); });
  save(other, file);
  check_after(model, [&] { load(model, file); });
  check_after(model, [&] { model = Model<Net>{Model<Net, double>{Seed{3}}}; });
  check_after(model, [&] {
    // Training leads away from these targets, so the weights of the first epoch come back.
    const Dataset opposite{data.x, -100 * data.y};
    const auto history =
        fit(trainer, data, mse_loss,
            {.epochs = 3, .validation = &opposite, .patience = 5, .progress = nullptr});
    REQUIRE(history.best_epoch < history.epochs() - 1);
  });

  Model<Net> swapped{Seed{4}};
  check_after(model, [&] { std::swap(model, swapped); });
  check_after(swapped, step);  // The trainer follows the block.
  check_after(model, [&] {
    const Model<Net> taker = std::move(model);
    model = other;
  });
}

}  // namespace packed_weights_tests
