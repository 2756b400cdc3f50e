#include <cstddef>
#include <string>
#include <tautnn/core.hpp>
#include <vector>

#include "work.hpp"

using namespace tautnn;

namespace {

constexpr std::size_t steps = 64, count = 8;

/// The first voice's outputs are the ones compared.
template <class Process>
void add(const std::string& row, const std::string& contender, std::size_t signals,
         Process process) {
  const auto x = harness::random_values(signals * steps, 6);
  std::vector<float> outputs(x.size());
  process(x, outputs);
  outputs.resize(steps);
  harness::add({"Voices, a block of 64", row, contender, outputs,
                [x, process](benchmark::State& state) mutable {
                  std::vector<float> y(x.size());
                  for ([[maybe_unused]] auto _ : state) {
                    process(x, y);
                    benchmark::ClobberMemory();
                  }
                }});
}

template <class Cell>
void add_row(const std::string& row) {
  using Net = Sequential<Cell, Linear<8, 1>>;
  const Model<Net> model{Seed{1}};
  add(row, "One stream", 1,
      [stream = Stream{model}](const auto& x, auto& y) mutable { stream.process(x, y); });
  add(row, "Eight voices", count,
      [voices = Voices<Net, count>{model}](const auto& x, auto& y) mutable {
        voices.process(x, y);
      });
}

}  // namespace

void signals::add_tautnn_voices() {
  add_row<GRU<1, 8>>("GRU 8");
  add_row<LSTM<1, 8>>("LSTM 8");
}
