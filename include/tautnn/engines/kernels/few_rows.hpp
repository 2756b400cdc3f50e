// A few rows times large weights, which is a matter of fetching those. Tiles would read them in
// narrow strips, and BLAS would first copy them all.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/engines/kernels/product.hpp"
#include "tautnn/formulas/aliasing.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Each four rows read all the weights again, so with more than this a copy of them pays.
inline constexpr std::size_t few_rows = 12;

template <class Product, class T>
inline constexpr bool has_distant_weights = false;

template <class Left, class Right, class T>
  requires(!Fixed<typename Left::Rows> && Fixed<typename Right::Rows>)
inline constexpr bool
    has_distant_weights<ops::Product<ops::Factor<Left, false>, ops::Factor<Right, false>>, T> =
        Right::Rows::value * Right::Columns::value * sizeof(T) >= distant_bytes &&
        Right::Columns::value >= 64;

/// The sums wait in the destination, so the formula must not read that.
template <class A>
concept MayHaveFewRows =
    TAUTNN_HAS_SIMD != 0 &&
    has_distant_weights<decltype(ops::product_in(std::declval<typename A::Source>())),
                        typename A::Element> &&
    !ops::may_read<typename A::Source, typename A::Target>;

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

/// Reads the weights in a few runs of whole rows side by side, which the processor fetches ahead.
template <class A>
TAUTNN_NOINLINE void multiply_few_rows(const A& given) {
  using V = VectorFor<typename A::Element, true, typename A::Target::Columns>;
  A a = given;
  auto product = ops::product_in(a.formula);
  auto x = product.left.matrix;
  auto weights = product.right.matrix;
  constexpr std::size_t depth = decltype(weights.rows)::value, runs = register_count / 5,
                        length = depth / runs;
  if (!a.adding()) map<true>(ops::assignment(a.matrix, 0));
  std::size_t row = 0;
  unroll<4>([&](auto fewer) TAUTNN_LAMBDA {
    constexpr std::size_t rows = 4 - fewer;
    for (; row + rows <= x.rows; row += rows) {
      auto sums = ops::rows_from(a.matrix, row, Index<rows>{});
      auto inputs = ops::rows_from(x, row, Index<rows>{});
      for (std::size_t k = 0; k < length; ++k)
        add_weight_rows<V, rows, runs>(sums, inputs, weights, k, length);
      for (std::size_t k = runs * length; k < depth; ++k)
        add_weight_rows<V, rows, 1>(sums, inputs, weights, k, 0);
    }
  });
  if constexpr (!ops::is_bare_product<typename A::Source>) map<true>(a);
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
