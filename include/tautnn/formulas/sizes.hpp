// Whether the matrices of a formula fit each other and their destination, as far as types can tell.
#pragma once

#include <type_traits>
#include <utility>

#include "tautnn/formulas/evaluate.hpp"

namespace tautnn::ops {

/// Whether two extents can be equal. Only run time knows a batch's, but it is never an `Index<1>`.
template <class A, class B>
inline constexpr bool may_match =
    std::is_same_v<A, B> || (!(Fixed<A> && Fixed<B>) && !is_one<A> && !is_one<B>);

template <class From, class To>
inline constexpr bool may_broadcast = is_one<From> || may_match<From, To>;

/// Whether each matrix of a formula, apart from a product's factors, may broadcast to `R` by `C`.
template <class R, class C, class E>
inline constexpr bool formula_fits = true;
template <class R, class C, class M>
inline constexpr bool formula_fits<R, C, Read<M>> =
    may_broadcast<typename M::Rows, R> && may_broadcast<typename M::Columns, C>;
template <class R, class C, std::size_t Group, class F, class... Sources>
inline constexpr bool formula_fits<R, C, Gather<Group, F, Sources...>> =
    (may_broadcast<typename Sources::Columns, C> && ...);
template <class R, class C, class F, class T, class... Arguments>
inline constexpr bool formula_fits<R, C, Formula<F, T, Arguments...>> =
    (formula_fits<R, C, Arguments> && ...);

template <class A>
inline constexpr bool assignment_fits =
    formula_fits<typename A::Target::Rows, typename A::Target::Columns, typename A::Source>;

/// Whether a product's factors fit each other, and it has the size of the matrix `Target`. Engines
/// compute it in the destination's place, so it cannot be broadcast.
template <class Target, class P>
inline constexpr bool product_fits =
    may_match<decltype(std::declval<P>().left.columns()),
              decltype(std::declval<P>().right.rows())> &&
    may_match<decltype(std::declval<P>().left.rows()), typename Target::Rows> &&
    may_match<decltype(std::declval<P>().right.columns()), typename Target::Columns>;

/// Whether matrix `M` may have `R` rows and `C` columns. A slice may have one row at run time.
template <class M, class R, class C>
inline constexpr bool may_have_size =
    (may_match<typename M::Rows, R> || (is_one<R> && !Fixed<typename M::Rows>)) &&
    may_match<typename M::Columns, C>;

}  // namespace tautnn::ops
