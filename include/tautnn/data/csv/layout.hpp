// Finds the table in a preview: the titles above it, its header, its width and its index columns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/data/csv/numeric_header.hpp"
#include "tautnn/data/csv/preview.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

struct Layout {
  /// The line that sets the width: the header, or else the first row of the usual width.
  std::size_t first_line = 0;
  /// The first rows of data.
  std::span<const PreviewRow> data{};
  std::size_t width = 0;
  /// Leading columns that number or name the rows, and are not data.
  std::size_t index_columns = 0;
  /// Whether that line ends in a separator, with nothing after it.
  bool open_ended = false;
  /// `width` names, or none.
  std::vector<std::string> header{};
  /// Set if the first row is taken for data, but only later rows can show that it is.
  std::optional<HeaderDoubt> doubt{};

  /// Cells past the width do not count while they are empty.
  void check_width(std::size_t line, std::size_t cells, std::size_t extent,
                   const Source& source) const {
    if (cells >= width && extent <= width) return;
    const std::size_t found = cells < width ? cells : extent;
    fail(source.at({line, std::min(found, width)}), "expected ", width,
         width == 1 ? " column" : " columns", " as on line ", first_line, ", found ", found);
  }
};

/// Judges the top rows of a preview by what its columns hold further down.
class LayoutFinder {
 public:
  LayoutFinder(const Preview& preview, const CsvOptions& options, const Source& source)
      : rows_(preview.rows), options_(options), source_(source) {
    if (rows_.empty()) fail(source.name, ": the file has no rows");
    std::vector<std::size_t> extents;
    std::vector<std::ptrdiff_t> numbers_over_words;
    for (const PreviewRow& row : rows_.subspan(rows_.size() / 2)) {
      extents.push_back(row.extent);
      numbers_over_words.resize(std::max(numbers_over_words.size(), row.extent));
      for (std::size_t column = 0; column < row.extent; ++column) {
        if (row.kind(column) == Kind::number) numbers_over_words[column] += 2;
        if (row.kind(column) == Kind::word) --numbers_over_words[column];
      }
    }
    usual_extent_ = most_frequent(extents).first;
    usual_width_ = most_frequent(widths_of(rows_.subspan(rows_.size() / 2))).first;
    for (const std::ptrdiff_t lead : numbers_over_words) numeric_.push_back(lead > 0);
    all_words_ = std::count(numeric_.begin(), numeric_.end(), true) == 0;
  }

  Layout find() const {
    const std::size_t top = top_row();
    const bool has_header = options_.header ? *options_.header : is_header(top);
    const PreviewRow& first = has_header ? rows_[top] : first_usual_row(rows_.subspan(top));
    Layout layout{first.line, rows_.subspan(top + (has_header ? 1 : 0))};
    if (layout.data.empty()) fail(source_.at(first.line), "the file has a header but no rows");
    // Cells after the last name or value count only if most rows fill them.
    layout.width = std::max(first.extent, std::min(usual_extent_, first.cells.size()));
    layout.open_ended = first.cells.size() > layout.width;
    if (has_header) read_header(top, layout);
    // Before any column is looked up, since a header of the wrong width would be blamed for that.
    const PreviewRow& row = layout.data[0];
    layout.check_width(row.line, row.cells.size(), row.extent, source_);
    if (!has_header && !options_.header && !has_known_category(row))
      layout.doubt = NumericHeader{layout.data, options_}.doubt();
    return layout;
  }

 private:
  /// So that a ragged first row is blamed, and not all the others.
  static const PreviewRow& first_usual_row(std::span<const PreviewRow> rows) {
    const auto [width, votes] = most_frequent(widths_of(rows));
    std::size_t first = 0;
    while (votes * 2 > rows.size() && rows[first].cells.size() != width) ++first;
    return rows[first];
  }

  /// How many of the row's cells have their like further down: the same word, or another date. A
  /// copy of the whole row does not count, as files that were joined repeat their header.
  std::size_t recurring_cells(std::size_t at) const {
    const std::vector<PreviewCell>& cells = rows_[at].cells;
    std::set<std::size_t> columns;
    for (const PreviewRow& other : rows_.subspan(at + 1)) {
      const auto is_same = [](const auto& a, const auto& b) { return a.text == b.text; };
      if (std::equal(cells.begin(), cells.end(), other.cells.begin(), other.cells.end(), is_same))
        continue;
      for (std::size_t column = 0; column < std::min(cells.size(), other.extent); ++column) {
        const PreviewCell &own = cells[column], &below = other.cells[column];
        if (own.kind == Kind::word && (is_same(own, below) || (own.is_date && below.is_date)))
          columns.insert(column);
      }
    }
    return columns.size();
  }

  bool looks_like_data(std::size_t at) const {
    if (all_words_) return recurring_cells(at) > 0;
    const PreviewRow& row = rows_[at];
    return row.extent * 2 > usual_extent_ &&
           in_numeric_columns(row, Kind::number) > in_numeric_columns(row, Kind::word);
  }

