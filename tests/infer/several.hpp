// Networks with several inputs and outputs, on small whole numbers, and what they must give.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>

#include "tautnn/core.hpp"

namespace several {

using namespace tautnn;

struct Heads {
  using Input = Inputs<Shape<2, 3>, Shape<>, Shape<1>>;
  Parameter<Shape<3>> gain;
  Linear<3, 1> critic;
  Embedding<3, 2> table;
  Buffer<Shape<1>> offset;

  constexpr auto forward(auto history, auto command, auto token) const {
    auto h = sum<1>(history * gain);
    return std::tuple{h, sum<1>(critic(h) - offset) * command, table(token), sigmoid(gain - gain)};
  }
};

/// In the order of Heads' members.
inline constexpr std::array<float, 14> weights{2, 3, -1, 1, -2, 4, 5, 10, 11, 20, 21, 30, 31, 7};

template <class Backend = Cpu>
Model<Heads, float, Backend> make_heads() {
  Model<Heads, float, Backend> model;
  model.set("gain", {2, 3, -1});
  model.set("critic.weight", {1, -2, 4});
  model.set("critic.bias", {5});
  model.set("table.weight", {10, 11, 20, 21, 30, 31});
  model.set("offset", {7});
  return model;
}

using Answer = std::tuple<std::array<float, 3>, std::array<float, 1>, std::array<float, 2>,
                          std::array<float, 3>>;

constexpr Answer expected(const float* history, float command, float token) {
  const std::array h{2 * (history[0] + history[3]), 3 * (history[1] + history[4]),
                     -(history[2] + history[5])};
  return {h,
          {(h[0] - 2 * h[1] + 4 * h[2] + 5 - 7) * command},
          {10 * token + 10, 10 * token + 11},
          {0.5, 0.5, 0.5}};
}

/// It gives each step's change in `x`, the sum of `x` times the level of two steps before, and the
/// last level.
struct Mixer {
  using Input = Inputs<TimeSeries<2, 2>, TimeSeries<>>;

  constexpr auto forward(auto x, auto level) const {
    return std::tuple{x - delay<1>(x), sum<-2, -1>(x) * delay<2>(level), last_step(level)};
  }
};

constexpr float change(const float* x, std::size_t step, std::size_t i) {
  return x[4 * step + i] - (step < 1 ? 0 : x[4 * (step - 1) + i]);
}

constexpr float mix(const float* x, const float* level, std::size_t step) {
  const float* const now = x + 4 * step;
  return step < 2 ? 0 : (now[0] + now[1] + now[2] + now[3]) * level[step - 2];
}

/// Whole numbers from 0 to below `limit`, in no short cycle.
template <class Values>
Values filled(Values values, std::size_t limit, unsigned seed) {
  const Random random{Seed{seed}};
  for (std::size_t i = 0; i < values.size(); ++i)
    values.data()[i] = static_cast<float>(random.below(i, limit));
  return values;
}

}  // namespace several
