// What the int8 operations of AVX2 and AVX-512 share: requantising, and unsigned inputs.
#pragma once

#include <type_traits>

#include "tautnn/engines/int8/instructions/portable.hpp"

#if defined(TAUTNN_INT8_AVX2) || defined(TAUTNN_INT8_VNNI)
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
  using Pairs = typename Register<std::uint64_t, Count / 2>::Type;
  static constexpr std::size_t count = Count, chunk_bytes = 0;

  static TAUTNN_INLINE Vector everywhere(Word value) { return Vector{} + value; }
  static TAUTNN_INLINE Vector load(const Byte* words) { return load_as<Vector>(words); }

  static TAUTNN_INLINE Vector numbered() {
    return []<Word... I>(std::integer_sequence<Word, I...>)
               TAUTNN_LAMBDA { return Vector{I...}; }(std::make_integer_sequence<Word, Count>{});
  }

  static TAUTNN_INLINE Vector widened(const Byte* bytes) {
    if constexpr (Count == 16)
      return Vector(_mm512_cvtepi8_epi32(load_as<__m128i>(bytes)));
    else
      return Vector(_mm256_cvtepi8_epi32(_mm_cvtsi64_si128(load_as<long long>(bytes))));
  }

  /// Products have 64 bits, so the even and the odd lanes take turns.
  template <bool Rectified>
  static TAUTNN_INLINE Vector unshifted(Vector sum, const portable::Scale<X86Lanes>& scale) {
    sum += scale.bias;
    const Vector doubled = sum + sum;
    const Pairs offsets = Pairs(scale.offset), half = Pairs{} + 0x80000000U;
    const Pairs even = products(doubled, scale.fraction) + (offsets << 32 | half);
    const Pairs odd = products(odd_lanes(doubled), odd_lanes(scale.fraction)) +
                      ((offsets & ~std::uint64_t{0xFFFFFFFF}) | half);
    const Vector rounded = high_words(even, odd);
    return Rectified ? rounded : rounded + (sum >> 31);
  }

  static TAUTNN_INLINE void store(Byte* y, Vector value, Vector shift) {
    value >>= shift;
    __m128i bytes;
    if constexpr (Count == 16) {
      bytes = _mm512_cvtsepi32_epi8(__m512i(value));
    } else if constexpr (has_avx512) {
      bytes = _mm256_cvtsepi32_epi8(__m256i(value));
    } else {
      bytes = _mm_packs_epi32(_mm256_castsi256_si128(__m256i(value)),
                              _mm256_extracti128_si256(__m256i(value), 1));
      bytes = _mm_packs_epi16(bytes, bytes);
    }
    std::memcpy(y, &bytes, Count);
  }

 private:
  static TAUTNN_INLINE Vector odd_lanes(Vector x) { return Vector(Pairs(x) >> 32); }

  static TAUTNN_INLINE Pairs products(Vector a, Vector b) {
    if constexpr (Count == 16)
      return Pairs(_mm512_mul_epi32(__m512i(a), __m512i(b)));
    else
      return Pairs(_mm256_mul_epi32(__m256i(a), __m256i(b)));
  }

  static TAUTNN_INLINE Vector high_words(Pairs even, Pairs odd) {
    if constexpr (Count == 16)
      return Vector(_mm512_mask_shuffle_epi32(__m512i(odd), 0x5555, __m512i(even), _MM_PERM_DDBB));
    else
      return Vector(_mm256_blend_epi32(__m256i(odd), __m256i(even >> 32), 0x55));
  }
};

/// A band of `Element`s that are the inputs plus 128.
template <class L, class Element = std::uint8_t>
struct UnsignedDot : portable::PlainDot<L> {
  static constexpr std::size_t input_bytes = sizeof(Element);
  static constexpr bool takes_bias = true;

  template <std::size_t Chunk = (has_avx512 ? 64 : 32) / input_bytes>
  static TAUTNN_INLINE void stage(Byte* band, const Byte* x, std::size_t inputs) {
    using Bytes = typename Register<std::uint8_t, Chunk>::Type;
    for (; inputs >= Chunk; inputs -= Chunk, x += Chunk, band += Chunk * input_bytes) {
      const Bytes raised = load_as<Bytes>(x) ^ 0x80;
      const auto wide = __builtin_convertvector(raised, typename Register<Element, Chunk>::Type);
      std::memcpy(band, &wide, sizeof wide);
    }
    if constexpr (Chunk > 1) stage<(Chunk > 16 ? 16 : 1)>(band, x, inputs);
  }

  static TAUTNN_INLINE void pad(Byte* band, Byte zero_point, std::size_t inputs) {
    const auto raised = static_cast<Element>(zero_point + 128);
    if constexpr (input_bytes == 1) {
      std::memset(band, raised, inputs);
    } else {
      for (std::size_t i = 0; i < inputs; ++i) std::memcpy(band + 2 * i, &raised, 2);
    }
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8::native
TAUTNN_END_INTRINSICS
#endif
