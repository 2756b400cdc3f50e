// Sums whose rounding error does not grow with their length.
//
// One running float stops moving once it is 2^24 times its terms, and is off by percents long
// before. Compensated summation would not survive -ffast-math, so these add in a tree.
#pragma once

#include <cstddef>

#include "tautnn/formulas/matrix.hpp"

namespace tautnn::ops {

/// So many terms can go into one running sum.
inline constexpr std::size_t terms_in_a_run = 64;

/// Joins `run(first, size)` over runs of at most `Run` that cover `count`. Like the wheels of a
/// counter, each level takes 16 results of the one below, and then hands its own up.
template <std::size_t Run, bool MayBeLong = true, class Count, class Join, class RunResult>
TAUTNN_FN auto join_runs(Count count, [[maybe_unused]] Join join, const RunResult& run) {
  if constexpr (!MayBeLong || requires { requires Count::value <= Run; }) {
    return run(std::size_t{0}, count);
  } else {
    constexpr std::size_t base = 16, top = 5;
    decltype(run(std::size_t{0}, std::size_t{0})) levels[top + 1];
    for (std::size_t runs = 0;; ++runs) {
      const std::size_t left = count - runs * Run;
      const bool is_last = left <= Run;
      auto result = run(runs * Run, is_last ? left : Run);
      for (std::size_t level = 0, rest = runs;; ++level, rest /= base) {
        const std::size_t held = level == top ? rest : rest % base;
        if (held > 0) result = join(levels[level], result);
        if (is_last && held == rest) return result;
        if (is_last || (level < top && held == base - 1)) continue;
        levels[level] = result;
        break;
      }
    }
  }
}

/// The sum of `term(0)` to `term(count - 1)`, starting from `zero`.
template <bool MayBeLong = true, class Count, class V, class Term>
TAUTNN_FN V sum_of(Count count, V zero, const Term& term) {
  return join_runs<terms_in_a_run, MayBeLong>(
      count, [](V a, V b) TAUTNN_LAMBDA { return a + b; },
      [&](std::size_t first, std::size_t size) TAUTNN_LAMBDA {
        V sum = zero;
        for (std::size_t i = 0; i < size; ++i) sum = sum + term(first + i);
        return sum;
      });
}

}  // namespace tautnn::ops
