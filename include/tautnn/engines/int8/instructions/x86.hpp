// What the int8 operations of SSE2, AVX2 and AVX-512 share: requantising, and unsigned inputs.
#pragma once

#include <limits>
#include <utility>

#include "tautnn/engines/int8/instructions/portable.hpp"

#if defined(TAUTNN_INT8_SSE2) || defined(TAUTNN_INT8_AVX2) || defined(TAUTNN_INT8_VNNI)
#include <immintrin.h>

TAUTNN_BEGIN_INTRINSICS
namespace tautnn::detail::inline TAUTNN_TARGET::int8::native {

#ifdef TAUTNN_INT8_VNNI
inline constexpr bool has_avx512 = true;
#else
inline constexpr bool has_avx512 = false;
#endif

template <class T>
TAUTNN_INLINE T load_as(const Byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T, std::size_t Count>
struct Register {
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from a dependent alias.
  typedef T Type __attribute__((vector_size(Count * sizeof(T))));
};

template <std::size_t Count>
struct X86Lanes {
  using Vector = typename Register<Word, Count>::Type;
  static constexpr std::size_t count = Count, chunk_bytes = 0;

  static TAUTNN_INLINE Vector everywhere(Word value) { return Vector{} + value; }
  static TAUTNN_INLINE Vector load(const Byte* words) { return load_as<Vector>(words); }

  static TAUTNN_INLINE Vector numbered() {
    return []<Word... I>(std::integer_sequence<Word, I...>)
               TAUTNN_LAMBDA { return Vector{I...}; }(std::make_integer_sequence<Word, Count>{});
  }

  static TAUTNN_INLINE Vector widened(const Byte* bytes) {
    if constexpr (Count == 16) {
      return Vector(_mm512_cvtepi8_epi32(load_as<__m128i>(bytes)));
    } else if constexpr (Count == 8) {
      return Vector(_mm256_cvtepi8_epi32(_mm_cvtsi64_si128(load_as<long long>(bytes))));
    } else {
      const __m128i four = _mm_cvtsi32_si128(load_as<Word>(bytes)),
                    twice = _mm_unpacklo_epi8(four, four);
      return Vector(_mm_unpacklo_epi16(twice, twice)) >> 24;
    }
  }

  /// The sum plus 2^31 and twice the fraction are unsigned, and the high word of their product is
  /// too large by the fraction. Products have 64 bits, so the even and the odd lanes take turns.
  template <bool Rectified>
  static TAUTNN_INLINE Vector unshifted(Vector sum, const portable::Scale<X86Lanes>& scale) {
    const Unsigned raised = Unsigned(sum) + (Unsigned(scale.bias) ^ 0x80000000U);
    const Unsigned doubled = Unsigned(scale.fraction) << 1;
    const auto offsets = Pairs(Unsigned(scale.offset) - Unsigned(scale.fraction) - !Rectified);
    const Pairs half = Pairs{} + 0x80000000U;
    const Pairs even = products(raised, doubled) + (offsets << 32 | half);
    const Pairs odd = products(odd_lanes(raised), odd_lanes(doubled)) +
                      ((offsets & ~std::uint64_t{0xFFFFFFFF}) | half);
    const Vector rounded = high_words(even, odd);
    return Rectified ? rounded : rounded + Vector(raised >> 31);
  }

  static TAUTNN_INLINE void store(Byte* y, Vector value, Vector shift) {
    value >>= shift;
    __m128i bytes;
    if constexpr (Count == 16) {
      bytes = _mm512_cvtsepi32_epi8(__m512i(value));
    } else if constexpr (has_avx512) {
      bytes = _mm256_cvtsepi32_epi8(__m256i(value));
    } else {
      if constexpr (Count == 8) {
        bytes = _mm_packs_epi32(_mm256_castsi256_si128(__m256i(value)),
                                _mm256_extracti128_si256(__m256i(value), 1));
      } else {
        bytes = _mm_packs_epi32(__m128i(value), __m128i(value));
      }
      bytes = _mm_packs_epi16(bytes, bytes);
    }
    std::memcpy(y, &bytes, Count);
  }

 private:
  using Unsigned = typename Register<std::uint32_t, Count>::Type;
  using Pairs = typename Register<std::uint64_t, Count / 2>::Type;

  static TAUTNN_INLINE Unsigned odd_lanes(Unsigned x) {
    if constexpr (Count == 16)
      return Unsigned(_mm512_shuffle_epi32(__m512i(x), _MM_PERM_DDBB));
    else
      return Unsigned(Pairs(x) >> 32);
  }

  static TAUTNN_INLINE Pairs products(Unsigned a, Unsigned b) {
    if constexpr (Count == 16)
      return Pairs(_mm512_mul_epu32(__m512i(a), __m512i(b)));
    else if constexpr (Count == 8)
      return Pairs(_mm256_mul_epu32(__m256i(a), __m256i(b)));
    else
      return Pairs(_mm_mul_epu32(__m128i(a), __m128i(b)));
  }

  static TAUTNN_INLINE Vector high_words(Pairs even, Pairs odd) {
    if constexpr (Count == 16)
      return Vector(_mm512_mask_shuffle_epi32(__m512i(odd), 0x5555, __m512i(even), _MM_PERM_DDBB));
    else if constexpr (has_avx512)
      return Vector(_mm256_mask_shuffle_epi32(__m256i(odd), 0x55, __m256i(even), _MM_PERM_DDBB));
    else if constexpr (Count == 8)
      return Vector(_mm256_blend_epi32(__m256i(odd), __m256i(even >> 32), 0x55));
    else
      return Vector(even >> 32 | (odd & ~std::uint64_t{0xFFFFFFFF}));
  }
};

/// A band of `Element`s that are the inputs plus 128.
template <class L, class Element = std::uint8_t>
struct UnsignedDot : portable::PlainDot<L> {
  static constexpr std::size_t input_bytes = sizeof(Element);
  static constexpr bool converts = true, takes_bias = true;
  static constexpr Word flipped = std::numeric_limits<Word>::min();

  static TAUTNN_INLINE void stage(Byte* band, const Byte* x, std::size_t inputs) {
    write(band, inputs,
          [x]<class Bytes>(Bytes, std::size_t i) TAUTNN_LAMBDA { return load_as<Bytes>(x + i); });
  }

  static TAUTNN_INLINE void pad(Byte* band, Byte zero_point, std::size_t inputs) {
    const auto bits = static_cast<std::uint8_t>(zero_point);
    write(band, inputs, [bits](auto zeros, std::size_t) TAUTNN_LAMBDA { return zeros + bits; });
  }

 private:
  template <std::size_t Chunk = std::max<std::size_t>(16,
                                                      has_avx512 ? 64 : 4 * L::count / input_bytes),
            class Source>
  static TAUTNN_INLINE void write(Byte* band, std::size_t inputs, const Source& source,
                                  std::size_t i = 0) {
    using Bytes = typename Register<std::uint8_t, Chunk>::Type;
    for (; i + Chunk <= inputs; i += Chunk) {
      const Bytes raised = source(Bytes{}, i) ^ 0x80;
      const auto wide = __builtin_convertvector(raised, typename Register<Element, Chunk>::Type);
      std::memcpy(band + i * input_bytes, &wide, sizeof wide);
    }
    if constexpr (Chunk > 1) write<(Chunk > 16 ? 16 : Chunk / 4)>(band, inputs, source, i);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8::native
TAUTNN_END_INTRINSICS
#endif
