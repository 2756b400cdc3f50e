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
  second_zero_word,
  first_sign_word,
  second_sign_word,
  second_fraction_word,
  second_shift_word,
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
  words[first_sign_word] = subtracts && swaps ? -1 : 1;
  words[second_sign_word] = subtracts && !swaps ? -1 : 1;
  // The quick form must shift. So for a half it multiplies by all but 1, which changes nothing.
  const bool is_half = smaller.exponent == 0 && smaller.fraction != 0;
  words[second_fraction_word] = is_half ? 0x7FFFFFFF : smaller.fraction;
  words[second_shift_word] = std::max<Word>(-smaller.exponent, 1);
  return words;
}

template <class L>
TAUTNN_INLINE portable::Scale<L> scale_of(Word bias, Word fraction, Word zero_point, Word shift) {
  return {L::everywhere(bias), L::everywhere(fraction),
          L::everywhere(quick_offset(zero_point, shift)), L::everywhere(shift)};
}

/// A sum before a ReLU has a form of its own, since residual networks spend their time on it.
enum class Binary : std::uint8_t { product, rectified_sum, signed_sum };

/// What a sum or a product gives to its last multiplier, but for `bias`, in the registers of `L`.
template <class L, Binary Kind>
class Combination {
  using Vector = typename L::Vector;

 public:
  Word bias;

  TAUTNN_INLINE explicit Combination(const Word* words)
      : bias(Kind == Binary::product
                 ? 0
                 : -words[first_zero_word] * words[first_sign_word] * (1 << 19)),
        first_(L::everywhere(words[Kind == Binary::product ? first_zero_word : first_sign_word])),
        second_(
            L::everywhere(words[Kind == Binary::product ? second_zero_word : second_sign_word])),
        scale_(scale_of<L>(-words[second_zero_word] * (1 << 20), words[second_fraction_word], 0,
                           Kind == Binary::product ? 1 : words[second_shift_word])) {}

  TAUTNN_INLINE Vector operator()(const Byte* first, const Byte* second) const {
    const Vector a = L::widened(first), b = L::widened(second);
    if constexpr (Kind == Binary::product) return (a - first_) * (b - second_);
    const Vector scaled = L::template unshifted<false>(b << 20, scale_) >> scale_.shift;
    return Kind == Binary::rectified_sum ? (a << 19) + scaled
                                         : (a << 19) * first_ + scaled * second_;
  }

 private:
  /// The zero points of a product's operands, or the signs of a sum's.
  Vector first_, second_;
  portable::Scale<L> scale_;
};

template <Binary Kind>
TAUTNN_NOINLINE void combine_runs(const Byte* a, const Byte* b, const Word* words, Byte* y,
                                  std::size_t size) {
  using L = native::Lanes;
  const Multiplier multiplier{words[fraction_word], words[exponent_word]};
  const Byte* const end = y + size;
  if (has_quick_shift(multiplier)) {
    const Combination<L, Kind> combined{words};
    const auto scale =
        scale_of<L>(combined.bias, multiplier.fraction, words[zero_word], -multiplier.exponent);
    for (std::size_t left = size / (2 * L::count); left > 0; --left) {
      TAUTNN_RENEW_ADDRESS(a);
      TAUTNN_RENEW_ADDRESS(b);
      TAUTNN_RENEW_ADDRESS(y);
      TAUTNN_UNROLL_LOOP
      for (std::size_t i = 0; i < 2; ++i, a += L::count, b += L::count, y += L::count)
        L::store(y, L::template unshifted < Kind == Binary::rectified_sum > (combined(a, b), scale),
                 scale.shift);
    }
  }
  const Combination<portable::Lanes, Kind> combined{words};
  while (y != end)
    *y++ = Clamp{}(std::int64_t{multiplier(combined(a++, b++) + combined.bias)} + words[zero_word]);
}

/// An operand of a sum or a product. With a `step` of 0, its one element serves all.
struct Operand {
  const Byte* values;
  std::size_t step = 1;
};

/// `words` are from `pack_multiply` if it `IsProduct`, and else from `pack_add`.
template <bool IsProduct>
TAUTNN_NOINLINE void combine(Operand a, Operand b, const Word* words, Byte* y, std::size_t size) {
  if (words[swaps_word] != 0) std::swap(a, b);
  auto* run = combine_runs < IsProduct ? Binary::product : Binary::signed_sum > ;
  if constexpr (!IsProduct) {
    if (words[low_word] >= words[zero_word] && words[first_sign_word] == words[second_sign_word])
      run = combine_runs<Binary::rectified_sum>;
  }
  constexpr std::size_t few = 16 * native::Lanes::count;
  Byte repeated[2][few];
  if (a.step == 0) a.values = std::fill_n(&repeated[0][0], few, *a.values) - few;
  if (b.step == 0) b.values = std::fill_n(&repeated[1][0], few, *b.values) - few;
  const std::size_t most = a.step == 0 || b.step == 0 ? few : size;
  for (std::size_t i = 0; i < size; i += most)
    run(a.values + i * a.step, b.values + i * b.step, words, y + i, std::min(most, size - i));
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
