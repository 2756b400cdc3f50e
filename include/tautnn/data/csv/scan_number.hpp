// The fast path for plain numbers such as -12.75, which reads eight bytes at a time while a row is
// cut into cells. All other spellings are left to numbers.hpp.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <system_error>

#include "tautnn/data/csv/cells.hpp"
#include "tautnn/support/from_chars.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

/// Eight bytes of text, the first in the lowest place, in which a digit is its own value. Numbers
/// vary in length, so a loop over their bytes would end in a mispredicted branch for each.
struct EightBytes {
  static constexpr std::uint64_t each = 0x0101010101010101;
  std::uint64_t bytes = 0;

  TAUTNN_INLINE explicit EightBytes(const char* text) {
    std::memcpy(&bytes, text, sizeof bytes);
    bytes ^= each * '0';
  }

  /// The top bit of each byte that is no digit. It is unreliable after a byte that is not ASCII.
  TAUTNN_INLINE std::uint64_t others() const {
    return ((bytes + each * 0x76) | bytes) & (each * 0x80);
  }

  static TAUTNN_INLINE std::size_t before(std::uint64_t top_bits) {
    return static_cast<std::size_t>(std::countr_zero(top_bits)) / 8;
  }

  /// Of the first `count` digits, from 1 to 8. Neighbours join into two digits, four and eight.
  TAUTNN_INLINE std::uint64_t number(std::size_t count) const {
    const std::uint64_t twos =
        ((bytes << (64 - 8 * count)) * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    const std::uint64_t fours = (twos * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return fours * (1 + (std::uint64_t{10'000} << 32)) >> 32;
  }
};

/// How far `scan_number` may look, on a little-endian processor.
inline constexpr std::size_t scan_bytes = 40;

/// 10^0 to 10^19, and then their negatives. All are exact.
inline constexpr std::array<double, 40> signed_powers = [] {
  std::array<double, 40> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i)
    powers[i] = i < 20 ? 10 * powers[i - 1] : -powers[i - 20];
  return powers;
}();

/// The rest of `scan_number`, for a number that goes on after `length` of its first 8 bytes.
/// So far it has the value `digits` without its mark, and `whole` of those digits precede the mark.
TAUTNN_NOINLINE inline std::size_t scan_long_number(const char* text, char mark,
                                                    std::uint64_t digits, std::size_t length,
                                                    std::size_t whole, double& value) {
  const std::size_t negative = text[0] == '-' ? 1 : 0;
  const char* const first = text + negative;
  const bool has_mark = whole < length;
  while (is_digit(first[length]) && length <= 16) {
    const EightBytes rest{first + length};
    const std::size_t more = EightBytes::before(rest.others());
    digits = digits * static_cast<std::uint32_t>(signed_powers[more]) + rest.number(more);
    length += more;
  }
  const std::size_t count = length - (has_mark ? 1 : 0);
  const char next = first[length];
  if (next != 'e' && next != 'E' && next != mark && count < 20) {
    const double power = signed_powers[20 * negative + (has_mark ? count - whole : 0)];
    if (count <= 15) {
      value = static_cast<double>(static_cast<std::int64_t>(digits)) / power;
      return negative + length;
    }
    // An x87 long double holds 19 digits. Its quotient rounds on to the right double, unless it
    // lies just between two.
    if constexpr (std::numeric_limits<long double>::digits == 64) {
      const long double quotient =
          static_cast<long double>(digits) / static_cast<long double>(power);
      std::uint64_t significand = 0;
      std::memcpy(&significand, &quotient, sizeof significand);
      value = static_cast<double>(quotient);
      if ((significand & 0x7FF) != 0x400) return negative + length;
    }
  }
  if (mark != '.') return 0;
  const auto [last, error] = double_from_chars(text, text + scan_bytes - 1, value);
  return error == std::errc{} ? static_cast<std::size_t>(last - text) : 0;
}

/// Reads the commonest spellings, such as -12.75, with the decimal mark `mark`; zero stands for
/// none. Gives the length, or 0 if there is no such number.
TAUTNN_INLINE std::size_t scan_number(const char* text, char mark, double& value) {
  // Signs vary at random, so a branch on them would be mispredicted.
  const auto negative = static_cast<std::size_t>(text[0] == '-');
  const char* const first = text + negative;
  EightBytes start{first};
  const std::uint64_t others = start.others();
  const std::size_t whole = EightBytes::before(others);
  std::size_t length = whole, count = whole;
  if (first[whole] == mark && whole < 8 && mark != 0) {
    const std::uint64_t below_mark = (others ^ (others - 1)) >> 8;
    start.bytes = (start.bytes & below_mark) | (start.bytes >> 8 & ~below_mark);
    length = EightBytes::before(others & (others - 1));
    count = length - 1;
    if (!is_digit(first[whole + 1])) return 0;
  } else if (count == 0) {
    return 0;
  }
  const std::uint64_t digits = start.number(count);
  const char next = first[length];
  if (is_digit(next) || (next | 0x20) == 'e' || next == mark)
    return scan_long_number(text, mark, digits, length, whole, value);
  // Up to 15 digits and their power of ten are exact doubles, so one division rounds correctly.
  value = static_cast<double>(static_cast<std::int64_t>(digits)) /
          signed_powers[20 * negative + count - whole];
  return negative + length;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
