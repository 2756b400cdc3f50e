// Where a primitive writes. The engine decides whether a write replaces, adds or is dropped, and
// what is fused into it, so that layers need not know.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/formulas/evaluate.hpp"

namespace tautnn::ops {

/// A gradient that nothing needs. Writing it generates no code.
struct Discard {};

struct Unchanged {
  template <class E>
  TAUTNN_FN E operator()(const E& e) const {
    return e;
  }
};

/// The place in a formula that another is to fill.
template <class T>
struct Hole {
  using Element = T;
  static constexpr std::size_t matrices = 0, products = 0;
  static constexpr bool cheap = true;
};

template <class Leaf, class E>
TAUTNN_FN Leaf filled(const Leaf& leaf, const E&) {
  return leaf;
}

template <class T, class E>
TAUTNN_FN E filled(Hole<T>, const E& e) {
  return e;
}

template <class F, class T, class... Arguments, class E>
TAUTNN_FN auto filled(const Formula<F, T, Arguments...>& outer, const E& e);

template <class Outer, class E, std::size_t... I>
TAUTNN_FN auto filled_inside(const Outer& outer, const E& e, std::index_sequence<I...>) {
  return map(outer.function, filled(detail::get<I>(outer.arguments), e)...);
}

template <class F, class T, class... Arguments, class E>
TAUTNN_FN auto filled(const Formula<F, T, Arguments...>& outer, const E& e) {
  return filled_inside(outer, e, std::index_sequence_for<Arguments...>{});
}

/// Puts a formula into the Hole of another.
template <class Outer>
struct Within {
  Outer outer;

  template <class E>
  TAUTNN_FN auto operator()(const E& e) const {
    return filled(outer, e);
  }
};

/// `Adds` is std::true_type, std::false_type or bool. `finish` turns the formula that a layer gives
/// into the one that is stored.
template <class M, class Adds = std::false_type, class Finish = Unchanged>
struct Destination {
  M matrix;
  Adds adds{};
  Finish finish{};
};

template <class M, class Adds, class Finish = Unchanged>
TAUTNN_FN Destination<M, Adds, Finish> destination(M matrix, Adds adds, Finish finish = {}) {
  return {matrix, adds, finish};
}

template <class P, class R, class C, class S>
TAUTNN_FN Destination<Matrix<P, R, C, S>> destination(const Matrix<P, R, C, S>& m) {
  return {m};
}

template <class M, class Adds, class Finish>
TAUTNN_FN Destination<M, Adds, Finish> destination(const Destination<M, Adds, Finish>& already) {
  return already;
}

template <std::size_t First, std::size_t Count, class M, class Adds>
TAUTNN_FN auto columns(const Destination<M, Adds>& d) {
  return destination(columns<First, Count>(d.matrix), d.adds);
}

template <std::size_t First, std::size_t Count>
TAUTNN_FN Discard columns(Discard) {
  return {};
}

template <class M, class Adds, class Count>
TAUTNN_FN auto columns_from(const Destination<M, Adds>& d, std::size_t first, Count count) {
  return destination(columns_from(d.matrix, first, count), d.adds);
}

template <class Count>
TAUTNN_FN Discard columns_from(Discard, std::size_t, Count) {
  return {};
}

template <class M, class Adds, class Count>
TAUTNN_FN auto rows_from(const Destination<M, Adds>& d, std::size_t first, Count count) {
  return destination(rows_from(d.matrix, first, count), d.adds);
}

template <class Count>
TAUTNN_FN Discard rows_from(Discard, std::size_t, Count) {
  return {};
}

template <std::size_t Columns, class M, class Adds>
TAUTNN_FN auto reshaped(const Destination<M, Adds>& d) {
  return destination(reshaped<Columns>(d.matrix), d.adds);
}

template <std::size_t Columns>
TAUTNN_FN Discard reshaped(Discard) {
  return {};
}

/// Whether anything reads this gradient, for a layer that would have to prepare for writing it.
template <class D>
inline constexpr bool is_wanted = !std::is_same_v<D, Discard>;

/// Anything that has a gradient in the backward pass.
template <class Values, class Gradient>
struct Variable : Values {
  Gradient gradient;
  TAUTNN_FN Gradient grad() const { return gradient; }
};

template <class Values, class Gradient>
TAUTNN_FN Variable<Values, Gradient> variable(Values values, Gradient gradient) {
  return {values, gradient};
}

/// What a back end receives: store `formula` in `matrix`, or add it.
template <class M, class Adds, class E>
struct Assignment {
  using Element = typename M::Element;
  using Target = M;
  using Source = E;
  static constexpr bool may_add = !std::is_same_v<Adds, std::false_type>;
  static constexpr bool flat = is_flat<typename M::Rows, typename M::Columns, E> && M::contiguous;

  M matrix;
  Adds adds;
  E formula;

  TAUTNN_FN bool adding() const {
    if constexpr (std::is_same_v<Adds, bool>)
      return adds;
    else
      return may_add;
  }
};

template <class M, class Adds, class E>
TAUTNN_FN Assignment<M, Adds, E> assignment(M matrix, Adds adds, E formula) {
  return {matrix, adds, formula};
}

template <class D, class E>
TAUTNN_FN auto assignment(const D& target, const E& e) {
  auto d = destination(target);
  using T = typename decltype(d.matrix)::Element;
  return assignment(d.matrix, d.adds, d.finish(node_of<T>(e)));
}

}  // namespace tautnn::ops
