// The first rows of a CSV file, and the separator that makes the most sense of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/data/csv/dates.hpp"
#include "tautnn/data/csv/rows.hpp"
#include "tautnn/data/rounding.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

enum class Kind : std::uint8_t { missing, number, word };

struct PreviewCell {
  std::string text;
  bool quoted = false;
  Kind kind = Kind::missing;
  double value = 0;
  /// A date or a time is a word too.
  bool is_date = false;
};

struct PreviewRow {
  std::size_t line = 0;
  /// The number of cells up to the last one that is not empty.
  std::size_t extent = 0;
  std::vector<PreviewCell> cells;

  Kind kind(std::size_t column) const {
    return column < extent ? cells[column].kind : Kind::missing;
  }
  std::size_t count(Kind wanted) const {
    return static_cast<std::size_t>(std::count_if(
        cells.begin(), cells.end(), [&](const PreviewCell& cell) { return cell.kind == wanted; }));
  }
};

struct Preview {
  Separator separator;
  /// Blank rows are left out.
  std::vector<PreviewRow> rows;
};

inline Preview read_preview(RowReader& reader, Separator separator, const CsvOptions& options) {
  constexpr std::size_t most_rows = 100;
  constexpr std::size_t least_rows = 8;
  constexpr std::size_t enough_bytes = std::size_t{1} << 16;
  Preview preview{separator, {}};
  reader.restart(separator, options.skip_lines);
  while (preview.rows.size() < (reader.position() < enough_bytes ? most_rows : least_rows) &&
         reader.next()) {
    PreviewRow row{reader.line(), extent(reader.cells()), {}};
    for (const Cell& cell : reader.cells()) {
      PreviewCell seen{unescape(cell), cell.quote != 0};
      if (!is_missing(cell.text, options.missing_markers)) {
        const std::optional<Number> number = parse_number(cell.text);
        seen.kind = number ? Kind::number : Kind::word;
        if (number && number->finite) seen.value = number->value;
        seen.is_date = !number && parse_moment(cell.text);
      }
      row.cells.push_back(std::move(seen));
    }
    preview.rows.push_back(std::move(row));
  }
  return preview;
}

inline std::vector<std::size_t> widths_of(std::span<const PreviewRow> rows) {
  std::vector<std::size_t> widths;
  widths.reserve(rows.size());
  for (const PreviewRow& row : rows) widths.push_back(row.cells.size());
  return widths;
}

/// The first of `rows` that has a fraction in the column, or null.
inline const PreviewRow* first_fraction(std::span<const PreviewRow> rows, std::size_t column) {
  for (const PreviewRow& row : rows) {
    if (row.kind(column) == Kind::number && !is_whole(row.cells[column].value)) return &row;
  }
  return nullptr;
}

/// The most frequent of `values`, and how often it occurs. Of equals, the largest.
inline std::pair<std::size_t, std::size_t> most_frequent(const std::vector<std::size_t>& values) {
  std::map<std::size_t, std::size_t> counts;
  for (const std::size_t value : values) ++counts[value];
  std::pair<std::size_t, std::size_t> best{0, 0};
  for (const auto& entry : counts) {
    if (entry.second >= best.second) best = entry;
  }
  return best;
}

/// Whether a cell looks like several: "red;1" or "5 -2 rose".
inline bool is_joined(const PreviewCell& cell) {
  if (cell.kind != Kind::word || cell.quoted || cell.is_date) return false;
  const std::string_view words = cell.text;
  return words.find_first_of(",;|\t") != words.npos ||
         parse_number(words.substr(0, words.find(' ')));
}

/// The right separator gives rows of one width, whose cells are numbers or plain words.
struct Likeness {
  /// Shares, from 0 to 1.
  double numbers = 0, agreeing_rows = 0;
  bool has_plain_cells = false;

  double score() const { return numbers * agreeing_rows; }
};

inline Likeness table_likeness(const Preview& preview) {
  const std::vector<std::size_t> widths = widths_of(preview.rows);
  // Titles can outnumber the rows of a short table, so only the later half votes.
  const std::size_t width =
      most_frequent({widths.begin() + std::ssize(widths) / 2, widths.end()}).first;
  if (width < 2) return {};
  double numbers = 0.01;  // A table of words is still better than none.
  double filled = 0.01;
  std::size_t joined_rows = 0;
  for (std::size_t i = widths.size() / 2; i < widths.size(); ++i) {
    const std::vector<PreviewCell>& cells = preview.rows[i].cells;
    for (const PreviewCell& cell : cells) {
      numbers += cell.kind == Kind::number || cell.is_date ? 1 : 0;
      filled += cell.kind == Kind::missing ? 0 : 1;
    }
    if (std::any_of(cells.begin(), cells.end(), is_joined)) ++joined_rows;
  }
  const auto agreeing = static_cast<double>(std::count(widths.begin(), widths.end(), width));
  return {numbers / filled, agreeing / static_cast<double>(widths.size()),
          4 * joined_rows < widths.size()};
}

/// The preview under the caller's separator, or else under the likeliest one.
inline Preview choose_preview(RowReader& reader, const CsvOptions& options, const Source& source) {
  if (options.separator) return read_preview(reader, {*options.separator}, options);
  // Of equals the first wins. For a single column, that keeps decimal commas in one piece.
  constexpr std::array<Separator, 6> separators{{{';'}, {'\t'}, {'|'}, {','}, {' '}, {' ', true}}};
  constexpr std::size_t comma = 3;
  constexpr std::size_t spaces = 4;
  constexpr std::size_t wide_spaces = 5;
  std::array<Likeness, separators.size()> likeness{};
  double most = 0;
  for (std::size_t i = 0; i < separators.size(); ++i) {
    likeness[i] = table_likeness(read_preview(reader, separators[i], options));
    most = std::max(most, likeness[i].score());
  }
  const auto is_best = [&](std::size_t i) { return likeness[i].score() > most - 1e-9; };
  std::size_t best = 0;
  while (!is_best(best)) ++best;

  // "1,5 cats" is 1 and "5 cats", or 1.5 and "cats". Only a wider gap settles that.
  const bool tied = best == comma && is_best(spaces);
  // Where most cells are words, a wrong cut can give the larger share of numbers: "red;big;1,5".
  for (std::size_t i = 0; !tied && i < separators.size(); ++i) {
    const auto rank = [&](std::size_t at) {
      return std::pair{likeness[at].agreeing_rows, likeness[at].has_plain_cells};
    };
    if (likeness[i].has_plain_cells && rank(i) > rank(best)) best = i;
  }
  Preview preview = read_preview(reader, separators[tied ? spaces : best], options);
  if (tied && !is_best(wide_spaces)) {
    fail(source.at(preview.rows.back().line),
         "cannot tell whether commas or spaces separate the columns; set .separator");
  }
  return preview;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
