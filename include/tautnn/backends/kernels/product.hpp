// Matrix products: rules, on sizes and register counts only, for cutting one into tiles.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tautnn/backends/kernels/flat_row.hpp"
#include "tautnn/backends/kernels/reduce.hpp"
#include "tautnn/backends/kernels/tile.hpp"
#include "tautnn/backends/kernels/transpose.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// The most stack that a product uses, for a transposed copy of part of its right side.
inline constexpr std::size_t panel_bytes = 32768;

inline constexpr std::size_t depth_block = 256;

template <class F>
TAUTNN_INLINE constexpr F starting_at(F factor, std::size_t row, std::size_t column) {
  factor.matrix.data += factor.offset(row, column);
  return factor;
}

/// The most vectors across a tile.
template <class V, class Rows>
constexpr std::size_t widest_tile() {
  if (TAUTNN_SMALL_CODE) return 1;
  if (ops::is_one<Rows>) return lane_count<V> == 1 ? sums_in_flight : register_count / 2;
  if (lane_count<V> == 1) return 4;
  return register_count == 32 ? 5 : 3;
}

/// The most rows of a tile that is `vectors` across. It also holds a row of the right side and an
/// element of the left.
template <class V>
constexpr std::size_t tallest_tile(std::size_t vectors) {
  if (TAUTNN_SMALL_CODE) return 1;
  if (lane_count<V> == 1) return 2;
  return std::clamp<std::size_t>((register_count - vectors - 1) / vectors, 1, sums_in_flight);
}

/// A tile of one row has few sums, so it splits the inner dimension to have more in flight.
template <class V, class Depth>
constexpr std::size_t splits_for(std::size_t vectors) {
  if (!Fixed<Depth> || TAUTNN_SMALL_CODE) return 1;
  const std::size_t wanted = divide_up(lane_count<V> == 1 ? 4 : sums_in_flight, vectors);
  return std::clamp<std::size_t>(width_of<Depth> / 4, 1, wanted);
}

