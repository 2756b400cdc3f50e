// Cuts CSV text into rows of cells, holding only a piece of the file at a time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <istream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/data/csv/cells.hpp"
#include "tautnn/data/csv/options.hpp"
#include "tautnn/data/csv/scan_number.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

struct Separator {
  /// `' '` stands for a run of spaces and tabs.
  char character = ',';
  /// A single space is then part of a cell, as in "sepal length  petal length".
  bool wide = false;
};

/// The number of cells up to the last one that is not empty.
inline std::size_t extent(std::span<const Cell> cells) {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].text.empty()) --count;
  return count;
}

/// Follows RFC 4180, except that a quote which does not enclose a whole cell is plain text: a stray
/// one cannot swallow the rows after it. Single quotes enclose a cell too, within one line.
class RowReader {
 public:
  RowReader(std::string_view text, const Source& source) : source_(source), text_(text) {}
  RowReader(std::istream& in, const Source& source) : source_(source), in_(&in) { refill(); }

  /// Goes to the top of the file, which is possible until `release` is called.
  void restart(Separator separator, std::size_t skip_lines) {
    separator_ = separator;
    stops_.fill(false);
    for (const char c : {'\0', '\n', '\r', separator.character}) stop(c) = true;
    if (aligned()) stop('\t') = true;
    scans_ = std::endian::native == std::endian::little && !separator.wide &&
             std::string_view{",;|\t "}.find(separator.character) != std::string_view::npos;
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    position_ = text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    next_line_ = 1;
    width_above_ = 0;
    while (next_line_ <= skip_lines && read_row()) continue;
  }

  /// From now on, text that has been read is given up.
  void release() { released_ = true; }

  /// From now on, a row of empty cells counts. A line with nothing on it still does not.
  void keep_empty_rows() { keeps_empty_ = true; }

  /// Moves to the next row that is not blank. The cells of the row before become invalid. Plain
  /// numbers get their values if they are whole or have this `decimal_mark`.
  bool next(char decimal_mark = 0) {
    mark_ = decimal_mark == separator_.character ? '\0' : decimal_mark;
    while (read_row()) {
      if (extent(cells()) > 0) return true;
      if (keeps_empty_ && (count_ > 1 || (count_ == 1 && cells_[0].quote != 0))) return true;
    }
    return false;
  }

  std::span<const Cell> cells() const { return {cells_.data(), count_}; }
  /// The line on which the row starts.
  std::size_t line() const { return line_; }
  std::size_t position() const { return position_; }

 private:
  bool aligned() const { return separator_.character == ' '; }
  bool& stop(char c) { return stops_[static_cast<unsigned char>(c)]; }

  void refill() {
    constexpr std::size_t piece = std::size_t{1} << 18;
    const std::size_t wanted = std::max(piece, text_.size() - position_);
    if (released_) {
      buffer_.erase(0, position_);
      position_ = 0;
    }
    const std::size_t kept = buffer_.size();
    buffer_.resize(kept + wanted);
    in_->read(buffer_.data() + kept, static_cast<std::streamsize>(wanted));
    if (in_->bad()) fail(source_.name, ": cannot read the file");
    buffer_.resize(kept + static_cast<std::size_t>(in_->gcount()));
    text_ = buffer_;
    if (in_->eof()) in_ = nullptr;
  }

  bool read_row() {
    line_ = next_line_;
    for (;; refill()) {
      // Two bytes past the limit are enough to see a line end, or that there is none.
      const std::string_view rest = text_.substr(position_, csv_max_row_bytes + 2);
      const bool complete = in_ == nullptr || rest.size() == csv_max_row_bytes + 2;
      if (rest.empty() && complete) return false;
      std::size_t length = split(rest, complete);
      // In '80s,rockin' they are apostrophes, which shows in the count of cells.
      if (had_single_quote_ && count_ < width_above_) {
        length = split(rest, complete, false);
        if (count_ != width_above_) length = split(rest, complete);
      }
      if (!complete && length + 1 >= rest.size()) continue;
      if (length > csv_max_row_bytes) {
        fail(source_.at(line_), "the row is longer than the limit of ", csv_max_row_bytes,
             " bytes");
      }
      position_ += length + (rest.substr(length, 2) == "\r\n" ? 2 : length < rest.size() ? 1 : 0);
      next_line_ += 1 + inner_lines_;
      if (count_ > 1) width_above_ = count_;
      return true;
    }
  }

