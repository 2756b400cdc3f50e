// Sums and maxima of xtensor expressions, a register at a time.
//
// xt::reduce steps by the element, and keeps one running sum, which loses digits in float. These
// add in the tree of formulas/long_sums.hpp, in the kernels' order. `Long` says that there may be
// too many terms for one running sum.
#pragma once

#include <cstddef>

#include "tautnn/engines/kernels/reduce.hpp"
#include "tautnn/engines/xtensor/assign.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

struct TermsToJoin {
  template <class Strip, class E>
  TAUTNN_INLINE auto operator()(const Strip& strip, const E& formula) const {
    return as_expression(strip, formula);
  }
};

/// The registers of one row of formula `E`, joined into one.
template <class E, bool Long = true, class Join, class G, class Both>
TAUTNN_INLINE auto join_row(Join join, const G& grid, const Both& terms, std::size_t row) {
  using V = typename G::Vector;
  constexpr auto start = Join::template start<math::Scalar<V>>;
  V joined(start);
  if constexpr (G::most_whole > 0) {
    joined = kernels::fold<kernels::chains_for<V, E, Index<G::most_whole>>, V, Long>(
        join, grid.whole_registers(),
        [&](std::size_t column) TAUTNN_LAMBDA { return terms.whole.unchecked(row, column); });
  }
  if constexpr (G::may_have_edge) {
    if (const auto lanes = grid.edge_lanes(); lanes > 0)
      joined = join(kernels::keep_first(terms.edge.unchecked(row, std::size_t{0}), lanes, start),
                    joined);
  }
  return joined;
}

/// The destination of a reduction to one element a row.
template <class A>
TAUTNN_INLINE auto column_target(const A& a) {
  return target_of(grid_of<typename A::Element, false>(a.matrix.rows, Index<1>{}).whole(), a);
}

template <class Join, class A>
TAUTNN_FLATTEN inline void reduce_each_row(Join join, const A& given) {
  A a = field_by_field(given);
  auto size = ops::extents_of(a.formula);
  auto grid = grid_of<typename A::Element, false>(size.rows, size.columns);
  auto terms = grid.parts(TermsToJoin{}, a.formula);
  auto target = column_target(a);
  for (std::size_t row = 0; row < grid.rows; ++row) {
    const auto lanes = join_row<typename A::Source>(join, grid, terms, row);
    target.write(row, 0, kernels::join_lanes(join, lanes));
  }
}

template <bool Long, class A>
TAUTNN_FLATTEN inline void sum_everything(const A& given) {
  using E = typename A::Source;
  A a = field_by_field(given);
  auto size = ops::extents_of(a.formula);
  constexpr bool flat = ops::is_flat<decltype(size.rows), decltype(size.columns), E>;
  auto grid = grid_of<typename A::Element, flat>(size.rows, size.columns);
  auto terms = grid.parts(TermsToJoin{}, a.formula);
  auto sum = math::constant<typename decltype(grid)::Vector>(0);
  if constexpr (flat) {
    sum = join_row<E, Long>(ops::Sum{}, grid, terms, 0);
  } else {
    sum = ops::sum_of<Long>(size.rows, sum, [&](std::size_t row) TAUTNN_LAMBDA {
      return join_row<E>(ops::Sum{}, grid, terms, row);
    });
  }
  column_target(a).write(0, 0, math::sum_of_lanes(sum));
}

/// Sums the `Width` columns from `first` on side by side. They are enough to hide the latency, and
/// read in order they are quicker to fetch.
template <class V, std::size_t Width, bool Long, class Both, class Rows>
TAUTNN_INLINE void sum_panel(const Both& parts, Rows rows, std::size_t first) {
  using Sums = kernels::Tile<V, 1, Width>;
  const auto for_each_register = [&](const auto& visit) TAUTNN_LAMBDA {
    Sums::across([&]<class Count>(std::size_t c, Count) TAUTNN_LAMBDA {
      constexpr bool is_whole = Count::value == Sums::lanes;
      visit(detail::get<0>(parts.template part<is_whole>()), is_whole ? first / Sums::lanes + c : 0,
            c);
    });
  };
  const auto add = [](const Sums& earlier, Sums later) TAUTNN_LAMBDA {
    later.add(earlier);
    return later;
  };
  const auto sum_run = [&](std::size_t first_row, std::size_t count) TAUTNN_LAMBDA {
    Sums run;
    run.clear();
    for (std::size_t row = first_row; row < first_row + count; ++row) {
      for_each_register([&](const auto& part, std::size_t column, std::size_t c) TAUTNN_LAMBDA {
        run.sums[0][c] = run.sums[0][c] + part.expression.unchecked(row, column);
      });
    }
    return run;
  };
  Sums all = ops::join_runs<ops::terms_in_a_run, Long>(rows, add, sum_run);
  for_each_register([&](const auto& part, std::size_t column, std::size_t c)
                        TAUTNN_LAMBDA { part.target.write(0, column, all.sums[0][c]); });
}

template <bool Long, class A>
TAUTNN_FLATTEN inline void sum_each_column(const A& given) {
  using E = typename A::Source;
  using Columns = typename A::Target::Columns;
  A a = field_by_field(given);
  auto rows = ops::extents_of(a.formula).rows;
  auto grid = grid_of<typename A::Element, false>(rows, a.matrix.columns);
  auto parts = grid.parts(Statements<Products::stored>{}, a);
  using G = decltype(grid);
  using V = typename G::Vector;
  // Many rows may not fit the cache, and should be fetched once, even if they are narrow.
  if constexpr (ops::Fixed<Columns> && E::cheap && G::lanes > 1 &&
                G::most_whole >= (Long ? 2 : 4)) {
    kernels::for_each_panel<V, Columns::value, kernels::register_count / 2>(
        [&](std::size_t first, auto width)
            TAUTNN_LAMBDA { sum_panel<V, decltype(width)::value, Long>(parts, rows, first); });
  } else {
    grid.for_each_register(parts, [&](const auto& part, std::size_t column) TAUTNN_LAMBDA {
      const auto& sum = detail::get<0>(part);
      const auto term = [&](std::size_t row)
                            TAUTNN_LAMBDA { return sum.expression.unchecked(row, column); };
      constexpr std::size_t chains = kernels::chains_for<V, E, decltype(rows)>;
      sum.target.write(0, column, kernels::fold<chains, V, Long>(ops::Sum{}, rows, term));
    });
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
