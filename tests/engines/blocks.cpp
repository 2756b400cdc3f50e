// The kernels of a stream's blocks against a plain loop. It is also built with -ffast-math.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "tautnn/core.hpp"

namespace blocks_tests {

namespace {

template <class T, std::size_t In, std::size_t Out>
void check_blocks() {
  using namespace tautnn;
  constexpr std::size_t taps = 3, gap = 7, steps = 300;
  using Net = Sequential<CausalConv1d<In, Out, taps, Dilation<gap>>, Tanh, SiLU>;
  std::vector<T> weights(weight_count<Net>), x(steps * In), whole(steps * Out);
  const Random random{Seed{1}};
  std::size_t draws = 0;
  for (T& value : weights) value = static_cast<T>(random.symmetric(draws++, 0.5));
  for (T& value : x) value = static_cast<T>(random.symmetric(draws++, 1));
  Stream stream{View<Net, T>{std::span<const T, weight_count<Net>>{weights}}};
  stream.process(x, whole);

  double worst = 0;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const std::size_t t = i / Out, o = i % Out;
    double sum = weights[taps * In * Out + o];
    for (std::size_t row = 0; row < taps * In; ++row) {
      const std::size_t back = (taps - 1 - row / In) * gap;
      if (back <= t) sum += double{weights[row * Out + o]} * x[(t - back) * In + row % In];
    }
    worst = std::max(worst, std::abs(whole[i] - std::tanh(sum) / (1 + std::exp(-std::tanh(sum)))));
  }
  CHECK(worst < (sizeof(T) == 4 ? 2e-6 : 1e-14));

  for (const std::size_t block : {1U, 5U, 12U, 25U, 60U}) {
    std::vector<T> cut(whole.size());
    stream.reset();
    for (std::size_t t = 0; t < steps; t += block) {
      stream.process(std::span{x}.subspan(t * In, block * In),
                     std::span{cut}.subspan(t * Out, block * Out));
    }
    CHECK(cut == whole);
  }
}

}  // namespace

TEST_CASE("a stream's kernels are right, and round alike in blocks and in single steps") {
  check_blocks<float, 7, 3>();
  check_blocks<double, 2, 9>();
}

}  // namespace blocks_tests
