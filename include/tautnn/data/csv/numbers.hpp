// Reads numbers as they are written in any country, whatever the locale.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "tautnn/data/csv/cells.hpp"
#include "tautnn/data/csv/options.hpp"
#include "tautnn/math/lanes.hpp"
#include "tautnn/support/from_chars.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

struct Number {
  double value = 0;
  /// False for "inf", "nan" and numbers outside the range of a double.
  bool finite = true;
  /// The decimal mark that the spelling shows or implies, or zero.
  char mark = 0;
  /// Like 1,234, where the mark could group thousands just as well.
  bool ambiguous = false;
};

/// Reads all of `text` in C's spelling.
TAUTNN_INLINE std::optional<Number> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = double_from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || text.empty()) return std::nullopt;
  return Number{value, error == std::errc{} && math::is_finite(value)};
}

/// Reads a number in C's spelling, but for a decimal comma.
inline std::optional<Number> parse_with_comma(std::string_view text) {
  std::array<char, 32> swapped{};
  if (text.size() > swapped.size() || text.ends_with(',')) return std::nullopt;
  std::transform(text.begin(), text.end(), swapped.begin(), [](char c) {
    return c == ',' ? '.' : c == '.' ? ',' : c;
  });
  return parse_plain({swapped.data(), text.size()});
}

constexpr char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

inline std::size_t leading_digits(std::string_view text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  return count;
}

/// The length of the thousands separator that `text` starts with, or zero.
inline std::size_t group_separator(std::string_view text, char mark) {
  if (text.starts_with(other_mark(mark))) return 1;
  // Then the narrow no-break space and the typographic apostrophe.
  constexpr std::array<std::string_view, 5> separators{" ", "'", no_break_space, "\xE2\x80\xAF",
                                                       "\xE2\x80\x99"};
  for (const std::string_view separator : separators) {
    if (text.starts_with(separator)) return separator.size();
  }
  return 0;
}

/// Reads a number that has the decimal mark `mark` if it has any, and perhaps groups of thousands.
inline std::optional<Number> parse_number(std::string_view text, char mark) {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  std::string plain;
  if (text.starts_with('-') || text.starts_with(minus_sign)) plain += '-';
  if (!plain.empty() || text.starts_with('+')) {
    text.remove_prefix(text.starts_with(minus_sign) ? minus_sign.size() : 1);
  }
  if (text.empty() || text.front() == '-') return std::nullopt;

  const std::size_t lead = leading_digits(text);
  const bool may_group = lead >= 1 && lead <= 3 && text.front() != '0';
  plain += text.substr(0, lead);
  text.remove_prefix(lead);
  const bool ambiguous =
      may_group && text.size() == 4 && text.front() == mark && leading_digits(text.substr(1)) == 3;
  bool shows_mark = text.starts_with(other_mark(mark));
  const std::string_view group = text.substr(0, may_group ? group_separator(text, mark) : 0);
  while (!group.empty() && text.starts_with(group)) {
    text.remove_prefix(group.size());
    if (leading_digits(text) != 3) return std::nullopt;
    plain += text.substr(0, 3);
    text.remove_prefix(3);
  }

  // "1," is a number and a separator, while "1." is a number.
  if (text.starts_with(other_mark(mark)) || text == ",") return std::nullopt;
  if (text.starts_with(mark)) {
    shows_mark = true;
    plain += '.';
    text.remove_prefix(1);
  }
  plain += text;
  std::optional<Number> number = parse_plain(plain);
  if (number && shows_mark) {
    number->mark = mark;
    number->ambiguous = ambiguous;
  }
  return number;
}

/// Reads a number with either decimal mark. In 1,234 and 1.234 the mark is taken for a decimal one.
inline std::optional<Number> parse_number(std::string_view text) {
  const char first_guess = text.find(',') == std::string_view::npos ? '.' : ',';
  const std::optional<Number> number = parse_number(text, first_guess);
  return number ? number : parse_number(text, other_mark(first_guess));
}

/// Reads the numbers of one file, and sees to it that they agree on the decimal mark.
class NumberReader {
 public:
  /// `largest` is the largest value of the type that the numbers are stored in.
  NumberReader(const CsvOptions& options, double largest, const Source& source)
      : source_(source),
        largest_(largest),
        has_numeric_marker_(std::any_of(options.missing_markers.begin(),
                                        options.missing_markers.end(), ends_in_digit)),
        given_(options.decimal.has_value()),
        certain_(given_),
        mark_(options.decimal.value_or('\0')) {
    if (given_ && mark_ != '.' && mark_ != ',') {
      fail(source.name, ": expected .decimal to be '.' or ',', found ",
           show(std::string(1, mark_)));
    }
  }

  /// The decimal mark once it is certain, and zero until then.
  char certain_mark() const { return certain_ ? mark_ : '\0'; }

  /// Whether `cell` is a finite number without groups that tells nothing new about the mark.
  TAUTNN_INLINE bool read_quickly(const Cell& cell, double& value) const {
    if (has_numeric_marker_ || (!cell.has_value && !certain_)) return false;
    const std::optional<Number> number = cell.has_value ? Number{cell.value}
                                         : mark_ == '.' ? parse_plain(cell.text)
                                                        : parse_with_comma(cell.text);
    if (!number || !fits(*number)) return false;
    value = number->value;
    return true;
  }

  /// Nothing if `text` is not a number.
  std::optional<double> read(std::string_view text, Place place) {
    const std::optional<Number> number = given_ ? parse_number(text, mark_) : parse_number(text);
    if (!number) return std::nullopt;
    if (!fits(*number)) {
      fail(source_.at(place), "expected a finite number, found ", show(text),
           number->finite ? ", which is too large for a float" : "");
    }
    if (number->mark != 0) note_mark(*number, text, place);
    return number->value;
  }

  /// Call at the end of the file. Points group thousands only where commas are decimal marks.
  void check_certain(bool may_have_decimal_commas) const {
    if (certain_ || mark_ == 0 || (mark_ == '.' && !may_have_decimal_commas)) return;
    fail(source_.at(first_place_), "cannot tell whether ", show(first_),
         " has decimals or thousands; set .decimal = '", mark_, "' for decimals, or '",
         other_mark(mark_), "' for thousands");
  }

 private:
  bool fits(const Number& number) const {
    return number.finite && std::abs(number.value) <= largest_;
  }

  void note_mark(const Number& number, std::string_view text, Place place) {
    if (mark_ == 0) {
      mark_ = number.mark;
      first_ = text;
      first_place_ = place;
    }
    if (number.mark != mark_) {
      fail(source_.at(place), show(text), " has another decimal mark than ", show(first_),
           " on line ", first_place_.line, "; if one of the marks groups thousands, set .decimal");
    }
    certain_ = certain_ || !number.ambiguous;
  }

  const Source& source_;
  double largest_;
  /// Such as -999. Without one, a number needs no comparing with the markers.
  bool has_numeric_marker_;
  bool given_;
  bool certain_;
  char mark_;
  /// The first number with a mark.
  std::string first_;
  Place first_place_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