  /// Finds the cells of the row that `rest` starts with, and returns the row's length.
  std::size_t split(std::string_view rest, bool complete, bool single_quotes = true) {
    had_single_quote_ = false;
    count_ = 0;
    inner_lines_ = 0;
    for (std::size_t at = 0;; ++at) {
      if (count_ == csv_max_columns) {
        fail(source_.at(line_), "the row has more than the limit of ", csv_max_columns, " columns");
      }
      at = skip_padding(rest, at);
      if (aligned() && (at == rest.size() || is_line_end(rest[at]))) return at;
      if (const std::size_t end = take_numbers(rest, at); end > at) {
        at = end;
      } else if (at < rest.size() && (rest[at] == '"' || (single_quotes && rest[at] == '\''))) {
        had_single_quote_ = had_single_quote_ || rest[at] == '\'';
        const std::size_t close = closing_quote(rest, at);
        if (close == rest.size() && !complete) return close;
        at = take_quoted(rest, at, close);
      } else {
        at = take_plain(rest, at);
      }
      if (at == rest.size() || is_line_end(rest[at])) return at;
      if (rest[at] == '\0') {
        fail(source_.at(line_), "expected UTF-8 text, found a zero byte, as in UTF-16 or a ",
             "workbook; save the file as \"CSV UTF-8\"");
      }
    }
  }

  std::size_t skip_padding(std::string_view rest, std::size_t at) const {
    while (at < rest.size() && is_blank(rest[at]) &&
           (aligned() || rest[at] != separator_.character)) {
      ++at;
    }
    return at;
  }

  TAUTNN_INLINE Cell& add_cell() {
    if (count_ == cells_.size()) cells_.resize(std::min(2 * count_ + 16, csv_max_columns));
    return cells_[count_++] = {};
  }

  /// Adds the plain numbers that follow one another from `at`, and returns where the last ends. It
  /// works on copies, since the compiler would read members again after each cell.
  TAUTNN_NOINLINE std::size_t take_numbers(std::string_view rest, std::size_t at) {
    if (!scans_ || rest.size() < scan_bytes) return at;
    const char mark = mark_, separator = separator_.character;
    const char *const last = rest.data() + rest.size() - scan_bytes, *end = rest.data() + at;
    Cell *cell = cells_.data() + count_, *const room = cells_.data() + cells_.size();
    for (const char* first = end; first <= last && cell != room; first = end + 1) {
      const std::size_t length = scan_number(first, mark, cell->value);
      const char next = first[length];
      if (length == 0 || (next != separator && !stop(next))) break;
      cell->text = {first, length};
      cell->quote = 0;
      cell++->has_value = true;
      end = first + length;
      if (next != separator) break;
    }
    count_ = static_cast<std::size_t>(cell - cells_.data());
    return static_cast<std::size_t>(end - rest.data());
  }

  bool is_inner_space(std::string_view rest, std::size_t at) const {
    return separator_.wide && at + 1 < rest.size() && rest[at] == ' ' && !is_blank(rest[at + 1]) &&
           !is_line_end(rest[at + 1]);
  }

  /// Adds the cell that starts at `first`, and returns where it ends.
  TAUTNN_INLINE std::size_t take_plain(std::string_view rest, std::size_t first) {
    std::size_t at = first;
    while (at < rest.size() && (!stop(rest[at]) || is_inner_space(rest, at))) ++at;
    add_cell().text = trim({rest.data() + first, at - first});
    return at;
  }

  /// The end of `rest` if there is none so far, and `open` if there can be none.
  static std::size_t closing_quote(std::string_view rest, std::size_t open) {
    const char quote = rest[open];
    const auto find = [&](std::size_t from) {
      return quote == '"' ? rest.find(quote, from) : rest.find_first_of("'\r\n", from);
    };
    std::size_t at = find(open + 1);
    while (at < rest.size() - 1 && rest[at] == quote && rest[at + 1] == quote) at = find(at + 2);
    return at >= rest.size() ? rest.size() : rest[at] == quote ? at : open;
  }

  std::size_t take_quoted(std::string_view rest, std::size_t open, std::size_t close) {
    if (close == rest.size() || close == open) return take_plain(rest, open);
    const std::size_t end = aligned() ? close + 1 : skip_padding(rest, close + 1);
    if (end < rest.size() && (!stop(rest[end]) || is_inner_space(rest, end))) {
      return take_plain(rest, open);
    }
    for (std::size_t at = open; at < close; ++at) {
      if (rest[at] == '\n' || (rest[at] == '\r' && rest[at + 1] != '\n')) ++inner_lines_;
    }
    add_cell() = {trim(rest.substr(open + 1, close - open - 1)), rest[open]};
    return end;
  }

  const Source& source_;
  /// Null once all the text is at hand.
  std::istream* in_ = nullptr;
  std::string buffer_;
  std::string_view text_;
  std::size_t position_ = 0;
  bool released_ = false;
  bool keeps_empty_ = false;

  Separator separator_;
  bool scans_ = false;
  char mark_ = 0;
  /// The bytes that end a cell.
  std::array<bool, 256> stops_{};
  /// The row's are the first `count_`.
  std::vector<Cell> cells_;
  std::size_t count_ = 0;
  std::size_t width_above_ = 0;
  bool had_single_quote_ = false;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
  std::size_t inner_lines_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
