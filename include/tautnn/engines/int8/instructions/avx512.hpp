// The operations of portable.hpp with AVX-512 VNNI, on registers of 8 or 16 words.
#pragma once

#include <type_traits>

#include "tautnn/engines/int8/instructions/avx2.hpp"

#ifdef TAUTNN_INT8_VNNI
TAUTNN_BEGIN_INTRINSICS
namespace tautnn::detail::inline TAUTNN_TARGET::int8::native {

struct Avx512 {
  using Bits = __m512i;

  static TAUTNN_INLINE Bits widened(const Byte* bytes) {
    return _mm512_cvtepi8_epi32(load_as<__m128i>(bytes));
  }
  static TAUTNN_INLINE Bits odd_lanes(Bits x) { return _mm512_shuffle_epi32(x, _MM_PERM_DDBB); }
  static TAUTNN_INLINE Bits products(Bits a, Bits b) { return _mm512_mul_epu32(a, b); }
  static TAUTNN_INLINE Bits high_words(Bits even, Bits odd) {
    return _mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB);
  }
  static TAUTNN_INLINE __m128i narrowed(Bits x) { return _mm512_cvtsepi32_epi8(x); }
};

struct HalfAvx512 : Avx2 {
  static TAUTNN_INLINE Bits high_words(Bits even, Bits odd) {
    return _mm256_mask_shuffle_epi32(odd, 0x55, even, _MM_PERM_DDBB);
  }
  static TAUTNN_INLINE __m128i narrowed(Bits x) { return _mm256_cvtsepi32_epi8(x); }
};

template <std::size_t Count>
using LanesOf = X86Lanes<std::conditional_t<Count == 16, Avx512, HalfAvx512>>;

/// Or a compiler would load a register again for each use, or find a slower way to shuffle by it.
template <class V>
TAUTNN_INLINE V hidden(V value) {
  __asm__("" : "+v"(value));
  return value;
}

