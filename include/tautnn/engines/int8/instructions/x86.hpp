// What the int8 operations of SSE2, AVX2 and AVX-512 share: requantising, and unsigned inputs.
#pragma once

#include <limits>
#include <utility>

#include "tautnn/engines/int8/instructions/portable.hpp"

#if defined(TAUTNN_INT8_SSE2) || defined(TAUTNN_INT8_AVX2) || defined(TAUTNN_INT8_VNNI)
#include <emmintrin.h>

namespace tautnn::detail::inline TAUTNN_TARGET::int8::native {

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

/// The instructions `I` on registers of `I::Bits` give `widened` bytes, the `odd_lanes` in the even
/// ones' places, the `products` of even lanes, their `high_words`, and the lanes `narrowed` to
/// bytes.
template <class I, std::size_t Count = sizeof(typename I::Bits) / sizeof(Word)>
struct X86Lanes {
  using Vector = typename Register<Word, Count>::Type;
  static constexpr std::size_t count = Count, chunk_bytes = 0;

  static TAUTNN_INLINE Vector everywhere(Word value) { return Vector{} + value; }
  static TAUTNN_INLINE Vector load(const Byte* words) { return load_as<Vector>(words); }

  static TAUTNN_INLINE Vector numbered() {
    return []<Word... N>(std::integer_sequence<Word, N...>)
               TAUTNN_LAMBDA { return Vector{N...}; }(std::make_integer_sequence<Word, Count>{});
  }

  static TAUTNN_INLINE Vector widened(const Byte* bytes) { return Vector(I::widened(bytes)); }

  /// The sum plus 2^31 and twice the fraction are unsigned, and the high word of their product is
  /// too large by the fraction. Products have 64 bits, so the even and the odd lanes take turns.
  template <bool Rectified>
  static TAUTNN_INLINE Vector unshifted(Vector sum, const portable::Scale<X86Lanes>& scale) {
    const Unsigned raised = Unsigned(sum) + (Unsigned(scale.bias) ^ 0x80000000U);
    const Unsigned doubled = Unsigned(scale.fraction) << 1;
    const auto offsets = Pairs(Unsigned(scale.offset) - Unsigned(scale.fraction) - !Rectified);
    const Pairs half = Pairs{} + 0x80000000U;
    const Pairs even = Pairs(I::products(Bits(raised), Bits(doubled))) + (offsets << 32 | half);
    const Pairs odd = Pairs(I::products(I::odd_lanes(Bits(raised)), I::odd_lanes(Bits(doubled)))) +
                      ((offsets & ~std::uint64_t{0xFFFFFFFF}) | half);
    const auto rounded = Vector(I::high_words(Bits(even), Bits(odd)));
    return Rectified ? rounded : rounded + Vector(raised >> 31);
  }

  static TAUTNN_INLINE void store(Byte* y, Vector value, Vector shift) {
    const __m128i bytes = I::narrowed(Bits(value >> shift));
    std::memcpy(y, &bytes, Count);
  }

 private:
  using Unsigned = typename Register<std::uint32_t, Count>::Type;
  using Pairs = typename Register<std::uint64_t, Count / 2>::Type;

  using Bits = typename I::Bits;
};

/// A band of `Element`s that are the inputs plus 128.
template <class L, class Element = std::uint8_t,
          std::size_t Widest = 4 * L::count / sizeof(Element)>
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
  template <std::size_t Chunk = Widest, class Source>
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
#endif
