// The few operations that the int8 kernels are made of, in plain C++ and for any order of weights.
// Each instruction set has the same three classes, and this file says what they must do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tautnn/engines/int8/numbers.hpp"
#include "tautnn/engines/int8/shapes.hpp"
#include "tautnn/support/unroll.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8::portable {

/// The fields of a register of outputs.
template <class L>
struct Scale {
  typename L::Vector bias, fraction, offset, shift;
};

/// A register of `count` words, which has C++'s arithmetic, and the quick form of requantising it.
struct Lanes {
  using Vector = Word;
  static constexpr std::size_t count = 1;

  static TAUTNN_INLINE Vector everywhere(Word value) { return value; }
  static TAUTNN_INLINE Vector load(const Byte* word) {
    return *reinterpret_cast<const Word*>(word);
  }
  static TAUTNN_INLINE Vector widened(const Byte* bytes) { return Word{*bytes}; }

  /// All but the shift. Results that are `Rectified` may round either way below the zero point.
  template <bool Rectified>
  static TAUTNN_INLINE Vector unshifted(Vector sum, const Scale<Lanes>& scale) {
    const Word biased = sum + scale.bias;
    return high_product(biased, scale.fraction) + scale.offset + (Rectified ? 0 : biased >> 31);
  }

  /// Shifts and saturates.
  static TAUTNN_INLINE void store(Byte* y, Vector value, Vector shift) {
    value >>= shift;
    *y = static_cast<Byte>(value < -128 ? -128 : value > 127 ? 127 : value);
  }

  /// The most bytes that one instruction moves, at any address. With 0, the C library moves them.
  static constexpr std::size_t chunk_bytes = 0;
};

/// Writes `chunk(i)` for whole chunks, and then `byte(i)`. The C libraries of small chips would go
/// byte by byte.
template <class L, class Chunk, class Rest>
TAUTNN_INLINE void write_bytes(Byte*& to, const Byte*& from, std::size_t size, const Chunk& chunk,
                               const Rest& byte) {
  const auto write = [&](auto count) TAUTNN_LAMBDA {
    constexpr std::size_t bytes = count * L::chunk_bytes;
    for (const Byte* const end = to + size / bytes * bytes; to != end; to += bytes, from += bytes) {
      TAUTNN_RENEW_ADDRESS(to);
      TAUTNN_RENEW_ADDRESS(from);
      TAUTNN_UNROLL_LOOP
      for (std::size_t i = 0; i < bytes; i += L::chunk_bytes) L::put(to + i, chunk(i));
    }
    size %= bytes;
  };
  write(Index<8>{});
  write(Index<1>{});
  for (; size > 0; --size, ++from) {
    TAUTNN_RENEW_ADDRESS(to);
    *to++ = byte();
  }
}

/// `to` may overlap `from`, if it starts before it.
template <class L>
TAUTNN_NOINLINE void copy_bytes(Byte* to, const Byte* from, std::size_t size) {
  if constexpr (L::chunk_bytes == 0) {
    std::memmove(to, from, size);
  } else {
    write_bytes<L>(
        to, from, size, [&](std::size_t i) TAUTNN_LAMBDA { return L::chunk(from + i); },
        [&]() TAUTNN_LAMBDA { return *from; });
  }
}

template <class L>
TAUTNN_NOINLINE void fill_bytes(Byte* to, Byte value, std::size_t size) {
  if constexpr (L::chunk_bytes == 0) {
    std::memset(to, value, size);
  } else {
    const Byte* unread = to;
    write_bytes<L>(
        to, unread, size, [chunk = L::chunk_of(value)](std::size_t) TAUTNN_LAMBDA { return chunk; },
        [&]() TAUTNN_LAMBDA { return value; });
  }
}

/// How a kernel wants its inputs in the band of lines that it works on: here, as they are.
template <class L>
struct PlainBand {
  using Lanes = L;
  static constexpr std::size_t input_bytes = 1;
  static constexpr bool converts = false;

