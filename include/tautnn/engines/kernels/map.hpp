// Element-wise assignments.
#pragma once

#include <cstddef>

#include "tautnn/engines/kernels/registers.hpp"
#include "tautnn/formulas/destination.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Reads `count` elements of a formula's matrices from `column` on. A flat one runs past row ends.
template <class V, class Count, bool Flat = false>
struct Cursor {
  using Vector = V;
  std::size_t row, column;
  Count count;
  V product = V(math::Scalar<V>{});

  template <class M>
  TAUTNN_INLINE constexpr auto address(const M& m) const {
    return m.data + (Flat ? column : m.offset(row, column));
  }

  template <class M, class Position>
  TAUTNN_INLINE constexpr V operator()(const M& m, Position) const {
    if constexpr (Flat ? ops::is_single<M> : ops::is_one<typename M::Columns>) {
      return V(m.data[m.offset(row, 0)]);
    } else {
      return load<V>(address(m), moved_as<typename M::Rows>(count));
    }
  }

  template <class A>
  TAUTNN_INLINE constexpr void write(const A& a, V v) const {
    if constexpr (A::may_add) {
      if (a.adding()) v = v + (*this)(a.matrix, 0);
    }
    store_to(address(a.matrix), v, moved_as<typename A::Target::Rows>(count));
  }
};

template <class V, bool Flat = false, class Count>
TAUTNN_INLINE constexpr Cursor<V, Count, Flat> cursor(std::size_t row, std::size_t column,
                                                      Count count) {
  return {row, column, count};
}

/// Calls `body(cursor)` over all elements: in one flat run if it can, else row by row.
template <class T, bool Simd, bool Flat, class Rows, class Columns, class Body>
TAUTNN_INLINE constexpr void for_each_cursor(Rows rows, Columns columns, const Body& body) {
  if constexpr (Flat) {
    using V = VectorFor<T, Simd, decltype(ops::times(rows, columns))>;
    for_each_vector<V>(ops::times(rows, columns), [&](std::size_t first, auto count) TAUTNN_LAMBDA {
      body(cursor<V, true>(0, first, count));
    });
  } else {
    using V = VectorFor<T, Simd, Columns>;
    for (std::size_t row = 0; row < rows; ++row) {
      for_each_vector<V>(columns, [&](std::size_t first, auto count)
                                      TAUTNN_LAMBDA { body(cursor<V>(row, first, count)); });
    }
  }
}

/// A product in a formula stands for what the destination already holds.
template <class C, class A>
TAUTNN_INLINE constexpr void assign_at(C at, const A& a) {
  if constexpr (A::Source::products > 0) at.product = at(a.matrix, 0);
  at.write(a, ops::evaluate(a.formula, at));
}

// Kernels work on copies of their arguments: a store through a vector type may alias anything that
// the compiler can reach, and it would reload every pointer after each one.
template <bool Simd, class First, class... Rest>
TAUTNN_FAST_IN_DEBUG constexpr void map(First first, Rest... rest) {
  constexpr bool flat = (First::flat && ... && Rest::flat);
  for_each_cursor<typename First::Element, Simd, flat>(first.matrix.rows, first.matrix.columns,
                                                       [&](auto at) TAUTNN_LAMBDA {
                                                         assign_at(at, first);
                                                         (assign_at(at, rest), ...);
                                                       });
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
