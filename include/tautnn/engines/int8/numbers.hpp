// TFLite's int8 arithmetic, one number at a time. Every kernel gives the bits of these functions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tautnn/support/portability.hpp"

namespace tautnn {

/// What the int8 numbers of a value stand for: `scale * (q - zero_point)`.
struct Quantization {
  float scale = 1;
  std::int32_t zero_point = 0;

  friend constexpr bool operator==(const Quantization&, const Quantization&) = default;
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

using Byte = std::int8_t;
using Word = std::int32_t;

/// The least and the greatest result, which is how an int8 layer applies a ReLU.
struct Clamp {
  Word low = -128, high = 127;

  TAUTNN_INLINE constexpr Byte operator()(std::int64_t value) const {
    return static_cast<Byte>(value < low ? low : value > high ? high : value);
  }
  TAUTNN_INLINE constexpr bool only_saturates() const { return low == -128 && high == 127; }
};

/// Rounds ties away from zero. NaN becomes the least number.
TAUTNN_INLINE constexpr Byte to_int8(float real, Quantization to) {
  // Limiting the size by its bits lets compilers vectorise, and holds under -ffast-math.
  const auto bits = TAUTNN_BIT_CAST(Word, real / to.scale);
  constexpr Word size_bits = 0x7FFFFFFF, infinite = 0x7F800000,
                 limit = TAUTNN_BIT_CAST(Word, 256.F);
  const Word size = bits & size_bits, sign = (bits | (infinite - size)) & ~size_bits;
  const auto held = TAUTNN_BIT_CAST(float, static_cast<Word>(sign | (size < limit ? size : limit)));
  const auto halves = static_cast<Word>(held + held);
  const Word q = ((halves + 1 + (halves >> 31)) >> 1) + to.zero_point;
  return static_cast<Byte>(q < -128 ? -128 : q > 127 ? 127 : q);
}

TAUTNN_INLINE constexpr float to_real(Byte q, Quantization from) {
  return from.scale * static_cast<float>(q - from.zero_point);
}

constexpr Clamp clamp_on(Quantization output, float low, float high) {
  return {to_int8(low, output), to_int8(high, output)};
}

/// `a * b / 2^31`, rounded with ties upward: the product of two fractions of 31 bits.
TAUTNN_INLINE constexpr Word high_product(Word a, Word b) {
  return static_cast<Word>((std::int64_t{a} * b + (1 << 30)) >> 31);
}

/// `value / 2^shift`, rounded with ties away from zero.
TAUTNN_INLINE constexpr Word rounded_shift(Word value, Word shift) {
  const auto mask = static_cast<Word>((std::uint32_t{1} << shift) - 1);
  return (value >> shift) + ((value & mask) > (mask >> 1) - (value >> 31));
}

TAUTNN_INLINE constexpr Word wrapping_sum(Word a, Word b) {
  return static_cast<Word>(static_cast<std::uint32_t>(a) + static_cast<std::uint32_t>(b));
}

/// A real factor as `fraction / 2^31 * 2^exponent`.
struct Multiplier {
  Word fraction = 0, exponent = 0;

  /// Rounds twice. Like TFLite, it drops what a shift to the left pushes out.
  TAUTNN_INLINE constexpr Word operator()(Word value) const {
    if (exponent > 0) return high_product(value << exponent, fraction);
    return rounded_shift(high_product(value, fraction), -exponent);
  }
};

/// Below 2^-32 a factor is 0, and from 2^31 on it is the largest.
constexpr Multiplier multiplier_for(double real) {
  if (!(real > 0x1p-40)) return {};
  constexpr std::uint64_t one = std::uint64_t{1} << 52;
  const auto bits = TAUTNN_BIT_CAST(std::uint64_t, real);
  std::uint64_t fraction = (one + bits % one + (1 << 21)) >> 22;
  auto exponent = static_cast<Word>(bits / one) - 1022;
  if (fraction >> 31 != 0) {
    fraction /= 2;
    ++exponent;
  }
  if (exponent > 31) return {0x7FFFFFFF, 31};
  return exponent < -31 ? Multiplier{} : Multiplier{static_cast<Word>(fraction), exponent};
}

/// `quick` is the few instructions of each instruction set, which hold for the usual sums and
/// shifts. `general` is `Multiplier` itself. `either` asks the packed numbers at run time.
enum class Form : std::uint8_t { quick, general, either };

/// The quick form is `(high_product(sum, fraction) + offset - (sum < 0)) >> shift`. It takes sums
/// below 2^30 in size, and shifts from 1 to this.
inline constexpr Word longest_quick_shift = 23;

constexpr bool has_quick_shift(Multiplier multiplier) {
  return multiplier.exponent < 0 && -multiplier.exponent <= longest_quick_shift;
}

/// The quick form's offset rounds, and adds the zero point.
TAUTNN_INLINE constexpr Word quick_offset(Word zero_point, Word shift) {
  return (2 * zero_point + 1) << (shift - 1);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
