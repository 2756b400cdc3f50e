// The dense networks that are measured: three Linear layers with ReLU between them.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "harness.hpp"

namespace dense {

/// Layer sizes, the batch size for training, and the same numbers for every contender.
template <std::size_t A, std::size_t B, std::size_t C, std::size_t D, std::size_t Rows = 1>
struct Work {
  static constexpr std::array<std::size_t, 4> sizes{A, B, C, D};
  static constexpr std::size_t rows = Rows;

  static std::string name() {
    using std::to_string;
    const std::string layers =
        to_string(A) + "-" + to_string(B) + "-" + to_string(C) + "-" + to_string(D);
    return Rows == 1 ? layers : layers + ", batch " + to_string(Rows);
  }

  /// In PyTorch's order, [out][in].
  static std::vector<float> weight(unsigned layer) {
    return harness::random_values(sizes[layer] * sizes[layer + 1], layer,
                                  1 / std::sqrt(static_cast<float>(sizes[layer])));
  }
  static std::vector<float> bias(unsigned layer) {
    return harness::random_values(sizes[layer + 1], 3 + layer, 0.1F);
  }
  static std::vector<float> inputs() { return harness::random_values(Rows * A, 6); }
  static std::vector<float> targets() { return harness::random_values(Rows * D, 7); }
};

template <class Visit>
void for_each_sample_work(const Visit& visit) {
  visit(Work<8, 12, 8, 1>{});
  visit(Work<4, 32, 32, 3>{});
  visit(Work<26, 20, 10, 1>{});
  visit(Work<16, 64, 64, 4>{});
  visit(Work<10, 200, 70, 3>{});
  visit(Work<64, 128, 128, 10>{});
}

template <class Visit>
void for_each_training_work(const Visit& visit) {
  visit(Work<8, 12, 8, 1, 10>{});
  visit(Work<4, 32, 32, 3, 10>{});
  visit(Work<26, 20, 10, 1, 32>{});
  visit(Work<16, 64, 64, 4, 256>{});
  visit(Work<10, 200, 70, 3, 256>{});
  visit(Work<784, 256, 128, 10, 128>{});
}

/// Adds `infer(const float* input, float* output)`, called back to back.
template <class W, class Infer>
void add_sample(const std::string& contender, Infer infer) {
  std::vector<float> outputs(W::sizes[3]);
  infer(W::inputs().data(), outputs.data());
  harness::add({"One sample", W::name(), contender, outputs, [infer](benchmark::State& state) {
                  alignas(64) std::array<float, W::sizes[0]> x{};
                  alignas(64) std::array<float, W::sizes[3]> y{};
                  std::copy_n(W::inputs().begin(), x.size(), x.begin());
                  benchmark::DoNotOptimize(x.data());
                  benchmark::DoNotOptimize(y.data());
                  for ([[maybe_unused]] auto _ : state) {
                    infer(x.data(), y.data());
                    benchmark::ClobberMemory();
                  }
                }});
}

/// Adds a `Learner`, whose `step()` runs forward, MSE, backward and Adam, and returns the loss. The
/// first five losses must agree, which checks the gradients and the updates too.
template <class W, class Learner>
void add_training(const std::string& contender) {
  std::vector<float> losses(5);
  Learner checked;
  for (float& loss : losses) loss = checked.step();
  harness::add({"Training step", W::name(), contender, losses, [](benchmark::State& state) {
                  Learner learner;
                  learner.step();
                  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(learner.step());
                }});
}

void add_tautnn_samples();
void add_tautnn_training();
void add_xtensor_training();
void add_eigen_samples();
void add_eigen_training();

}  // namespace dense
