// The operations of portable.hpp with SSE2, which is what an x86 build without flags has.
#pragma once

#include "tautnn/engines/int8/instructions/x86.hpp"

#ifdef TAUTNN_INT8_SSE2
namespace tautnn::detail::inline TAUTNN_TARGET::int8::native {

struct Sse2 {
  using Bits = __m128i;

  static TAUTNN_INLINE Bits widened(const Byte* bytes) {
    const Bits four = _mm_cvtsi32_si128(load_as<Word>(bytes)),
               twice = _mm_unpacklo_epi8(four, four);
    return _mm_srai_epi32(_mm_unpacklo_epi16(twice, twice), 24);
  }
  static TAUTNN_INLINE Bits odd_lanes(Bits x) { return _mm_srli_epi64(x, 32); }
  static TAUTNN_INLINE Bits products(Bits a, Bits b) { return _mm_mul_epu32(a, b); }
  static TAUTNN_INLINE Bits high_words(Bits even, Bits odd) {
    return odd_lanes(even) | (odd & _mm_set_epi32(-1, 0, -1, 0));
  }
  static TAUTNN_INLINE __m128i narrowed(Bits x) {
    const Bits halves = _mm_packs_epi32(x, x);
    return _mm_packs_epi16(halves, halves);
  }
};

using Lanes = X86Lanes<Sse2>;

TAUTNN_INLINE __m128i add_two_products(__m128i sum, __m128i a, __m128i b) {
  sum = _mm_add_epi32(sum, _mm_madd_epi16(a, b));
  __asm__("" : "+x"(sum));  // Or the compiler adds the products of several steps first, and spills.
  return sum;
}

/// The weights 0 and 2 of each output as halfwords or, as `part` 1, the weights 1 and 3.
TAUTNN_INLINE __m128i two_weights(const Byte* step, std::size_t part) {
  const auto all = load_as<__m128i>(step);
  return _mm_srai_epi16(part == 0 ? _mm_slli_epi16(all, 8) : all, 8);
}

template <WeightOrder, bool, std::size_t>
struct Dot : UnsignedDot<Lanes> {
  static constexpr std::size_t depth = 4, most_sums = 8, widest = 2, unrolled = 2;

  struct Input {
    __m128i even, odd;
  };
  using Weight = Input;
  using Sum = Lanes::Vector;

  static TAUTNN_INLINE Sum start(Sum bias) { return bias; }
  static TAUTNN_INLINE Input input(const Byte* x) {
    const __m128i all = _mm_set1_epi32(load_as<Word>(x));
    return {_mm_and_si128(all, _mm_set1_epi16(0xFF)), _mm_srli_epi16(all, 8)};
  }
  static TAUTNN_INLINE Weight weight(const Byte* step) {
    return {two_weights(step, 0), two_weights(step, 1)};
  }
  static TAUTNN_INLINE Sum dot(Sum sum, Input x, Weight weight, bool) {
    return Sum(
        add_two_products(add_two_products(__m128i(sum), x.even, weight.even), x.odd, weight.odd));
  }
};

template <WeightOrder>
struct ColumnDot : UnsignedDot<Lanes> {
  using Vector = Lanes::Vector;
  static constexpr std::size_t parts = 2, most_sums = 8;

  template <std::size_t Rows>
  static TAUTNN_INLINE __m128i column(const Byte* x, std::size_t pitch) {
    const __m128i first = _mm_cvtsi32_si128(load_as<Word>(x));
    const __m128i second = Rows > 1 ? _mm_cvtsi32_si128(load_as<Word>(x + pitch)) : first;
    return _mm_unpacklo_epi8(_mm_unpacklo_epi8(first, second), _mm_setzero_si128());
  }

  static TAUTNN_INLINE __m128i weight(const Byte* step, std::size_t part) {
    return two_weights(step, part);
  }

  template <std::size_t>
  static TAUTNN_INLINE Vector dot(Vector sum, __m128i column, __m128i weight, bool) {
    return Vector(add_two_products(__m128i(sum), column, weight));
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8::native
#endif