/// All rows of `Width` columns of the product.
template <class V, std::size_t Width, class A, class Left, class Right>
TAUTNN_INLINE constexpr void multiply_panel(const A& a, const Left& left, const Right& right,
                                            std::size_t column) {
  using Rows = typename A::Target::Rows;
  constexpr std::size_t vectors = divide_up(Width, lane_count<V>),
                        tallest = tallest_tile<V>(vectors);
  constexpr std::size_t splits =
      ops::is_one<Rows> ? splits_for<V, decltype(left.columns())>(vectors) : 1;
  std::size_t row = 0;
  const auto tiles_of = [&](auto height) TAUTNN_LAMBDA {
    for (; row + height <= a.matrix.rows; row += height) {
      multiply_tile<V, height, Width, splits>(a, starting_at(left, row, 0), right, row, column);
    }
  };
  if constexpr (Fixed<Rows>) {
    constexpr std::size_t height = balanced(Rows::value, tallest);
    tiles_of(Index<height>{});
    if constexpr (Rows::value % height != 0) tiles_of(Index<Rows::value % height>{});
  } else {
    tiles_of(Index<tallest>{});
    if constexpr (tallest > 2) tiles_of(Index<2>{});
    if constexpr (tallest > 1) tiles_of(Index<1>{});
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

/// Each element as a dot product, for a left side in rows and a right side in columns.
template <class A, class Left, class Right>
TAUTNN_INLINE constexpr void multiply_by_dots(const A& a, const Left& left, const Right& right) {
  using T = typename A::Element;
  const auto depth = left.columns();
  const auto bare = ops::assignment(a.matrix, a.adds, 0);
  for (std::size_t row = 0; row < a.matrix.rows; ++row) {
    for (std::size_t column = 0; column < a.matrix.columns; ++column) {
      // Both keep their row counts, which decide how their last lanes are loaded.
      const auto terms =
          ops::matrix(starting_at(left, row, 0).matrix.data, left.rows(), depth) *
          ops::matrix(starting_at(right, 0, column).matrix.data, std::size_t{1}, depth);
      cursor<T>(row, column, Index<1>{})
          .write(bare, reduce_row<true, true>(ops::Sum{}, terms, 0, depth));
    }
  }
  if constexpr (!ops::is_bare_product<typename A::Source>) map<true>(a);
}

template <bool Simd, class A>
TAUTNN_INLINE constexpr void multiply_inline(const A& a) {
  using T = typename A::Element;
  using Rows = typename A::Target::Rows;
  using Columns = typename A::Target::Columns;
  using V = VectorFor<T, Simd, Columns>;
  auto product = ops::product_in(a.formula);
  auto left = product.left;
  auto right = product.right;
  using Left = decltype(left);
  using Right = decltype(right);
  constexpr std::size_t depth = width_of<decltype(left.columns())>, widest = widest_tile<V, Rows>();
  constexpr bool simd = Simd && TAUTNN_HAS_SIMD;
  constexpr bool one_column = simd && ops::is_one<Columns> && decltype(right.matrix)::contiguous;
  constexpr bool packs = lane_count<V> > 1 && Right::transposed;
  constexpr std::size_t vectors_in_panel = panel_bytes / sizeof(V) / depth;
  static_assert(!(Left::transposed && Right::transposed),
                "tautnn: only one side can be transposed");

  if constexpr (one_column && Left::transposed && A::Target::contiguous && !ops::is_one<Rows> &&
                ops::is_bare_product<typename A::Source>) {
    // A column is also a row, and the transposed product fills the lanes.
    multiply_inline<Simd>(ops::assignment(ops::matrix(a.matrix.data, Index<1>{}, a.matrix.rows),
                                          a.adds,
                                          ops::matmul(ops::transpose(right.matrix), left.matrix)));
  } else if constexpr ((one_column && !Left::transposed) || (packs && vectors_in_panel == 0)) {
    multiply_by_dots(a, left, right);
  } else if constexpr (packs) {
    for_each_panel<V, Columns::value, std::min(widest, vectors_in_panel)>(
        [&](std::size_t first, auto width) TAUTNN_LAMBDA {
          constexpr std::size_t stride = divide_up(width, lane_count<V>) * lane_count<V>;
          alignas(V) T panel[depth * stride];
          transpose<width, depth, decltype(right.matrix.stride)::value, stride>(
              starting_at(right, 0, first).matrix.data, panel);
          multiply_panel<V, width>(
              a, left, ops::factor(ops::matrix(&panel[0], Index<depth>{}, Index<stride>{})), first);
        });
  } else {
    for_each_panel<V, Columns::value, widest>([&](std::size_t first, auto width) TAUTNN_LAMBDA {
      multiply_panel<V, width>(a, left, starting_at(right, 0, first), first);
    });
  }
}

/// Out of line, so that the panels of different products never share a stack frame.
template <bool Simd, class A>
TAUTNN_NOINLINE constexpr void multiply_apart(const A& given) {
  const A a = given;
  const auto [left, right] = ops::product_in(a.formula);
  if constexpr (!Fixed<decltype(left.columns())> && ops::is_bare_product<typename A::Source>) {
    // A weight's gradient sums over the batch. Each block of it stays in cache for all tiles.
    for (std::size_t first = 0; first < right.matrix.rows; first += depth_block) {
      const std::size_t count =
          right.matrix.rows - first < depth_block ? right.matrix.rows - first : depth_block;
      multiply_inline<Simd>(
          ops::assignment(a.matrix, a.adding() || first > 0,
                          ops::matmul(ops::transpose(ops::rows(left.matrix, first, count)),
                                      ops::rows(right.matrix, first, count))));
    }
  } else {
    multiply_inline<Simd>(a);
  }
}

template <bool Simd, class A>
TAUTNN_INLINE constexpr void multiply(const A& a) {
  using P = decltype(ops::product_in(a.formula));
  if constexpr (!ops::is_one<typename A::Target::Rows>) {
    multiply_apart<Simd>(a);
  } else if constexpr (Simd && is_flat_row<P>) {
    multiply_flat_row(a, ops::product_in(a.formula));
  } else {
    multiply_inline<Simd>(a);
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
