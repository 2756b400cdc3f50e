// Two interleaving half circles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

#include "tautnn/data/generators/draft.hpp"

namespace tautnn {

/// Options of `make_moons`.
struct MoonsOptions {
  std::size_t n_samples = 100;
  bool shuffle = true;
  /// The standard deviation of the Gaussian noise on each coordinate.
  double noise = 0;
  Seed seed{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::generators {

inline Draft draft_moons(const MoonsOptions& options) {
  const OptionCheck check{"make_moons"};
  check.positive("n_samples", options.n_samples);
  check.not_negative("noise", options.noise);
  const std::size_t rows = options.n_samples;
  Draws draws{options.seed};
  Draft draft{{rows, 2}, {rows, 1}, draws.order(rows, options.shuffle), {0, 1}};
  const std::size_t upper_rows = rows / 2;
  for (std::size_t row = 0; row < rows; ++row) {
    const bool upper = row < upper_rows;
    const std::size_t steps = std::max<std::size_t>(upper ? upper_rows : rows - upper_rows, 2) - 1;
    const double angle = std::numbers::pi * static_cast<double>(upper ? row : row - upper_rows) /
                         static_cast<double>(steps);
    draft.x(row, 0) = (upper ? std::cos(angle) : 1 - std::cos(angle)) + draws.normal(options.noise);
    draft.x(row, 1) =
        (upper ? std::sin(angle) : 0.5 - std::sin(angle)) + draws.normal(options.noise);
    draft.y(row, 0) = upper ? 0 : 1;
  }
  return draft;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::generators

namespace tautnn::inline TAUTNN_TARGET {

/// Points on two half circles: two features, and the class 0 or 1.
template <class T = float>
BasicDataset<T> make_moons(const MoonsOptions& options = {}) {
  return detail::generators::to_dataset<T>(detail::generators::draft_moons(options));
}

}  // namespace tautnn::inline TAUTNN_TARGET
