// Products that keep their sums in memory, so that large weights can be read in whole rows.
#pragma once

#include <cstddef>

#include "tautnn/engines/kernels/registers.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Adds to `Rows` rows of `sums` their products with `Count` rows of the weights, `gap` apart from
/// row `k` on. The inputs stay in registers while the rows go by.
template <class V, std::size_t Rows, std::size_t Count, class S, class X, class W>
TAUTNN_INLINE void add_weight_rows(S sums, X x, W weights, std::size_t k, std::size_t gap) {
  V inputs[Rows][Count];
  unroll<Rows * Count>([&](auto i) TAUTNN_LAMBDA {
    inputs[i / Count][i % Count] = V(x.data[i / Count * x.stride + k + i % Count * gap]);
  });
  for_each_vector<V>(weights.columns, [&](std::size_t column, auto count) TAUTNN_LAMBDA {
    V row[Count];
    unroll<Count>([&](auto j) TAUTNN_LAMBDA {
      row[j] = load<V>(weights.data + weights.offset(k + j * gap, column), count);
    });
    unroll<Rows>([&](auto r) TAUTNN_LAMBDA {
      auto* const place = sums.data + r * sums.stride + column;
      V sum = load<V>(place, count);
      unroll<Count>([&](auto j)
                        TAUTNN_LAMBDA { sum = math::multiply_add(inputs[r][j], row[j], sum); });
      store_to(place, sum, count);
    });
  });
}

/// Adds `x` times the weights to `Rows` rows of `sums`. It reads `Runs` runs of whole rows side by
/// side, which the processor fetches ahead better than a panel's piece of each row.
template <class V, std::size_t Rows, std::size_t Runs, class S, class X, class W>
TAUTNN_INLINE void add_all_weight_rows(S sums, X x, W weights) {
  constexpr std::size_t depth = W::Rows::value, length = depth / Runs;
  for (std::size_t k = 0; k < length; ++k)
    add_weight_rows<V, Rows, Runs>(sums, x, weights, k, length);
  for (std::size_t k = Runs * length; k < depth; ++k)
    add_weight_rows<V, Rows, 1>(sums, x, weights, k, 0);
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
