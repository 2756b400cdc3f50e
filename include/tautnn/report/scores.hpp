// The formulas of the classification metrics, from counts and from ranked scores.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/math/lanes.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn {

/// The four outcomes of a yes-or-no question.
struct BinaryCounts {
  std::size_t true_positives = 0;
  std::size_t false_positives = 0;
  std::size_t false_negatives = 0;
  std::size_t true_negatives = 0;
};

/// The metrics that are averaged over classes. An empty one is undefined for the data.
struct CommonScores {
  double precision = 0;
  /// Also called sensitivity, and the true positive rate.
  double recall = 0;
  double f1 = 0;
  double f_beta = 0;
  std::optional<double> roc_auc{};
  std::optional<double> average_precision{};
};

/// One class, or one label, against all the rest. A rate whose denominator is zero is 0.
struct ClassScores : BinaryCounts, CommonScores {
  /// The rows that truly have the class.
  std::size_t support = 0;
  double accuracy = 0;
  double error_rate = 0;
  double specificity = 0;
  double negative_predictive_value = 0;
  double false_positive_rate = 0;
  double false_negative_rate = 0;
  double false_discovery_rate = 0;
  double matthews = 0;
};

/// Which classes a metric speaks of.
enum class Average : unsigned char {
  Binary,   ///< Class 1 of two.
  Macro,    ///< The plain mean of the classes.
  Weighted  ///< The mean of the classes, weighted by their true rows.
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class Part, class Whole>
double rate(Part part, Whole whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// The rows at or above one threshold.
struct RankStep {
  std::size_t positives = 0;
  std::size_t negatives = 0;
};

/// A step for each distinct score, from the highest down, so that tied rows move together.
using Ranking = std::vector<RankStep>;

/// `rows` pairs each score with whether its row is truly positive.
inline Ranking rank_rows(std::vector<std::pair<double, bool>> rows) {
  std::sort(rows.begin(), rows.end(),
            [](const auto& a, const auto& b) { return a.first > b.first; });
  Ranking ranking;
  RankStep step;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ++(rows[i].second ? step.positives : step.negatives);
    if (i + 1 == rows.size() || rows[i + 1].first != rows[i].first) ranking.push_back(step);
  }
  return ranking;
}

/// The ranking of hard decisions, whose only scores are 1 and 0.
inline Ranking rank_decisions(const BinaryCounts& counts) {
  const auto [tp, fp, fn, tn] = counts;
  return {{tp, fp}, {tp + fn, fp + tn}};
}

/// Sets the two metrics that depend on order alone.
inline void add_ranking(CommonScores& scores, const Ranking& ranking) {
  double twice_area = 0;
  double precision_sum = 0;
  RankStep last;
  for (const RankStep& step : ranking) {
    twice_area += static_cast<double>(step.negatives - last.negatives) *
                  static_cast<double>(step.positives + last.positives);
    precision_sum += static_cast<double>(step.positives - last.positives) *
                     rate(step.positives, step.positives + step.negatives);
    last = step;
  }
  if (last.positives > 0 && last.negatives > 0) {
    scores.roc_auc = rate(rate(twice_area, 2 * last.positives), last.negatives);
  }
  scores.average_precision = rate(precision_sum, last.positives);
}

inline void check_beta(std::string_view where, double beta) {
  if (!math::is_finite(beta) || beta < 0 || beta > 1e100) {
    fail(where, ": expected a finite beta of at least 0, found ", beta);
  }
}

/// Everything but the ranking metrics.
inline ClassScores score_counts(const BinaryCounts& counts, double beta) {
  const auto tp = static_cast<double>(counts.true_positives);
  const auto fp = static_cast<double>(counts.false_positives);
  const auto fn = static_cast<double>(counts.false_negatives);
  const auto tn = static_cast<double>(counts.true_negatives);
  const auto f_score = [&](double weight) {
    return rate((1 + weight) * tp, weight * (tp + fn) + tp + fp);
  };
  ClassScores scores{counts, {}};
  scores.support = counts.true_positives + counts.false_negatives;
  scores.precision = rate(tp, tp + fp);
  scores.recall = rate(tp, tp + fn);
  scores.f1 = f_score(1);
  scores.f_beta = f_score(beta * beta);
  scores.accuracy = rate(tp + tn, tp + fp + fn + tn);
  scores.error_rate = rate(fp + fn, tp + fp + fn + tn);
  scores.specificity = rate(tn, tn + fp);
  scores.negative_predictive_value = rate(tn, tn + fn);
  scores.false_positive_rate = rate(fp, fp + tn);
  scores.false_negative_rate = rate(fn, fn + tp);
  scores.false_discovery_rate = rate(fp, fp + tp);
  scores.matthews =
      rate(tp * tn - fp * fn, std::sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)));
  return scores;
}

/// The Matthews correlation of any number of classes.
inline double matthews_of(std::span<const BinaryCounts> classes) {
  double covariance = 0;
  double predicted_variance = 0;
  double actual_variance = 0;
  const auto product = [](std::size_t a, std::size_t b) {
    return static_cast<double>(a) * static_cast<double>(b);
  };
  for (const auto& [tp, fp, fn, tn] : classes) {
    covariance += product(tp, tn) - product(fp, fn);
    predicted_variance += product(tp + fp, fn + tn);
    actual_variance += product(tp + fn, fp + tn);
  }
  return rate(covariance, std::sqrt(predicted_variance * actual_variance));
}

/// The macro or weighted mean, as scikit-learn takes it. Every label counts. Among `exclusive`
/// classes, one that is neither true nor predicted anywhere is left out, and one without true rows
/// leaves the macro ranking metrics undefined.
inline CommonScores average_scores(std::span<const ClassScores> classes, Average average,
                                   bool exclusive) {
  const auto mean = [&](auto member, bool ranked) -> std::optional<double> {
    double sum = 0;
    std::size_t weights = 0;
    for (const ClassScores& scores : classes) {
      const std::size_t weight = average == Average::Weighted ? scores.support : 1;
      const bool absent = exclusive && scores.support == 0;
      if (weight == 0 || (absent && !ranked && scores.false_positives == 0)) continue;
      const std::optional<double> value = scores.*member;
      if (!value || (absent && ranked)) return std::nullopt;
      sum += *value * static_cast<double>(weight);
      weights += weight;
    }
    return rate(sum, weights);
  };
  return {.precision = mean(&CommonScores::precision, false).value_or(0),
          .recall = mean(&CommonScores::recall, false).value_or(0),
          .f1 = mean(&CommonScores::f1, false).value_or(0),
          .f_beta = mean(&CommonScores::f_beta, false).value_or(0),
          .roc_auc = mean(&CommonScores::roc_auc, true),
          .average_precision = mean(&CommonScores::average_precision, true)};
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
