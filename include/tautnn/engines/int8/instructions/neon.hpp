// The operations of portable.hpp with AArch64's NEON, with and without its dot products.
#pragma once

#include "tautnn/engines/int8/instructions/portable.hpp"

#ifdef TAUTNN_INT8_NEON
#include <arm_neon.h>

namespace tautnn::detail::inline TAUTNN_TARGET::int8::native {

/// The same four bytes in each lane.
TAUTNN_INLINE int8x16_t four_bytes(const Byte* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return vreinterpretq_s8_s32(vdupq_n_s32(word));
}

TAUTNN_INLINE int16x4_t four_halves(const Byte* bytes) {
  return vget_low_s16(vmovl_s8(vget_low_s8(four_bytes(bytes))));
}

struct Lanes {
  using Vector = int32x4_t;
  static constexpr std::size_t count = 4, chunk_bytes = 0;

  static TAUTNN_INLINE Vector everywhere(Word value) { return vdupq_n_s32(value); }
  static TAUTNN_INLINE Vector load(const Byte* words) {
    return vreinterpretq_s32_s8(vld1q_s8(words));
  }
  static TAUTNN_INLINE Vector widened(const Byte* bytes) { return vmovl_s16(four_halves(bytes)); }

  template <bool Rectified>
  static TAUTNN_INLINE Vector unshifted(Vector sum, const portable::Scale<Lanes>& scale) {
    sum += scale.bias;
    const Vector rounded = vqrdmulhq_s32(sum, scale.fraction) + scale.offset;
    return Rectified ? rounded : vsraq_n_s32(rounded, sum, 31);
  }

  static TAUTNN_INLINE void store(Byte* y, Vector value, Vector shift) {
    const int16x4_t halves = vqmovn_s32(vshlq_s32(value, -shift));
    const int8x8_t bytes = vqmovn_s16(vcombine_s16(halves, halves));
    std::memcpy(y, &bytes, count);
  }
};

struct DotOfFour : portable::PlainDot<Lanes> {
  static constexpr std::size_t depth = 4, unrolled = 4;
  static constexpr bool takes_bias = true;

  using Input = int8x16_t;
  using Weight = int8x16_t;

  static TAUTNN_INLINE Input input(const Byte* x) { return four_bytes(x); }
  static TAUTNN_INLINE Weight weight(const Byte* weights) { return vld1q_s8(weights); }
};

#ifdef __ARM_FEATURE_DOTPROD

template <WeightOrder, bool, std::size_t>
struct Dot : DotOfFour {
  static constexpr std::size_t most_sums = 24, widest = 4;
  using Sum = int32x4_t;

  static TAUTNN_INLINE Sum start(int32x4_t bias) { return bias; }
  static TAUTNN_INLINE Sum dot(Sum sum, Input x, Weight weight, bool) {
    return vdotq_s32(sum, x, weight);
  }
};

template <WeightOrder>
struct ColumnDot : DotOfFour {
  static constexpr std::size_t parts = 1, most_sums = 12;

  template <std::size_t Rows>
  static TAUTNN_INLINE int8x16_t column(const Byte* x, std::size_t pitch) {
    const auto row = [&](std::size_t r) TAUTNN_LAMBDA {
      return four_bytes(x + (r < Rows ? r : Rows - 1) * pitch);
    };
    return vzip1q_s8(vzip1q_s8(row(0), row(2)), vzip1q_s8(row(1), row(3)));
  }
  static TAUTNN_INLINE Weight weight(const Byte* step, std::size_t) { return vld1q_s8(step); }

  template <std::size_t>
  static TAUTNN_INLINE int32x4_t dot(int32x4_t sum, int8x16_t column, Weight weight, bool) {
    return vdotq_s32(sum, column, weight);
  }
};

#else

/// Each output has two lanes, which are added at the end.
template <WeightOrder, bool, std::size_t>
struct Dot : DotOfFour {
  static constexpr std::size_t most_sums = 12, widest = 2;
  struct Sum {
    int32x4_t low, high;
  };

  static TAUTNN_INLINE Sum start(int32x4_t bias) {
    return {vzip1q_s32(bias, int32x4_t{}), vzip2q_s32(bias, int32x4_t{})};
  }
  static TAUTNN_INLINE Sum dot(Sum sum, Input x, Weight weight, bool) {
    return {vpadalq_s16(sum.low, vmull_s8(vget_low_s8(x), vget_low_s8(weight))),
            vpadalq_s16(sum.high, vmull_high_s8(x, weight))};
  }
  static TAUTNN_INLINE int32x4_t result(const Sum* sums, std::size_t, std::size_t vector) {
    return vpaddq_s32(sums[vector].low, sums[vector].high);
  }
};

template <WeightOrder>
struct ColumnDot : DotOfFour {
  static constexpr std::size_t parts = 4, most_sums = 12;

  template <std::size_t>
  static TAUTNN_INLINE int16x4_t column(const Byte* x, std::size_t) {
    return four_halves(x);
  }
  static TAUTNN_INLINE int16x4_t weight(const Byte* step, std::size_t part) {
    return vmovn_s32(Lanes::load(step) << static_cast<Word>(24 - 8 * part) >> 24);
  }

  template <std::size_t>
  static TAUTNN_INLINE int32x4_t dot(int32x4_t sum, int16x4_t column, int16x4_t weight, bool) {
    return vmlal_s16(sum, column, weight);
  }
};

#endif

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8::native
#endif
