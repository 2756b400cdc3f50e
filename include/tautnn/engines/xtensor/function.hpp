// A formula as a lazy xt::xfunction of the registers of its matrices.
#pragma once

#include <cstddef>
#include <utility>

#include "tautnn/engines/xtensor/grid.hpp"
#include "tautnn/formulas/destination.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Stands where a matrix stood in a formula, now that xtensor supplies its elements.
template <class T>
struct Supplied {
  using Element = T;
};

/// The formula with `change(leaf)` in place of each matrix, number or product.
template <class Leaf, class Change>
TAUTNN_INLINE auto with_leaves(const Leaf& leaf, Change change) {
  return change(leaf);
}

template <class F, class T, class... Arguments, class Change>
TAUTNN_INLINE auto with_leaves(const ops::Formula<F, T, Arguments...>& e, Change change) {
  return unpack(e.arguments, [&](const Arguments&... arguments) TAUTNN_LAMBDA {
    return ops::Formula<F, T, decltype(with_leaves(arguments, change))...>{
        e.function, {{with_leaves(arguments, change)}...}};
  });
}

/// Takes the matrices out of a formula, so that layers of all sizes share one xfunction type.
struct WithoutMatrices {
  template <class Leaf>
  TAUTNN_INLINE auto operator()([[maybe_unused]] const Leaf& leaf) const {
    using Argument = Supplied<typename Leaf::Element>;
    if constexpr (Leaf::matrices > 0) {
      return ops::Read<Argument>{};
    } else if constexpr (Leaf::products > 0) {
      return ops::Product<ops::Factor<Argument, false>, ops::Factor<Argument, false>>{};
    } else {
      return leaf;
    }
  }
};

struct FieldByField {
  template <class P, class R, class C, class S>
  TAUTNN_INLINE ops::Matrix<P, R, C, S> operator()(const ops::Matrix<P, R, C, S>& m) const {
    return {m.data, m.rows, m.columns, m.stride};
  }
  template <class Leaf>
  TAUTNN_INLINE Leaf operator()(const Leaf& leaf) const {
    if constexpr (Leaf::matrices > 0)
      return {(*this)(leaf.matrix)};
    else
      return leaf;
  }
};

/// A copy of an assignment, for either side of a call that may not be inlined. g++ would move it by
/// wide copies of what it has just stored in narrow pieces, and each of those stalls for some 5 ns.
template <class A>
TAUTNN_INLINE A field_by_field(const A& a) {
  return {FieldByField{}(a.matrix), a.adds, with_leaves(a.formula, FieldByField{})};
}

/// The elements that xtensor hands to a function, as ops::evaluate reads them.
template <class V, std::size_t Count>
struct SuppliedElements {
  using Vector = V;
  V elements[Count];
  V product;

  template <class M, std::size_t I>
  TAUTNN_INLINE V operator()(const M&, Index<I>) const {
    return elements[I];
  }
};

/// The functor of an xfunction. It takes the formula's matrices in order, and then its product. A
/// whole formula is one functor, since each xfunction type costs compile time.
template <class E>
struct Fused {
  E formula;

  template <class V, class... Vs>
  TAUTNN_INLINE V operator()(V first, Vs... rest) const {
    SuppliedElements<V, 1 + sizeof...(Vs)> supplied{{first, rest...}, first};
    if constexpr (E::products > 0) supplied.product = supplied.elements[E::matrices];
    return ops::evaluate(formula, supplied);
  }
};

template <class E, class... Operands>
TAUTNN_INLINE auto fused_function(const E& formula, Operands... operands) {
  return xt::xfunction<Fused<E>, Operands...>{Fused<E>{formula}, std::move(operands)...};
}

/// Formula `e` as an xtensor expression over `strip`. `product` is the expression for its product
/// or gather, if it has one.
template <class Strip, class E, class... Product>
TAUTNN_INLINE auto as_expression([[maybe_unused]] const Strip& strip, [[maybe_unused]] const E& e,
                                 const Product&... product) {
  using V = typename Strip::Vector;
  if constexpr (E::matrices + E::products == 0) {
    return Registers{RepeatedRegister<V>{ops::evaluate(e, SuppliedElements<V, 1>{})}, 1, 1};
  } else if constexpr (ops::is_bare_product<E>) {
    return (product, ...);
  } else if constexpr (requires { e.matrix; }) {
    return strip.read(e.matrix);
  } else {
    return [&]<std::size_t... I>(std::index_sequence<I...>) TAUTNN_LAMBDA {
      return fused_function(with_leaves(e, WithoutMatrices{}), strip.read(ops::leaf<I>(e))...,
                            product...);
    }(std::make_index_sequence<E::matrices>{});
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
