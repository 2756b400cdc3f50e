// The operations of portable.hpp with the DSP instructions of the Cortex-M4, M7 and M33.
#pragma once

#include <type_traits>

#include "tautnn/engines/int8/instructions/portable.hpp"

#ifdef TAUTNN_INT8_DSP
#include <arm_acle.h>

namespace tautnn::detail::inline TAUTNN_TARGET::int8::native {

using portable::PlainDot;

struct TwoWords {
  Word first, second;
};
using TwoWordsInMemory __attribute__((may_alias, aligned(4))) = std::int64_t;

/// A tile takes all 14 registers, so its instructions must stay in the order that they have here.
TAUTNN_INLINE Word in_order(Word value) {
  __asm__ volatile("" : : "r"(value));
  return value;
}

TAUTNN_INLINE Word load_word(const Byte* bytes) {
  Word word;
  __builtin_memcpy(&word, bytes, sizeof word);
  return word;
}

// Instructions that g++ 12 has no intrinsic for, and does not find by itself.

TAUTNN_INLINE TwoWords load_two(const Byte* aligned) {
  Word first, second;
  __asm__ volatile("ldrd %0, %1, %2"
                   : "=r"(first), "=r"(second)
                   : "m"(*reinterpret_cast<const TwoWordsInMemory*>(aligned)));
  return {first, second};
}

TAUTNN_INLINE void store_two(Byte* aligned, Word first, Word second) {
  __asm__ volatile("strd %1, %2, %0"
                   : "=m"(*reinterpret_cast<TwoWordsInMemory*>(aligned))
                   : "r"(first), "r"(second));
}

/// Bytes 1 and 3 as halfwords, as `__sxtb16` gives bytes 0 and 2.
TAUTNN_INLINE Word odd_bytes(Word word) {
  Word halves;
  __asm__("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(word));
  return halves;
}

TAUTNN_INLINE Word joined(Word low, Word high) {
  Word halves;
  __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(halves) : "r"(low), "r"(high));
  return halves;
}

/// `sum + a * b / 2^32`, rounded.
TAUTNN_INLINE Word add_high_word(Word sum, Word a, Word b) {
  Word result;
  __asm__("smmlar %0, %1, %2, %3" : "=r"(result) : "r"(a), "r"(b), "r"(sum));
  return result;
}

TAUTNN_INLINE Word add_two_products(Word sum, Word a, Word b, bool is_zero) {
  return in_order(is_zero ? __smuad(a, b) : __smlad(a, b, sum));
}

struct Lanes : portable::Lanes {
  /// Doubling the sum makes the high word of a product that of 31 bits.
  template <bool Rectified>
  static TAUTNN_INLINE Word unshifted(Word sum, const portable::Scale<Lanes>& scale) {
    Word bias = 2 * scale.bias;
    if (!__builtin_constant_p(bias)) __asm__("" : "+r"(bias));  // So that all pixels share it.
    const Word doubled = 2 * sum + bias;
    return add_high_word(scale.offset + (Rectified ? 0 : doubled >> 31), doubled, scale.fraction);
  }

  static TAUTNN_INLINE void store(Byte* y, Word value, Word shift) {
    *y = static_cast<Byte>(in_order(static_cast<Word>(__builtin_arm_ssat(value >> shift, 8))));
  }

  static constexpr std::size_t chunk_bytes = 4;
  static TAUTNN_INLINE Word chunk(const Byte* from) { return load_word(from); }
  static TAUTNN_INLINE Word chunk_of(Byte value) {
    return static_cast<Word>(static_cast<std::uint8_t>(value) * 0x01010101U);
  }
  static TAUTNN_INLINE void put(Byte* to, Word chunk) { __builtin_memcpy(to, &chunk, 4); }
};

/// The weights of two outputs share halfwords. In the quick form, the second output is multiplied
/// by whole halfwords, which spares an instruction. So it gets 256 times its sum, and the first's.
template <bool Quick>
struct PairedDot : PlainDot<Lanes> {
  static constexpr std::size_t outputs = 2, panel_bytes = 2;
  static constexpr bool gathers = true;

  static TAUTNN_INLINE Word second_weights(Word both) { return Quick ? both : odd_bytes(both); }

  static TAUTNN_INLINE Word sum_of(std::size_t output, TwoWords sums) {
    if (output == 0) return sums.first;
    const auto alone =
        static_cast<std::uint32_t>(sums.second) - static_cast<std::uint32_t>(sums.first);
    return Quick ? static_cast<Word>(alone) >> 8 : sums.second;
  }
};

/// Four pixels by two outputs. The panel has a word of two inputs for each pixel in turn.
template <bool Quick>
struct TileDot : PairedDot<Quick> {
  static constexpr std::size_t pixels = 2, depth = 2, most_sums = 2, widest = 1, unrolled = 16;

