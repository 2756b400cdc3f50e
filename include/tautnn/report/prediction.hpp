// A classifier's outputs, together with what they mean.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/graph/call_diagnostics.hpp"
#include "tautnn/report/prediction_rule.hpp"
#include "tautnn/report/samples.hpp"
#include "tautnn/support/probabilities.hpp"

namespace tautnn {

/// How scores become a yes or a no.
struct ThresholdOptions {
  /// A probability above this means yes. It is a probability for Logits too. The default is 0.5.
  std::optional<double> threshold{};
};

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

/// What every classification metric takes: Logits, Probabilities or Labels. It owns a copy.
class Prediction {
 public:
  enum class Kind : unsigned char { Logits, Probabilities, Labels };

  /// The most classes that Labels can tell apart.
  static constexpr std::size_t max_classes = std::size_t{1} << 20;

  /// Only here to explain why a bare tensor is refused.
  template <Expression E>
  Prediction(const E& outputs) : values_(outputs) {
    static_assert(
        !Expression<E>,
        "tautnn: say what the outputs are: Logits{outputs}, Probabilities{outputs} (after "
        "Sigmoid or Softmax) or Labels{outputs}");
  }

  Kind kind() const { return kind_; }
  const detail::Samples& values() const { return values_; }

  /// The class of each row. One column is class 1's score; several are the scores of all classes.
  std::vector<std::size_t> classes() const {
    const std::size_t columns = values_.columns();
    if (kind_ == Kind::Labels) {
      if (columns > 1) {
        detail::fail("Labels: expected one class index a row, found shape ", values_.shape());
      }
      return values_.class_indices("Labels", "prediction", max_classes);
    }
    if (has_threshold_ && columns > 2) {
      detail::fail("a threshold needs two classes or independent labels, found ", columns,
                   " classes");
    }
    std::vector<std::size_t> result(values_.rows());
    for (std::size_t r = 0; r < result.size(); ++r) {
      result[r] = has_threshold_ ? std::size_t{rule_.is_positive(class_one_score(r))}
                                 : rule_.predicted_class(values_.row(r));
    }
    return result;
  }

  /// Whether label `c` is predicted for row `r`, where each column is a label of its own.
  bool has_label(std::size_t r, std::size_t c) const { return rule_.is_positive(values_(r, c)); }

  /// For each class, numbers that order the rows as that class's probability does. Not for Labels.
  std::vector<std::vector<double>> class_scores() const {
    const std::size_t columns = values_.columns();
    std::vector scores(std::max<std::size_t>(columns, 2), std::vector<double>(values_.rows()));
    for (std::size_t r = 0; r < values_.rows(); ++r) {
      const auto row = values_.row(r);
      if (columns <= 2) {
        // Logits stay logits: a sigmoid would round the confident ones into ties.
        scores[1][r] = class_one_score(r);
        scores[0][r] = -scores[1][r];
      } else if (kind_ == Kind::Probabilities) {
        for (std::size_t c = 0; c < columns; ++c) scores[c][r] = row[c];
      } else {
        const double largest = *std::max_element(row.begin(), row.end());
        double sum = 0;
        for (const double logit : row) sum += std::exp(logit - largest);
        const double log_sum = std::log(sum);
        for (std::size_t c = 0; c < columns; ++c) scores[c][r] = (row[c] - largest) - log_sum;
      }
    }
    return scores;
  }

 protected:
  Prediction(Kind kind, std::string_view name, detail::Samples values, ThresholdOptions options)
      : kind_(kind), values_(std::move(values)), has_threshold_(options.threshold.has_value()) {
    values_.check(name, "prediction");
    const double threshold = options.threshold.value_or(0.5);
    if (!math::is_finite(threshold) || threshold <= 0 || threshold >= 1) {
      detail::fail(name, ": expected a threshold that is a probability between 0 and 1, found ",
                   threshold);
    }
    rule_ = kind == Kind::Logits ? detail::PredictionRule::for_logits(threshold)
                                 : detail::PredictionRule::for_probabilities(threshold);
    // Otherwise 0.3f would count as above 0.3.
    if (values_.single_precision()) rule_.cutoff = static_cast<float>(rule_.cutoff);
  }

 private:
  double class_one_score(std::size_t r) const {
    const auto row = values_.row(r);
    return kind_ == Kind::Logits && row.size() == 2 ? row[1] - row[0] : row.back();
  }

  Kind kind_ = Kind::Logits;
  detail::Samples values_;
  bool has_threshold_ = false;
  detail::PredictionRule rule_;
};

/// Raw scores, from a network that ends in Linear or LogSoftmax: [n], [n, 1] or [n, k].
struct Logits : Prediction {
  explicit Logits(detail::Samples outputs, ThresholdOptions options = {})
      : Prediction(Kind::Logits, "Logits", std::move(outputs), options) {
    // A plain Tensor does not say where it came from. But logits have no reason to end at 0 and 1.
    const auto [low, high] = std::minmax_element(values().all().begin(), values().all().end());
    if (values().rows() >= 32 && *low >= 0 && *low < 0.02 && *high > 0.98 && *high <= 1 + 1e-6) {
      detail::fail("Logits: these ", values().rows(),
                   " rows fill the range from 0 to 1 and never "
                   "leave it; a network that ends in Sigmoid or Softmax gives Probabilities{...}");
    }
  }

  template <Expression E>
    requires(detail::holds_probabilities<E>())
  explicit Logits(const E& outputs, ThresholdOptions options = {})
      : Logits(detail::Samples{outputs}, options) {
    static_cast<void>(&fault::probabilities_as_logits<std::conditional_t<true, Logits, E>>);
  }
};

/// Scores in [0, 1], from a network that ends in Sigmoid or Softmax: [n], [n, 1] or [n, k].
struct Probabilities : Prediction {
  explicit Probabilities(detail::Samples outputs, ThresholdOptions options = {})
      : Prediction(Kind::Probabilities, "Probabilities", std::move(outputs), options) {
    // An approximate exponential or reciprocal can leave a softmax a few roundings above 1.
    values().require(
        "Probabilities", "prediction", "a number from 0 to 1",
        [](double p) { return p >= 0 && p <= 1 + 1e-6; },
        "; a network that does not end in Sigmoid or Softmax gives Logits{...}");
  }
};

/// Decisions already made: class indices as [n] or [n, 1], or a 0 or 1 for each label as [n, k].
struct Labels : Prediction {
  explicit Labels(detail::Samples outputs)
      : Prediction(Kind::Labels, "Labels", std::move(outputs), {}) {
    values().class_indices("Labels", "prediction", values().columns() > 1 ? 2 : max_classes,
                           "; scores are Logits{...} or Probabilities{...}");
  }
};

}  // namespace tautnn::inline TAUTNN_TARGET
