// How many launches a call takes, and that a step's are the same each time.
#include <algorithm>
#include <vector>

#include "cuda/against_cpu.hpp"
#include "cuda/emulator/log.hpp"

namespace cuda_checks {
namespace {

using emulator::Kind;
using emulator::Operation;
using emulator::operations_in;
using Operations = std::vector<Operation>;

auto on_emulator() { return doctest::skip(!emulator::is_linked()); }

using Pima = Sequential<Linear<8, 12>, ReLU, Linear<12, 8>, ReLU, Linear<8, 1>, Sigmoid>;

bool is_launch(const Operation& operation) {
  return operation.kind == Kind::kernel || operation.kind == Kind::product;
}

Dataset yes_or_no(std::size_t rows) {
  Dataset data{noise<2>({rows, 8}, 1), noise<2>({rows, 1}, 2)};
  for (float& y : data.y) y = y > 0 ? 1 : 0;
  return data;
}

/// What each step of two epochs does. A copy of the model must get the same weights on the CPU.
template <class Net>
std::vector<Operations> steps_of(const Dataset& data, auto loss, auto optimizer, auto between) {
  const LoaderOptions options{.batch_size = 10, .shuffle = Seed{1}};
  Model<Net, float, Cuda> gpu{Seed{2}};
  Model<Net, float, Kernels> cpu{Seed{2}};
  Trainer on_gpu{gpu, optimizer};
  Trainer on_cpu{cpu, optimizer};
  DeviceLoader device_batches{data, options};
  DataLoader host_batches{data, options};
  const auto step = [&](auto& trainer, const auto& batch) {
    loss(trainer.forward(batch.x), batch.y).backward();
    trainer.step();
    between(trainer);
  };
  std::vector<Operations> steps;
  for (std::size_t epoch = 0; epoch < 2; ++epoch) {
    for (const auto batch : host_batches.epoch(epoch)) step(on_cpu, batch);
    for (const auto batch : device_batches.epoch(epoch))
      steps.push_back(operations_in([&] { step(on_gpu, batch); }));
  }
  check_numbers("trained weights", weights_of(gpu), weights_of(cpu), tolerance<float>);
  return steps;
}

void check_all_alike(const std::vector<Operations>& steps) {
  REQUIRE(steps.size() == 12);
  for (std::size_t i = 2; i < steps.size(); ++i) CHECK_MESSAGE((steps[i] == steps[1]), "step ", i);
  for (const Operation& operation : steps[1]) {
    CHECK(is_launch(operation));
    CHECK(operation.stream != 0);
    CHECK(operation.stream == steps[1][0].stream);
  }
}

TEST_CASE("Pima's step is the same 14 launches each time, on our own stream" * on_emulator()) {
  const auto steps = steps_of<Pima>(yes_or_no(60), binary_cross_entropy, Adam{}, [](auto&) {});
  check_all_alike(steps);
  CHECK(steps[1].size() <= 14);
}

TEST_CASE("a new learning rate is one more launch, before the same ones" * on_emulator()) {
  const auto steps =
      steps_of<Pima>(yes_or_no(60), binary_cross_entropy, Adam{.lr = 0.01}, [](auto& trainer) {
        if (trainer.steps() == 3) trainer.optimizer.lr = 0.002;
      });
  CHECK(steps[3].size() == steps[2].size() + 1);
  CHECK((steps[4] == steps[2]));
}

TEST_CASE("steps with dropout, BatchNorm and class scores are the same each time too" *
          on_emulator()) {
  using Net = Sequential<Linear<8, 6, NoBias>, BatchNorm1d<6>, Tanh, Dropout<0.25>, Linear<6, 2>>;
  check_all_alike(steps_of<Net>(yes_or_no(60), cross_entropy,
                                SGD{.lr = 0.1, .momentum = 0.5, .dampening = 0.25}, [](auto&) {}));
}

TEST_CASE("a time step of a GRU is four launches, forward and back" * on_emulator()) {
  // With 136 units every product goes to cuBLAS.
  const auto check = []<std::size_t Hidden>(detail::Index<Hidden>) {
    Model<Sequential<GRU<1, Hidden>>, float, Cuda> model;
    Trainer trainer{model, SGD{}};
    const auto launches = [&](std::size_t steps) {
      const auto x = noise<3>({2, steps, 1}, 1);
      const auto prediction = [&] { return trainer.forward(x); };
      const auto y = noise<3>({2, steps, Hidden}, 2);
      const Operations all = operations_in([&] { mse_loss(prediction(), y).backward(); });
      return std::count_if(all.begin(), all.end(), is_launch);
    };
    launches(6);
    CHECK(launches(6) - launches(3) <= 4 * 3);
  };
  check(detail::Index<8>{});
  check(detail::Index<136>{});
}

TEST_CASE("a small network's batch is one launch, in registers" * on_emulator()) {
  const Dataset data = yes_or_no(1000);
  const Model<Pima, float, Cuda> model;
  DeviceLoader loader{data, {.batch_size = 600}};
  const auto second = *++loader.begin();
  Tensor<> y = model(data.x);
  const Numbers expected = numbers(Model<Pima, float, Kernels>{model}(data.x));
  for (const bool resident : {false, true}) {
    Operations all = operations_in([&] { y = resident ? model(second.x) : model(data.x); });
    std::erase_if(all, [](const Operation& operation) { return !is_launch(operation); });
    REQUIRE(all.size() == 1);
    CHECK(all[0].local_bytes == 0);
    check_close("outputs", y, Numbers(expected.begin() + (resident ? 600 : 0), expected.end()));
  }
}

}  // namespace
}  // namespace cuda_checks
