// Linear<32, Width> and ReLU over a range of widths, to show cliffs. It prints multiply-adds per
// nanosecond. SWEEP_STEP=1 takes every width up to 300, and some minutes to compile.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <tautnn/core.hpp>
#include <vector>

#include "harness.hpp"

#ifndef SWEEP_STEP
#define SWEEP_STEP 23
#endif

using namespace tautnn;

namespace {

template <class Call>
double fastest(const Call& call, int calls) {
  double best = 1e18;
  for (int round = 0; round < 200; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) {
      call();
      benchmark::ClobberMemory();
    }
    best = std::min(
        best,
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  return best / calls;
}

template <std::size_t Width>
void measure() {
  constexpr std::size_t rows = 64;
  using Net = Sequential<Linear<32, Width>, ReLU>;
  const Model<Net> model;
  alignas(64) std::array<std::array<float, 32>, rows> x{};
  alignas(64) std::array<float, rows * Width> y{};
  benchmark::DoNotOptimize(x.data());
  benchmark::DoNotOptimize(y.data());
  const double one = fastest([&] { benchmark::DoNotOptimize(model(x[0])); }, 200);
  const double batch = fastest(
      [&] {
        detail::run_forward<Net, detail::Inference, Cpu::Engine>(
            detail::Frame<Cpu, float, std::size_t, decltype(model.tensors())>{
                rows, rows, model.tensors(), x[0].data(), y.data(), nullptr});
      },
      10);
  std::printf("| %zu | %.0f | %.0f |\n", Width, 32 * Width / one, rows * 32 * Width / batch);
}

}  // namespace

int main() {
  std::printf("| Width | One sample | Batch of 64 |\n| --- | --- | --- |\n");
  detail::unroll<299 / SWEEP_STEP + 1>([](auto i) { measure<1 + i * SWEEP_STEP>(); });
}
