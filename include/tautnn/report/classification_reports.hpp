// The reports on a classifier, each beside a baseline that always predicts the majority class.
#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/report/baseline.hpp"
#include "tautnn/report/confusion.hpp"
#include "tautnn/report/outcomes.hpp"
#include "tautnn/report/score_sheet.hpp"

namespace tautnn {

/// The scores of rows that have one class each.
struct MulticlassScores {
  double accuracy = 0;
  double error_rate = 0;
  double matthews = 0;
  CommonScores macro{};
  CommonScores weighted{};
  std::vector<ClassScores> classes{};
};

/// The scores of rows that have independent labels.
struct MultilabelScores {
  /// The share of single labels that are right.
  double label_accuracy = 0;
  /// The share of rows in which every label is right.
  double exact_match_accuracy = 0;
  CommonScores macro{};
  CommonScores weighted{};
  std::vector<ClassScores> labels{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

inline void add_common_entries(ScoreEntries& entries, const std::string& prefix,
                               const CommonScores& scores) {
  entries.push_back({prefix + "precision", scores.precision});
  entries.push_back({prefix + "recall", scores.recall});
  entries.push_back({prefix + "f1", scores.f1});
  entries.push_back({prefix + "f_beta", scores.f_beta});
  entries.push_back({prefix + "roc_auc", scores.roc_auc});
  entries.push_back({prefix + "average_precision", scores.average_precision});
}

inline ScoreEntries class_entries(const ClassScores& scores) {
  ScoreEntries entries{{"accuracy", scores.accuracy}, {"error_rate", scores.error_rate}};
  add_common_entries(entries, "", scores);
  entries.insert(entries.end(), {{"matthews", scores.matthews},
                                 {"specificity", scores.specificity},
                                 {"negative_predictive_value", scores.negative_predictive_value},
                                 {"false_positive_rate", scores.false_positive_rate},
                                 {"false_negative_rate", scores.false_negative_rate},
                                 {"false_discovery_rate", scores.false_discovery_rate},
                                 {"true_positives", scores.true_positives},
                                 {"false_positives", scores.false_positives},
                                 {"false_negatives", scores.false_negatives},
                                 {"true_negatives", scores.true_negatives},
                                 {"support", scores.support}});
  return entries;
}

inline ScoreSheet averaged_sheet(ScoreEntries whole, const CommonScores& macro,
                                 const CommonScores& weighted,
                                 const std::vector<ClassScores>& parts) {
  ScoreSheet sheet{std::move(whole), {}};
  add_common_entries(sheet.whole, "macro_", macro);
  add_common_entries(sheet.whole, "weighted_", weighted);
  for (const ClassScores& part : parts) sheet.parts.push_back(class_entries(part));
  return sheet;
}

inline ScoreSheet sheet_of(const ClassScores& scores) { return {class_entries(scores), {}}; }

inline ScoreSheet sheet_of(const MulticlassScores& scores) {
  return averaged_sheet({{"accuracy", scores.accuracy},
                         {"error_rate", scores.error_rate},
                         {"matthews", scores.matthews}},
                        scores.macro, scores.weighted, scores.classes);
}

inline ScoreSheet sheet_of(const MultilabelScores& scores) {
  return averaged_sheet({{"label_accuracy", scores.label_accuracy},
                         {"exact_match_accuracy", scores.exact_match_accuracy}},
                        scores.macro, scores.weighted, scores.labels);
}

inline MulticlassScores score_classes(const ClassOutcomes& outcomes, const Prediction* prediction,
                                      double beta) {
  const std::vector<ClassScores> classes = outcomes.ranked_scores(prediction, 0, beta);
  const std::size_t rows = outcomes.actual.size();
  const std::size_t correct = outcomes.correct();
  return {.accuracy = rate(correct, rows),
          .error_rate = rate(rows - correct, rows),
          .matthews = matthews_of(outcomes.counts()),
          .macro = average_scores(classes, Average::Macro, true),
          .weighted = average_scores(classes, Average::Weighted, true),
          .classes = classes};
}

inline MultilabelScores score_labels(const LabelOutcomes& outcomes, const Prediction* prediction,
                                     double beta) {
  const std::vector<ClassScores> labels = outcomes.ranked_scores(prediction, beta);
  return {.label_accuracy = rate(outcomes.correct(), outcomes.actual.size()),
          .exact_match_accuracy = rate(outcomes.exact_matches(), outcomes.rows),
          .macro = average_scores(labels, Average::Macro, false),
          .weighted = average_scores(labels, Average::Weighted, false),
          .labels = labels};
}

/// The end of every printed report.
template <class Report>
std::string comparison_text(const Report& report) {
  return text(side_by_side(sheet_of(report), sheet_of(report.baseline)),
              "(f_beta has beta = ", report.beta, ".)\n\n", report.verdict);
}

template <class Report>
Table comparison_table(const Report& report, const char* part) {
  return score_by_score(sheet_of(report), sheet_of(report.baseline), part, report.names);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Made by `binary_report`: the scores of class 1. Prints with << and saves with `save_csv`.
struct BinaryReport : ClassScores, ReportFacts {
  /// The scores of always predicting the target's more frequent class.
  ClassScores baseline;
  ConfusionMatrix confusion;

  /// What `save_csv` writes.
  detail::Table table() const { return detail::comparison_table(*this, "class"); }

  friend std::ostream& operator<<(std::ostream& out, const BinaryReport& report) {
    return out << detail::text("Binary classification, ", report.rows,
                               " rows. The positive class is \"", detail::one_line(report.names[1]),
                               "\".\n\n")
               << report.confusion << '\n'
               << detail::comparison_text(report);
  }
};

/// Made by `multiclass_report`. Prints with << and saves with `save_csv`.
struct MulticlassReport : MulticlassScores, ReportFacts {
  /// The scores of always predicting the target's most frequent class.
  MulticlassScores baseline;
  ConfusionMatrix confusion;

  /// What `save_csv` writes.
  detail::Table table() const { return detail::comparison_table(*this, "class"); }

  /// Leaves out a confusion matrix of more than 12 classes, whose lines would wrap.
  friend std::ostream& operator<<(std::ostream& out, const MulticlassReport& report) {
    out << detail::text("Classification, ", report.rows, " rows, ", report.classes.size(),
                        " classes.\n\n");
    if (report.classes.size() <= 12) out << report.confusion << '\n';
    return out << detail::part_by_part(
                      detail::sheet_of(report), "class", report.names,
                      {"precision", "recall", "f1", "roc_auc", "average_precision", "support"})
               << '\n'
               << detail::comparison_text(report);
  }
};

/// Made by `multilabel_report`. Prints with << and saves with `save_csv`.
struct MultilabelReport : MultilabelScores, ReportFacts {
  /// The scores of always predicting each label's more frequent value.
  MultilabelScores baseline;

  /// What `save_csv` writes.
  detail::Table table() const { return detail::comparison_table(*this, "label"); }

  friend std::ostream& operator<<(std::ostream& out, const MultilabelReport& report) {
    return out << detail::text("Multilabel classification, ", report.rows, " rows, ",
                               report.labels.size(), " labels.\n\n")
               << detail::part_by_part(
                      detail::sheet_of(report), "label", report.names,
                      {"accuracy", "precision", "recall", "f1", "roc_auc", "support"})
               << '\n'
               << detail::comparison_text(report);
  }
};

/// Every metric of two classes, from one output a row or from two. `target` holds 0 and 1.
inline BinaryReport binary_report(const Prediction& prediction, const detail::Samples& target,
                                  const ReportOptions& options = {}) {
  constexpr std::string_view where = "binary_report";
  detail::check_beta(where, options.beta);
  const detail::ClassOutcomes model(where, prediction, target);
  model.require_two_classes(where, "use multiclass_report");
  const detail::ClassOutcomes baseline = detail::majority_baseline(model);
  const ConfusionMatrix confusion(where, model, options.names);
  return {
      model.ranked_scores(&prediction, 1, options.beta)[1],
      detail::compare_with_majority(prediction, model, baseline, options.beta, confusion.names()),
      baseline.ranked_scores(nullptr, 1, options.beta)[1], confusion};
}

/// Every metric of each class, with macro and weighted averages. `target` holds class indices.
inline MulticlassReport multiclass_report(const Prediction& prediction,
                                          const detail::Samples& target,
                                          const ReportOptions& options = {}) {
  constexpr std::string_view where = "multiclass_report";
  detail::check_beta(where, options.beta);
  const detail::ClassOutcomes model(where, prediction, target, options.names.size());
  const detail::ClassOutcomes baseline = detail::majority_baseline(model);
  ConfusionMatrix confusion(where, model, options.names);
  return {
      detail::score_classes(model, &prediction, options.beta),
      detail::compare_with_majority(prediction, model, baseline, options.beta, confusion.names()),
      detail::score_classes(baseline, nullptr, options.beta), std::move(confusion)};
}

/// Every metric of each label, with averages. Both arguments are [n, k]; `target` holds 0 and 1.
inline MultilabelReport multilabel_report(const Prediction& prediction,
                                          const detail::Samples& target,
                                          const ReportOptions& options = {}) {
  constexpr std::string_view where = "multilabel_report";
  detail::check_beta(where, options.beta);
  const detail::LabelOutcomes model(where, prediction, target);
  const detail::LabelOutcomes baseline = detail::majority_baseline(model);
  return {detail::score_labels(model, &prediction, options.beta),
          detail::compare_with_baseline(
              prediction, model, baseline, "the majority class of each label", "label_accuracy",
              options.beta, detail::names_or_numbers(where, options.names, model.labels, "labels")),
          detail::score_labels(baseline, nullptr, options.beta)};
}

}  // namespace tautnn::inline TAUTNN_TARGET
