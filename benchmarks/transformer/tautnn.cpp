// Two encoder layers of size 32, with 4 heads, on 16 tokens.
#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <tautnn/tautnn.hpp>

#include "harness.hpp"
#include "work.hpp"

using namespace tautnn;

namespace {

constexpr std::size_t batch = 32, tokens = 16, size = 32;
// Without dropout, all contenders must find the same losses.
using Encoder = TransformerEncoderLayer<size, 4, 4 * size, Dropout<0.0>>;
using Network = Sequential<Shape<tokens, size>, Encoder, Encoder>;

Tensor<float, 3> random_batch(unsigned seed) {
  return xt::adapt(harness::random_values(batch * tokens * size, seed),
                   std::array{batch, tokens, size});
}

struct Learner {
  Model<Network> model;
  Trainer<Model<Network>, Adam> trainer{model, Adam{}};
  Tensor<float, 3> x = random_batch(6), y = random_batch(7);
  Workspace<Network> workspace{};
  Model<Network>::Sample sample{};

  /// The norms keep their start values.
  Learner() {
    unsigned index = 0;
    for (const std::string layer : {"0.", "1."}) {
      for (const char* name :
           {"self_attn.in_proj_weight", "self_attn.in_proj_bias", "self_attn.out_proj.weight",
            "self_attn.out_proj.bias", "linear1.weight", "linear1.bias", "linear2.weight",
            "linear2.bias"}) {
        const std::string key = layer + name;
        model.set(key, harness::random_values(model.get(key).size(), 10 + index++, 0.2F));
      }
    }
    std::copy_n(x.data(), sample.size(), sample.begin());
  }

  float step() {
    const auto loss = mse_loss(trainer.forward(x), y);
    loss.backward();
    trainer.step();
    return loss.item();
  }
};

}  // namespace

void transformer::add_tautnn() {
  const auto fixed = std::make_shared<Learner>(), learner = std::make_shared<Learner>();
  const auto outputs = fixed->model(fixed->sample, fixed->workspace);
  harness::add({"Transformer",
                "One sample",
                "tautnn",
                {outputs.begin(), outputs.end()},
                [fixed](benchmark::State& state) {
                  for ([[maybe_unused]] auto _ : state) {
                    benchmark::DoNotOptimize(fixed->model(fixed->sample, fixed->workspace));
                    benchmark::ClobberMemory();
                  }
                }});
  harness::add({"Transformer",
                "Training step, batch 32",
                "tautnn",
                {learner->step(), learner->step(), learner->step()},
                [learner](benchmark::State& state) {
                  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(learner->step());
                }});
}
