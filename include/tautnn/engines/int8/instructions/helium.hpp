// The operations of portable.hpp with Helium, the vector instructions of the Cortex-M55 and M85.
#pragma once

#include "tautnn/engines/int8/instructions/portable.hpp"

#ifdef TAUTNN_INT8_HELIUM
#include <arm_mve.h>

namespace tautnn::detail::inline TAUTNN_TARGET::int8::native {

using portable::PlainDot;

/// There are eight vector registers, so instructions must stay in the order that they have here.
TAUTNN_INLINE int32x4_t in_order(int32x4_t value) {
  __asm__ volatile("" : : "w"(value));
  return value;
}

// g++ 12 copies the pointer of its intrinsics' loads to advance it, and runs out of registers.

TAUTNN_INLINE int8x16_t load_bytes(const Byte* bytes) {
  using InMemory __attribute__((may_alias, aligned(1))) = int8x16_t;
  int8x16_t loaded;
  __asm__ volatile("vldrb.8 %q0, %1"
                   : "=w"(loaded)
                   : "m"(*reinterpret_cast<const InMemory*>(bytes)));
  return loaded;
}

/// It reaches further from its pointer, but only to whole words.
template <class V>
TAUTNN_INLINE V load_words(const Byte* words) {
  using InMemory __attribute__((may_alias, aligned(4))) = int32x4_t;
  V loaded;
  __asm__ volatile("vldrw.32 %q0, %1"
                   : "=w"(loaded)
                   : "m"(*reinterpret_cast<const InMemory*>(words)));
  return loaded;
}

/// g++ 12 takes `vstrbq_s32` to write one byte, and keeps old copies of the other three. It errs in
/// the same way about `vldrbq_s32`, so no function may load with that what it has stored itself.
TAUTNN_INLINE void store_narrowing(Byte* bytes, int32x4_t lanes) {
  __asm__("vstrb.32 %q2, [%1]"
          : "=m"(*reinterpret_cast<Byte(*)[4]>(bytes))
          : "l"(bytes), "w"(lanes));
}

struct Lanes {
  using Vector = int32x4_t;
  static constexpr std::size_t count = 4;

  static TAUTNN_INLINE Vector everywhere(Word value) { return Vector{value, value, value, value}; }
  static TAUTNN_INLINE Vector load(const Byte* words) { return load_words<Vector>(words); }
  static TAUTNN_INLINE Vector widened(const Byte* bytes) { return vldrbq_s32(bytes); }

  template <bool Rectified>
  static TAUTNN_INLINE Vector unshifted(Vector sum, const portable::Scale<Lanes>& scale) {
    sum += scale.bias;
    const Vector rounded = vqrdmulhq_s32(sum, scale.fraction) + scale.offset;
    return Rectified ? rounded : rounded + vshrq_n_s32(sum, 31);
  }

  /// A shift into the top byte saturates.
  static TAUTNN_INLINE void store(Byte* y, Vector value, Vector shift) {
    store_narrowing(y, in_order(vshrq_n_s32(vqshlq_s32(value, vdupq_n_s32(24) - shift), 24)));
  }

  static constexpr std::size_t chunk_bytes = 16;
  static TAUTNN_INLINE int8x16_t chunk(const Byte* from) { return load_bytes(from); }
  static TAUTNN_INLINE int8x16_t chunk_of(Byte value) { return vdupq_n_s8(value); }
  static TAUTNN_INLINE void put(Byte* to, int8x16_t chunk) { vstrbq_s8(to, chunk); }
};

/// Two pixels by four outputs. Each sum is one of the eight even core registers.
template <WeightOrder, bool, std::size_t>
struct Dot : PlainDot<Lanes> {
  static constexpr std::size_t outputs = 1, depth = 16, most_sums = 8, widest = 4, unrolled = 8,
                               farthest = 127;

  using Input = int8x16_t;
  using Weight = int8x16_t;
  using Sum = Word;

  static TAUTNN_INLINE Input input(const Byte* x) { return load_bytes(x); }
  static TAUTNN_INLINE Weight weight(const Byte* weights) { return load_words<Weight>(weights); }

  static TAUTNN_INLINE Sum dot(Sum sum, Input x, Weight weight, bool is_zero) {
    sum = is_zero ? vmladavq_s8(x, weight) : vmladavaq_s8(sum, x, weight);
    __asm__ volatile("" : : "Te"(sum));
    return sum;
  }

  /// g++ 12 would fill the lanes one by one.
  static TAUTNN_INLINE int32x4_t result(const Sum* sums, std::size_t, std::size_t) {
    int32x4_t lanes;
    __asm__("vmov %q0[2], %q0[0], %1, %2" : "=w"(lanes) : "r"(sums[0]), "r"(sums[2]));
    __asm__("vmov %q0[3], %q0[1], %1, %2" : "+w"(lanes) : "r"(sums[1]), "r"(sums[3]));
    return lanes;
  }
};

template <WeightOrder>
struct ColumnDot : PlainDot<Lanes> {
  static constexpr std::size_t parts = 1, most_sums = 3;

  template <std::size_t>
  static TAUTNN_INLINE int32x4_t column(const Byte* x, std::size_t) {
    return in_order(Lanes::widened(x));
  }
  static TAUTNN_INLINE int32x4_t weight(const Byte* step, std::size_t) {
    return in_order(Lanes::widened(step));
  }

  template <std::size_t>
  static TAUTNN_INLINE int32x4_t dot(int32x4_t sum, int32x4_t column, int32x4_t weight, bool) {
    return in_order(sum + column * weight);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8::native
#endif
