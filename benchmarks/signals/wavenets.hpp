// Neural Amp Modeler's six WaveNets with random weights, as the amp player compiles them.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "../../examples/signals/amp/amplifier.hpp"
#include "harness.hpp"

namespace signals {

inline constexpr std::size_t wavenet_blocks[] = {64, 16, 1};

/// In the order of a .nam file.
inline std::vector<float> wavenet_weights(const amp::WaveNet& net) {
  std::vector<float> weights = harness::random_values(net.weight_count, 1, 0.2F);
  weights.back() = 1;  // The output's scale.
  return weights;
}

/// Adds `process(const float* x, float* y, count)`, fed 64 samples in blocks of `block`. It must
/// have settled in silence.
template <class Process>
void add_wavenet(const amp::WaveNet& net, std::size_t block, const std::string& contender,
                 const Process& process) {
  const auto feed = [process, block, x = harness::random_values(64, 6)](float* y) {
    for (std::size_t i = 0; i < 64; i += block) process(&x[i], y + i, block);
  };
  // Enough to fill what the networks remember.
  std::vector<float> outputs(6400);
  for (std::size_t i = 0; i < outputs.size(); i += 64) feed(&outputs[i]);
  harness::add({"WaveNets, 64 samples in blocks of " + std::to_string(block), net.name, contender,
                outputs, [feed](benchmark::State& state) {
                  float y[64];
                  benchmark::DoNotOptimize(&y[0]);
                  for ([[maybe_unused]] auto _ : state) feed(&y[0]);
                }});
}

inline void add_tautnn_wavenets() {
  for (const std::size_t block : wavenet_blocks) {
    for (const amp::WaveNet& net : amp::wavenets()) {
      const std::shared_ptr amplifier = net.make(wavenet_weights(net));
      add_wavenet(net, block, "tautnn", [amplifier](const float* x, float* y, std::size_t count) {
        amplifier->process({x, count}, {y, count});
      });
    }
  }
}

}  // namespace signals
