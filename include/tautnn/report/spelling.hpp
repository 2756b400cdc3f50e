// Spells numbers and users' labels for people to read, the same under every locale.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include "tautnn/math/lanes.hpp"
#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// What `std::to_chars(value, format...)` writes, held without the heap.
class Digits {
 public:
  template <class Number, class... Format>
  explicit Digits(Number value, Format... format) {
    const auto result = std::to_chars(text_.data(), text_.data() + text_.size(), value, format...);
    if (result.ec == std::errc{}) size_ = static_cast<std::size_t>(result.ptr - text_.data());
  }

  std::string_view view() const { return {text_.data(), size_}; }
  std::string string() const { return std::string(view()); }

 private:
  std::array<char, 40> text_{};
  std::size_t size_ = 0;
};

/// Four decimals, or scientific notation where those would say too little or take too much room.
inline Digits rounded(double value) {
  const double size = std::abs(value);
  const bool plain = math::is_finite(value) && (size == 0 || (size >= 1e-3 && size < 1e7));
  return plain ? Digits(value, std::chars_format::fixed, 4)
               : Digits(value, std::chars_format::scientific, 3);
}

/// The character that `bytes` spell in UTF-8, or zero if they spell none. Paths have the standard
/// library's only decoder that is neither deprecated nor subject to the locale.
inline char32_t code_point(std::string_view bytes) {
  if (bytes.size() == 1) return static_cast<unsigned char>(bytes[0]);
  try {
    return std::filesystem::path(std::u8string(bytes.begin(), bytes.end())).u32string()[0];
  } catch (const std::runtime_error&) {
    return 0;
  }
}

/// Calls `visit(code_point, bytes)` for each character of UTF-8 `label`. What neither XML nor a
/// terminal takes as text arrives as U+FFFD; tabs and line breaks arrive as they are.
template <class Visit>
void for_each_character(std::string_view label, const Visit& visit) {
  for (std::size_t at = 0; at < label.size();) {
    // The first of several bytes starts with as many ones as there are bytes.
    const auto ones =
        static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(label[at])));
    const std::string_view bytes = label.substr(at, std::max<std::size_t>(ones, 1));
    const char32_t code = ones == 0 || bytes.size() > 1 ? code_point(bytes) : 0;
    const bool is_text = code == '\t' || code == '\n' || code == '\r' ||
                         (code >= 0x20 && code < 0x7F) || (code >= 0xA0 && code < 0xD800) ||
                         (code >= 0xE000 && code < 0xFFFE) || (code >= 0x10000 && code < 0x110000);
    if (is_text) {
      visit(code, bytes);
    } else {
      visit(char32_t{0xFFFD}, std::string_view("\xEF\xBF\xBD"));
    }
    at += code == 0 ? 1 : bytes.size();
  }
}

/// `label` as valid text, with spaces for its tabs and line breaks.
inline std::string one_line(std::string_view label) {
  std::string line;
  for_each_character(
      label, [&](char32_t code, std::string_view bytes) { line += code < 0x20 ? " " : bytes; });
  return line;
}

/// The terminal columns of a character: none for an accent, two for East Asian scripts and emoji.
inline std::size_t character_columns(char32_t code) {
  if (code >= 0x300 && code < 0x370) return 0;
  const bool wide = (code >= 0x2E80 && code < 0xD7A4) || (code >= 0xF900 && code < 0xFB00) ||
                    (code >= 0xFF01 && code < 0xFF61) || code >= 0x1F300;
  return wide ? 2 : 1;
}

inline std::size_t text_columns(std::string_view label) {
  std::size_t columns = 0;
  for_each_character(label,
                     [&](char32_t code, std::string_view) { columns += character_columns(code); });
  return columns;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
