// Streams against PyTorch, and their promises about blocks, state and misuse.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "signals/networks.hpp"
#include "signals/samples/series_v1.hpp"
#include "testing/allocations.hpp"
#include "testing/fixtures.hpp"
#include "testing/misuse.hpp"

namespace signals {
namespace {

using namespace testing;
using Samples = std::vector<float>;

// The header was exported from fixtures/series.safetensors.
constexpr View<Series> series{series_v1};

/// The input of `long_signal` in tools/make_signal_fixtures.py.
Samples signal_of(std::size_t steps) {
  Samples x(2 * steps);
  for (std::size_t i = 0; i < x.size(); ++i)
    x[i] = static_cast<float>(i % 1009 * i % 1009) / 512 - 1;
  return x;
}

template <class Net>
Samples processed(Stream<Net>& stream, const Samples& x) {
  Samples y(x.size());
  stream.process(x, y);
  return y;
}

Samples in_one_block(const Samples& x) {
  Stream stream{series};
  return processed(stream, x);
}

Model<Sequential<GRU<1, 1>>> zero_gru() {
  Model<Sequential<GRU<1, 1>>> model;
  for (const char* key : {"0.weight_ih_l0", "0.weight_hh_l0", "0.bias_ih_l0", "0.bias_hh_l0"})
    model.set(key, Samples(3, 0));
  return model;
}

}  // namespace

TEST_CASE("48,000 streamed steps equal one call of PyTorch") {
  constexpr std::size_t steps = 48000, block = 480;
  const Samples x = signal_of(steps);
  Stream stream{series};
  Samples y(2 * block);
  Numbers last, mean;
  for (std::size_t first = 0; first < x.size(); first += y.size()) {
    stream.process(std::span{x}.subspan(first, y.size()), y);
    last.insert(last.end(), y.end() - 2, y.end());
    std::array<double, 2> sums{};
    for (std::size_t i = 0; i < y.size(); ++i) sums[i % 2] += y[i];
    for (const double sum : sums) mean.push_back(sum / block);
  }
  const Fixture torch = read_fixture("signals/fixtures/networks.txt", "long");
  check_numbers("the last step of each block", last, torch.at("last"), tolerance<float>);
  check_numbers("the mean of each block", mean, torch.at("mean"), tolerance<float>);
}

TEST_CASE("the reset gate scales the hidden bias, as in PyTorch") {
  auto model = zero_gru();
  model.set("0.bias_hh_l0", Samples{0, 0, 1});
  check_close("the first step", Stream{model}.step({0})[0], {0.2310586});
}

TEST_CASE("any cuts into blocks give the same bits, without allocating") {
  const Samples x = signal_of(500), whole = in_one_block(x);
  const Random random{Seed{1}};
  std::size_t cuts = 0;
  for (const std::size_t longest : {1U, 2U, 7U, 64U, 300U}) {
    Samples y = x;
    const auto in_place = [&] {
      Stream stream{series};
      for (std::span rest{y}; !rest.empty();) {
        const auto block =
            rest.first(std::min<std::size_t>(2 * random.below(cuts++, longest + 1), rest.size()));
        if (block.size() == 2)
          std::copy_n(stream.step({block[0], block[1]}).begin(), 2, block.begin());
        else
          stream.process(block, block);
        rest = rest.subspan(block.size());
      }
    };
    CHECK(allocations_in(in_place) == 0);
    CHECK(y == whole);
  }
}

TEST_CASE("a stream works in the caller's Workspace") {
  const Samples x = signal_of(20);
  Samples y(x.size());
  Workspace<Series> workspace;
  Stream stream{series};
  stream.process(std::span{x}.first(6), std::span{y}.first(6), workspace);
  stream.process(std::span{x}.subspan(6), std::span{y}.subspan(6), workspace);
  check_close("the outputs", y, numbers(in_one_block(x)));
}

TEST_CASE("a stream takes C arrays") {
  const Samples x = signal_of(4);
  float in[4 * input_shape<Series>.size], out[4 * output_shape<Series>.size];
  std::copy_n(x.begin(), std::size(in), &in[0]);
  Stream stream{series};
  stream.process(in, out);
  check_close("the outputs", std::span{out}, numbers(in_one_block(x)));
}

TEST_CASE("streams share weights but not state, and reset only on request") {
  static_assert(sizeof(Stream<Series>) < weight_bytes<Series> / 4);
  const Samples x = signal_of(21), fresh = in_one_block(x);
  Stream left{series}, right{series};
  CHECK(processed(left, x) == fresh);
  CHECK(processed(right, x) == fresh);

  Stream copy = left;
  const Samples continued = processed(left, x);
  CHECK(continued != fresh);
  CHECK(processed(copy, x) == continued);
  left.reset();
  CHECK(processed(left, x) == fresh);
  CHECK(processed(right, x) == continued);
}

TEST_CASE("silence leaves no subnormal state, and the caller's floating-point mode as it was") {
  // The output is the state, which halves at each silent step.
  auto model = zero_gru();
  model.set("0.weight_ih_l0", Samples{0, 0, 1});
  Stream stream{model};
  CHECK(stream.step({1})[0] > 0.3F);

  std::fesetround(FE_TOWARDZERO);
  const Samples y = processed(stream, Samples(2000, 0));
  CHECK(std::fegetround() == FE_TOWARDZERO);
  std::fesetround(FE_TONEAREST);
  const volatile float smallest = std::numeric_limits<float>::min();
  CHECK(std::fpclassify(smallest / 4) == FP_SUBNORMAL);

  CHECK(y[100] > 0);
  CHECK(y.back() == 0);
  CHECK(std::none_of(y.begin(), y.end(),
                     [](float value) { return std::fpclassify(value) == FP_SUBNORMAL; }));
}

TEST_CASE("a wrong block is reported, and leaves the state alone") {
  Samples x = signal_of(4), y(6);
  Stream stream{series};
  check_misuse([&] { stream.process(x, y); }, "hold 8 and 6");
  check_misuse([&] { stream.process(std::span{x}.first(3), std::span{y}.first(3)); },
               "hold 3 and 3");
  check_misuse([&] { stream.process(std::span{x}.first(6), std::span{x}.last(6)); },
               "over its input");
  CHECK(processed(stream, x) == in_one_block(signal_of(4)));
}

TEST_CASE("an index outside an embedding is reported by samples and streams") {
  const std::string message = "Embedding: input 0 is 3, but must be a whole number from 0 to 2";
  const Model<Sequential<Shape<1>, Embedding<3, 1>>> table;
  check_misuse([&] { table(std::array{3.0F}); }, message);

  Model<Sequential<TimeSeries<1>, Embedding<3, 1>, LastStep>> model;
  model.set("0.weight", Samples{10, 11, 12});
  Stream stream{model};
  check_misuse([&] { stream.step({3}); }, message);
  check_misuse([&] { CHECK(processed(stream, {3, 1}) == Samples{0, 0}); }, message);
  CHECK(processed(stream, {2, 0}) == Samples{12, 10});
}

}  // namespace signals
