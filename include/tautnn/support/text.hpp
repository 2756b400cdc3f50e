// Short strings built during compilation: keys, layer labels and lines of a summary.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail {

/// Text past `Capacity` characters is cut, and marks the string as `overflowed`.
template <std::size_t Capacity>
struct FixedText {
  char characters[Capacity + 1] = {};
  std::size_t size = 0;
  bool overflowed = false;

  TAUTNN_INLINE constexpr std::string_view view() const { return {characters, size}; }

  // A loop, because g++ 12 warns falsely of the memcmp in string_view's own comparison.
  constexpr bool operator==(std::string_view other) const {
    std::size_t same = 0;
    while (same < size && same < other.size() && characters[same] == other[same]) ++same;
    return same == size && same == other.size();
  }

  TAUTNN_INLINE constexpr FixedText& operator<<(char character) {
    overflowed = size == Capacity;
    if (!overflowed) characters[size++] = character;
    return *this;
  }

  constexpr FixedText& operator<<(std::string_view more) {
    for (const char character : more) *this << character;
    return *this;
  }

  template <std::integral Number>
  constexpr FixedText& operator<<(Number number) {
    if constexpr (std::signed_integral<Number>) {
      if (number < 0) return *this << '-' << 0 - static_cast<std::uint64_t>(number);
    }
    if (number >= 10) *this << static_cast<Number>(number / 10);
    return *this << static_cast<char>('0' + number % 10);
  }

  /// Up to twelve decimal places.
  constexpr FixedText& operator<<(double number) {
    if (number < 0) return *this << '-' << -number;
    constexpr std::uint64_t unit = 1'000'000'000'000;
    const double rounded = number + 0.5 / unit;
    const auto whole = static_cast<std::uint64_t>(rounded);
    auto rest = static_cast<std::uint64_t>((rounded - static_cast<double>(whole)) * unit);
    *this << whole << (rest > 0 ? "." : "");
    for (; rest > 0; rest = rest * 10 % unit) *this << rest * 10 / unit;
    return *this;
  }
};

using Text = FixedText<127>;

/// A string literal as a template argument.
template <std::size_t Size>
struct Literal {
  char characters[Size] = {};

  constexpr Literal(const char* text) {
    for (std::size_t i = 0; i + 1 < Size; ++i) characters[i] = text[i];
    characters[Size - 1] = 0;  // Without this write, clang prints some lengths as character codes.
  }
  constexpr std::string_view view() const { return {characters, Size - 1}; }
};

template <std::size_t Size>
Literal(const char (&)[Size]) -> Literal<Size>;

}  // namespace tautnn::detail
