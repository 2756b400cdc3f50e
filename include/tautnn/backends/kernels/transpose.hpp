// Transposing a block of a matrix, so that a product can read it in rows.
#pragma once

#include <cstddef>

#include "tautnn/backends/kernels/registers.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Transposes a square of as many rows as `V` has lanes, by rounds of interleaving.
template <class V, class T>
TAUTNN_INLINE void transpose_square(const T* from, std::size_t from_stride, T* to,
                                    std::size_t to_stride) {
  constexpr std::size_t side = lane_count<V>;
  V rows[side];
  unroll<side>([&](auto i) TAUTNN_LAMBDA { rows[i] = load<V>(from + i * from_stride); });
  unroll<side / 2>([&](auto) TAUTNN_LAMBDA {
    V mixed[side];
    unroll<side / 2>([&](auto i) TAUTNN_LAMBDA {
      mixed[2 * i] = zip_lo(rows[i], rows[i + side / 2]);
      mixed[2 * i + 1] = zip_hi(rows[i], rows[i + side / 2]);
    });
    unroll<side>([&](auto i) TAUTNN_LAMBDA { rows[i] = mixed[i]; });
  });
  unroll<side>([&](auto i) TAUTNN_LAMBDA { store_to(to + i * to_stride, rows[i]); });
}

/// `to[c][r] = from[r][c]`.
template <std::size_t Rows, std::size_t Columns, std::size_t FromStride, std::size_t ToStride,
          class T>
void transpose(const T* from, T* to) {
  using V = VectorFor<T, true, Index<16 / sizeof(T)>>;
  constexpr std::size_t side = lane_count<V>;
  if constexpr (side == 1 || Rows < side || Columns < side) {
    for (std::size_t c = 0; c < Columns; ++c) {
      for (std::size_t r = 0; r < Rows; ++r) to[c * ToStride + r] = from[r * FromStride + c];
    }
  } else {
    // The last square of each direction overlaps the one before it.
    for (std::size_t r = 0; r < Rows; r += side) {
      const std::size_t row = r + side > Rows ? Rows - side : r;
      for (std::size_t c = 0; c < Columns; c += side) {
        const std::size_t column = c + side > Columns ? Columns - side : c;
        transpose_square<V>(from + row * FromStride + column, FromStride,
                            to + column * ToStride + row, ToStride);
      }
    }
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
