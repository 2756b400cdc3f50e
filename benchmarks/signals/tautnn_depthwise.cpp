// A training step that is mostly gathers, broadcasts and sums, on both back ends of the host.
#include <memory>
#include <tautnn/tautnn.hpp>

#include "depthwise_network.hpp"
#include "work.hpp"

using namespace tautnn;

namespace {

constexpr std::size_t batch = 32;

template <class Backend>
struct Learner {
  Model<depthwise::Network, float, Backend> model;
  Trainer<decltype(model), Adam> trainer{model, Adam{}};
  Tensor<float, 4> x =
      xt::adapt(harness::random_values(batch * 3 * 64 * 64, 6), std::array{batch, 3UL, 64UL, 64UL});
  Tensor<std::size_t, 1> y = xt::arange(batch) % 10;

  float step() {
    const auto loss = cross_entropy(trainer.forward(x), y);
    loss.backward();
    trainer.step();
    return loss.item();
  }
};

template <class Backend>
void add_step(const char* contender) {
  const auto learner = std::make_shared<Learner<Backend>>();
  harness::add({"Depthwise CNN",
                "Training step, batch 32",
                contender,
                {learner->step(), learner->step()},
                [learner](benchmark::State& state) {
                  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(learner->step());
                }});
}

}  // namespace

void signals::add_tautnn_depthwise() {
  add_step<Cpu>("tautnn");
  add_step<PureXtensor>("tautnn, PureXtensor");
}
