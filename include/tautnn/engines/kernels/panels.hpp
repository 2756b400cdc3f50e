// Cutting a product into panels of columns, and panels into tiles, by sizes and register counts.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/kernels/tile.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// One of `count` equal shares of a product's rows. Threads take one each.
struct Share {
  std::size_t index = 0, count = 1;
};

/// All of a product, known at compile time.
struct Everything {
  static constexpr std::size_t index = 0, count = 1;
};

/// Shares end on whole tiles of `height` rows, so the number of threads does not change the
/// results.
TAUTNN_INLINE constexpr RowRange rows_of(auto share, std::size_t rows, std::size_t height) {
  const std::size_t tiles = rows / height, next = share.index + 1;
  return {tiles * share.index / share.count * height,
          next == share.count ? rows : tiles * next / share.count * height};
}

template <class F>
TAUTNN_INLINE constexpr F starting_at(F factor, std::size_t row, std::size_t column) {
  factor.matrix.data += factor.offset(row, column);
  return factor;
}

/// The most vectors across a tile, for a result of `columns` columns.
template <class V>
constexpr std::size_t widest_tile(std::size_t columns) {
  if (TAUTNN_SMALL_CODE) return 1;
  if (lane_count<V> == 1) return 4;
  if (register_count == 32) return 5;
  // Without FMA there is seldom a load that broadcasts, so an element should serve more vectors.
  if (multiplies_apart) return 3;
  // Three take all 16 registers, and the compiler often wants one for itself.
  return divide_up(columns, lane_count<V>) == 3 ? 3 : 2;
}

/// The most rows of a tile that is `vectors` across. It also holds a row of the right side and an
/// element of the left. Where a product takes a register too, g++ needs yet another.
template <class V>
constexpr std::size_t tallest_tile(std::size_t vectors) {
  if (TAUTNN_SMALL_CODE) return 1;
  if (lane_count<V> == 1) return 2;
  constexpr std::size_t spare = multiplies_apart ? 3 : 1;
  return std::clamp<std::size_t>((register_count - vectors - spare) / vectors, 1, sums_in_flight);
}

/// All rows of `Width` columns of the product.
template <class V, std::size_t Width, class A, class Left, class Right>
TAUTNN_INLINE_LATE constexpr void multiply_panel(const A& a, const Left& left, const Right& right,
                                                 std::size_t column, auto share) {
  using Rows = typename A::Target::Rows;
  constexpr std::size_t vectors = divide_up(Width, lane_count<V>),
                        tallest = tallest_tile<V>(vectors);
  constexpr std::size_t height = balanced(Fixed<Rows> ? width_of<Rows> : tallest, tallest);
  RowRange rows = rows_of(share, a.matrix.rows, height);
  multiply_tiles<V, height, Width>(a, left, right, rows, column);
  if constexpr (Fixed<Rows>) {
    if constexpr (Rows::value % height != 0)
      multiply_tiles<V, Rows::value % height, Width>(a, left, right, rows, column);
  } else {
    if constexpr (tallest > 2) multiply_tiles<V, 2, Width>(a, left, right, rows, column);
    if constexpr (tallest > 1) multiply_tiles<V, 1, Width>(a, left, right, rows, column);
  }
}

/// Calls `body(first, Index<width>)` for panels of at most `Vectors` vectors that cover `Columns`.
template <class V, std::size_t Columns, std::size_t Vectors, class Body>
TAUTNN_INLINE constexpr void for_each_panel(const Body& body) {
  constexpr std::size_t lanes = lane_count<V>;
  constexpr std::size_t width = balanced(divide_up(Columns, lanes), Vectors) * lanes;
  constexpr std::size_t whole = Columns - Columns % width;
  if constexpr (whole > 0) {
    for (std::size_t first = 0; first < whole; first += width) body(first, Index<width>{});
  }
  if constexpr (whole < Columns) body(whole, Index<Columns - whole>{});
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
