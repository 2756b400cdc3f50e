// The operations of portable.hpp with AVX-512 VNNI, on registers of 8 or 16 words.
#pragma once

#include <type_traits>

#include "tautnn/engines/int8/instructions/x86.hpp"

#ifdef TAUTNN_INT8_VNNI
TAUTNN_BEGIN_INTRINSICS
namespace tautnn::detail::inline TAUTNN_TARGET::int8::native {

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
struct DotOfFour : UnsignedDot<X86Lanes<Order.lanes>> {
  using Lanes = X86Lanes<Order.lanes>;
  static constexpr std::size_t depth = 4, most_sums = 24, widest = Pixels == 1 ? 8 : 4,
                               unrolled = 4;

  using Sum = typename Lanes::Vector;
  using Input = Sum;
  using Weight = Sum;

  static TAUTNN_INLINE Sum start(Sum bias) { return bias; }
  static TAUTNN_INLINE Input input(const Byte* x) { return Lanes::everywhere(load_as<Word>(x)); }
  static TAUTNN_INLINE Weight weight(const Byte* weights) {
    Weight loaded = Lanes::load(weights);
    if (Pixels > 1) __asm__("" : "+v"(loaded));  // Or each use would load it again.
    return loaded;
  }
  static TAUTNN_INLINE Sum dot(Sum sum, Input x, Weight weight, bool) {
    return add_four_products(sum, x, weight);
  }
};

/// With one pixel and few outputs, each step would wait for the last. So four sums take turns.
template <WeightOrder Order>
struct DotInTurns : DotOfFour<Order, 1> {
  using Vector = typename X86Lanes<Order.lanes>::Vector;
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
struct ColumnDot : UnsignedDot<X86Lanes<Order.lanes>> {
  using Lanes = X86Lanes<Order.lanes>;
  using Vector = typename Lanes::Vector;
  static constexpr std::size_t parts = 1, most_sums = 12;

  /// Each row fills a quarter of the register, and a transposition gives each lane its four bytes.
  template <std::size_t Rows>
  static TAUTNN_INLINE Vector column(const Byte* x, std::size_t pitch) {
    if constexpr (Order.lanes == 16) {
      __m512i rows = _mm512_broadcast_i32x4(load_as<__m128i>(x));
      TAUTNN_UNROLL_LOOP
      for (std::size_t r = 1; r < Rows; ++r) {
        rows = _mm512_mask_broadcast_i32x4(rows, static_cast<__mmask16>(0xF << 4 * r),
                                           load_as<__m128i>(x + r * pitch));
      }
      return transposed(Vector(rows));
    } else {
      __m256i rows = _mm256_set1_epi64x(load_as<long long>(x));
      TAUTNN_UNROLL_LOOP
      for (std::size_t r = 1; r < Rows; ++r) {
        rows = _mm256_mask_blend_epi64(static_cast<__mmask8>(1 << r), rows,
                                       _mm256_set1_epi64x(load_as<long long>(x + r * pitch)));
      }
      return transposed(Vector(rows));
    }
  }

  static TAUTNN_INLINE Vector weight(const Byte* step, std::size_t) { return Lanes::load(step); }

  template <std::size_t>
  static TAUTNN_INLINE Vector dot(Vector sum, Vector column, Vector weight, bool) {
    return add_four_products(sum, column, weight);
  }

 private:
  static TAUTNN_INLINE Vector transposed(Vector rows) {
    constexpr auto count = static_cast<Word>(Order.lanes);
    const Vector lane = Lanes::numbered();
#ifdef __AVX512VBMI__
    const Vector from = lane * 0x01010101 + count * 0x03020100;
    if constexpr (count == 16)
      return Vector(_mm512_permutexvar_epi8(__m512i(from), __m512i(rows)));
    else
      return Vector(_mm256_permutexvar_epi8(__m256i(from), __m256i(rows)));
#else
    const Vector words = lane % 4 * (count / 4) + lane / 4;
    const Vector bytes = lane % 4 * 0x01010101 + 0x0C080400;
    if constexpr (count == 16) {
      return Vector(_mm512_shuffle_epi8(_mm512_permutexvar_epi32(__m512i(words), __m512i(rows)),
                                        __m512i(bytes)));
    } else {
      return Vector(_mm256_shuffle_epi8(_mm256_permutexvar_epi32(__m256i(words), __m256i(rows)),
                                        __m256i(bytes)));
    }
#endif
  }
};

using Lanes = X86Lanes<16>;

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8::native
TAUTNN_END_INTRINSICS
#endif
