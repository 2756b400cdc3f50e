// Turns the rows of a CSV file into samples, one at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/data/csv/columns.hpp"
#include "tautnn/data/csv/rounding.hpp"
#include "tautnn/data/csv/targets.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

class TableReader {
 public:
  TableReader(RowReader& rows, const CsvOptions& options, Precision precision, Source& source)
      : rows_(rows),
        options_(options),
        source_(source),
        numbers_(options.decimal, largest(precision), source),
        preview_(choose_preview(rows, options, source)),
        layout_(LayoutFinder{preview_, options, source}.find()),
        columns_(ColumnSelector{layout_, options, source}.select()),
        target_reader_(options, numbers_, source),
        features_(columns_.features.size()),
        targets_(columns_.targets.size()),
        feature_rounding_(columns_.features, precision, options),
        target_rounding_(columns_.targets, precision, options) {
    if (!math::is_finite(options.fill_value) || std::abs(options.fill_value) > largest(precision)) {
      fail(source.name, ": expected a finite .fill_value, found ", options.fill_value);
    }
    first_column_unread_ =
        std::count(columns_.features.begin(), columns_.features.end(), 0U) == 0 &&
        std::count(columns_.targets.begin(), columns_.targets.end(), 0U) == 0;
    has_numeric_marker_ =
        std::any_of(options.missing_markers.begin(), options.missing_markers.end(), ends_in_digit);
    source.header = layout_.header;
    rows.restart(preview_.separator, layout_.data[0].line - 1);
    rows.release();
  }

  /// Reads the next sample into `features()` and `targets()`.
  bool next() {
    while (rows_.next()) {
      check_row();
      if (read_row()) {
        feature_rounding_.add(features_, rows_);
        target_rounding_.add(targets_, rows_);
        ++samples_;
        return true;
      }
      if (dropped_rows_++ == 0) first_change_ = rows_.line();
    }
    finish();
    return false;
  }

  std::span<const double> features() const { return features_; }
  std::span<const double> targets() const { return targets_; }
  const TargetReader& target_reader() const { return target_reader_; }
  std::size_t samples() const { return samples_; }
  std::size_t dropped_rows() const { return dropped_rows_; }
  std::size_t filled_values() const { return filled_values_; }

  std::vector<std::string> feature_names() const {
    return layout_.header.empty() ? options_.feature_names : names_of(columns_.features);
  }
  std::vector<std::string> target_names() const { return names_of(columns_.targets); }

 private:
  std::vector<std::string> names_of(const std::vector<std::size_t>& columns) const {
    std::vector<std::string> names;
    if (layout_.header.empty()) return names;
    names.reserve(columns.size());
    for (const std::size_t column : columns) names.push_back(layout_.header[column]);
    return names;
  }

  Place place(std::size_t column) const { return {rows_.line(), column}; }

  static bool is_total(std::string_view cell) {
    if (ends_in_digit(cell)) return false;
    const std::string word = fold_case(cell);
    return word == "total" || word == "totals" || word == "grand total" || word == "sum";
  }

  void check_row() {
    const std::span<const Cell> cells = rows_.cells();
    layout_.check_width(rows_.line(), cells.size(), extent(cells), source_);
    if (first_column_unread_ && total_line_ == 0 && is_total(cells[0].text))
      total_line_ = rows_.line();
    last_line_ = rows_.line();
    if (layout_.doubt && layout_.doubt->is_settled_by(cells)) layout_.doubt.reset();
    for (const std::size_t column : columns_.blank_targets) {
      if (!is_missing(cells[column].text, options_.missing_markers)) {
        fail(source_.at(place(column)), "found the target ", show(cells[column].text),
             ", but the rows above have none; give every row a target, or none");
      }
    }
  }

