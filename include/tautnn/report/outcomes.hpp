// Checks a prediction against its target, and counts and ranks the rows of each class or label.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/report/prediction.hpp"
#include "tautnn/report/scores.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Rows that have one class each.
struct ClassOutcomes {
  std::size_t classes = 0;
  std::vector<std::size_t> predicted;
  std::vector<std::size_t> actual;

  /// Scores fix the number of classes. Labels do not: then `named` does, or else the largest index.
  ClassOutcomes(std::string_view where, const Prediction& prediction, const Samples& target,
                std::size_t named = 0) {
    const Samples& outputs = prediction.values();
    target.check(where, "target");
    if (target.rows() != outputs.rows() || target.columns() != 1) {
      fail(where, ": expected a target of shape [", outputs.rows(), "] or [", outputs.rows(),
           ", 1] for a prediction of shape ", outputs.shape(), ", found ", target.shape(),
           target.columns() == 1 ? ""
                                 : "; give class indices in place of one-hot rows, or use "
                                   "multilabel_report for independent labels");
    }
    if (prediction.kind() == Prediction::Kind::Labels) {
      const std::size_t limit = named > 0 ? named : Prediction::max_classes;
      predicted = prediction.classes();
      if (named > 0) outputs.class_indices(where, "prediction", named);
      actual = target.class_indices(where, "target", limit);
      classes = std::max({named, *std::max_element(predicted.begin(), predicted.end()) + 1,
                          *std::max_element(actual.begin(), actual.end()) + 1});
      if (named == 0) classes = std::max<std::size_t>(classes, 2);
    } else {
      classes = std::max<std::size_t>(outputs.columns(), 2);
      predicted = prediction.classes();
      actual = target.class_indices(where, "target", classes);
    }
  }

  void require_two_classes(std::string_view where, std::string_view advice) const {
    if (classes == 2) return;
    fail(where, ": expected the two classes 0 and 1, found ", classes, " classes; ", advice);
  }

  std::size_t correct() const {
    std::size_t count = 0;
    for (std::size_t r = 0; r < actual.size(); ++r) count += predicted[r] == actual[r];
    return count;
  }

  std::vector<BinaryCounts> counts() const {
    std::vector<BinaryCounts> result(classes);
    for (std::size_t r = 0; r < actual.size(); ++r) {
      if (predicted[r] == actual[r]) {
        ++result[actual[r]].true_positives;
      } else {
        ++result[predicted[r]].false_positives;
        ++result[actual[r]].false_negatives;
      }
    }
    for (auto& [tp, fp, fn, tn] : result) tn = actual.size() - tp - fp - fn;
    return result;
  }

  /// Calls `visit(class, ranking)` for each class from `first` on. Without a prediction, or with
  /// Labels, the decisions themselves are the scores.
  template <class Visit>
  void for_each_ranking(const Prediction* prediction, std::size_t first, const Visit& visit) const {
    if (prediction == nullptr || prediction->kind() == Prediction::Kind::Labels) {
      const std::vector<BinaryCounts> decisions = counts();
      for (std::size_t c = first; c < classes; ++c) visit(c, rank_decisions(decisions[c]));
      return;
    }
    const std::vector<std::vector<double>> scores = prediction->class_scores();
    for (std::size_t c = first; c < classes; ++c) {
      std::vector<std::pair<double, bool>> rows(actual.size());
      for (std::size_t r = 0; r < rows.size(); ++r) rows[r] = {scores[c][r], actual[r] == c};
      visit(c, rank_rows(std::move(rows)));
    }
  }

  /// Each class's metrics from counts.
  std::vector<ClassScores> scores(double beta) const {
    std::vector<ClassScores> result;
    for (const BinaryCounts& one : counts()) result.push_back(score_counts(one, beta));
    return result;
  }

  /// Like `scores`, with the ranking metrics of the classes from `first` on.
  std::vector<ClassScores> ranked_scores(const Prediction* prediction, std::size_t first,
                                         double beta) const {
    std::vector<ClassScores> result = scores(beta);
    for_each_ranking(prediction, first, [&](std::size_t c, const Ranking& ranking) {
      add_ranking(result[c], ranking);
    });
    return result;
  }
};

/// Rows that each have any number of independent labels. Both vectors are [rows, labels].
struct LabelOutcomes {
  std::size_t rows = 0;
  std::size_t labels = 0;
  std::vector<bool> predicted;
  std::vector<bool> actual;

  LabelOutcomes(std::string_view where, const Prediction& prediction, const Samples& target) {
    check_same_shape(where, prediction.values(), target);
    if (prediction.kind() == Prediction::Kind::Labels) {
      prediction.values().class_indices(where, "prediction", 2);
    }
    rows = target.rows();
    labels = target.columns();
    for (const std::size_t value : target.class_indices(where, "target", 2)) {
      predicted.push_back(prediction.has_label(actual.size() / labels, actual.size() % labels));
      actual.push_back(value == 1);
    }
  }

  /// The rows in which every label is right.
  std::size_t exact_matches() const {
    std::size_t count = 0;
    for (std::size_t r = 0; r < rows; ++r) {
      bool same = true;
      for (std::size_t i = r * labels; i < (r + 1) * labels; ++i) same &= predicted[i] == actual[i];
      count += same;
    }
    return count;
  }

  /// The single labels that are right.
  std::size_t correct() const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) count += predicted[i] == actual[i];
    return count;
  }

  /// Each label's metrics. Without a prediction, the decisions themselves are the scores.
  std::vector<ClassScores> ranked_scores(const Prediction* prediction, double beta) const {
    std::vector<ClassScores> result;
    for (std::size_t c = 0; c < labels; ++c) {
      BinaryCounts counts;
      std::vector<std::pair<double, bool>> ranked;
      for (std::size_t r = 0; r < rows; ++r) {
        const bool truth = actual[r * labels + c];
        if (predicted[r * labels + c]) {
          ++(truth ? counts.true_positives : counts.false_positives);
        } else {
          ++(truth ? counts.false_negatives : counts.true_negatives);
        }
        if (prediction != nullptr) ranked.emplace_back(prediction->values()(r, c), truth);
      }
      add_ranking(result.emplace_back(score_counts(counts, beta)),
                  prediction != nullptr ? rank_rows(ranked) : rank_decisions(counts));
    }
    return result;
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
