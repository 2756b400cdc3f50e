// A model's answers, row by row, to print or to save as CSV.
#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

#include "tautnn/report/prediction.hpp"
#include "tautnn/report/table.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// Prints with `<<` and saves with `save_csv`. Its first column numbers the rows from 1.
class PredictionTable {
 public:
  /// Has a column for each of `names`, which holds `cell(row, column)`.
  template <class Cell>
  PredictionTable(std::size_t rows, const std::vector<std::string>& names, const Cell& cell)
      : table_{{{"row"}}} {
    table_.rows[0].insert(table_.rows[0].end(), names.begin(), names.end());
    for (std::size_t row = 0; row < rows; ++row) {
      table_.rows.emplace_back().emplace_back(row + 1);
      for (std::size_t column = 0; column < names.size(); ++column)
        table_.rows.back().push_back(cell(row, column));
    }
  }

  /// What `save_csv` writes.
  detail::Table table() const { return table_; }

  friend std::ostream& operator<<(std::ostream& out, const PredictionTable& predictions) {
    return out << predictions.table_.aligned();
  }

 private:
  detail::Table table_;
};

/// The predicted class of each row, by name if there are names.
inline PredictionTable predicted_classes(const Prediction& prediction,
                                         const std::vector<std::string>& class_names = {}) {
  const std::vector<std::size_t> classes = prediction.classes();
  return {classes.size(), {"class"}, [&](std::size_t row, std::size_t) -> detail::TableCell {
            if (class_names.empty()) return classes[row];
            if (classes[row] >= class_names.size()) {
              detail::fail("predicted_classes: row ", row, " has class ", classes[row],
                           ", but there are ", class_names.size(), " names");
            }
            return class_names[classes[row]];
          }};
}

/// A 0 or 1 for each independent label of each row.
inline PredictionTable predicted_labels(const Prediction& prediction,
                                        const std::vector<std::string>& label_names = {}) {
  return {prediction.values().rows(),
          detail::names_or_numbers("predicted_labels", label_names, prediction.values().columns(),
                                   "labels", "label "),
          [&](std::size_t row, std::size_t label) {
            return detail::TableCell{std::size_t{prediction.has_label(row, label)}};
          }};
}

/// The outputs of a regression, as they are.
inline PredictionTable predicted_values(const detail::Samples& outputs,
                                        const std::vector<std::string>& target_names = {}) {
  outputs.check("predicted_values", "prediction");
  return {
      outputs.rows(),
      detail::names_or_numbers("predicted_values", target_names, outputs.columns(), "outputs",
                               "output "),
      [&](std::size_t row, std::size_t column) { return detail::TableCell{outputs(row, column)}; }};
}

}  // namespace tautnn::inline TAUTNN_TARGET
