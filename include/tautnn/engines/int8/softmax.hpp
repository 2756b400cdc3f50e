// Softmax in fixed point, with the roundings of TFLite's.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tautnn/engines/int8/numbers.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

inline constexpr Quantization softmax_quantization{1.F / 256, -128};

/// The fraction and exponent that give a difference 26 bits after the point, and the least
/// difference that then fits a word.
using SoftmaxWords = std::array<Word, 3>;

constexpr SoftmaxWords pack_softmax(Quantization input) {
  const Multiplier multiplier = multiplier_for(std::min(input.scale * 0x1p26, 0x1p31 - 1));
  return {multiplier.fraction, multiplier.exponent,
          -((31 << 26) >> std::max<Word>(multiplier.exponent, 0))};
}

constexpr Word fixed(double number, int bits_after_point) {
  const double scaled = number * static_cast<double>(std::int64_t{1} << bits_after_point);
  return static_cast<Word>(scaled + (scaled < 0 ? -0.5 : 0.5));
}

inline constexpr Word nearly_one = 0x7FFFFFFF;

/// From `Bits` bits after the point to 31, for `x` <= 0.
template <int Bits = 26>
TAUTNN_NOINLINE constexpr Word fixed_exp(Word x) {
  if (x == 0) return nearly_one;
  constexpr Word quarter = 1 << (Bits - 2), third = fixed(1.0 / 3, 31);
  // exp(-1/8), and exp(-1/4), exp(-1/2) and so on to exp(-16).
  constexpr Word at_middle = fixed(0.8824969025845955, 31);
  constexpr Word powers[] = {fixed(0.7788007830714049, 31),   fixed(0.6065306597126334, 31),
                             fixed(0.36787944117144233, 31),  fixed(0.1353352832366127, 31),
                             fixed(0.01831563888873418, 31),  fixed(3.354626279025118e-4, 31),
                             fixed(1.1253517471925912e-7, 31)};
  // Four terms of the series about -1/8 serve the last quarter, and a factor each bit above it.
  const Word last = (x & (quarter - 1)) - quarter, d = last * (1 << (31 - Bits)) + (1 << 28);
  const Word square = high_product(d, d);
  const Word higher = rounded_shift(high_product(square, square), 2) + high_product(square, d);
  Word result = at_middle +
                high_product(at_middle, d + rounded_shift(high_product(higher, third) + square, 1));
  Word quarters = (last - x) / quarter;
  for (const Word power : powers) {
    if (quarters % 2 != 0) result = high_product(result, power);
    quarters /= 2;
  }
  return result;
}

/// 1 / (2 `half`), for `half` from 1/2 to 1, by three of Newton's steps.
constexpr Word fixed_reciprocal(Word half) {
  constexpr Word start = fixed(48.0 / 17, 29), slope = fixed(-32.0 / 17, 29);
  Word guess = start + high_product(half, slope);
  for (int step = 0; step < 3; ++step)
    guess += 4 * high_product(guess, (1 << 29) - high_product(half, guess));
  return guess >= 1 << 30 ? nearly_one : 2 * guess;
}

/// Along each of `rows` rows, to `softmax_quantization`. `y` may be `x`.
TAUTNN_NOINLINE inline void softmax(const Byte* x, const Word* words, Byte* y, std::size_t rows,
                                    std::size_t columns) {
  const Multiplier multiplier{words[0], words[1]};
  for (; rows > 0; --rows, x += columns, y += columns) {
    const Word largest{*std::max_element(x, x + columns)};
    const auto term = [&](std::size_t i) {
      return x[i] - largest < words[2] ? 0 : fixed_exp(multiplier(x[i] - largest));
    };
    std::uint64_t sum = 0;  // With 19 bits after the point.
    for (std::size_t i = 0; i < columns; ++i)
      sum += static_cast<std::uint32_t>(rounded_shift(term(i), 12));
    const int zeros = std::countl_zero(sum), shift = 67 - zeros;
    const Word share = fixed_reciprocal(static_cast<Word>(sum << zeros >> 33));
    for (std::size_t i = 0; i < columns; ++i) {
      const Word steps = shift > 31 ? 0 : rounded_shift(high_product(share, term(i)), shift);
      y[i] = Clamp{}(steps - 128);
    }
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