  /// How many cells of this kind the row has in columns that hold numbers.
  std::size_t in_numeric_columns(const PreviewRow& row, Kind kind) const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < std::min(row.extent, numeric_.size()); ++column) {
      if (numeric_[column] && row.kind(column) == kind) ++count;
    }
    return count;
  }

  /// The header, or the first row of a table without one. The rows above it are titles.
  std::size_t top_row() const {
    std::size_t data = 0;
    while (data < rows_.size() && !looks_like_data(data)) ++data;
    if (options_.header != false) {
      if (const std::optional<std::size_t> header = header_above(data)) return *header;
    }
    std::size_t top = 0;
    while (top < data && top + 1 < rows_.size() && is_plain_title(rows_[top])) ++top;
    return top;
  }

  std::optional<std::size_t> header_above(std::size_t data) const {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < data; ++i) {
      const PreviewRow& row = rows_[i];
      // The last columns may be blank in most rows.
      const bool fits =
          (row.extent >= usual_extent_ && row.extent <= std::max(usual_extent_, usual_width_)) ||
          (i + 1 == data && lacks_index_name(i));
      if (!fits || is_plain_title(row) || in_numeric_columns(row, Kind::number) > 0) continue;

      if (found && !is_set_apart(*found)) break;
      found = i;
    }
    for (std::size_t i = 0; !found && i < data; ++i) {
      if (rows_[i].extent >= usual_extent_ && !is_plain_title(rows_[i])) found = i;
    }
    return found;
  }

  /// A title can be as wide as the table. It takes a blank line, a # or a number to tell that from
  /// a header with a row of text below it.
  bool is_set_apart(std::size_t title) const {
    const PreviewRow& row = rows_[title];
    if (all_words_) return is_comment(row);
    return rows_[title + 1].line > row.line + 1 || is_comment(row) || row.count(Kind::number) > 0;
  }

  /// NumPy's `savetxt` writes "# a b c" above columns with spaces between them.
  bool is_commented_header(const PreviewRow& row) const {
    return row.cells[0].text == "#" && row.extent == usual_extent_ + 1;
  }

  static bool is_comment(const PreviewRow& row) { return row.cells[0].text.starts_with('#'); }

  /// Whether the row can be neither a header nor data, even with no header below it. Above two
  /// columns, a lone word could be the header of one column with decimal commas.
  bool is_plain_title(const PreviewRow& row) const {
    if (is_comment(row) && row.extent != usual_extent_) return !is_commented_header(row);
    const std::string& words = row.cells[0].text;
    const auto separators = std::count_if(words.begin(), words.end(), [](char c) {
      return c == ',' || c == ';' || c == '\t' || c == '|';
    });
    return row.extent == 1 && usual_extent_ > 2 && numeric_[0] &&
           !starts_like_number(row.cells[0]) &&
           static_cast<std::size_t>(separators) + 1 != usual_extent_;
  }

  static bool starts_like_number(const PreviewCell& cell) {
    const std::size_t first = cell.text.find_first_not_of("+-.,\"");
    return first != std::string::npos && is_digit(cell.text[first]);
  }

  /// Whether the first column below row `top` counts 0, 1, 2, ... or 1, 2, 3, ...
  bool rows_are_numbered(std::size_t top) const {
    const auto below = rows_.subspan(top + 1);
    if (below.size() < 3) return false;
    double expected = below[0].cells[0].value == 0 ? 0 : 1;
    return std::all_of(below.begin(), below.end(), [&](const PreviewRow& row) {
      return row.kind(0) == Kind::number && row.cells[0].value == expected++;
    });
  }

  /// R's `write.table` and printed data frames have no header cell above their row names.
  bool lacks_index_name(std::size_t top) const {
    if (top + 1 == rows_.size()) return false;
    const PreviewRow& next = rows_[top + 1];
    if (next.extent != rows_[top].cells.size() + 1) return false;
    const bool quoted_name_before_numbers =
        next.cells[0].quoted && std::any_of(next.cells.begin(), next.cells.end(), [](auto& cell) {
          return cell.kind == Kind::number && !cell.quoted;
        });
    return quoted_name_before_numbers || rows_are_numbered(top);
  }

  bool is_header(std::size_t top) const {
    const PreviewRow& row = rows_[top];
    if (row.count(Kind::missing) == row.cells.size()) return false;
    if (has_wanted_names(row)) {
      if (row.count(Kind::word) > 0) return true;
      fail_undecided(source_, {row.line, 0}, "its numbers are the names in .feature_names");
    }
    if (has_known_category(row)) return false;
    const bool has_numbers = row.count(Kind::number) > 0;
    std::optional<std::size_t> odd_word;
    bool only_typos = true;
    for (std::size_t column = std::min(row.extent, numeric_.size()); column-- > 0;) {
      if (!numeric_[column] || row.kind(column) != Kind::word) continue;
      odd_word = column;
      only_typos = only_typos && starts_like_number(row.cells[column]);
    }
    if (odd_word && (has_numbers || only_typos || shares_a_label(top))) {
      fail_undecided(
          source_, {row.line, *odd_word},
          show(row.cells[*odd_word].text) + " is not a number, but the row looks like data");
    }
    if (odd_word) return true;
    if (const std::size_t recurring = all_words_ && !has_numbers ? recurring_cells(top) : 0) {
      if (2 * recurring > row.count(Kind::word)) return false;
      fail_undecided(source_, {row.line, 0}, "some of its words come again in their columns");
    }
    if (!has_numbers) {
      if (shares_a_label(top)) return false;
      if (in_numeric_columns(rows_.back(), Kind::number) == 0) return true;
      fail_undecided(source_, {row.line, 0},
                     "it has neither names nor numbers above the columns of numbers");
    }
    if (!numbers_its_columns(top)) return false;
    if (row.cells[0].text.empty() && rows_are_numbered(top)) return true;
    fail_undecided(source_, {row.line, 0}, "its numbers count up like the names of columns");
  }

  /// Whether the row has every feature that the caller named, as scoring with a saved model does.
  bool has_wanted_names(const PreviewRow& row) const {
    std::set<std::string_view> absent(options_.feature_names.begin(), options_.feature_names.end());
    if (absent.empty()) return false;
    for (const PreviewCell& cell : row.cells) {
      absent.erase(cell.text);
      if (cell.quoted) absent.erase(text("'", cell.text, "'"));
    }
    return absent.empty();
  }

  /// Whether the row has a category of the trained model, and none of its names.
  bool has_known_category(const PreviewRow& row) const {
    std::set<std::string_view> words;
    for (const PreviewCell& cell : row.cells) words.insert(cell.text);
    bool found = false;
    for (const EncodedColumn& column : options_.encoding.features) {
      if (!column.name.empty() && words.contains(column.name)) return false;
      for (const std::string& category : column.categories)
        found = found || words.contains(category);
    }
    return found;
  }

  /// Whether one of the row's words comes again in its column, in a row of data.
  bool shares_a_label(std::size_t top) const {
    const PreviewRow& row = rows_[top];
    for (const PreviewRow& other : rows_.subspan(top + 1)) {
      if (other.count(Kind::number) == 0) continue;
      for (std::size_t column = 0; column < std::min(row.extent, other.extent); ++column) {
        if (row.kind(column) == Kind::word && row.cells[column].text == other.cells[column].text) {
          return true;
        }
      }
    }
    return false;
  }

  /// Whether the row's numbers are 0, 1, 2, ..., as pandas names columns, or count up from another
  /// start, as years do, above columns of fractions.
  bool numbers_its_columns(std::size_t top) const {
    const PreviewRow& row = rows_[top];
    std::size_t count = 0;
    double start = 0;
    bool above_fractions = true;
    for (std::size_t column = 0; column < row.extent; ++column) {
      const PreviewCell& cell = row.cells[column];
      if (cell.kind != Kind::number) continue;
      if (count == 0) start = cell.value;
      if (leading_digits(cell.text) != cell.text.size() ||
          cell.value != start + static_cast<double>(count++)) {
        return false;
      }
      above_fractions = above_fractions && first_fraction(rows_.subspan(top + 1), column);
    }
    return !shares_a_label(top) && (start == 0 ? count >= 2 : count >= 3 && above_fractions);
  }

  void read_header(std::size_t top, Layout& layout) const {
    std::vector<std::string>& names = layout.header;
    for (std::size_t column = 0; column < layout.width; ++column) {
      names.push_back(rows_[top].cells[column].text);
    }

    if (names[0].starts_with("# ")) names[0].erase(0, 2);
    if (is_commented_header(rows_[top])) {
      names.erase(names.begin());
    } else if (lacks_index_name(top)) {
      names.emplace(names.begin());
    }
    layout.width = names.size();
    // pandas calls the column "Unnamed: 0" once it has been read and written again.
    for (const std::string& name : names) {
      if (!name.empty() && !name.starts_with("Unnamed: ")) break;
      if (const PreviewRow* row = first_fraction(layout.data, layout.index_columns)) {
        fail(source_.at({row->line, layout.index_columns}),
             "cannot tell whether this unnamed column is an index or a feature, since it has "
             "fractions; give it a name in the header, and drop it if it is an index");
      }
      ++layout.index_columns;
    }
  }

  std::span<const PreviewRow> rows_;
  const CsvOptions& options_;
  const Source& source_;
  /// The cells of most rows, without and with the empty ones at their ends.
  std::size_t usual_extent_ = 0, usual_width_ = 0;
  /// Whether each column holds numbers.
  std::vector<bool> numeric_;
  bool all_words_ = false;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
