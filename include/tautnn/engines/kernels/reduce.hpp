// Sums and maxima.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/engines/kernels/panels.hpp"
#include "tautnn/formulas/long_sums.hpp"
#include "tautnn/formulas/primitives.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Joins `term(0)` to `term(count - 1)`, in `Chains` independent chains that hide the latency.
template <std::size_t Chains, class V, bool Long = true, class Join, class Count, class Term>
TAUTNN_INLINE constexpr V fold(Join join, Count count, const Term& term) {
  const auto run = [&](std::size_t first, std::size_t size) TAUTNN_LAMBDA {
    constexpr auto start = Join::template start<math::Scalar<V>>;
    V chains[Chains];
    TAUTNN_UNROLL_LOOP
    for (std::size_t c = 0; c < Chains; ++c) chains[c] = V(start);
    const std::size_t end = first + size, whole = end - size % Chains;
    for (std::size_t i = first; i < whole; i += Chains) {
      TAUTNN_UNROLL_LOOP
      for (std::size_t c = 0; c < Chains; ++c) chains[c] = join(term(i + c), chains[c]);
    }
    if constexpr (Chains > 1) {
      for (std::size_t i = whole; i < end; ++i) chains[0] = join(term(i), chains[0]);
      TAUTNN_UNROLL_LOOP
      for (std::size_t c = 1; c < Chains; ++c) chains[0] = join(chains[c], chains[0]);
    }
    return chains[0];
  };
  return ops::join_runs<Chains * ops::terms_in_a_run, Long>(count, join, run);
}

template <class V, class E, class Count>
inline constexpr std::size_t chains_for =
    (lane_count<V> > 1 && width_of<Count> >= 8 && E::cheap) ? 4 : 1;

template <class V, class Join>
TAUTNN_INLINE constexpr math::Scalar<V> join_lanes([[maybe_unused]] Join join, V v) {
  if constexpr (std::is_same_v<Join, ops::Sum>) {
    return math::sum_of_lanes(v);
  } else {
    math::Scalar<V> lanes[lane_count<V>];
    store_to(lanes, v);
    return fold<1, math::Scalar<V>>(join, Whole<V>{},
                                    [&](std::size_t i) TAUTNN_LAMBDA { return lanes[i]; });
  }
}

/// Joins the `size` elements of one row of `e`, down to a register.
template <bool Simd, bool Flat, bool Long = true, class Join, class E, class Size>
TAUTNN_INLINE constexpr auto reduce_to_lanes(Join join, const E& e, std::size_t row, Size size) {
  using T = typename E::Element;
  using V = VectorFor<T, Simd, Size>;
  constexpr std::size_t lanes = lane_count<V>;
  constexpr T start = Join::template start<T>;
  V joined(start);
  if constexpr (width_of<Size> >= lanes) {
    joined = fold<chains_for<V, E, Index<width_of<Size> / lanes>>, V, Long>(
        join, ops::quotient<lanes>(size), [&](std::size_t i) TAUTNN_LAMBDA {
          return ops::evaluate(e, cursor<V, Flat>(row, i * lanes, Whole<V>{}));
        });
  }
  if constexpr (width_of<Size> % lanes != 0) {
    const auto rest = ops::remainder<lanes>(size);
    if (rest > 0) {
      const V last = ops::evaluate(e, cursor<V, Flat>(row, size - rest, rest));
      joined = join(keep_first(last, rest, start), joined);
    }
  }
  return joined;
}

template <bool Simd, bool Flat, bool Long = true, class Join, class E, class Size>
TAUTNN_INLINE constexpr auto reduce_row(Join join, const E& e, std::size_t row, Size size) {
  return join_lanes(join, reduce_to_lanes<Simd, Flat, Long>(join, e, row, size));
}

template <bool Simd, class Join, class A>
constexpr void reduce_rows(Join join, const A& given) {
  A a = given;
  using T = typename A::Element;
  const auto size = ops::extents_of(a.formula);
  for (std::size_t row = 0; row < size.rows; ++row) {
    cursor<T>(row, 0, Index<1>{})
        .write(a, reduce_row<Simd, false>(join, a.formula, row, size.columns));
  }
}