  /// False if the row is to be dropped.
  bool read_row() {
    const std::span<const Cell> cells = rows_.cells();
    bool complete = true;
    for (std::size_t i = 0; i < features_.size(); ++i) {
      const std::size_t column = columns_.features[i];
      if (!numbers_.read_quickly(cells[column].text, features_[i])) {
        complete = read_feature(cells[column].text, column, features_[i]) && complete;
      }
    }
    for (const std::size_t column : columns_.targets) {
      const std::string_view cell = cells[column].text;
      if (ends_in_digit(cell) && !has_numeric_marker_) continue;
      if (!is_missing(cell, options_.missing_markers) || target_reader_.is_known(cell)) continue;
      if (options_.missing != Missing::drop) fail_missing(column, "drop");
      complete = false;
    }
    // A dropped row must not add a class.
    for (std::size_t i = 0; complete && i < targets_.size(); ++i) {
      targets_[i] = target_reader_.read(cells[columns_.targets[i]], place(columns_.targets[i]));
    }
    return complete;
  }

  bool read_feature(std::string_view cell, std::size_t column, double& value) {
    if (is_missing(cell, options_.missing_markers)) {
      if (options_.missing == Missing::error) fail_missing(column, "drop or Missing::fill");
      if (options_.missing == Missing::drop) return false;
      if (filled_values_++ == 0) first_change_ = rows_.line();
      value = options_.fill_value;
      return true;
    }
    const std::optional<double> number = numbers_.read(cell, place(column));
    if (!number)
      fail(source_.at(place(column)), "expected a number, found ", show(cell), advice(column));
    value = *number;
    return true;
  }

  std::string_view advice(std::size_t column) const {
    if (!layout_.header.empty() && rows_.cells()[column].text == layout_.header[column]) {
      return "; the header is repeated here";
    }
    if (samples_ > 0) return "";
    return "; if the column is not a feature, name it in .drop or .targets; if the table starts "
           "further down, set .skip_lines";
  }

  [[noreturn]] void fail_missing(std::size_t column, std::string_view choices) const {
    const std::string_view cell = rows_.cells()[column].text;
    fail(source_.at(place(column)), "missing value (", cell.empty() ? "an empty cell" : show(cell),
         "); correct it, or set .missing to Missing::", choices);
  }

  bool is_to_score() const {
    return !options_.feature_names.empty() &&
           (options_.targets.empty() || options_.optional_targets);
  }

  void finish() const {
    if (layout_.doubt) fail_undecided(source_, layout_.doubt->place, layout_.doubt->reason);
    numbers_.check_certain(preview_.separator.character);
    // The few rows of a file to score say nothing of the range that the model was trained on.
    if (!is_to_score()) {
      feature_rounding_.check(source_);
      target_rounding_.check(source_);
    }
    if (total_line_ == last_line_) {
      fail(source_.at({total_line_, 0}), "the last row holds totals, not a sample; remove it");
    }
    if (samples_ == 0) {
      fail(source_.name, ": no rows are left: all ", dropped_rows_, " have a missing value");
    }
    if (options_.log == nullptr || first_change_ == 0) return;
    *options_.log << text(source_.name, ": ",
                          dropped_rows_ > 0
                              ? text("dropped ", dropped_rows_, " of ", samples_ + dropped_rows_,
                                     " rows for missing values")
                              : text("filled in ", options_.fill_value, " for ", filled_values_,
                                     filled_values_ == 1 ? " missing value" : " missing values"),
                          ", first on line ", first_change_, "\n");
  }

  RowReader& rows_;
  const CsvOptions& options_;
  const Source& source_;
  NumberReader numbers_;
  Preview preview_;
  Layout layout_;
  Selection columns_;
  TargetReader target_reader_;
  std::vector<double> features_;
  std::vector<double> targets_;
  RoundingCheck feature_rounding_;
  RoundingCheck target_rounding_;
  std::size_t samples_ = 0;
  std::size_t dropped_rows_ = 0;
  std::size_t filled_values_ = 0;
  /// The line of the first dropped row or filled value.
  std::size_t first_change_ = 0;
  /// Such as -999. Without one, most targets need no comparing with the markers.
  bool has_numeric_marker_ = false;
  /// A row of totals gives itself away only by a word in a column that may be left out.
  bool first_column_unread_ = false;
  std::size_t total_line_ = 0;
  std::size_t last_line_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
