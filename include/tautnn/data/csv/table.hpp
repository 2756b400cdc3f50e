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

#include "tautnn/data/csv/features.hpp"
#include "tautnn/data/csv/rounding.hpp"
#include "tautnn/data/csv/targets.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

class TableReader {
 public:
  TableReader(RowReader& rows, const CsvOptions& options, Precision precision, Source& source)
      : rows_(rows),
        options_(options),
        source_(source),
        numbers_(options, largest(precision), source),
        preview_(choose_preview(rows, options, source)),
        layout_(LayoutFinder{preview_, options, source}.find()),
        columns_(ColumnSelector{layout_, options, source}.select()),
        feature_reader_(columns_, layout_, options, numbers_, source),
        target_reader_(options, numbers_, source),
        targets_(columns_.targets.size()),
        feature_rounding_(columns_.features, precision, options),
        target_rounding_(columns_.targets, precision, options) {
    if (!math::is_finite(options.fill_value) || std::abs(options.fill_value) > largest(precision)) {
      fail(source.name, ": expected a finite .fill_value, found ", options.fill_value);
    }
    source.header = layout_.header;
    std::size_t lines_above = layout_.data[0].line - 1;
    // Predictions must line up with the rows, even with those that have only gaps.
    if (options.missing == Missing::keep && is_to_score()) {
      rows.keep_empty_rows();
      if (!layout_.header.empty()) lines_above = layout_.first_line;
      if (layout_.data.size() == preview_.rows.size()) lines_above = options.skip_lines;
    }
    rows.restart(preview_.separator, lines_above);
    rows.release();
  }

  /// Reads the next sample into `feature_reader().values()` and `targets()`.
  bool next() {
    while (rows_.next(numbers_.certain_mark())) {
      check_row();
      const std::size_t gaps = feature_reader_.read(rows_.cells(), rows_.line());
      const bool kept = read_targets(gaps == 0 || options_.missing != Missing::drop);
      if ((gaps > 0 || !kept) && first_gap_ == 0) first_gap_ = rows_.line();
      if (!kept) {
        ++dropped_rows_;
        continue;
      }
      feature_reader_.accept(samples_++, rows_.cells(), rows_.line());
      feature_rounding_.add(feature_reader_.values(), rows_);
      target_rounding_.add(targets_, rows_);
      gaps_ += gaps;
      return true;
    }
    return false;
  }

  /// Call after the last sample.
  Encoding finish() {
    check_whole_file();
    Encoding encoding{feature_reader_.finish(samples_),
                      {},
                      layout_.width,
                      options_.decimal,
                      options_.missing,
                      options_.fill_value,
                      options_.missing_markers,
                      !options_.decimal && numbers_.certain_mark() == ','};
    for (const std::size_t column : columns_.targets)
      encoding.targets.push_back(column_at(column, layout_.header));
    if (!options_.encoding.empty()) encoding = options_.encoding;

    const std::size_t width = encoding.width();
    if (width != options_.feature_count.value_or(width) || width > csv_max_columns) {
      fail(source_.at(layout_.first_line), "expected ",
           options_.feature_count ? text(*options_.feature_count, " features for the network")
                                  : text("at most ", csv_max_columns, " features"),
           ", found ", width, feature_reader_.has_text() ? " once encoded" : "",
           columns_.account(layout_.width));
    }
    feature_reader_.log(width);
    log_gaps();
    return encoding;
  }

  const FeatureReader& feature_reader() const { return feature_reader_; }
  const TargetReader& target_reader() const { return target_reader_; }
  std::span<const double> targets() const { return targets_; }
  /// False if they were optional, and no row has one.
  bool has_targets() const {
    return !options_.optional_targets || target_gaps_ < samples_ * targets_.size();
  }
  std::size_t samples() const { return samples_; }
  std::size_t dropped_rows() const { return dropped_rows_; }
  std::size_t gaps() const { return gaps_; }

  /// A category's feature is called "column=category".
  std::vector<std::string> feature_names(const Encoding& encoding) const {
    std::vector<std::string> names;
    const bool from_header = !layout_.header.empty();
    if (!from_header && options_.feature_names.empty()) return names;
    for (std::size_t i = 0; i < encoding.features.size(); ++i) {
      const EncodedColumn& column = encoding.features[i];
      const std::string& name = options_.feature_names.empty()
                                    ? layout_.header[columns_.features[i]]
                                    : options_.feature_names[i];
      if (column.kind != ColumnKind::one_hot) names.push_back(name);
      for (std::size_t k = 0; column.kind == ColumnKind::one_hot && k < column.width(); ++k)
        names.push_back(text(name, "=", column.categories[k]));
    }
    return names;
  }

  std::vector<std::string> target_names() const {
    std::vector<std::string> names;
    if (layout_.header.empty() || !has_targets()) return names;
    names.reserve(targets_.size());
    for (const std::size_t column : columns_.targets) names.push_back(layout_.header[column]);
    return names;
  }

