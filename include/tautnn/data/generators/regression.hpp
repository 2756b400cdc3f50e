// A random linear regression problem.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>

#include "tautnn/data/generators/draft.hpp"

namespace tautnn {

/// Options of `make_regression`.
struct RegressionOptions {
  std::size_t n_samples = 100;
  std::size_t n_features = 100;
  /// The features that the targets depend on; at most `n_features` are used.
  std::size_t n_informative = 10;
  std::size_t n_targets = 1;
  double bias = 0;
  /// Makes the features correlated: about this many directions explain most of their variance.
  std::optional<std::size_t> effective_rank{};
  /// The weight of the other directions, from 0 to 1.
  double tail_strength = 0.5;
  /// The standard deviation of the Gaussian noise on the targets.
  double noise = 0;
  /// Shuffles the samples and the features. Otherwise the informative features come first.
  bool shuffle = true;
  Seed seed{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::generators {

/// Random orthonormal rows, by the modified Gram-Schmidt process.
inline Matrix orthonormal_rows(std::size_t rows, std::size_t columns, Draws& draws) {
  const auto dot = [](std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  Matrix basis{rows, columns};
  for (std::size_t i = 0; i < rows; ++i) {
    for (double& value : basis.row(i)) value = draws.normal();
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      const double overlap = dot(basis.row(i), basis.row(earlier));
      for (std::size_t j = 0; j < columns; ++j) basis(i, j) -= overlap * basis(earlier, j);
    }
    const double length = std::sqrt(dot(basis.row(i), basis.row(i)));
    for (double& value : basis.row(i)) value /= length;
  }
  return basis;
}

/// Gives `x` singular values that fall off like a bell with a long tail.
inline void fill_low_rank(Matrix& x, std::size_t rank, double tail, Draws& draws) {
  const std::size_t count = std::min(x.rows, x.columns);
  const Matrix left = orthonormal_rows(count, x.rows, draws);
  const Matrix right = orthonormal_rows(count, x.columns, draws);
  for (std::size_t k = 0; k < count; ++k) {
    const double step = static_cast<double>(k) / static_cast<double>(rank);
    const double singular = (1 - tail) * std::exp(-step * step) + tail * std::exp(-0.1 * step);
    for (std::size_t i = 0; i < x.rows; ++i) {
      for (std::size_t j = 0; j < x.columns; ++j) x(i, j) += left(k, i) * singular * right(k, j);
    }
  }
}

inline Draft draft_regression(const RegressionOptions& options) {
  const OptionCheck check{"make_regression"};
  check.positive("n_samples", options.n_samples);
  check.positive("n_features", options.n_features);
  check.positive("n_targets", options.n_targets);
  check.positive("effective_rank", options.effective_rank.value_or(1));
  check.finite("bias", options.bias);
  check.share("tail_strength", options.tail_strength);
  check.not_negative("noise", options.noise);
  const std::size_t rows = options.n_samples;
  Draws draws{options.seed};
  Draft draft{{rows, options.n_features},
              {rows, options.n_targets},
              draws.order(rows, options.shuffle),
              draws.order(options.n_features, options.shuffle)};
  if (options.effective_rank) {
    fill_low_rank(draft.x, *options.effective_rank, options.tail_strength, draws);
  } else {
    for (double& value : draft.x.values) value = draws.normal();
  }
  Matrix coefficients{std::min(options.n_informative, options.n_features), options.n_targets};
  for (double& value : coefficients.values) value = 100 * draws.uniform();
  for (double& value : draft.y.values) value = options.bias + draws.normal(options.noise);
  for (std::size_t row = 0; row < rows; ++row) {
    add_product(draft.x.row(row), coefficients, draft.y.row(row));
  }
  return draft;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::generators

namespace tautnn::inline TAUTNN_TARGET {

/// Gaussian features, and targets that are linear in them with coefficients from 0 to 100.
template <class T = float>
BasicDataset<T> make_regression(const RegressionOptions& options = {}) {
  return detail::generators::to_dataset<T>(detail::generators::draft_regression(options));
}

}  // namespace tautnn::inline TAUTNN_TARGET
