// A matrix as layers see it: a pointer into some back end's memory, and extents.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/support/portability.hpp"
#include "tautnn/support/unroll.hpp"

namespace tautnn::ops {

using detail::Index;

/// An extent is an `Index<N>`, known during compilation, or a `std::size_t`.
template <class Extent>
concept Fixed = !std::is_integral_v<Extent>;

/// Along an extent of `Index<1>`, a matrix is broadcast.
template <class Extent>
inline constexpr bool is_one = std::is_same_v<Extent, Index<1>>;

template <class A, class B>
TAUTNN_FN auto times([[maybe_unused]] A a, [[maybe_unused]] B b) {
  if constexpr (Fixed<A> && Fixed<B>) {
    return Index<A::value * B::value>{};
  } else {
    return std::size_t{a} * std::size_t{b};
  }
}

template <std::size_t Divisor, class Extent>
TAUTNN_FN auto quotient([[maybe_unused]] Extent extent) {
  if constexpr (Fixed<Extent>) {
    return Index<Extent::value / Divisor>{};
  } else {
    return extent / Divisor;
  }
}

template <std::size_t Divisor, class Extent>
TAUTNN_FN auto remainder([[maybe_unused]] Extent extent) {
  if constexpr (Fixed<Extent>) {
    return Index<Extent::value % Divisor>{};
  } else {
    return extent % Divisor;
  }
}

template <class Pointer>
struct Pointee {
  using type = std::remove_const_t<typename Pointer::value_type>;
};

template <class T>
struct Pointee<T*> {
  using type = std::remove_const_t<T>;
};

/// Row-major, with `stride` elements from one row to the next.
template <class P, class R, class C, class S = C>
struct Matrix {
  using Element = typename Pointee<P>::type;
  using Rows = R;
  using Columns = C;
  static constexpr bool contiguous = std::is_same_v<C, S> || is_one<R>;

  P data;
  R rows;
  C columns;
  S stride;

  /// The offset of an element, with broadcasting.
  TAUTNN_FN std::size_t offset(std::size_t row, std::size_t column) const {
    return (is_one<R> ? 0 : row * stride) + (is_one<C> ? 0 : column);
  }
};

template <class P, class R, class C>
TAUTNN_FN Matrix<P, R, C> matrix(P data, R rows, C columns) {
  return {data, rows, columns, columns};
}

// Two kinds of matrix let a one-row product go faster. To anything else they are plain matrices.

/// A row that an earlier step of the same sample wrote, and so is probably still in registers.
template <class M>
struct JustComputed : M {};

/// Weights that also exist in the blocks of kernels/packing.hpp.
template <class M, std::size_t Lanes, std::size_t BlockRows>
struct Packed : M {
  static constexpr std::size_t lanes = Lanes, block_rows = BlockRows;
  const typename M::Element* blocks;
};

template <class M>
inline constexpr bool is_just_computed = false;
template <class M>
inline constexpr bool is_just_computed<JustComputed<M>> = true;

template <class M>
inline constexpr bool is_packed = false;
template <class M, std::size_t Lanes, std::size_t BlockRows>
inline constexpr bool is_packed<Packed<M, Lanes, BlockRows>> = true;

/// `Count` columns from column `First` on.
template <std::size_t First, std::size_t Count, class P, class R, class C, class S>
TAUTNN_FN Matrix<P, R, Index<Count>, S> columns(const Matrix<P, R, C, S>& m) {
  static_assert(First + Count <= C::value, "tautnn: the slice ends past the last column");
  return {m.data + First, m.rows, {}, m.stride};
}

/// `count` columns from column `first` on, which only run time knows.
template <class P, class R, class C, class S, std::size_t Count>
TAUTNN_FN Matrix<P, R, Index<Count>, S> columns_from(const Matrix<P, R, C, S>& m, std::size_t first,
                                                     Index<Count>) {
  static_assert(Count <= C::value, "tautnn: the slice ends past the last column");
  return {m.data + first, m.rows, {}, m.stride};
}

/// `count` rows from row `first` on.
template <class P, class R, class C, class S, class Count>
TAUTNN_FN Matrix<P, Count, C, S> rows_from(const Matrix<P, R, C, S>& m, std::size_t first,
                                           Count count) {
  if constexpr (Fixed<R> && Fixed<Count>)
    static_assert(Count::value <= R::value, "tautnn: the slice ends past the last row");
  return {m.data + first * m.stride, count, m.columns, m.stride};
}

/// The same elements in rows of `Columns`, which must divide the matrix's own or be a multiple of
/// it.
template <std::size_t Columns, class P, class R, class C>
TAUTNN_FN auto reshaped(const Matrix<P, R, C>& m) {
  if constexpr (Fixed<R>) {
    static_assert(R::value * C::value % Columns == 0, "tautnn: the elements do not fill such rows");
    return matrix(m.data, Index<R::value * C::value / Columns>{}, Index<Columns>{});
  } else {
    return matrix(m.data, m.rows * C::value / Columns, Index<Columns>{});
  }
}

}  // namespace tautnn::ops
