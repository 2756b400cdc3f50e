// Compares a classifier with a baseline that always predicts the majority class.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/report/outcomes.hpp"
#include "tautnn/report/score_sheet.hpp"

namespace tautnn {

/// What every classification report holds beside its scores.
struct ReportFacts {
  /// Whether the model has more right answers than the baseline.
  bool beats_baseline = false;
  /// That comparison in sentences, as the report prints it.
  std::string verdict{};
  std::size_t rows = 0;
  double beta = 0;
  std::vector<std::string> names{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The same rows, all predicted as the first of the most frequent classes.
inline ClassOutcomes majority_baseline(ClassOutcomes outcomes) {
  std::vector<std::size_t> rows(outcomes.classes);
  for (const std::size_t c : outcomes.actual) ++rows[c];
  const auto majority = std::max_element(rows.begin(), rows.end()) - rows.begin();
  outcomes.predicted.assign(outcomes.actual.size(), static_cast<std::size_t>(majority));
  return outcomes;
}

/// The same rows, with each label predicted as its more frequent value.
inline LabelOutcomes majority_baseline(LabelOutcomes outcomes) {
  std::vector<std::size_t> positives(outcomes.labels);
  const std::size_t size = outcomes.actual.size();
  for (std::size_t i = 0; i < size; ++i) positives[i % outcomes.labels] += outcomes.actual[i];
  for (std::size_t i = 0; i < size; ++i) {
    outcomes.predicted[i] = 2 * positives[i % outcomes.labels] > outcomes.rows;
  }
  return outcomes;
}

/// `rule` completes the sentence "The baseline always predicts".
template <class Outcomes>
ReportFacts compare_with_baseline(const Prediction& prediction, const Outcomes& model,
                                  const Outcomes& baseline, std::string_view rule,
                                  std::string_view metric, double beta,
                                  std::vector<std::string> names) {
  // Only the answers on which the two differ count, as in McNemar's test.
  double wins = 0;
  double losses = 0;
  const std::size_t answers = model.actual.size();
  for (std::size_t i = 0; i < answers; ++i) {
    if (model.predicted[i] == baseline.predicted[i]) continue;
    wins += model.predicted[i] == model.actual[i];
    losses += baseline.predicted[i] == model.actual[i];
  }
  const bool beats = wins > losses;
  std::string verdict = text("The baseline always predicts ", rule, ".\n") +
                        baseline_verdict(beats, metric, rate(model.correct(), answers),
                                         rate(baseline.correct(), answers));
  if (beats && wins - losses < 2 * std::sqrt(wins + losses)) {
    verdict += "The lead is less than two standard errors, so it may be chance.\n";
  }
  const auto outputs = prediction.values().all();
  if (prediction.kind() == Prediction::Kind::Logits &&
      std::all_of(outputs.begin(), outputs.end(), [](double x) { return x >= 0 && x <= 1; })) {
    verdict += "All logits lie in [0, 1]. After Sigmoid or Softmax, pass Probabilities{...}.\n";
  }
  return {beats, verdict, prediction.values().rows(), beta, std::move(names)};
}

inline ReportFacts compare_with_majority(const Prediction& prediction, const ClassOutcomes& model,
                                         const ClassOutcomes& baseline, double beta,
                                         const std::vector<std::string>& names) {
  const std::string rule =
      text("the majority class, \"", one_line(names[baseline.predicted[0]]), '"');
  return compare_with_baseline(prediction, model, baseline, rule, "accuracy", beta, names);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