  static TAUTNN_INLINE void stage(Byte* band, const Byte* x, std::size_t inputs) {
    copy_bytes<L>(band, x, inputs);
  }
  static TAUTNN_INLINE void pad(Byte* band, Byte zero_point, std::size_t inputs) {
    fill_bytes<L>(band, zero_point, inputs);
  }
};

/// What most dot products share.
template <class L>
struct PlainDot : PlainBand<L> {
  /// An `Input` is of this many pixels, and a `Sum` of those and this many outputs.
  static constexpr std::size_t pixels = 1, outputs = L::count;
  /// Whether the sums start from the bias. Otherwise they start from `Sum{}`.
  static constexpr bool takes_bias = false;
  /// The bits of the bias that they start with turned over, if that suits `unshifted`.
  static constexpr Word flipped = 0;
  /// Whether it has its own `gather`, and always wants a tile's inputs in a panel.
  static constexpr bool gathers = false;
  /// The bytes of an input in a panel.
  static constexpr std::size_t panel_bytes = 1;
  /// The largest offset that a load of an input can add to its pointer.
  static constexpr std::size_t farthest = ~std::size_t{0};

  /// Brings the four inputs from `x[p] + at` on to a panel that has `Depth` for each pixel.
  template <std::size_t Depth, std::size_t Pixels>
  static TAUTNN_INLINE void gather(Byte* panel, const Byte* const (&x)[Pixels], std::size_t at) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t p = 0; p < Pixels; ++p) std::memcpy(panel + p * Depth, x[p] + at, 4);
  }

  /// Register `vector` of one pixel, from the `sums` that have that pixel.
  template <class Sum>
  static TAUTNN_INLINE auto result(const Sum* sums, std::size_t /*pixel*/, std::size_t vector) {
    return sums[vector];
  }
};

/// Adds the products of `depth` inputs with their weights to the sums of a dense filter.
template <WeightOrder Order, bool Quick, std::size_t Pixels>
struct Dot : PlainDot<Lanes> {
  static constexpr std::size_t outputs = 2, depth = Order.depth;
  /// A tile has at most this many `Sum`s, and this many side by side. So many steps are unrolled.
  static constexpr std::size_t most_sums = 2, widest = 1, unrolled = 1;

  using Input = const Byte*;
  using Weight = const Byte*;
  struct Sum {
    Word each[outputs];
  };

  static TAUTNN_INLINE Input input(const Byte* x) { return x; }
  static TAUTNN_INLINE Weight weight(const Byte* weights) { return weights; }

  /// The last argument says that `sum` is `Sum{}`.
  static TAUTNN_INLINE Sum dot(Sum sum, Input x, Weight weights, bool) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t k = 0; k < depth; ++k) {
      const Word value = x[k] + Order.input_offset, low{weights[Order.byte_of(0, k)]};
      const Word high = weights[Order.byte_of(1, k)] + (Quick && Order.is_paired && low < 0);
      sum.each[0] = wrapping_sum(sum.each[0], value * low);
      sum.each[1] = wrapping_sum(sum.each[1], value * high);
    }
    return sum;
  }

  static TAUTNN_INLINE Word result(const Sum* sums, std::size_t, std::size_t vector) {
    return sums[vector / 2].each[vector % 2];
  }
};

/// The same for a depthwise filter, where each lane has inputs of its own. A step's column comes in
/// `parts`: part `p` has the rows `p`, `p + parts` and so on.
template <WeightOrder Order>
struct ColumnDot : PlainDot<Lanes> {
  static constexpr std::size_t parts = Order.depth, most_sums = 3;

  /// `Rows` inputs for each lane, which are `pitch` bytes apart.
  template <std::size_t Rows>
  static TAUTNN_INLINE Word column(const Byte* x, std::size_t /*pitch*/) {
    return *x + Order.input_offset;
  }
  static TAUTNN_INLINE Word weight(const Byte* step, std::size_t part) { return Word{step[part]}; }

  template <std::size_t Rows>
  static TAUTNN_INLINE Word dot(Word sum, Word column, Word weight, bool) {
    return wrapping_sum(sum, column * weight);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8::portable
