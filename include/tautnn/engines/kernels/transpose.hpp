// Transposing a block of a matrix, so that a product can read it in rows.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "tautnn/engines/kernels/shuffles.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Transposes a square of as many rows as `V` has lanes, by swapping ever larger blocks across the
/// diagonal.
template <class V, class T>
TAUTNN_INLINE void transpose_square(const T* from, std::size_t from_stride, T* to,
                                    std::size_t to_stride) {
  constexpr std::size_t side = lane_count<V>;
  V rows[side];
  TAUTNN_UNROLL_LOOP
  for (std::size_t i = 0; i < side; ++i) rows[i] = load<V>(from + i * from_stride);
  unroll<std::countr_zero(side)>([&](auto round) TAUTNN_LAMBDA {
    constexpr std::size_t block = std::size_t{1} << round;
    TAUTNN_UNROLL_LOOP
    for (std::size_t pair = 0; pair < side / 2; ++pair) {
      const std::size_t i = pair + pair / block * block;
      const V upper = rows[i], lower = rows[i + block];
      rows[i] = blocks_in_turn<block, 0>(upper, lower);
      rows[i + block] = blocks_in_turn<block, 1>(upper, lower);
    }
  });
  TAUTNN_UNROLL_LOOP
  for (std::size_t i = 0; i < side; ++i) store_to(to + i * to_stride, rows[i]);
}

/// The side of the largest squares that cover a matrix with little overlap.
template <class T>
constexpr std::size_t square_side(std::size_t rows, std::size_t columns) {
  std::size_t side = native_lanes<T>;
  const auto covered = [&] {
    return detail::round_up(rows, side) * detail::round_up(columns, side);
  };
  while (side > 16 / sizeof(T) &&
         (side > rows || side > columns || 3 * covered() > 4 * rows * columns))
    side /= 2;
  return side;
}

/// `to[c][r] = from[r][c]`.
template <std::size_t Rows, std::size_t Columns, std::size_t FromStride, std::size_t ToStride,
          class T>
void transpose(const T* from, T* to) {
  using V = VectorFor<T, true, Index<square_side<T>(Rows, Columns)>>;
  constexpr std::size_t side = lane_count<V>;
  if constexpr (!shuffles<V> || Rows < side || Columns < side) {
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

/// The same for sizes that only run time knows. It finishes a few rows of `to` before the next.
template <class T, std::size_t Side = native_lanes<T>>
void transpose(const T* from, std::size_t from_stride, T* to, std::size_t to_stride,
               std::size_t rows, std::size_t columns) {
  using V = VectorFor<T, true, Index<Side>>;
  constexpr std::size_t side = lane_count<V>;
  if constexpr (shuffles<V>) {
    if (rows >= side && columns >= side) {
      for (std::size_t c = 0; c < columns; c += side) {
        const std::size_t column = std::min(c, columns - side);
        for (std::size_t r = 0; r < rows; r += side) {
          const std::size_t row = std::min(r, rows - side);
          transpose_square<V>(from + row * from_stride + column, from_stride,
                              to + column * to_stride + row, to_stride);
        }
      }
      return;
    }
    if constexpr (side * sizeof(T) > 16)
      return transpose<T, side / 2>(from, from_stride, to, to_stride, rows, columns);
  }
  for (std::size_t c = 0; c < columns; ++c) {
    for (std::size_t r = 0; r < rows; ++r) to[c * to_stride + r] = from[r * from_stride + c];
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
