// A few rows times large weights, which is a matter of fetching those. Tiles would read them in
// narrow strips, and BLAS would first copy them all.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/engines/kernels/product.hpp"
#include "tautnn/engines/kernels/weight_rows.hpp"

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
    finishes_apart<A>;

template <class A>
TAUTNN_NOINLINE void multiply_few_rows(const A& given) {
  using V = VectorFor<typename A::Element, true, typename A::Target::Columns>;
  A a = given;
  auto product = ops::product_in(a.formula);
  auto x = product.left.matrix;
  if (!a.adding()) map<true>(ops::assignment(a.matrix, 0));
  std::size_t row = 0;
  unroll<4>([&](auto fewer) TAUTNN_LAMBDA {
    constexpr std::size_t rows = 4 - fewer;
    for (; row + rows <= x.rows; row += rows) {
      add_all_weight_rows<V, rows, register_count / 5>(ops::rows_from(a.matrix, row, Index<rows>{}),
                                                       ops::rows_from(x, row, Index<rows>{}),
                                                       product.right.matrix);
    }
  });
  finish_apart(a);
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