template <bool Simd, bool Long, class A>
TAUTNN_INLINE constexpr void sum_all(const A& a) {
  using T = typename A::Element;
  const auto size = ops::extents_of(a.formula);
  T sum = 0;
  if constexpr (ops::is_flat<decltype(size.rows), decltype(size.columns), typename A::Source>) {
    sum =
        reduce_row<Simd, true, Long>(ops::Sum{}, a.formula, 0, ops::times(size.rows, size.columns));
  } else {
    using V = VectorFor<T, Simd, decltype(size.columns)>;
    sum =
        math::sum_of_lanes(ops::sum_of<Long>(size.rows, V(sum), [&](std::size_t row) TAUTNN_LAMBDA {
          return reduce_to_lanes<Simd, false>(ops::Sum{}, a.formula, row, size.columns);
        }));
  }
  cursor<T>(0, 0, Index<1>{}).write(a, sum);
}

template <bool Simd, bool Long, class A>
TAUTNN_INLINE constexpr void sum_each_column(const A& given) {
  A a = given;
  using Columns = typename A::Target::Columns;
  using V = VectorFor<typename A::Element, Simd, Columns>;
  if constexpr (Fixed<Columns> && A::Source::cheap && lane_count<V> > 1 &&
                width_of<Columns> >= 4 * lane_count<V>) {
    // Wide rows are enough to hide the latency, and read in order they are quicker to fetch.
    const auto rows = ops::extents_of(a.formula).rows;
    for_each_panel<V, Columns::value, register_count / 2>(
        [&](std::size_t first, auto width) TAUTNN_LAMBDA {
          using Sums = Tile<V, 1, width>;
          const auto place = [&](std::size_t row, std::size_t c, auto count) TAUTNN_LAMBDA {
            return cursor<V>(row, first + c * Sums::lanes, count);
          };
          const auto add_tiles = [](const Sums& earlier, Sums later) TAUTNN_LAMBDA {
            later.add(earlier);
            return later;
          };
          Sums tile = ops::join_runs<ops::terms_in_a_run, Long>(
              rows, add_tiles, [&](std::size_t first_row, std::size_t count) TAUTNN_LAMBDA {
                Sums run;
                run.clear();
                for (std::size_t row = first_row; row < first_row + count; ++row) {
                  Sums::across([&](std::size_t c, auto used) TAUTNN_LAMBDA {
                    run.sums[0][c] = run.sums[0][c] + ops::evaluate(a.formula, place(row, c, used));
                  });
                }
                return run;
              });
          Sums::across([&](std::size_t c, auto count)
                           TAUTNN_LAMBDA { place(0, c, count).write(a, tile.sums[0][c]); });
        });
  } else {
    const auto rows = ops::extents_of(a.formula).rows;
    constexpr std::size_t chains =
        chains_for<V, typename A::Source, std::remove_const_t<decltype(rows)>>;
    for_each_vector<V>(a.matrix.columns, [&](std::size_t first, auto count) TAUTNN_LAMBDA {
      const V sums = fold<chains, V, Long>(ops::Sum{}, rows, [&](std::size_t row) TAUTNN_LAMBDA {
        return ops::evaluate(a.formula, cursor<V>(row, first, count));
      });
      cursor<V>(0, first, count).write(a, sums);
    });
  }
}

template <class A, class Sum>
TAUTNN_NOINLINE constexpr void sum_apart(A a, Sum sum) {
  sum(a, std::true_type{});
}

/// Calls `sum(a, is_long)`. The code for many terms stays out of line, where it does not keep
/// compilers from inlining a small training step.
template <std::size_t Few, class Count, class A, class Sum>
TAUTNN_INLINE constexpr void sum_by_length([[maybe_unused]] Count terms, const A& a, Sum sum) {
  if constexpr (Fixed<Count> || TAUTNN_SMALL_CODE) {
    sum(a, std::true_type{});
  } else if (terms <= Few) {
    sum(a, std::false_type{});
  } else {
    sum_apart(a, sum);
  }
}

template <bool Simd, class A>
TAUTNN_INLINE constexpr void total(const A& a) {
  const auto size = ops::extents_of(a.formula);
  sum_by_length<2 * ops::terms_in_a_run>(ops::times(size.rows, size.columns), a,
                                         [](const A& own, auto is_long)
                                             TAUTNN_LAMBDA { sum_all<Simd, is_long>(own); });
}

template <bool Simd, class A>
TAUTNN_INLINE constexpr void sum_columns(const A& a) {
  sum_by_length<ops::terms_in_a_run>(ops::extents_of(a.formula).rows, a,
                                     [](const A& own, auto is_long)
                                         TAUTNN_LAMBDA { sum_each_column<Simd, is_long>(own); });
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
