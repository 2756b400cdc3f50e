// Training steps of a depthwise CNN, on both back ends of the host, and of a WaveNet.
#include <memory>
#include <tautnn/tautnn.hpp>

#include "../../examples/signals/amp/networks.hpp"
#include "../tiny/work.hpp"
#include "depthwise_network.hpp"
#include "work.hpp"

using namespace tautnn;

namespace {

template <class... Sizes>
Tensor<float, sizeof...(Sizes)> drawn(unsigned seed, Sizes... sizes) {
  return xt::adapt(harness::random_values((sizes * ...), seed), std::array{sizes...});
}

template <class Net, class Backend, class Loss>
void add_step(const char* table, const char* row, const char* contender, const Loss& loss_of) {
  struct Learner {
    Model<Net, float, Backend> model;
    Trainer<decltype(model), Adam> trainer{model, Adam{}};
  };
  const auto learner = std::make_shared<Learner>();
  tiny::draw_weights(learner->model);
  const auto step = [learner, loss_of] {
    const auto loss = loss_of(learner->trainer);
    loss.backward();
    learner->trainer.step();
    return loss.item();
  };
  harness::add({table, row, contender, {step(), step()}, [step](benchmark::State& state) {
                  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(step());
                }});
}

template <class Backend>
void add_depthwise(const char* contender) {
  add_step<depthwise::Network, Backend>(
      "Depthwise CNN", "Training step, batch 32", contender,
      [x = drawn(1000, 32UL, 3UL, 64UL, 64UL), y = Tensor<std::size_t, 1>{xt::arange(32UL) % 10}](
          auto& trainer) { return cross_entropy(trainer.forward(x), y); });
}

}  // namespace

void signals::add_tautnn_training() {
  add_depthwise<Cpu>("tautnn");
  add_depthwise<PureXtensor>("tautnn, PureXtensor");
  add_step<amp::Standard, Cpu>(
      "Standard WaveNet", "Training step, 4 x 8192 samples", "tautnn",
      [x = drawn(1000, 4UL, 8192UL, 1UL), y = drawn(1001, 4UL, 8192UL, 1UL)](auto& trainer) {
        return mse_loss(trainer.forward(x), y);
      });
}
