// The network of the fashion_mnist example.
#include <memory>
#include <tautnn/tautnn.hpp>

#include "../../examples/signals/fashion_network.hpp"
#include "work.hpp"

using namespace tautnn;

namespace {

using Network = fashion::Network;
constexpr std::size_t batch = 64;

struct Learner {
  Model<Network> model;
  Trainer<Model<Network>, Adam> trainer{model, Adam{}};
  Tensor<float, 4> x =
      xt::adapt(harness::random_values(batch * 784, 6), std::array{batch, 1UL, 28UL, 28UL});
  Tensor<std::size_t, 1> y = xt::arange(batch) % 10;
  Workspace<Network> workspace{};
  std::array<float, 784> image{};

  Learner() {
    unsigned index = 0;
    for (const char* key : {"0.weight", "0.bias", "3.weight", "3.bias", "7.weight", "7.bias"}) {
      model.set(key, harness::random_values(model.get(key).size(), index++, 0.1F));
    }
    std::copy_n(x.data(), image.size(), image.begin());
  }

  float step() {
    const auto loss = cross_entropy(trainer.forward(x), y);
    loss.backward();
    trainer.step();
    return loss.item();
  }
};

}  // namespace

void signals::add_tautnn_images() {
  const auto fixed = std::make_shared<Learner>(), learner = std::make_shared<Learner>();
  const auto scores = fixed->model(fixed->image, fixed->workspace);
  harness::add({"Convolution",
                "One image",
                "tautnn",
                {scores.begin(), scores.end()},
                [fixed](benchmark::State& state) {
                  for ([[maybe_unused]] auto _ : state) {
                    benchmark::DoNotOptimize(fixed->model(fixed->image, fixed->workspace));
                    benchmark::ClobberMemory();
                  }
                }});
  harness::add({"Convolution",
                "Training step, batch 64",
                "tautnn",
                {learner->step(), learner->step()},
                [learner](benchmark::State& state) {
                  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(learner->step());
                }});
}
