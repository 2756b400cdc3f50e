// Products as dot products, for a result too narrow to fill a register's lanes.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/engines/kernels/panels.hpp"
#include "tautnn/engines/kernels/reduce.hpp"
#include "tautnn/engines/kernels/shuffles.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Whether the bare product may be stored first, and the rest of the formula applied in one go.
template <class A>
inline constexpr bool finishes_apart = !ops::may_read<typename A::Source, typename A::Target>;

template <class A>
TAUTNN_INLINE constexpr void finish_apart(const A& a) {
  if constexpr (!ops::is_bare_product<typename A::Source>) map<true>(a);
}

/// One element at a time. Column c of the right side is the contiguous run at `columns + c *
/// Stride`.
template <std::size_t Stride, class A, class Left, class T>
TAUTNN_INLINE constexpr void multiply_by_dots(const A& a, const Left& left, const T* columns) {
  for (std::size_t row = 0; row < a.matrix.rows; ++row) {
    for (std::size_t column = 0; column < a.matrix.columns; ++column) {
      auto terms = ops::rows_from(left, row, std::size_t{1}) *
                   ops::matrix(columns + column * Stride, std::size_t{1}, left.columns);
      auto at = cursor<T>(row, column, Index<1>{});
      at.product = reduce_row<true, false>(ops::Sum{}, terms, 0, left.columns);
      if constexpr (finishes_apart<A>)
        at.write(ops::assignment(a.matrix, a.adds, 0), at.product);
      else
        at.write(a, ops::evaluate(a.formula, at));
    }
  }
  if constexpr (finishes_apart<A>) finish_apart(a);
}

/// Whether `multiply_by_dot_tiles` is clearly quicker than tiles across the width. Adding up the
/// lanes costs about three instructions for each result.
template <class T, std::size_t Depth, std::size_t Width>
constexpr bool suits_dot_tiles() {
  constexpr std::size_t lanes = lane_count<VectorFor<T, true, Index<Depth>>>;
  const std::size_t cost = Width * (divide_up(Depth, lanes) + 3);
  return TAUTNN_HAS_SHUFFLE && Width > 0 && 2 * Width <= lanes &&
         (Width == 1 || 4 * cost < 3 * Depth);
}

/// Lane i of the result is the sum of the lanes of `sums[i]`.
template <std::size_t Count, class V>
TAUTNN_INLINE V sum_each(V (&sums)[V::size]) {
  if constexpr (Count == 1) {
    return sums[0];
  } else {
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < Count / 2; ++i) {
      const V a = sums[i], b = sums[i + Count / 2];
      sums[i] = blocks_in_turn<Count / 2, 0>(a, b) + blocks_in_turn<Count / 2, 1>(a, b);
    }
    return sum_each<Count / 2>(sums);
  }
}

/// The last `Width` columns, a register's worth at a time, from as many whole rows as fit in it.
template <std::size_t Width, std::size_t Stride, class A, class Left, class T>
TAUTNN_INLINE void multiply_by_dot_tiles(const A& a, const Left& left, const T* columns,
                                         auto share) {
  using V = VectorFor<T, true, typename Left::Columns>;
  constexpr std::size_t height = V::size / Width, first = A::Target::Columns::value - Width;
  // A single column is finished afterwards, with the batch in the lanes.
  constexpr bool one_run = first == 0 && Width == 1 && A::Target::contiguous && finishes_apart<A> &&
                           std::is_same_v<decltype(share), Everything>;
  const auto [begin, end] = rows_of(share, a.matrix.rows, height);
  for (std::size_t row = begin; row < end; row += height) {
    const std::size_t rows = end - row < height ? end - row : height;
    V sums[V::size];
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < V::size; ++i) sums[i] = V(T{});
    for_each_vector<V>(left.columns, [&](std::size_t k, auto count) TAUTNN_LAMBDA {
      TAUTNN_UNROLL_LOOP
      for (std::size_t r = 0; r < height; ++r) {
        // A short last tile repeats its first row, and does not store the copies.
        const V x = load<V>(left.data + left.offset(r < rows ? row + r : row, k), count);
        TAUTNN_UNROLL_LOOP
        for (std::size_t c = 0; c < Width; ++c) {
          sums[r * Width + c] =
              math::multiply_add(x, load<V>(columns + c * Stride + k, count), sums[r * Width + c]);
        }
      }
    });
    const V results = sum_each<V::size>(sums);
    if constexpr (one_run) {
      auto bare = ops::assignment(a.matrix, a.adds, 0);
      if (rows == height)
        cursor<V, true>(0, row, Whole<V>{}).write(bare, results);
      else
        cursor<V, true>(0, row, rows).write(bare, results);
    } else {
      using Narrow = VectorFor<T, true, Index<Width>>;
      alignas(V) T lanes[V::size];
      store_to(&lanes[0], results);
      for (std::size_t r = 0; r < rows; ++r) {
        finish_register(a, load<Narrow>(&lanes[r * Width], Index<Width>{}), row + r, first,
                        Index<Width>{});
      }
    }
  }
  if constexpr (one_run) finish_apart(a);
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
