// The operations of portable.hpp with AVX2. Its product of bytes saturates, so these take
// halfwords.
#pragma once

#include "tautnn/engines/int8/instructions/x86.hpp"

#if defined(TAUTNN_INT8_AVX2) || defined(TAUTNN_INT8_VNNI)
#include <immintrin.h>

namespace tautnn::detail::inline TAUTNN_TARGET::int8::native {

struct Avx2 {
  using Bits = __m256i;

  static TAUTNN_INLINE Bits widened(const Byte* bytes) {
    return _mm256_cvtepi8_epi32(_mm_cvtsi64_si128(load_as<long long>(bytes)));
  }
  static TAUTNN_INLINE Bits odd_lanes(Bits x) { return _mm256_srli_epi64(x, 32); }
  static TAUTNN_INLINE Bits products(Bits a, Bits b) { return _mm256_mul_epu32(a, b); }
  static TAUTNN_INLINE Bits high_words(Bits even, Bits odd) {
    return _mm256_blend_epi32(odd, odd_lanes(even), 0x55);
  }
  static TAUTNN_INLINE __m128i narrowed(Bits x) {
    const __m128i halves =
        _mm_packs_epi32(_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1));
    return _mm_packs_epi16(halves, halves);
  }
};

#ifdef TAUTNN_INT8_AVX2

using Lanes = X86Lanes<Avx2>;

TAUTNN_INLINE __m256i add_two_products(__m256i sum, __m256i a, __m256i b) {
  sum = _mm256_add_epi32(sum, _mm256_madd_epi16(a, b));
  __asm__("" : "+x"(sum));  // Or the compiler adds the products of several steps first, and spills.
  return sum;
}

/// Each of eight outputs has two lanes, which are added at the end.
template <WeightOrder, bool, std::size_t Pixels>
struct Dot : UnsignedDot<Lanes, std::uint16_t> {
  static constexpr std::size_t depth = 4, most_sums = Pixels == 1 ? 4 : 6,
                               widest = Pixels == 1 ? 4 : 1, unrolled = 4;

  using Input = __m256i;
  struct Weight {
    __m256i low, high;
  };
  using Sum = Weight;

  static TAUTNN_INLINE Sum start(Lanes::Vector bias) {
    return {_mm256_cvtepu32_epi64(_mm256_castsi256_si128(__m256i(bias))),
            _mm256_cvtepu32_epi64(_mm256_extracti128_si256(__m256i(bias), 1))};
  }
  static TAUTNN_INLINE Input input(const Byte* x) {
    return _mm256_set1_epi64x(load_as<long long>(x));
  }
  static TAUTNN_INLINE Weight weight(const Byte* weights) {
    return {_mm256_cvtepi8_epi16(load_as<__m128i>(weights)),
            _mm256_cvtepi8_epi16(load_as<__m128i>(weights + 16))};
  }
  static TAUTNN_INLINE Sum dot(Sum sum, Input x, Weight weight, bool) {
    return {add_two_products(sum.low, x, weight.low), add_two_products(sum.high, x, weight.high)};
  }
  static TAUTNN_INLINE Lanes::Vector result(const Sum* sums, std::size_t, std::size_t vector) {
    const __m256i interleaved = _mm256_hadd_epi32(sums[vector].low, sums[vector].high);
    return Lanes::Vector(_mm256_permute4x64_epi64(interleaved, 0b11'01'10'00));
  }
};

template <WeightOrder>
struct ColumnDot : UnsignedDot<Lanes> {
  using Vector = Lanes::Vector;
  static constexpr std::size_t parts = 2, most_sums = 8;

  template <std::size_t Rows>
  static TAUTNN_INLINE __m256i column(const Byte* x, std::size_t pitch) {
    __m256i rows = _mm256_set1_epi64x(load_as<long long>(x));
    if (Rows > 1)
      rows = _mm256_blend_epi32(rows, _mm256_set1_epi64x(load_as<long long>(x + pitch)), 0xCC);
    const Vector from = Lanes::numbered() * 0x00010001 + static_cast<Word>(0x80088000);
    return _mm256_shuffle_epi8(rows, __m256i(from));
  }

  static TAUTNN_INLINE __m256i weight(const Byte* step, std::size_t part) {
    const auto all = load_as<__m256i>(step);
    return _mm256_srai_epi16(part == 0 ? _mm256_slli_epi16(all, 8) : all, 8);
  }

  template <std::size_t>
  static TAUTNN_INLINE Vector dot(Vector sum, __m256i column, __m256i weight, bool) {
    return Vector(add_two_products(__m256i(sum), column, weight));
  }
};

#endif

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8::native
#endif
