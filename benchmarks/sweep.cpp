// A 32-Width-32 network at each width from SWEEP_FIRST to SWEEP_LAST. sweep.py builds and runs it.
// Each line has the width, and then multiply-adds per nanosecond for: one sample of a Model and of
// a View, and inference and a training step on a batch of 64.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <tautnn/core.hpp>
#include <vector>

#include "values.hpp"

using namespace tautnn;

namespace {

constexpr std::size_t features = 32, rows = 64;

/// Multiply-adds per nanosecond, in the fastest of many short rounds.
template <class Call>
double rate(std::size_t work, const Call& call) {
  using Clock = std::chrono::steady_clock;
  const std::size_t calls = 1 + 1'000'000 / work;
  auto best = Clock::duration::max();
  for (int round = 0; round < 200; ++round) {
    const auto start = Clock::now();
    for (std::size_t i = 0; i < calls; ++i) {
      call();
      benchmark::ClobberMemory();
    }
    best = std::min(best, Clock::now() - start);
  }
  return static_cast<double>(work * calls) / std::chrono::duration<double, std::nano>(best).count();
}

template <std::size_t Width>
void measure(const std::vector<float>& batch) {
  using Net = Sequential<Linear<features, Width>, ReLU, Linear<Width, features>>;
  constexpr std::size_t work = multiply_adds<Net>;
  Model<Net> model;
  const View<Net> view = model;
  Trainer trainer{model, SGD{}};
  alignas(64) std::array<float, features> x{};
  benchmark::DoNotOptimize(x.data());
  std::printf("%zu", Width);
  std::printf(" %.1f", rate(work, [&] { benchmark::DoNotOptimize(model(x)); }));
  std::printf(" %.1f", rate(work, [&] { benchmark::DoNotOptimize(view(x)); }));
  std::printf(" %.1f", rate(rows * work, [&] { trainer.evaluate(batch); }));
  // The first layer needs no gradient for its input.
  std::printf(" %.1f\n", rate(rows * work * 5 / 2, [&] {
                mse_loss(trainer.forward(batch), batch).backward();
                trainer.step();
              }));
}

}  // namespace

int main() {
  const std::vector<float> batch = harness::random_values(rows * features, 6);
  detail::unroll<SWEEP_LAST + 1 - SWEEP_FIRST>([&](auto i) { measure<SWEEP_FIRST + i>(batch); });
}
