// A cell of a CSV file: its text, and how messages point at it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

struct Cell {
  /// Without the quotes and spaces around it. Quotes inside a quoted cell are still doubled.
  std::string_view text;
  /// The quote that enclosed it, or zero.
  char quote = 0;
  /// Set for most plain numbers, which are read as the row is cut.
  bool has_value = false;
  double value = 0;
};

/// A line counts from 1 and a column from 0.
struct Place {
  std::size_t line = 0;
  std::size_t column = 0;
};

inline constexpr std::string_view no_break_space = "\xC2\xA0";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool ends_in_digit(std::string_view text) {
  return !text.empty() && is_digit(text.back());
}
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

TAUTNN_INLINE std::string_view trim(std::string_view text) {
  const auto is_visible = [](char c) { return static_cast<signed char>(c) > ' '; };
  while (!text.empty() && !(is_visible(text.front()) && is_visible(text.back()))) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

/// The text as it was meant: doubled quotes are single again.
inline std::string unescape(const Cell& cell) {
  std::string plain;
  for (std::size_t i = 0; i < cell.text.size(); ++i) {
    plain += cell.text[i];
    if (cell.text[i] == cell.quote) ++i;
  }
  return plain;
}

/// Release 0.1.0 kept single quotes, so stored names may have them.
inline std::string without_single_quotes(std::string_view name) {
  if (name.size() < 2 || name.front() != '\'' || name.back() != '\'') return std::string{name};
  return unescape({trim(name.substr(1, name.size() - 2)), '\''});
}

/// Lower case for ASCII and for the basic accented Latin, Greek and Cyrillic letters of UTF-8.
/// The standard library's conversions depend on the locale.
inline std::string fold_case(std::string_view text) {
  std::string folded{text};
  for (std::size_t i = 0; i < folded.size(); ++i) {
    const auto lead = static_cast<unsigned char>(folded[i]);
    if (lead >= 'A' && lead <= 'Z') folded[i] = static_cast<char>(lead + 0x20);
    if ((lead & 0xE0) != 0xC0 || i + 1 == folded.size()) continue;
    const int letter = (lead & 0x1F) << 6 | (folded[i + 1] & 0x3F);
    if ((letter >= 0xC0 && letter <= 0xDE && letter != 0xD7) ||
        (letter >= 0x391 && letter <= 0x3AB) || (letter >= 0x410 && letter <= 0x42F)) {
      folded[i] = static_cast<char>(0xC0 | (letter + 0x20) >> 6);
      folded[i + 1] = static_cast<char>(0x80 | ((letter + 0x20) & 0x3F));
    }
  }
  return folded;
}

inline bool is_missing(std::string_view text, const std::vector<std::string>& markers) {
  return text.empty() || std::any_of(markers.begin(), markers.end(), [&](const auto& marker) {
           return marker.size() == text.size() && fold_case(marker) == fold_case(text);
         });
}

/// The file's text for a message: in quotes, short, and on one line.
inline std::string show(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 48);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  std::string shown{text.substr(0, length)};
  std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return '"' + shown + (length < text.size() ? "...\"" : "\"");
}

inline std::string show(const std::vector<std::string>& names) {
  constexpr std::size_t most = 12;
  std::string shown;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    shown.append(i == 0 ? "" : ", ").append(show(names[i]));
  }
  return names.size() > most ? text(shown, " and ", names.size() - most, " more") : shown;
}

inline std::string column_text(std::size_t column, const std::vector<std::string>& header) {
  if (column >= header.size() || header[column].empty()) return text("column ", column + 1);
  return text("column ", column + 1, " (", show(header[column]), ")");
}

/// The names that messages use.
struct Source {
  std::string name;
  /// Empty if the file has no header.
  std::vector<std::string> header{};

  std::string at(std::size_t line) const { return text(name, ", line ", line, ": "); }

  std::string at(Place place) const {
    return text(name, ", line ", place.line, ", ", column_text(place.column, header), ": ");
  }
};

inline void check_quotes(const Cell& cell, Place place, const Source& source) {
  if (cell.quote != 0) return;
  if (cell.text.starts_with('"') || std::count(cell.text.begin(), cell.text.end(), '"') % 2 == 1)
    fail(source.at(place), show(cell.text), " has a stray quote");
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
