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

/// Applies the rest of `a`'s formula, such as a bias and an activation, to a register of sums, and
/// stores `count` results.
template <class A, class V, class Count>
TAUTNN_INLINE constexpr void finish_register(const A& a, const V& sums, std::size_t row,
                                             std::size_t column, Count count) {
  const Cursor<V, Count> at{row, column, count, sums};
  at.write(a, ops::evaluate(a.formula, at));
}

/// The same for the sums of a tile, which lie in memory.
template <class V, std::size_t Rows, std::size_t Width, class A>
TAUTNN_INLINE constexpr void finish_sums(const A& a, const V* sums, std::size_t row,
                                         std::size_t column) {
  for (std::size_t r = 0; r < Rows; ++r) {
    for_each_vector<V>(Index<Width>{}, [&](std::size_t first, auto count) TAUTNN_LAMBDA {
      finish_register(a, *sums++, row + r, column + first, count);
    });
  }
}

/// Whether a tile leaves too few registers for the constants of the formula that finishes it. Even
/// a short one may have two or three.
template <class A>
constexpr bool is_crowded(std::size_t rows, std::size_t vectors) {
  const std::size_t sums = rows * vectors, in_use = sums + vectors + 1;
  if (!A::Source::cheap && Fixed<typename A::Target::Rows>) return 2 * sums > register_count;
  return !ops::is_bare_product<typename A::Source> && in_use + 2 > register_count;
}

/// Inline, g++ keeps the formula's constants in registers, and a crowded tile's sums in memory.
template <class V, std::size_t Rows, std::size_t Width, class A>
TAUTNN_NOINLINE void finish_out_of_line(A a, const V* sums, std::size_t row, std::size_t column) {
  finish_sums<V, Rows, Width>(a, sums, row, column);
}

/// A row or a column of any matrix. All products whose tiles have one size then share their code.
template <class T>
struct Strided {
  const T* data;
  std::size_t step;
};

/// `Rows` rows by `Width` elements of a product. Every layer has tiles of its own, so their loops
/// are left to the compiler to unroll, which takes half as long as a lambda for each register.
template <class V, std::size_t Rows, std::size_t Width>
struct Tile {
  using Vector = V;
  using T = math::Scalar<V>;
  static constexpr std::size_t lanes = lane_count<V>, vectors = divide_up(Width, lanes),
                               whole = Width / lanes;

  V sums[Rows][vectors];

  /// Calls `body(c, count)` for each vector of a row, and the number of its lanes that are in use.
  template <class Body>
  static TAUTNN_INLINE constexpr void across(const Body& body) {
    if constexpr (whole > 0) {
      TAUTNN_UNROLL_LOOP
      for (std::size_t c = 0; c < whole; ++c) body(c, Whole<V>{});
    }
    if constexpr (whole < vectors) body(whole, Index<Width % lanes>{});
  }

  TAUTNN_INLINE constexpr void clear() {
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < Rows * vectors; ++i) sums[i / vectors][i % vectors] = V(T{});
  }

  /// Adds the outer product of a column and a row.
  TAUTNN_INLINE constexpr void add(Strided<T> column, Strided<T> row) {
    V factors[vectors];
    TAUTNN_UNROLL_LOOP
    for (std::size_t c = 0; c != whole; ++c) factors[c] = load<V>(row.data + c * lanes * row.step);
    if constexpr (whole < vectors)
      factors[whole] = load<V>(row.data + whole * lanes * row.step, Index<Width % lanes>{});
    TAUTNN_UNROLL_LOOP
    for (std::size_t r = 0; r < Rows; ++r) {
      const V input(column.data[r * column.step]);
      TAUTNN_UNROLL_LOOP
      for (std::size_t c = 0; c < vectors; ++c)
        sums[r][c] = math::multiply_add(input, factors[c], sums[r][c]);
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
        TAUTNN_UNROLL_LOOP
        for (std::size_t c = 0; c != whole; ++c)
          finish_register(a, sums[r][c], row + r, column + c * lanes, Whole<V>{});
        if constexpr (whole < vectors)
          finish_register(a, sums[r][whole], row + r, column + whole * lanes,
                          Index<Width % lanes>{});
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

/// Column `k` of a factor, from `row` down.
template <class F>
TAUTNN_INLINE constexpr auto column_of(const F& factor, std::size_t row, std::size_t k) {
  return Strided<typename decltype(F::matrix)::Element>{factor.matrix.data + factor.offset(row, k),
                                                        factor.offset(1, 0)};
}

template <class F>
TAUTNN_INLINE constexpr auto row_of(const F& factor, std::size_t k) {
  return Strided<typename decltype(F::matrix)::Element>{factor.matrix.data + factor.offset(k, 0),
                                                        factor.offset(0, 1)};
}

struct RowRange {
  std::size_t begin, end;
};

/// Computes as many tiles of `a`'s product as fit in `rows`, and leaves the rest there. `right`
/// starts at the tiles' column.
template <class V, std::size_t Rows, std::size_t Width, class A, class Left, class Right>
TAUTNN_INLINE constexpr void multiply_tiles(const A& a, const Left& left, const Right& right,
                                            RowRange& rows, std::size_t column) {
  // A tile with few sums splits a long inner dimension, to have more in flight.
  constexpr std::size_t vectors = divide_up(Width, lane_count<V>), sums = Rows * vectors;
  constexpr bool is_long = lane_count<V> > 1 && width_of<decltype(left.columns())> >= 16;
  constexpr std::size_t splits = is_long ? std::clamp<std::size_t>(sums_in_flight / sums, 1, 4) : 1;
  for (std::size_t& row = rows.begin; row + Rows <= rows.end; row += Rows) {
    Tile<V, Rows, Width> tiles[splits];
    TAUTNN_UNROLL_LOOP
    for (std::size_t s = 0; s < splits; ++s) tiles[s].clear();
    const std::size_t depth = left.columns(), whole = depth - depth % splits;
    for (std::size_t k = 0; k < whole; k += splits) {
      TAUTNN_UNROLL_LOOP
      for (std::size_t s = 0; s < splits; ++s)
        tiles[s].add(column_of(left, row, k + s), row_of(right, k + s));
    }
    if constexpr (splits > 1) {
      for (std::size_t k = whole; k < depth; ++k)
        tiles[0].add(column_of(left, row, k), row_of(right, k));
    }
    join_splits(tiles);
    if constexpr (is_long && is_crowded<A>(Rows, vectors)) {
      V copy[sums];
      tiles[0].copy_to(&copy[0]);
      finish_out_of_line<V, Rows, Width>(a, &copy[0], row, column);
    } else {
      tiles[0].finish(a, row, column);
    }
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