/// Adds four products of unsigned inputs and signed weights to each lane.
template <class V>
TAUTNN_INLINE V add_four_products(V sum, V x, V weights) {
#ifdef __clang__
  if constexpr (sizeof(V) == 64)
    return V(_mm512_dpbusd_epi32(__m512i(sum), __m512i(x), __m512i(weights)));
  else
    return V(_mm256_dpbusd_epi32(__m256i(sum), __m256i(x), __m256i(weights)));
#else
  // With its intrinsic, g++ 12 copies each sum to another register and back.
  __asm__("vpdpbusd {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(x), "vm"(weights));
  return sum;
#endif
}

template <WeightOrder Order, std::size_t Pixels>
struct DotOfFour : UnsignedDot<LanesOf<Order.lanes>, std::uint8_t, 64> {
  using Lanes = LanesOf<Order.lanes>;
  /// While the processor requantises a small tile, it can already start on the next.
  static constexpr std::size_t depth = 4, most_sums = Pixels <= 12 ? 24 : 12,
                               widest = Pixels == 1 ? 8 : 2, unrolled = Pixels == 1 ? 4 : 16;

  using Sum = typename Lanes::Vector;
  using Input = Sum;
  using Weight = Sum;

  static TAUTNN_INLINE Sum start(Sum bias) { return bias; }
  static TAUTNN_INLINE Input input(const Byte* x) { return Lanes::everywhere(load_as<Word>(x)); }
  static TAUTNN_INLINE Weight weight(const Byte* weights) {
    return Pixels > 1 ? hidden(Lanes::load(weights)) : Lanes::load(weights);
  }
  static TAUTNN_INLINE Sum dot(Sum sum, Input x, Weight weight, bool) {
    return add_four_products(sum, x, weight);
  }
};

/// With one pixel and few outputs, each step would wait for the last. So four sums take turns.
template <WeightOrder Order>
struct DotInTurns : DotOfFour<Order, 1> {
  using Vector = typename LanesOf<Order.lanes>::Vector;
  struct Sum {
    Vector each[4];
  };

  static TAUTNN_INLINE Sum start(Vector bias) { return {{bias}}; }
  static TAUTNN_INLINE Sum dot(Sum sum, Vector x, Vector weight, bool) {
    return {{sum.each[1], sum.each[2], sum.each[3], add_four_products(sum.each[0], x, weight)}};
  }
  static TAUTNN_INLINE Vector result(const Sum* sums, std::size_t, std::size_t vector) {
    const auto each = [&](std::size_t i) TAUTNN_LAMBDA {
      return typename Register<std::uint32_t, Order.lanes>::Type(sums[vector].each[i]);
    };
    return Vector(each(0) + each(1) + (each(2) + each(3)));
  }
};

template <WeightOrder Order, bool, std::size_t Pixels>
using Dot = std::conditional_t<(Pixels == 1 && Order.blocks <= 2 && Order.steps >= 16),
                               DotInTurns<Order>, DotOfFour<Order, Pixels>>;

template <WeightOrder Order>
struct ColumnDot : UnsignedDot<LanesOf<Order.lanes>, std::uint8_t, 64> {
  using Lanes = LanesOf<Order.lanes>;
  using Vector = typename Lanes::Vector;
  static constexpr std::size_t parts = 1, most_sums = 16;

  /// Two registers hold two rows each, and a transposition gives each lane its four bytes.
  template <std::size_t Rows>
  static TAUTNN_INLINE Vector column(const Byte* x, std::size_t pitch) {
    const Vector upper = two_rows<(Rows > 1)>(x, pitch);
    if constexpr (Rows <= 2) return transposed(upper, upper);
    return transposed(upper, two_rows<(Rows > 3)>(x + 2 * pitch, pitch));
  }

  static TAUTNN_INLINE Vector weight(const Byte* step, std::size_t) { return Lanes::load(step); }

  template <std::size_t>
  static TAUTNN_INLINE Vector dot(Vector sum, Vector column, Vector weight, bool) {
    return add_four_products(sum, column, weight);
  }

 private:
  template <bool Both>
  static TAUTNN_INLINE Vector two_rows(const Byte* x, std::size_t pitch) {
    if constexpr (Order.lanes == 16) {
      const __m256i first = _mm256_zextsi128_si256(load_as<__m128i>(x));
      return Vector(_mm512_zextsi256_si512(
          Both ? _mm256_inserti128_si256(first, load_as<__m128i>(x + pitch), 1) : first));
    } else {
      const auto row = [](const Byte* at)
                           TAUTNN_LAMBDA { return _mm256_set1_epi64x(load_as<long long>(at)); };
      return Vector(Both ? _mm256_blend_epi32(row(x), row(x + pitch), 0x0C) : row(x));
    }
  }

  static TAUTNN_INLINE Vector transposed(Vector upper, Vector lower) {
    constexpr auto count = static_cast<Word>(Order.lanes);
    const Vector lane = Lanes::numbered();
#ifdef __AVX512VBMI__
    const Vector from = hidden(lane * 0x01010101 + count * 0x05040100);
    if constexpr (count == 16)
      return Vector(_mm512_permutex2var_epi8(__m512i(upper), __m512i(from), __m512i(lower)));
    else
      return Vector(_mm256_permutex2var_epi8(__m256i(upper), __m256i(from), __m256i(lower)));
#else
    const Vector words = hidden(lane % 2 * (count / 4) + lane % 4 / 2 * count + lane / 4);
    const Vector bytes = lane % 4 * 0x01010101 + 0x0C080400;
    if constexpr (count == 16) {
      return Vector(_mm512_shuffle_epi8(
          _mm512_permutex2var_epi32(__m512i(upper), __m512i(words), __m512i(lower)),
          __m512i(bytes)));
    } else {
      return Vector(_mm256_shuffle_epi8(
          _mm256_permutex2var_epi32(__m256i(upper), __m256i(words), __m256i(lower)),
          __m256i(bytes)));
    }
#endif
  }
};

using Lanes = LanesOf<16>;

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8::native
TAUTNN_END_INTRINSICS
#endif
