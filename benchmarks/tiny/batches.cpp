// Inference on batches of 32 images.
#include <memory>
#include <tautnn/tautnn.hpp>

#include "../../examples/signals/fashion_network.hpp"
#include "../signals/depthwise_network.hpp"
#include "networks.hpp"
#include "work.hpp"

using namespace tautnn;

namespace {

constexpr std::size_t batch = 32;

template <class Net>
void add_batch(const char* name) {
  constexpr auto extents = input_shape<Net>.extents;
  const auto model = std::make_shared<Model<Net>>();
  tiny::draw_weights(*model);
  const Tensor<float, 4> x = xt::adapt(harness::random_values(batch * input_shape<Net>.size, 1000),
                                       std::array{batch, extents[0], extents[1], extents[2]});
  const auto scores = (*model)(x);
  harness::add({"32 images",
                name,
                "tautnn",
                {scores.begin(), scores.end()},
                [model, x](benchmark::State& state) {
                  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize((*model)(x));
                }});
}

}  // namespace

void tiny::add_batches() {
  add_batch<fashion::Network>("Plain CNN");
  add_batch<depthwise::Network>("Depthwise CNN");
  add_batch<ResNet>("ResNet");
}
