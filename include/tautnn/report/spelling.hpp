// Spells numbers and users' labels for people to read, the same under every locale.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cwchar>
#include <locale>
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

/// Calls `visit(code_point, bytes)` for each character of UTF-8 `label`. What neither XML nor a
/// terminal takes as text arrives as U+FFFD; tabs and line breaks arrive as they are.
template <class Visit>
void for_each_character(std::string_view label, const Visit& visit) {
  const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::u8string bytes(label.begin(), label.end());
  for (std::size_t at = 0; at < bytes.size();) {
    std::mbstate_t state{};
    const char8_t* next = nullptr;
    char32_t code = 0;
    char32_t* decoded = nullptr;
    utf8.in(state, &bytes[at], bytes.data() + bytes.size(), next, &code, &code + 1, decoded);
    const auto size = decoded == &code ? 1 : static_cast<std::size_t>(next - &bytes[at]);
    const bool is_text = code == '\t' || code == '\n' || code == '\r' ||
                         (code >= 0x20 && code < 0x7F) || (code >= 0xA0 && code < 0xD800) ||
                         (code >= 0xE000 && code < 0xFFFE) || code >= 0x10000;
    if (is_text) {
      visit(code, label.substr(at, size));
    } else {
      visit(char32_t{0xFFFD}, std::string_view("\xEF\xBF\xBD"));
    }
    at += size;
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
