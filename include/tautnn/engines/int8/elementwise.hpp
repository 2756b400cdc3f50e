// Element-wise int8 operations. Each may write over an operand of the result's size.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tautnn/engines/int8/instructions.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// The words of a sum, a difference or a product. The operand with the larger scale is the first.
enum BinaryWord : std::uint8_t {
  swaps_word,
  first_zero_word,
  first_factor_word,
  second_zero_word,
  second_factor_word,
  second_fraction_word,
  second_shift_word,
  second_sign_word,
  fraction_word,
  exponent_word,
  zero_word,
  low_word,
  high_word,
  binary_words,
};

using BinaryWords = std::array<Word, binary_words>;

constexpr BinaryWords pack_binary(Quantization a, Quantization b, double factor,
                                  Quantization output, Clamp clamp) {
  BinaryWords words{};
  const Multiplier multiplier = multiplier_for(factor / output.scale);
  words[first_zero_word] = a.zero_point;
  words[second_zero_word] = b.zero_point;
  words[fraction_word] = multiplier.fraction;
  words[exponent_word] = multiplier.exponent;
  words[zero_word] = output.zero_point;
  words[low_word] = clamp.low;
  words[high_word] = clamp.high;
  return words;
}

constexpr BinaryWords pack_multiply(Quantization a, Quantization b, Quantization output,
                                    Clamp clamp) {
  return pack_binary(a, b, double{a.scale} * b.scale, output, clamp);
}

/// TFLite shifts both operands left by 20 bits, and brings them to twice the larger scale. For the
/// first that is a half, which needs no rounding.
constexpr BinaryWords pack_add(Quantization a, Quantization b, Quantization output, Clamp clamp,
                               bool subtracts = false) {
  const bool swaps = b.scale > a.scale;
  const Quantization first = swaps ? b : a, second = swaps ? a : b;
  const double common = 2 * double{first.scale};
  BinaryWords words = pack_binary(first, second, common / (1 << 20), output, clamp);
  const Multiplier smaller = multiplier_for(second.scale / common);
  words[swaps_word] = swaps;
  words[first_factor_word] = subtracts && swaps ? -(1 << 19) : 1 << 19;
  // The quick form must shift, so where TFLite does not, it starts from twice as much.
  words[second_factor_word] = smaller.exponent == 0 ? 1 << 21 : 1 << 20;
  words[second_fraction_word] = smaller.fraction;
  words[second_shift_word] = std::max<Word>(-smaller.exponent, 1);
  words[second_sign_word] = subtracts && !swaps ? -1 : 1;
  return words;
}

/// What a sum or a product gives to its last multiplier, in the registers of `L`.
template <class L, bool IsProduct>
class Combination {
  using Vector = typename L::Vector;

 public:
  TAUTNN_INLINE explicit Combination(const Word* words)
      : first_zero_(L::everywhere(words[first_zero_word])),
        first_factor_(L::everywhere(words[first_factor_word])),
        second_zero_(L::everywhere(words[second_zero_word])),
        second_factor_(L::everywhere(words[second_factor_word])),
        second_sign_(L::everywhere(words[second_sign_word])),
        second_{{},
                L::everywhere(words[second_fraction_word]),
                L::everywhere(IsProduct ? 0 : quick_offset(0, words[second_shift_word])),
                L::everywhere(words[second_shift_word])} {}

  TAUTNN_INLINE Vector operator()(const Byte* first, const Byte* second) const {
    const Vector a = L::widened(first) - first_zero_, b = L::widened(second) - second_zero_;
    if constexpr (IsProduct) {
      return a * b;
    } else {
      const Vector scaled = L::template unshifted<false>(b * second_factor_, second_);
      return a * first_factor_ + (scaled >> second_.shift) * second_sign_;
    }
  }

 private:
  Vector first_zero_, first_factor_, second_zero_, second_factor_, second_sign_;
  portable::Scale<L> second_;
};

/// An operand of a sum or a product. With a `step` of 0, its one element serves all.
struct Operand {
  const Byte* values;
  std::size_t step = 1;
};

/// Whole registers of `size` results, in the quick form.
template <bool IsProduct, class L = native::Lanes>
TAUTNN_INLINE void combine_quickly(Operand a, Operand b, const Word* words, Byte* y,
                                   std::size_t size) {
  Byte first[L::count], second[L::count];
  if (a.step == 0) a.values = std::fill_n(&first[0], L::count, *a.values) - L::count;
  if (b.step == 0) b.values = std::fill_n(&second[0], L::count, *b.values) - L::count;
  const Combination<L, IsProduct> combined{words};
  const Word shift = -words[exponent_word];
  const portable::Scale<L> scale{{},
                                 L::everywhere(words[fraction_word]),
                                 L::everywhere(quick_offset(words[zero_word], shift)),
                                 L::everywhere(shift)};
  for (const Byte* const end = y + size; y != end; y += L::count) {
    L::store(y, L::template unshifted<false>(combined(a.values, b.values), scale), scale.shift);
    a.values += a.step * L::count;
    b.values += b.step * L::count;
  }
}

/// `words` are from `pack_multiply` if it `IsProduct`, and else from `pack_add`.
template <bool IsProduct>
TAUTNN_NOINLINE void combine(Operand a, Operand b, const Word* words, Byte* y, std::size_t size) {
  if (words[swaps_word] != 0) std::swap(a, b);
  const Multiplier multiplier{words[fraction_word], words[exponent_word]};
  const std::size_t quick = has_quick_shift(multiplier) ? size - size % native::Lanes::count : 0;
  if (quick > 0) combine_quickly<IsProduct>(a, b, words, y, quick);
  const Combination<portable::Lanes, IsProduct> combined{words};
  for (std::size_t i = quick; i < size; ++i) {
    const Word scaled = multiplier(combined(a.values + i * a.step, b.values + i * b.step));
    y[i] = Clamp{}(std::int64_t{scaled} + words[zero_word]);
  }
  clamp_all(y, size, {words[low_word], words[high_word]});
}

/// `table` has the result for each input, from -128 up.
TAUTNN_NOINLINE inline void look_up(const Byte* x, const Byte* table, Byte* y, std::size_t size) {
  constexpr std::size_t run = 4;
  table += 128;
  for (; size >= run; size -= run, x += run, y += run) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < run; ++i) y[i] = table[x[i]];
  }
  for (std::size_t i = 0; i < size; ++i) y[i] = table[x[i]];
}

/// TFLite's QUANTIZE between two int8 values.
constexpr Byte requantized(Byte q, Quantization from, Quantization to) {
  const Multiplier multiplier = multiplier_for(std::min(double{from.scale} / to.scale, 0x1p20));
  return Clamp{}(std::int64_t{multiplier(q - from.zero_point)} + to.zero_point);
}

/// Converts `Size` numbers. Compilers vectorise the loops whose length they know.
template <std::size_t Size, class From, class To>
void convert(const From* x, Quantization quantization, To* y) {
  const auto run = [&](auto count) TAUTNN_LAMBDA {
    To results[count + 1];
    for (std::size_t i = 0; i != count; ++i) {
      if constexpr (sizeof(To) == 1)
        results[i] = to_int8(x[i], quantization);
      else
        results[i] = to_real(x[i], quantization);
    }
    y = std::copy_n(&results[0], +count, y);
    x += count;
  };
  constexpr std::size_t most = TAUTNN_HAS_OPERATING_SYSTEM ? 64 : 1;
  for (std::size_t left = Size / most; left > 0; --left) run(Index<most>{});
  run(Index<Size % most>{});
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
