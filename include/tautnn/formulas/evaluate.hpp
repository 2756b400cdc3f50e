// What a back end does with a formula: compute one element, and list what the formula reads.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/formulas/expression.hpp"

namespace tautnn::ops {

// evaluate() computes a scalar or a register, of type Reader::Vector. The formula's n-th matrix is
// read by `reader(matrix, Index<n>{})`, and its product is `reader.product`.

template <std::size_t First = 0, class T, class Reader>
TAUTNN_FN auto evaluate(const Constant<T>& e, const Reader&) {
  return typename Reader::Vector(e.value);
}

template <std::size_t First = 0, class M, class Reader>
TAUTNN_FN auto evaluate(const Read<M>& e, const Reader& reader) {
  return reader(e.matrix, Index<First>{});
}

template <std::size_t First = 0, class A, class B, class Reader>
TAUTNN_FN auto evaluate(const Product<A, B>&, const Reader& reader) {
  return reader.product;
}

template <std::size_t First = 0, std::size_t Group, class... Parts, class Reader>
TAUTNN_FN auto evaluate(const Gather<Group, Parts...>&, const Reader& reader) {
  return reader.product;
}

template <std::size_t First = 0, class F, class T, class... Arguments, class Reader>
TAUTNN_FN auto evaluate(const Formula<F, T, Arguments...>& e, const Reader& reader);

template <std::size_t I, class... Arguments>
inline constexpr std::size_t matrices_before = [] {
  constexpr std::size_t matrices[] = {Arguments::matrices...};
  std::size_t count = 0;
  for (std::size_t i = 0; i != I; ++i) count += matrices[i];  // nvcc would warn of `i < 0`.
  return count;
}();

template <std::size_t First, class F, std::size_t... I, class... Arguments, class Reader>
TAUTNN_CALLS_USER auto evaluate_call(
    const F& function, const detail::Slots<std::index_sequence<I...>, Arguments...>& arguments,
    const Reader& reader) {
  return function(
      evaluate<First + matrices_before<I, Arguments...>>(detail::get<I>(arguments), reader)...);
}

template <std::size_t First, class F, class T, class... Arguments, class Reader>
TAUTNN_FN auto evaluate(const Formula<F, T, Arguments...>& e, const Reader& reader) {
  return evaluate_call<First>(e.function, e.arguments, reader);
}

/// The formula's N-th matrix, or with `Products` its N-th product.
template <std::size_t N, bool Products = false, std::size_t Argument = 0, class E>
TAUTNN_FN auto leaf(const E& e) {
  if constexpr (requires { e.arguments; }) {
    using Next = std::remove_cvref_t<decltype(detail::get<Argument>(e.arguments))>;
    constexpr std::size_t inside = Products ? Next::products : Next::matrices;
    if constexpr (N < inside) {
      return leaf<N, Products>(detail::get<Argument>(e.arguments));
    } else {
      return leaf<N - inside, Products, Argument + 1>(e);
    }
  } else if constexpr (Products) {
    return e;
  } else {
    return e.matrix;
  }
}

template <class E>
TAUTNN_FN auto product_in(const E& e) {
  return leaf<0, true>(e);
}

/// Whether the formula is a product or a gather, and nothing more.
template <class E>
inline constexpr bool is_bare_product = E::products == 1 && !requires(E e) { e.arguments; };

/// A source of a gather, one element at a time.
template <class M>
struct ColumnReader {
  using T = typename M::Element;
  M matrix;
  std::size_t column;

  TAUTNN_FN T operator()(std::size_t row) const { return matrix.data[matrix.offset(row, column)]; }
  TAUTNN_FN T scalar(std::size_t row) const { return matrix.data[matrix.offset(row, 0)]; }
  TAUTNN_FN T zero() const { return 0; }
};

/// The extent that two broadcast to.
template <class A, class B>
TAUTNN_FN auto common([[maybe_unused]] A a, [[maybe_unused]] B b) {
  if constexpr (is_one<A>) {
    return b;
  } else {
    static_assert(is_one<B> || !Fixed<A> || !Fixed<B> || std::is_same_v<A, B>,
                  "tautnn: matrices of unequal sizes in one formula");
    return a;
  }
}

template <class R, class C>
struct Extents {
  R rows;
  C columns;
};

template <std::size_t N = 0, class E>
TAUTNN_FN auto extents_of([[maybe_unused]] const E& e) {
  if constexpr (N == E::matrices) {
    return Extents<Index<1>, Index<1>>{};
  } else {
    const auto m = leaf<N>(e);
    const auto rest = extents_of<N + 1>(e);
    const auto rows = common(m.rows, rest.rows);
    const auto width = common(m.columns, rest.columns);
    return Extents<std::remove_const_t<decltype(rows)>, std::remove_const_t<decltype(width)>>{
        rows, width};
  }
}

template <class M>
inline constexpr bool is_single = is_one<typename M::Rows> && is_one<typename M::Columns>;

/// Whether one index can run through a formula of these extents as if it were a single row.
template <class R, class C, class E>
inline constexpr bool is_flat = is_flat<R, C, Read<E>>;

template <class R, class C, class T>
inline constexpr bool is_flat<R, C, Constant<T>> = true;

template <class R, class C, class A, class B>
inline constexpr bool is_flat<R, C, Product<A, B>> = true;

template <class R, class C, std::size_t Group, class... Parts>
inline constexpr bool is_flat<R, C, Gather<Group, Parts...>> = true;

template <class R, class C, class M>
inline constexpr bool is_flat<R, C, Read<M>> =
    is_single<M> || (M::contiguous && is_one<typename M::Rows> == is_one<R> &&
                     is_one<typename M::Columns> == is_one<C>);

template <class R, class C, class F, class T, class... Arguments>
inline constexpr bool is_flat<R, C, Formula<F, T, Arguments...>> =
    (is_flat<R, C, Arguments> && ...);

}  // namespace tautnn::ops
