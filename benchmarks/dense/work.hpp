// How a contender enters the dense tables.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "harness.hpp"
#include "shapes.hpp"

namespace dense {

/// Adds `infer(const float* input, float* output)`, called back to back.
template <class W, class Infer>
void add_sample(const std::string& table, const std::string& contender, const Infer& infer) {
  std::vector<float> outputs(W::sizes[3]);
  infer(W::inputs().data(), outputs.data());
  harness::add({table, W::name(), contender, outputs, [infer](benchmark::State& state) {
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
void add_scaling();
void add_calls();

}  // namespace dense