 private:
  Place place(std::size_t column) const { return {rows_.line(), column}; }

  static bool is_total(std::string_view cell) {
    const std::string word = fold_case(cell);
    return word == "total" || word == "totals" || word == "grand total" || word == "sum";
  }

  bool repeats_header(std::span<const Cell> cells) const {
    if (layout_.header.empty()) return false;
    const auto is_name = [&](std::size_t at) { return cells[at].text == layout_.header[at]; };
    return std::all_of(columns_.features.begin(), columns_.features.end(), is_name) &&
           std::all_of(columns_.targets.begin(), columns_.targets.end(), is_name) &&
           !parse_number(cells[columns_.features[0]].text);
  }

  void check_row() {
    const std::span<const Cell> cells = rows_.cells();
    layout_.check_width(rows_.line(), cells.size(), extent(cells), source_);
    if (!cells[0].has_value && total_line_ == 0 && is_total(cells[0].text))
      total_line_ = rows_.line();
    if (!cells[columns_.features[0]].has_value && repeats_header(cells))
      fail(source_.at(rows_.line()), "the header is repeated here; remove it");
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
  TAUTNN_INLINE bool read_targets(bool complete) {
    const std::span<const Cell> cells = rows_.cells();
    // A file to score keeps its rows, so that the predictions line up with them.
    const bool keeps_gaps = options_.missing == Missing::keep && options_.optional_targets;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const Cell& cell = cells[columns_.targets[i]];
      targets_[i] = 0;
      if (target_reader_.read_quickly(cell, targets_[i])) continue;
      if (!is_missing(cell.text, options_.missing_markers) || target_reader_.is_known(cell.text))
        continue;
      if (options_.missing == Missing::error || options_.missing == Missing::fill)
        fail_missing(cell.text, source_.at(place(columns_.targets[i])), "drop");
      targets_[i] = gap;
      target_gaps_ += keeps_gaps ? 1 : 0;
      complete = complete && keeps_gaps;
    }
    // A dropped row must not add a class.
    for (std::size_t i = 0; complete && i < targets_.size(); ++i) {
      if (math::is_nan(targets_[i])) continue;
      targets_[i] = target_reader_.read(cells[columns_.targets[i]], place(columns_.targets[i]));
    }
    return complete;
  }

  bool is_to_score() const {
    return (!options_.feature_names.empty() || !options_.encoding.empty()) &&
           (options_.targets.empty() || options_.optional_targets);
  }

  void check_whole_file() const {
    if (layout_.doubt) fail_undecided(source_, layout_.doubt->place, layout_.doubt->reason);
    // Spreadsheets with decimal commas separate with semicolons.
    numbers_.check_certain(preview_.separator.character == ';' ||
                           options_.encoding.had_decimal_commas);
    // The few rows of a file to score say nothing of the range that the model was trained on.
    if (!is_to_score()) {
      feature_rounding_.check(source_);
      target_rounding_.check(source_);
    }
    // As a label, or a category of the training data, the word means something else.
    const bool is_value = std::count(columns_.targets.begin(), columns_.targets.end(), 0U) > 0 ||
                          (!options_.encoding.empty() && feature_reader_.has_categories_at(0));
    if (total_line_ == last_line_ && !is_value) {
      fail(source_.at({total_line_, 0}), "the last row holds totals, not a sample; remove it");
    }
    if (samples_ == 0) {
      fail(source_.name, ": no rows are left: all ", dropped_rows_, " have a missing value");
    }
  }

  void log_gaps() const {
    if (options_.log == nullptr || first_gap_ == 0) return;
    const std::string values = text(gaps_, gaps_ == 1 ? " missing value" : " missing values");
    const std::string rows =
        text("dropped ", dropped_rows_, " of ", samples_ + dropped_rows_, " rows");
    std::string done = text("kept ", values);
    if (options_.missing == Missing::fill)
      done = text("filled in ", options_.fill_value, " for ", values);
    if (options_.missing == Missing::drop) done = rows + " for missing values";
    if (options_.missing == Missing::keep && dropped_rows_ > 0)
      done = text(gaps_ > 0 ? done + " and " : "", rows, " for a missing target");
    *options_.log << text(source_.name, ": ", done, ", first on line ", first_gap_, "\n");
  }

  RowReader& rows_;
  const CsvOptions& options_;
  const Source& source_;
  NumberReader numbers_;
  Preview preview_;
  Layout layout_;
  Selection columns_;
  FeatureReader feature_reader_;
  TargetReader target_reader_;
  std::vector<double> targets_;
  RoundingCheck feature_rounding_;
  RoundingCheck target_rounding_;
  std::size_t samples_ = 0;
  std::size_t dropped_rows_ = 0;
  /// In the rows that were not dropped.
  std::size_t gaps_ = 0, target_gaps_ = 0;
  std::size_t first_gap_ = 0;
  /// A row of totals gives itself away only by a word in its first column.
  std::size_t total_line_ = 0;
  std::size_t last_line_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
