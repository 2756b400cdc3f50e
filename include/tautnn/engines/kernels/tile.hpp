// The heart of a matrix product: a block of the result, kept in registers from start to finish.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/kernels/map.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// The size of the fewest equal pieces, each at most `limit`, that cover `size`.
constexpr std::size_t balanced(std::size_t size, std::size_t limit) {
  return divide_up(size, divide_up(size, limit));
}

/// Two multiply-add units with a latency of four cycles need this many independent sums.
inline constexpr std::size_t sums_in_flight = 8;

/// Applies the rest of `a`'s formula to the sums of a tile, which lie in memory, and stores them.
template <class V, std::size_t Rows, std::size_t Width, class A>
TAUTNN_INLINE constexpr void finish_sums(const A& a, const V* sums, std::size_t row,
                                         std::size_t column) {
  for (std::size_t r = 0; r < Rows; ++r) {
    for_each_vector<V>(Index<Width>{}, [&](std::size_t first, auto count) TAUTNN_LAMBDA {
      const Cursor<V, decltype(count)> at{row + r, column + first, count, *sums++};
      at.write(a, ops::evaluate(a.formula, at));
    });
  }
}

/// Inline, g++ keeps a long formula's constants in registers, and the sums of a large tile in
/// memory.
template <class V, std::size_t Rows, std::size_t Width, class A>
TAUTNN_NOINLINE void finish_out_of_line(A a, const V* sums, std::size_t row, std::size_t column) {
  finish_sums<V, Rows, Width>(a, sums, row, column);
}

/// `Rows` rows by `Width` elements of a product. Every layer has tiles of its own, so their loops
/// are left to the compiler to unroll, which takes half as long as a lambda for each register.
template <class V, std::size_t Rows, std::size_t Width>
struct Tile {
  using Vector = V;
  using T = math::Scalar<V>;
  static constexpr std::size_t lanes = lane_count<V>, vectors = divide_up(Width, lanes);

  V sums[Rows][vectors];

  /// Calls `body(c, count)` for each vector of a row, and the number of its lanes that are in use.
  template <class Body>
  static TAUTNN_INLINE constexpr void across(const Body& body) {
    if constexpr (Width >= lanes) {
      TAUTNN_UNROLL_LOOP
      for (std::size_t c = 0; c < Width / lanes; ++c) body(c, Whole<V>{});
    }
    if constexpr (Width % lanes != 0) body(vectors - 1, Index<Width % lanes>{});
  }

  TAUTNN_INLINE constexpr void clear() {
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < Rows * vectors; ++i) sums[i / vectors][i % vectors] = V(T{});
  }

  /// Adds the outer product of column `k` of `left` and row `k` of `right`.
  template <class Left, class Right>
  TAUTNN_INLINE constexpr void add(const Left& left, const Right& right, std::size_t k) {
    V row[vectors];
    across([&](std::size_t c, auto count) TAUTNN_LAMBDA {
      row[c] = load<V>(right.matrix.data + right.offset(k, c * lanes), count);
    });
    TAUTNN_UNROLL_LOOP
    for (std::size_t r = 0; r < Rows; ++r) {
      const V input(left.matrix.data[left.offset(r, k)]);
      TAUTNN_UNROLL_LOOP
      for (std::size_t c = 0; c < vectors; ++c)
        sums[r][c] = math::multiply_add(input, row[c], sums[r][c]);
    }
  }

  TAUTNN_INLINE constexpr void add(const Tile& other) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < Rows * vectors; ++i)
      sums[i / vectors][i % vectors] =
          sums[i / vectors][i % vectors] + other.sums[i / vectors][i % vectors];
  }

  /// Copies the registers, row by row.
  TAUTNN_INLINE constexpr void copy_to(V* to) const {
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < Rows * vectors; ++i) to[i] = sums[i / vectors][i % vectors];
  }

  /// Applies the rest of the formula, such as a bias and an activation, and stores the result.
  template <class A>
  TAUTNN_INLINE constexpr void finish(const A& a, std::size_t row, std::size_t column) const {
    if constexpr (A::Source::cheap || Rows * vectors == 1) {
      TAUTNN_UNROLL_LOOP
      for (std::size_t r = 0; r < Rows; ++r) {
        across([&](std::size_t c, auto count) TAUTNN_LAMBDA {
          const Cursor<V, decltype(count)> at{row + r, column + c * lanes, count, sums[r][c]};
          at.write(a, ops::evaluate(a.formula, at));
        });
      }
    } else {
      // A long formula is compiled once, in a loop. The copy keeps `sums` itself in registers.
      V copy[Rows * vectors];
      copy_to(&copy[0]);
      finish_sums<V, Rows, Width>(a, &copy[0], row, column);
    }
  }
};

/// Adds all tiles into the first: pairs, then pairs of pairs.
template <class TileType, std::size_t Splits>
TAUTNN_INLINE constexpr void join_splits(TileType (&tiles)[Splits]) {
  // A tile's partner has its number without the lowest set bit.
  TAUTNN_UNROLL_LOOP
  for (std::size_t last = Splits - 1; last > 0; --last) tiles[last & (last - 1)].add(tiles[last]);
}

/// Computes one tile of `a`'s product. `left` and `right` start at the tile's row and column.
template <class V, std::size_t Rows, std::size_t Width, class A, class Left, class Right>
TAUTNN_INLINE constexpr void multiply_tile(const A& a, const Left& left, const Right& right,
                                           std::size_t row, std::size_t column) {
  // A tile with few sums splits a long inner dimension, to have more in flight.
  constexpr std::size_t sums = Rows * divide_up(Width, lane_count<V>);
  constexpr bool is_long = lane_count<V> > 1 && width_of<decltype(left.columns())> >= 16;
  constexpr std::size_t splits = is_long ? std::clamp<std::size_t>(sums_in_flight / sums, 1, 4) : 1;
  Tile<V, Rows, Width> tiles[splits];
  TAUTNN_UNROLL_LOOP
  for (std::size_t s = 0; s < splits; ++s) tiles[s].clear();
  const std::size_t depth = left.columns(), whole = depth - depth % splits;
  for (std::size_t k = 0; k < whole; k += splits) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t s = 0; s < splits; ++s) tiles[s].add(left, right, k + s);
  }
  if constexpr (splits > 1) {
    for (std::size_t k = whole; k < depth; ++k) tiles[0].add(left, right, k);
  }
  join_splits(tiles);
  if constexpr (!A::Source::cheap && Fixed<typename A::Target::Rows> && 2 * sums > register_count &&
                is_long) {
    V copy[sums];
    tiles[0].copy_to(&copy[0]);
    finish_out_of_line<V, Rows, Width>(a, &copy[0], row, column);
  } else {
    tiles[0].finish(a, row, column);
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
