// The row that a formula adds straight to its product, such as a bias. A kernel can start its sums
// from it, rather than from zero.
#pragma once

#include <type_traits>

#include "tautnn/formulas/expression.hpp"

namespace tautnn::ops {

template <class E>
inline constexpr bool is_product_plus_row = false;

template <class T, class A, class B, class M>
inline constexpr bool is_product_plus_row<Formula<function::Plus, T, Product<A, B>, Read<M>>> =
    is_one<typename M::Rows> &&
    std::is_same_v<typename M::Columns, decltype(std::declval<B>().columns())>;

template <class E>
inline constexpr bool has_addend = false;

/// Activations wrap a formula as their first argument, so that is the only place to look.
template <class F, class T, class First, class... Rest>
inline constexpr bool has_addend<Formula<F, T, First, Rest...>> =
    is_product_plus_row<Formula<F, T, First, Rest...>> || has_addend<First>;

template <class E>
TAUTNN_FN auto addend_in(const E& e) {
  if constexpr (is_product_plus_row<E>) {
    return detail::get<1>(e.arguments).matrix;
  } else {
    return addend_in(detail::get<0>(e.arguments));
  }
}

/// What is left of the formula once its product includes the addend.
template <class E>
TAUTNN_FN auto without_addend(const E& e) {
  if constexpr (!has_addend<E>) {
    return e;
  } else if constexpr (is_product_plus_row<E>) {
    return detail::get<0>(e.arguments);
  } else {
    return detail::unpack(e.arguments, [&](const auto& first, const auto&... rest) TAUTNN_LAMBDA {
      return map(e.function, without_addend(first), rest...);
    });
  }
}

}  // namespace tautnn::ops
