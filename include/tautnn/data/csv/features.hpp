// Reads the feature cells of a CSV file. The first value of a column decides what it holds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/data/csv/columns.hpp"
#include "tautnn/data/csv/text_columns.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

[[noreturn]] inline void fail_missing(std::string_view cell, const std::string& where,
                                      std::string_view choices) {
  fail(where, "missing value (", cell.empty() ? "an empty cell" : show(cell),
       "); correct it, or set .missing to Missing::", choices);
}

inline EncodedColumn column_at(std::size_t position, const std::vector<std::string>& header) {
  return {position < header.size() ? header[position] : "", position};
}

class FeatureReader {
 public:
  FeatureReader(const Selection& selection, const Layout& layout, const CsvOptions& options,
                NumberReader& numbers, const Source& source)
      : positions_(selection.features),
        options_(options),
        numbers_(numbers),
        source_(source),
        is_known_(!options.encoding.empty()),
        gap_value_(options.missing == Missing::fill ? options.fill_value : gap),
        columns_(options.encoding.features),
        texts_(positions_.size()),
        finished_(positions_.size()),
        values_(positions_.size()),
        gaps_(positions_.size()) {
    for (std::size_t i = 0; !is_known_ && i < positions_.size(); ++i)
      columns_.push_back(column_at(positions_[i], layout.header));
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      const bool is_declared = selection.categorical.contains(positions_[i]);
      if (!is_known_ && is_declared) columns_[i].kind = ColumnKind::one_hot;
      if (!is_known_ && selection.indexed.contains(positions_[i]))
        columns_[i].kind = ColumnKind::index;
      if (columns_[i].kind != ColumnKind::number) start_text(i, is_declared);
    }
  }

  /// Reads the row's numbers into `values()`, and gives the count of its gaps.
  TAUTNN_INLINE std::size_t read(std::span<const Cell> cells, std::size_t line) {
    std::size_t gaps = 0;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const Cell& cell = cells[positions_[i]];
      if (texts_[i] || !numbers_.read_quickly(cell, values_[i]))
        gaps += read_cell(i, cell.text, {line, positions_[i]}) ? 0U : 1U;
    }
    ++rows_;
    return gaps;
  }

  /// Takes in the text of a row that is not dropped.
  TAUTNN_INLINE void accept(std::size_t sample, std::span<const Cell> cells, std::size_t line) {
    for (const std::size_t i : text_columns_) {
      if (!math::is_nan(values_[i]))
        texts_[i]->add(sample, cells[positions_[i]], {line, positions_[i]});
    }
  }

  /// A number for each column of the file. Those of text columns only hold their places.
  std::span<const double> values() const { return values_; }
  bool has_text() const { return !text_columns_.empty(); }
  bool has_categories_at(std::size_t position) const {
    return std::any_of(text_columns_.begin(), text_columns_.end(),
                       [&](std::size_t i) { return positions_[i] == position; });
  }

  const std::vector<EncodedColumn>& finish(std::size_t samples) {
    for (const std::size_t i : text_columns_) finished_[i] = texts_[i]->finish(samples);
    return columns_;
  }

  /// After `finish`: writes the features of a sample whose `values()` were those at `row`.
  template <class T>
  T* encode(std::size_t sample, const T* row, T* features) const {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const double value = texts_[i] ? finished_[i][sample] : 0;
      const std::size_t width = columns_[i].width();
      if (math::is_nan(value)) {
        std::fill_n(features, width, static_cast<T>(gap_value_));
      } else if (columns_[i].kind == ColumnKind::one_hot) {
        std::fill_n(features, width, T{0});
        if (value >= 0) features[static_cast<std::size_t>(value)] = 1;
      } else {
        *features = texts_[i] ? static_cast<T>(value) : row[i];
      }
      features += width;
    }
    return features;
  }

  /// Says which columns were not numbers, unless the caller knew.
  void log(std::size_t width) const {
    if (is_known_ || !has_text() || options_.log == nullptr) return;
    constexpr std::size_t most = 12;
    std::string list;
    for (std::size_t i = 0, shown = 0; i < columns_.size() && shown < most; ++i) {
      const EncodedColumn& column = columns_[i];
      if (!texts_[i]) continue;
      list += text(shown++ == 0 ? "" : ", ",
                   column.name.empty() ? text("column ", column.position + 1) : show(column.name),
                   " (", to_string(column), ")");
    }
    if (text_columns_.size() > most) list += text(" and ", text_columns_.size() - most, " more");
    *options_.log << text(source_.name, ": encoded ", list, "; that makes ", width,
                          width == 1 ? " feature\n" : " features\n");
  }

 private:
  void start_text(std::size_t i, bool is_declared) {
    EncodedColumn& column = columns_[i];
    if (column.kind == ColumnKind::date || column.kind == ColumnKind::time) {
      texts_[i] = std::make_unique<DateColumn>(column, is_known_, options_, source_);
    } else {
      texts_[i] =
          std::make_unique<CategoryColumn>(column, is_known_, is_declared, options_, source_);
    }
    text_columns_.push_back(i);
  }

  /// False for a gap.
  TAUTNN_NOINLINE bool read_cell(std::size_t i, std::string_view cell, Place place) {
    if (is_missing(cell, options_.missing_markers)) {
      if (options_.missing == Missing::error)
        fail_missing(cell, source_.at(place), "keep, Missing::drop or Missing::fill");
      values_[i] = texts_[i] ? gap : gap_value_;
      ++gaps_[i];
      return false;
    }
    const std::optional<double> number = texts_[i] ? 0 : numbers_.read(cell, place);
    values_[i] = number.value_or(0);
    if (number) return true;

    if (is_known_ || gaps_[i] < rows_) {
      fail(source_.at(place), "expected a number, found ", show(cell),
           is_known_ ? "; correct it, or add it to .missing_markers" : mixture_advice);
    }
    const std::optional<Moment> moment = parse_moment(cell);
    // Categories that are worked out anew need not be those that a model was trained on.
    if (!moment && !parse_boolean(cell) && !options_.feature_names.empty()) {
      fail(source_.at(place), "expected a number, found ", show(cell),
           "; beside .feature_names, name a column of words in .categorical. To score a file, "
           "call read_csv(path, names)");
    }
    columns_[i].kind = moment ? moment->kind : ColumnKind::one_hot;
    start_text(i, false);
    texts_[i]->first_value = {std::string{cell}, std::nullopt, place};
    return true;
  }

  const std::vector<std::size_t>& positions_;
  const CsvOptions& options_;
  NumberReader& numbers_;
  const Source& source_;
  bool is_known_;
  double gap_value_;
  // These have an element for each feature column of the file.
  std::vector<EncodedColumn> columns_;
  std::vector<std::unique_ptr<TextColumn>> texts_;
  std::vector<std::vector<double>> finished_;
  std::vector<double> values_;
  std::vector<std::size_t> gaps_;

  std::vector<std::size_t> text_columns_;
  /// With those that were dropped.
  std::size_t rows_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
