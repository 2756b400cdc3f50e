// Lays a model's scores out beside a baseline's, for printing and for CSV.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/report/table.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

struct ScoreEntry {
  std::string metric;
  TableCell value;
};

using ScoreEntries = std::vector<ScoreEntry>;

/// The scores of the whole, and of each part: a class, a label or an output.
struct ScoreSheet {
  ScoreEntries whole;
  std::vector<ScoreEntries> parts;
};

/// The scores of the whole, in two columns.
inline std::string side_by_side(const ScoreSheet& model, const ScoreSheet& baseline) {
  Table table{{{"metric", "model", "baseline"}}};
  for (std::size_t i = 0; i < model.whole.size(); ++i) {
    table.rows.push_back({model.whole[i].metric, model.whole[i].value, baseline.whole[i].value});
  }
  return table.aligned();
}

/// A row for each part, with the chosen metrics.
inline std::string part_by_part(const ScoreSheet& sheet, const char* part,
                                const std::vector<std::string>& names,
                                std::initializer_list<const char*> metrics) {
  Table table{{{part}}};
  for (const char* metric : metrics) table.rows.back().emplace_back(metric);
  for (std::size_t p = 0; p < sheet.parts.size(); ++p) {
    table.rows.emplace_back().emplace_back(names[p]);
    for (const char* metric : metrics) {
      for (const ScoreEntry& entry : sheet.parts[p]) {
        if (entry.metric == metric) table.rows.back().push_back(entry.value);
      }
    }
  }
  return table.aligned();
}

/// Every score on a row of its own. The scores of the whole leave the second column empty.
inline Table score_by_score(const ScoreSheet& model, const ScoreSheet& baseline, const char* part,
                            const std::vector<std::string>& names) {
  Table table{{{"metric", part, "model", "baseline"}}};
  const auto add = [&](const std::string& name, const ScoreEntries& a, const ScoreEntries& b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      table.rows.push_back({a[i].metric, name, a[i].value, b[i].value});
    }
  };
  add("", model.whole, baseline.whole);
  for (std::size_t p = 0; p < model.parts.size(); ++p) {
    add(names[p], model.parts[p], baseline.parts[p]);
  }
  return table;
}

/// The sentence that compares one metric with the baseline's.
inline std::string baseline_verdict(bool beats, std::string_view metric, double model,
                                    double baseline) {
  return text("The model ", beats ? "beats" : "DOES NOT BEAT", " the baseline: ", metric, " ",
              rounded(model).view(), " against ", rounded(baseline).view(), ".\n");
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn {

/// What a report is told about the data.
struct ReportOptions {
  /// One name for each class, label or output. By default they are numbered.
  std::vector<std::string> names{};
  /// The beta of `f_beta`.
  double beta = 2;
};

}  // namespace tautnn
