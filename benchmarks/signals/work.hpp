// The streams that are measured: a recurrent layer on one input, then Linear<Hidden, 1>.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness.hpp"

namespace signals {

template <bool IsLstm, std::size_t Hidden>
struct Work {
  static constexpr bool lstm = IsLstm;
  static constexpr std::size_t hidden = Hidden, width = (IsLstm ? 4 : 3) * Hidden;

  static std::string name() { return (IsLstm ? "LSTM " : "GRU ") + std::to_string(Hidden); }

  /// weight_ih, weight_hh, bias_ih, bias_hh, and the Linear's weight and bias, in PyTorch's order.
  static std::vector<float> tensor(unsigned index) {
    constexpr std::size_t sizes[] = {width, width * Hidden, width, width, Hidden, 1};
    return harness::random_values(sizes[index], index, 0.25F);
  }
};

template <class Visit>
void for_each_work(const Visit& visit) {
  visit(Work<false, 8>{});
  visit(Work<false, 16>{});
  visit(Work<true, 16>{});
  visit(Work<true, 40>{});
}

/// Adds `process(const float* x, float* y, count)`, fed 64 samples singly and as a block.
template <class W, class Process>
void add_stream(const std::string& contender, const Process& start) {
  for (const std::size_t block : {1UL, 64UL}) {
    const auto feed = [block, x = harness::random_values(64, 6)](Process& process, float* y) {
      for (std::size_t i = 0; i < 64; i += block) {
        process(&x[i], y + i, block);
        benchmark::ClobberMemory();
      }
    };
    std::vector<float> outputs(64);
    Process checked = start;
    feed(checked, outputs.data());
    harness::add({block == 1 ? "Streams, 64 single samples" : "Streams, a block of 64", W::name(),
                  contender, outputs, [start, feed](benchmark::State& state) {
                    Process process = start;
                    float y[64];
                    benchmark::DoNotOptimize(&y[0]);
                    for ([[maybe_unused]] auto _ : state) feed(process, &y[0]);
                  }});
  }
}

void add_tautnn_streams();
void add_tautnn_voices();
void add_eigen_streams();
void add_tautnn_images();
void add_tautnn_training();

}  // namespace signals
