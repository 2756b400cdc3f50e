// Gathers that reduce runs of rows, and their reverses.
#pragma once

#include <cstddef>

#include "tautnn/formulas/long_sums.hpp"
#include "tautnn/math/lanes.hpp"

namespace tautnn::detail {

/// Each result stands for `count` rows that are `gap` apart.
template <class Count, class Gap = Index<1>>
struct Runs {
  Count count{};
  Gap gap{};

  TAUTNN_FN std::size_t row(std::size_t result, std::size_t i) const {
    return (result / gap * count + i) * gap + result % gap;
  }

  TAUTNN_FN std::size_t result_of(std::size_t row) const {
    return row / (count * gap) * gap + row % gap;
  }

  template <bool Averages, class V>
  TAUTNN_FN V shared(V x) const {
    return Averages ? x / math::constant<V>(std::size_t{count}) : x;
  }
};

template <class R, bool Averages>
struct SumOfRun {
  R runs;

  TAUTNN_FN auto operator()(std::size_t result, std::size_t, auto x) const {
    const std::size_t first = runs.row(result, 0);
    return runs.template shared<Averages>(
        ops::sum_of(runs.count, x.zero(),
                    [&](std::size_t i) TAUTNN_LAMBDA { return x(first + i * runs.gap); }));
  }
};

template <class R, bool Averages>
struct SpreadOverRun {
  R runs;

  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto gradient) const {
    return runs.template shared<Averages>(gradient(runs.result_of(row)));
  }
};

/// The largest value or, with `Where`, its first position. NaN counts as the largest.
template <class R, bool Where>
struct LargestInRun {
  R runs;

  TAUTNN_FN auto operator()(std::size_t result, std::size_t, auto x) const {
    using V = decltype(x.zero());
    V best = x(runs.row(result, 0)), where = x.zero();
    for (std::size_t i = 1; i < runs.count; ++i) {
      const V value = x(runs.row(result, i));
      const V next = math::nan_or(best, math::at_least(value, best));
      const V moved = math::select(value <= best, where, math::constant<V>(i));
      where = math::select(math::nan_or(best, V(0)) == V(0), moved, where);
      best = next;
    }
    return Where ? where : best;
  }
};

/// How many elements of a run equal its `largest`.
template <class R>
struct CountInRun {
  R runs;

  TAUTNN_FN auto operator()(std::size_t result, std::size_t, auto x, auto largest) const {
    using V = decltype(x.zero());
    return ops::sum_of(runs.count, V(0), [&](std::size_t i) TAUTNN_LAMBDA {
      return math::select(x(runs.row(result, i)) == largest(result), V(1), V(0));
    });
  }
};

template <class R>
struct ToLargestInRun {
  R runs;

  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto x, auto largest, auto shares) const {
    const std::size_t result = runs.result_of(row);
    return math::select(x(row) == largest(result), shares(result), x.zero());
  }
};

}  // namespace tautnn::detail