  using Input = TwoWords;
  using Weight = TwoWords;
  struct Sum {
    TwoWords each[pixels];
  };

  template <std::size_t>
  static TAUTNN_INLINE void gather(Byte* panel, const Byte* const (&x)[4], std::size_t at) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t p = 0; p < 4; p += 2) {
      const Word a = load_word(x[p] + at), b = load_word(x[p + 1] + at);
      store_two(panel + 4 * p, __sxtb16(a), __sxtb16(b));
      store_two(panel + 4 * p + 16, odd_bytes(a), odd_bytes(b));
    }
  }

  static TAUTNN_INLINE Input input(const Byte* x) { return load_two(x); }
  static TAUTNN_INLINE Weight weight(const Byte* weights) {
    const Word both = in_order(Lanes::load(weights));
    return {__sxtb16(both), TileDot::second_weights(both)};
  }

  static TAUTNN_INLINE Sum dot(Sum sum, Input x, Weight weight, bool is_zero) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t p = 0; p < pixels; ++p) {
      const Word inputs = p == 0 ? x.first : x.second;
      sum.each[p].first = add_two_products(sum.each[p].first, inputs, weight.first, is_zero);
      sum.each[p].second = add_two_products(sum.each[p].second, inputs, weight.second, is_zero);
    }
    return sum;
  }

  static TAUTNN_INLINE Word result(const Sum* sums, std::size_t pixel, std::size_t vector) {
    return TileDot::sum_of(vector, sums->each[pixel]);
  }
};

/// One pixel by up to eight outputs. A panel spares two instructions in 30, if it serves several
/// tiles. That is not worth more than 1 KB.
template <bool Quick, std::size_t Outputs, bool Gathers>
struct RowDot : PairedDot<Quick> {
  static constexpr std::size_t depth = 4, most_sums = Outputs / 2, widest = most_sums, unrolled = 8;
  static constexpr bool gathers = Gathers;

  using Input = TwoWords;
  using Weight = TwoWords;
  using Sum = TwoWords;

  template <std::size_t>
  static TAUTNN_INLINE void gather(Byte* panel, const Byte* const (&x)[1], std::size_t at) {
    const TwoWords inputs = widened(x[0] + at);
    store_two(panel, inputs.first, inputs.second);
  }

  static TAUTNN_INLINE Input widened(const Byte* x) {
    const Word inputs = in_order(load_word(x));
    return {__sxtb16(inputs), odd_bytes(inputs)};
  }

  static TAUTNN_INLINE Input input(const Byte* x) { return Gathers ? load_two(x) : widened(x); }
  static TAUTNN_INLINE Weight weight(const Byte* weights) { return load_two(weights); }

  static TAUTNN_INLINE Sum dot(Sum sum, Input x, Weight weight, bool is_zero) {
    sum.second =
        add_two_products(sum.second, x.first, RowDot::second_weights(weight.first), is_zero);
    sum.first = add_two_products(sum.first, x.first, __sxtb16(weight.first), is_zero);
    sum.second =
        add_two_products(sum.second, x.second, RowDot::second_weights(weight.second), false);
    sum.first = add_two_products(sum.first, x.second, __sxtb16(weight.second), false);
    return sum;
  }

  static TAUTNN_INLINE Word result(const Sum* sums, std::size_t, std::size_t vector) {
    return RowDot::sum_of(vector % 2, sums[vector / 2]);
  }
};

template <WeightOrder Order, bool Quick, std::size_t Pixels>
using Dot =
    std::conditional_t<(Pixels >= 4), TileDot<Quick>,
                       RowDot<Quick, Order.lanes, (Order.blocks > 1 && Order.steps <= 128)>>;

template <WeightOrder>
struct ColumnDot : PlainDot<Lanes> {
  static constexpr std::size_t parts = 2, most_sums = 6;

  template <std::size_t Rows>
  static TAUTNN_INLINE Word column(const Byte* x, std::size_t pitch) {
    return in_order(Rows == 1 ? *x : joined(*x, x[pitch]));
  }

  static TAUTNN_INLINE Word weight(const Byte* step, std::size_t part) {
    return part == 0 ? __sxtb16(Lanes::load(step)) : odd_bytes(Lanes::load(step));
  }

  template <std::size_t Rows>
  static TAUTNN_INLINE Word dot(Word sum, Word column, Word weight, bool is_zero) {
    return Rows == 1 ? in_order(__smlabb(column, weight, sum))
                     : add_two_products(sum, column, weight, is_zero);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8::native
#endif
