// Bags of words, drawn from the topics that a sample is labelled with.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "tautnn/data/generators/draft.hpp"

namespace tautnn {

/// Options of `make_multilabel_classification`.
struct MultilabelOptions {
  std::size_t n_samples = 100;
  std::size_t n_features = 20;
  std::size_t n_classes = 5;
  /// The mean of the Poisson number of labels of a sample, before it is cut off at `n_classes`.
  std::size_t n_labels = 2;
  /// The mean of the Poisson sum of a sample's features, which is never zero.
  std::size_t length = 50;
  bool allow_unlabeled = true;
  Seed seed{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::generators {

/// Draws an index with a chance in proportion to its weight.
class Choice {
 public:
  explicit Choice(std::span<const double> weights) : ends_(weights.size()) {
    std::partial_sum(weights.begin(), weights.end(), ends_.begin());
  }

  std::size_t operator()(Draws& draws) const {
    const auto end =
        std::upper_bound(ends_.begin(), ends_.end() - 1, draws.uniform() * ends_.back());
    return static_cast<std::size_t>(end - ends_.begin());
  }

 private:
  std::vector<double> ends_;
};

inline Choice random_choice(std::size_t count, Draws& draws) {
  std::vector<double> weights(count);
  for (double& weight : weights) weight = draws.uniform();
  return Choice{weights};
}

/// A Poisson number, given that it is from `least` to `most`. Drawing until one fits would not end
/// for a mean far above `most`.
inline Choice poisson_choice(std::size_t mean, std::size_t least, std::size_t most) {
  std::vector<double> weights(most + 1);
  const std::size_t peak = std::clamp(mean, least, most);
  const auto rate = static_cast<double>(mean);
  weights[peak] = 1;
  for (std::size_t k = peak; k < most; ++k)
    weights[k + 1] = weights[k] * rate / static_cast<double>(k + 1);
  for (std::size_t k = peak; k > least; --k)
    weights[k - 1] = weights[k] * static_cast<double>(k) / rate;
  return Choice{weights};
}

inline Draft draft_multilabel(const MultilabelOptions& options) {
  const OptionCheck check{"make_multilabel_classification"};
  check.positive("n_samples", options.n_samples);
  check.positive("n_features", options.n_features);
  check.positive("n_classes", options.n_classes);
  check.positive("length", options.length);
  if (!options.allow_unlabeled) check.positive("n_labels", options.n_labels);
  const std::size_t rows = options.n_samples;
  Draws draws{options.seed};
  Draft draft{{rows, options.n_features},
              {rows, options.n_classes},
              draws.order(rows, false),
              draws.order(options.n_features, false)};

  const Choice topic = random_choice(options.n_classes, draws);
  std::vector<Choice> word_of;
  while (word_of.size() < options.n_classes)
    word_of.push_back(random_choice(options.n_features, draws));
  const Choice label_count =
      poisson_choice(options.n_labels, options.allow_unlabeled ? 0 : 1, options.n_classes);
  // The chance of a longer sample is below the resolution of a draw.
  const Choice word_count = poisson_choice(options.length, 1, 2 * options.length + 50);

  std::vector<std::size_t> labels;
  for (std::size_t row = 0; row < rows; ++row) {
    labels.clear();
    for (const std::size_t count = label_count(draws); labels.size() < count;) {
      const std::size_t label = topic(draws);
      if (draft.y(row, label) == 0) labels.push_back(label);
      draft.y(row, label) = 1;
    }
    for (std::size_t words = word_count(draws); words > 0; --words) {
      const std::size_t word = labels.empty() ? draws.below(options.n_features)
                                              : word_of[labels[draws.below(labels.size())]](draws);
      ++draft.x(row, word);
    }
  }
  return draft;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::generators

namespace tautnn::inline TAUTNN_TARGET {

/// Word counts as features, and a column of 0 or 1 for each of `n_classes` labels.
template <class T = float>
BasicDataset<T> make_multilabel_classification(const MultilabelOptions& options = {}) {
  return detail::generators::to_dataset<T>(detail::generators::draft_multilabel(options));
}

}  // namespace tautnn::inline TAUTNN_TARGET
