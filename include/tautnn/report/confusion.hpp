// How often each true class was predicted as each class.
#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/report/outcomes.hpp"
#include "tautnn/report/table.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// A row for each true class and a column for each predicted one, even if it never occurs.
class ConfusionMatrix {
 public:
  static constexpr std::size_t max_classes = 4096;

  /// Made by `confusion_matrix` and by the reports.
  ConfusionMatrix(std::string_view where, const detail::ClassOutcomes& outcomes,
                  std::vector<std::string> names) {
    if (outcomes.classes > max_classes) {
      detail::fail(where, ": a confusion matrix has at most ", max_classes, " classes, found ",
                   outcomes.classes);
    }
    names_ = detail::names_or_numbers(where, std::move(names), outcomes.classes, "classes");
    counts_.resize(classes() * classes());
    for (std::size_t r = 0; r < outcomes.actual.size(); ++r) {
      ++counts_[outcomes.actual[r] * classes() + outcomes.predicted[r]];
    }
  }

  std::size_t classes() const { return names_.size(); }
  const std::vector<std::string>& names() const { return names_; }

  /// The rows of class `actual` that were predicted as class `predicted`.
  std::size_t operator()(std::size_t actual, std::size_t predicted) const {
    if (actual >= classes() || predicted >= classes()) {
      detail::fail("ConfusionMatrix: there is no cell (", actual, ", ", predicted, ") among ",
                   classes(), " classes");
    }
    return counts_[actual * classes() + predicted];
  }

  /// What `save_csv` writes.
  detail::Table table() const {
    detail::Table table{{{"true \\ predicted"}}};
    for (std::size_t r = 0; r < classes(); ++r) {
      table.rows.front().emplace_back(names_[r]);
      table.rows.emplace_back().emplace_back(names_[r]);
      for (std::size_t c = 0; c < classes(); ++c) table.rows.back().emplace_back((*this)(r, c));
    }
    return table;
  }

  friend std::ostream& operator<<(std::ostream& out, const ConfusionMatrix& matrix) {
    return out << matrix.table().aligned();
  }

 private:
  std::vector<std::string> names_;
  std::vector<std::size_t> counts_;
};

/// Counts the rows of each pair of true and predicted class. `target` holds class indices.
inline ConfusionMatrix confusion_matrix(const Prediction& prediction, const detail::Samples& target,
                                        const std::vector<std::string>& class_names = {}) {
  constexpr std::string_view where = "confusion_matrix";
  return {where, {where, prediction, target, class_names.size()}, class_names};
}

}  // namespace tautnn::inline TAUTNN_TARGET
