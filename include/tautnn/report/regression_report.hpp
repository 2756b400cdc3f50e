// The report on a regression, beside a baseline that always predicts the mean.
#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

#include "tautnn/report/regression_metrics.hpp"
#include "tautnn/report/score_sheet.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

inline ScoreSheet regression_sheet(const RegressionScores& scores) {
  const auto entries = [](const ErrorScores& errors) -> ScoreEntries {
    return {{"mse", errors.mse}, {"rmse", errors.rmse}, {"mae", errors.mae}, {"r2", errors.r2}};
  };
  ScoreSheet sheet{entries(scores), {}};
  if (scores.outputs.size() == 1) return sheet;
  for (const ErrorScores& output : scores.outputs) sheet.parts.push_back(entries(output));
  return sheet;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Made by `regression_report`. Prints with << and saves with `save_csv`.
struct RegressionReport : RegressionScores {
  /// The scores of always predicting the target's mean.
  RegressionScores baseline;
  /// Whether the mean squared error is below the baseline's.
  bool beats_baseline;
  std::size_t rows;
  std::vector<std::string> names;

  /// What `save_csv` writes.
  detail::Table table() const {
    return detail::score_by_score(detail::regression_sheet(*this),
                                  detail::regression_sheet(baseline), "output", names);
  }

  friend std::ostream& operator<<(std::ostream& out, const RegressionReport& report) {
    const detail::ScoreSheet sheet = detail::regression_sheet(report);
    out << detail::text("Regression, ", report.rows, " rows.\n\n");
    if (!sheet.parts.empty()) {
      out << detail::part_by_part(sheet, "output", report.names, {"mse", "rmse", "mae", "r2"})
          << '\n';
    }
    return out << detail::side_by_side(sheet, detail::regression_sheet(report.baseline))
               << "\nThe baseline always predicts the target's mean.\n"
               << detail::baseline_verdict(report.beats_baseline, "mse", report.mse,
                                           report.baseline.mse);
  }
};

/// MSE, RMSE, MAE and R² of each output, and their means.
inline RegressionReport regression_report(const detail::Samples& prediction,
                                          const detail::Samples& target,
                                          const ReportOptions& options = {}) {
  const char* where = "regression_report";
  const RegressionScores model = detail::checked_regression(where, prediction, target);
  const RegressionScores baseline = detail::score_regression(nullptr, target);
  return {model, baseline, model.mse < baseline.mse, target.rows(),
          detail::names_or_numbers(where, options.names, target.columns(), "outputs")};
}

}  // namespace tautnn::inline TAUTNN_TARGET
