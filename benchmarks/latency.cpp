// One call at a time: how long it takes when it must wait for the call before, how much that
// varies, and whether the data matters.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <span>
#include <vector>

#include "dense/tautnn_model.hpp"
#include "signals/wavenets.hpp"

namespace {

using Clock = std::chrono::steady_clock;

double since(Clock::time_point start) {
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

/// The median and the 99.9th percentile of `call`, each timed alone, with the clock's own cost.
template <class Call>
std::array<double, 2> percentiles(const Call& call, std::size_t count = 200'000) {
  std::vector<double> times(count);
  for (double& time : times) {
    const auto start = Clock::now();
    call();
    benchmark::ClobberMemory();
    time = since(start);
  }
  std::sort(times.begin(), times.end());
  return {times[count / 2], times[count - count / 1000]};
}

template <std::size_t Inputs, class Infer>
void print_row(const std::string& name, Infer infer) {
  alignas(64) std::array<float, Inputs> x{};
  benchmark::DoNotOptimize(x.data());
  std::printf("| %s |", name.c_str());
  for (const float scale : {1.0F, 0.0F, 1e30F, 1e-40F}) {
    std::copy_n(harness::random_values(Inputs, 6, scale).begin(), Inputs, x.begin());
    const float first = x[0];
    // Each input depends on the last output, so that calls cannot overlap.
    const double hundred = percentiles(
        [&] {
          for (int i = 0; i < 100; ++i) {
            x[0] = first + 0 * infer(x);
            benchmark::ClobberMemory();
          }
        },
        1000)[0];
    std::printf(" %.0f |", hundred / 100);
  }
  std::copy_n(harness::random_values(Inputs, 6).begin(), Inputs, x.begin());
  const auto alone = percentiles([&] { benchmark::DoNotOptimize(infer(x)); });
  std::printf(" %.0f | %.0f |\n", alone[0], alone[1]);
}

/// The slowest of a signal's first 2,000 blocks, each at its fastest in 9 runs. Interrupts fall on
/// other blocks in each run, so this leaves what the stream itself does.
double slowest_block(const amp::WaveNet& net, std::span<const float> x, std::span<float> y) {
  std::vector<double> times(2000, 1e9);
  for (int run = 0; run < 9; ++run) {
    const auto amplifier = net.make(signals::wavenet_weights(net));
    for (double& time : times) {
      const auto start = Clock::now();
      amplifier->process(x, y);
      time = std::min(time, since(start));
    }
  }
  return *std::max_element(times.begin(), times.end());
}

void print_wavenets() {
  std::printf("\n| WaveNets, us for a block |");
  for (const std::size_t block : signals::wavenet_blocks)
    std::printf(" Of %zu: median | 99.9%% |", block);
  std::printf(" Slowest of 64, undisturbed |\n| --- | --- | --- | --- | --- | --- | --- | --- |\n");
  const std::vector<float> x = harness::random_values(64, 6);
  std::vector<float> y(64);
  for (const amp::WaveNet& net : amp::wavenets()) {
    std::printf("| %s |", net.name.c_str());
    for (const std::size_t block : signals::wavenet_blocks) {
      const auto amplifier = net.make(signals::wavenet_weights(net));
      const auto times =
          percentiles([&] { amplifier->process({x.data(), block}, {y.data(), block}); }, 20'000);
      std::printf(" %.2f | %.2f |", times[0] / 1000, times[1] / 1000);
    }
    std::printf(" %.2f |\n", slowest_block(net, x, y) / 1000);
  }
}

}  // namespace

int main() {
  using namespace tautnn;
  std::printf(
      "\n| Latency, ns | Serialised | Zeros | Huge | Subnormal | Timed alone: median | 99.9%% |\n");
  std::printf("| --- | --- | --- | --- | --- | --- | --- |\n");
  dense::for_each_sample_work([]<class W>(std::string_view table, W) {
    if (table == "One sample, other shapes") return;
    print_row<W::sizes[0]>(W::name(),
                           [model = dense::make_model<W>()](const auto& x) { return model(x)[0]; });
  });
  const Model<Sequential<LSTM<1, 16>, Linear<16, 1>>> model;
  print_row<1>("LSTM 16",
               [stream = Stream{model}](const auto& x) mutable { return stream.step(x)[0]; });
  const auto empty = percentiles([] {});
  std::printf("| The clock alone | | | | | %.0f | %.0f |\n", empty[0], empty[1]);
  print_wavenets();
}
