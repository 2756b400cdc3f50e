// Gaussian clusters at the corners of a hypercube.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <set>
#include <vector>

#include "tautnn/data/generators/draft.hpp"

namespace tautnn {

/// Options of `make_classification`.
struct ClassificationOptions {
  std::size_t n_samples = 100;
  /// Informative, redundant and repeated features; the rest are noise.
  std::size_t n_features = 20;
  std::size_t n_informative = 2;
  /// Linear combinations of the informative features.
  std::size_t n_redundant = 2;
  /// Copies of informative or redundant features.
  std::size_t n_repeated = 0;
  std::size_t n_classes = 2;
  std::size_t n_clusters_per_class = 2;
  /// The share of each class; the last may be left out. Empty for equal shares.
  std::vector<double> weights{};
  /// The share of samples whose class is drawn at random.
  double flip_y = 0.01;
  /// Half the side of the hypercube.
  double class_sep = 1;
  /// If false, the corners are scaled at random.
  bool hypercube = true;
  /// Added to every feature; with `std::nullopt`, a random amount up to `class_sep` for each.
  std::optional<double> shift = 0.0;
  /// Then multiplies every feature; with `std::nullopt`, a random factor from 1 to 100 for each.
  std::optional<double> scale = 1.0;
  /// Shuffles the samples and the features, which otherwise come in the order above.
  bool shuffle = true;
  Seed seed{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::generators {

inline void check_options(const ClassificationOptions& options) {
  const OptionCheck check{"make_classification"};
  check.positive("n_samples", options.n_samples);
  check.positive("n_informative", options.n_informative);
  check.positive("n_classes", options.n_classes);
  check.positive("n_clusters_per_class", options.n_clusters_per_class);
  check.share("flip_y", options.flip_y);
  check.not_negative("class_sep", options.class_sep);
  check.finite("shift", options.shift.value_or(0));
  check.finite("scale", options.scale.value_or(1));
  std::size_t left = options.n_features;
  for (const std::size_t count : {options.n_informative, options.n_redundant, options.n_repeated}) {
    if (count > left) {
      fail(check.generator,
           ": n_informative + n_redundant + n_repeated must not exceed n_features, which is ",
           options.n_features);
    }
    left -= count;
  }
  const std::size_t corners = std::size_t{1} << std::min<std::size_t>(options.n_informative, 30);
  if (options.n_classes > corners / options.n_clusters_per_class) {
    fail(check.generator,
         ": n_classes * n_clusters_per_class must not exceed 2^n_informative, which is ", corners);
  }
  const std::size_t weights = options.weights.size();
  if (weights != 0 && weights != options.n_classes && weights + 1 != options.n_classes) {
    fail(check.generator, ": expected ", options.n_classes, " weights or one fewer, found ",
         weights);
  }
  for (const double weight : options.weights) check.share("a weight", weight);
  const double total = std::accumulate(options.weights.begin(), options.weights.end(), 0.0);
  if (total > 1 + 1e-9) fail(check.generator, ": the weights add up to ", total, ", more than 1");
}

/// Cluster `k` belongs to class `k % n_classes`.
inline std::vector<std::size_t> cluster_sizes(const ClassificationOptions& options) {
  std::vector<double> weights = options.weights;
  if (weights.empty())
    weights.assign(options.n_classes, 1 / static_cast<double>(options.n_classes));
  weights.push_back(std::max(0.0, 1 - std::accumulate(weights.begin(), weights.end(), 0.0)));
  std::vector<std::size_t> sizes(options.n_classes * options.n_clusters_per_class);
  std::size_t left = options.n_samples;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    const double share = static_cast<double>(options.n_samples) * weights[k % options.n_classes] /
                         static_cast<double>(options.n_clusters_per_class);
    sizes[k] = std::min(left, static_cast<std::size_t>(share));
    left -= sizes[k];
  }
  for (std::size_t k = 0; k < left; ++k) ++sizes[k % sizes.size()];
  return sizes;
}

/// A different corner for each cluster.
inline Matrix centroids(std::size_t clusters, const ClassificationOptions& options, Draws& draws) {
  Matrix points{clusters, options.n_informative};
  std::set<std::vector<bool>> taken;
  std::vector<bool> corner(points.columns);
  for (std::size_t k = 0; k < clusters; ++k) {
    do {
      for (auto&& side : corner) side = draws.below(2) == 1;
    } while (!taken.insert(corner).second);
    const double reach = options.class_sep * (options.hypercube ? 1 : draws.uniform());
    for (std::size_t j = 0; j < points.columns; ++j) points(k, j) = corner[j] ? reach : -reach;
  }
  for (std::size_t j = 0; !options.hypercube && j < points.columns; ++j) {
    const double stretch = draws.uniform();
    for (std::size_t k = 0; k < clusters; ++k) points(k, j) *= stretch;
  }
  return points;
}

inline Matrix random_mixing(std::size_t rows, std::size_t columns, Draws& draws) {
  Matrix mixing{rows, columns};
  for (double& value : mixing.values) value = draws.symmetric(1);
  return mixing;
}

/// Fills the informative features and the classes.
inline void fill_clusters(Draft& draft, const ClassificationOptions& options, Draws& draws) {
  const std::vector<std::size_t> sizes = cluster_sizes(options);
  const Matrix centres = centroids(sizes.size(), options, draws);
  std::vector<double> point(centres.columns);
  std::size_t row = 0;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    const Matrix covariance = random_mixing(point.size(), point.size(), draws);
    for (const std::size_t end = row + sizes[k]; row < end; ++row) {
      for (std::size_t j = 0; j < point.size(); ++j) {
        point[j] = draws.normal();
        draft.x(row, j) = centres(k, j);
      }
      add_product(point, covariance, draft.x.row(row));
      const bool flipped = draws.uniform() < options.flip_y;
      const std::size_t drawn = draws.below(options.n_classes);
      draft.y(row, 0) = static_cast<double>(flipped ? drawn : k % options.n_classes);
    }
  }
}

inline Draft draft_classification(const ClassificationOptions& options) {
  check_options(options);
  const std::size_t rows = options.n_samples;
  Draws draws{options.seed};
  Draft draft{{rows, options.n_features},
              {rows, 1},
              draws.order(rows, options.shuffle),
              draws.order(options.n_features, options.shuffle)};
  fill_clusters(draft, options, draws);

  Matrix& x = draft.x;
  const Matrix redundancy = random_mixing(options.n_informative, options.n_redundant, draws);
  for (std::size_t row = 0; row < rows; ++row) {
    add_product(x.row(row), redundancy, x.row(row).subspan(options.n_informative));
  }
  const std::size_t originals = options.n_informative + options.n_redundant;
  for (std::size_t j = originals; j < x.columns; ++j) {
    const bool repeated = j < originals + options.n_repeated;
    const std::size_t original = draws.below(originals);
    for (std::size_t row = 0; row < rows; ++row)
      x(row, j) = repeated ? x(row, original) : draws.normal();
  }
  for (std::size_t j = 0; j < x.columns; ++j) {
    const double shift = options.shift.value_or(draws.symmetric(options.class_sep));
    const double scale = options.scale.value_or(1 + 99 * draws.uniform());
    for (std::size_t row = 0; row < rows; ++row) x(row, j) = (x(row, j) + shift) * scale;
  }
  return draft;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::generators

namespace tautnn::inline TAUTNN_TARGET {

/// Clusters of points with a class index each.
template <class T = float>
BasicDataset<T> make_classification(const ClassificationOptions& options = {}) {
  return detail::generators::to_dataset<T>(detail::generators::draft_classification(options));
}

}  // namespace tautnn::inline TAUTNN_TARGET
