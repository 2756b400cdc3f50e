// Classification metrics, one number each. Targets are class indices, as integers or as floats.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tautnn/report/outcomes.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

inline constexpr std::string_view choose_an_average = "pass Average::Macro or Average::Weighted";

inline CommonScores pick_average(const std::vector<ClassScores>& classes, Average average) {
  return average == Average::Binary ? CommonScores(classes[1])
                                    : average_scores(classes, average, true);
}

inline CommonScores counted_metrics(std::string_view where, const Prediction& prediction,
                                    const Samples& target, Average average, double beta = 1) {
  check_beta(where, beta);
  const ClassOutcomes outcomes(where, prediction, target);
  if (average == Average::Binary) outcomes.require_two_classes(where, choose_an_average);
  return pick_average(outcomes.scores(beta), average);
}

inline double ranked_metric(std::string_view where, const Prediction& prediction,
                            const Samples& target, Average average,
                            std::optional<double> CommonScores::* metric) {
  const ClassOutcomes outcomes(where, prediction, target);
  const bool binary = average == Average::Binary;
  if (binary) outcomes.require_two_classes(where, choose_an_average);
  const std::vector<ClassScores> classes = outcomes.ranked_scores(&prediction, binary ? 1 : 0, 1);
  const std::optional<double> value = pick_average(classes, average).*metric;
  if (value) return *value;
  std::size_t absent = 0;
  while (classes[absent].support > 0) ++absent;
  fail(where, ": undefined, because the target has no row of class ", absent);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// The share of rows whose class is right.
inline double accuracy(const Prediction& prediction, const detail::Samples& target) {
  const detail::ClassOutcomes outcomes("accuracy", prediction, target);
  return detail::rate(outcomes.correct(), outcomes.actual.size());
}

/// The share of predicted positives that are right.
inline double precision(const Prediction& prediction, const detail::Samples& target,
                        Average average = Average::Binary) {
  return detail::counted_metrics("precision", prediction, target, average).precision;
}

/// The share of true positives that were found.
inline double recall(const Prediction& prediction, const detail::Samples& target,
                     Average average = Average::Binary) {
  return detail::counted_metrics("recall", prediction, target, average).recall;
}

/// The harmonic mean of precision and recall.
inline double f1(const Prediction& prediction, const detail::Samples& target,
                 Average average = Average::Binary) {
  return detail::counted_metrics("f1", prediction, target, average).f1;
}

/// Like `f1`, with recall `beta` times as important as precision.
inline double f_beta(const Prediction& prediction, const detail::Samples& target, double beta,
                     Average average = Average::Binary) {
  return detail::counted_metrics("f_beta", prediction, target, average, beta).f_beta;
}

/// The Matthews correlation, for any number of classes: 1 is perfect and 0 is chance.
inline double matthews(const Prediction& prediction, const detail::Samples& target) {
  return detail::matthews_of(detail::ClassOutcomes("matthews", prediction, target).counts());
}

/// The area under the ROC curve; several classes go one against the rest. Throws Error where
/// scikit-learn gives NaN, which is when the target lacks a class that is needed.
inline double roc_auc(const Prediction& prediction, const detail::Samples& target,
                      Average average = Average::Binary) {
  return detail::ranked_metric("roc_auc", prediction, target, average, &CommonScores::roc_auc);
}

/// The mean of the precisions at which the true positives are found, without interpolation.
inline double average_precision(const Prediction& prediction, const detail::Samples& target,
                                Average average = Average::Binary) {
  return detail::ranked_metric("average_precision", prediction, target, average,
                               &CommonScores::average_precision);
}

/// For [n, k] independent labels: the share of single labels that are right.
inline double label_accuracy(const Prediction& prediction, const detail::Samples& target) {
  const detail::LabelOutcomes outcomes("label_accuracy", prediction, target);
  return detail::rate(outcomes.correct(), outcomes.actual.size());
}

/// For [n, k] independent labels: the share of rows in which every label is right.
inline double exact_match_accuracy(const Prediction& prediction, const detail::Samples& target) {
  const detail::LabelOutcomes outcomes("exact_match_accuracy", prediction, target);
  return detail::rate(outcomes.exact_matches(), outcomes.rows);
}

}  // namespace tautnn::inline TAUTNN_TARGET
