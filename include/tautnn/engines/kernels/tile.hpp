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

/// `Rows` rows by `Width` elements of a product.
template <class V, std::size_t Rows, std::size_t Width>
struct Tile {
  using Vector = V;
  using T = math::Scalar<V>;
  static constexpr std::size_t lanes = lane_count<V>, vectors = divide_up(Width, lanes);

  /// How many lanes of vector `I` of a row are in use.
  template <std::size_t I>
  using Count = Index<std::min(lanes, Width - I * lanes)>;

  V sums[Rows][vectors];

  template <class Body>
  static TAUTNN_INLINE constexpr void for_each(const Body& body) {
    unroll<Rows * vectors>([&](auto i)
                               TAUTNN_LAMBDA { body(Index<i / vectors>{}, Index<i % vectors>{}); });
  }

  TAUTNN_INLINE constexpr void clear() {
    for_each([&](auto r, auto c) TAUTNN_LAMBDA { sums[r][c] = V(T{}); });
  }

  /// Adds the outer product of column `k` of `left` and row `k` of `right`.
  template <class Left, class Right>
  TAUTNN_INLINE constexpr void add(const Left& left, const Right& right, std::size_t k) {
    V row[vectors];
    unroll<vectors>([&](auto c) TAUTNN_LAMBDA {
      row[c] = load<V>(right.matrix.data + right.offset(k, c * lanes), Count<c>{});
    });
    for_each([&](auto r, auto c) TAUTNN_LAMBDA {
      sums[r][c] = math::multiply_add(V(left.matrix.data[left.offset(r, k)]), row[c], sums[r][c]);
    });
  }

  TAUTNN_INLINE constexpr void add(const Tile& other) {
    for_each([&](auto r, auto c) TAUTNN_LAMBDA { sums[r][c] = sums[r][c] + other.sums[r][c]; });
  }

  /// The same registers, of which only `Fewer` elements count.
  template <std::size_t Fewer>
  TAUTNN_INLINE constexpr auto first() const {
    Tile<V, Rows, Fewer> tile;
    for_each([&](auto r, auto c) TAUTNN_LAMBDA { tile.sums[r][c] = sums[r][c]; });
    return tile;
  }

  /// Applies the rest of the formula, such as a bias and an activation, and stores the result.
  template <class A>
  TAUTNN_INLINE constexpr void finish(const A& a, std::size_t row, std::size_t column) const {
    const auto finish_vector = [&](std::size_t r, std::size_t first, auto count,
                                   V sum) TAUTNN_LAMBDA {
      const Cursor<V, decltype(count)> at{row + r, column + first, count, sum};
      at.write(a, ops::evaluate(a.formula, at));
    };
    if constexpr (A::Source::cheap || Rows * vectors == 1) {
      for_each([&](auto r, auto c)
                   TAUTNN_LAMBDA { finish_vector(r, c * lanes, Count<c>{}, sums[r][c]); });
    } else {
      // A long formula is compiled once, in a loop. The copy keeps `sums` itself in registers.
      V copy[Rows][vectors];
      for_each([&](auto r, auto c) TAUTNN_LAMBDA { copy[r][c] = sums[r][c]; });
      for (std::size_t r = 0; r < Rows; ++r) {
        for_each_vector<V>(Index<Width>{}, [&](std::size_t first, auto count) TAUTNN_LAMBDA {
          finish_vector(r, first, count, copy[r][first / lanes]);
        });
      }
    }
  }
};

/// Adds all tiles into the first: pairs, then pairs of pairs.
template <class TileType, std::size_t Splits>
TAUTNN_INLINE constexpr void join_splits(TileType (&tiles)[Splits]) {
  unroll<Splits - 1>([&](auto i) TAUTNN_LAMBDA {
    constexpr std::size_t last = Splits - 1 - i;
    tiles[last & (last - 1)].add(tiles[last]);  // Its partner lacks its lowest set bit.
  });
}

/// Inline, g++ keeps a long formula's constants in registers, and the sums of a large tile in
/// memory.
template <class V, std::size_t Rows, std::size_t Width, class A>
TAUTNN_NOINLINE void finish_out_of_line(A a, const V* sums, std::size_t row, std::size_t column) {
  for (std::size_t r = 0; r < Rows; ++r) {
    for_each_vector<V>(Index<Width>{}, [&](std::size_t first, auto count) TAUTNN_LAMBDA {
      const Cursor<V, decltype(count)> at{row + r, column + first, count, *sums++};
      at.write(a, ops::evaluate(a.formula, at));
    });
  }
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
  unroll<splits>([&](auto s) TAUTNN_LAMBDA { tiles[s].clear(); });
  const std::size_t depth = left.columns(), whole = depth - depth % splits;
  for (std::size_t k = 0; k < whole; k += splits) {
    unroll<splits>([&](auto s) TAUTNN_LAMBDA { tiles[s].add(left, right, k + s); });
  }
  if constexpr (splits > 1) {
    for (std::size_t k = whole; k < depth; ++k) tiles[0].add(left, right, k);
  }
  join_splits(tiles);
  if constexpr (!A::Source::cheap && Fixed<typename A::Target::Rows> && 2 * sums > register_count &&
                is_long) {
    V copy[sums];
    tiles[0].for_each([&](auto r, auto c)
                          TAUTNN_LAMBDA { copy[r * (sums / Rows) + c] = tiles[0].sums[r][c]; });
    finish_out_of_line<V, Rows, Width>(a, &copy[0], row, column);
  } else {
    tiles[0].finish(a, row, column);
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
