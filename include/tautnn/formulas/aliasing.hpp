// Formulas that read the memory that they are assigned to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/formulas/destination.hpp"

namespace tautnn::ops {

/// A layer gets its inputs and tensors through pointers to const, and cannot write them. So only a
/// matrix with a destination's own type of pointer can share its memory.
template <class Source, class Target>
inline constexpr bool may_alias = std::is_same_v<decltype(Source::data), decltype(Target::data)>;

/// Whether formula `E` may read `Target`, other than as a factor.
template <class E, class Target>
inline constexpr bool may_read = false;
template <class M, class Target>
inline constexpr bool may_read<Read<M>, Target> = may_alias<M, Target>;
template <class F, class T, class... Arguments, class Target>
inline constexpr bool may_read<Formula<F, T, Arguments...>, Target> =
    (may_read<Arguments, Target> || ...);

/// Whether `test` holds for each matrix that a formula reads element by element.
template <class E, class Test>
TAUTNN_INLINE constexpr bool all_matrices([[maybe_unused]] const E& e,
                                          [[maybe_unused]] const Test& test) {
  bool holds = true;
  detail::unroll<E::matrices>([&](auto i) TAUTNN_LAMBDA { holds = holds && test(leaf<i>(e)); });
  return holds;
}

template <class A, class B>
TAUTNN_INLINE constexpr bool same_elements([[maybe_unused]] const A& a,
                                           [[maybe_unused]] const B& b) {
  if constexpr (may_alias<A, B>) {
    const std::size_t rows = a.rows, columns = a.columns, stride = a.stride;
    return a.data == b.data && rows == b.rows && columns == b.columns &&
           (rows == 1 || stride == b.stride);
  }
  return false;
}

/// The elements from a matrix's first to its last, gaps included.
template <class M>
TAUTNN_INLINE constexpr std::size_t reach_of(const M& m) {
  return m.rows == std::size_t{0} ? 0 : (m.rows - 1) * m.stride + m.columns;
}

template <class M>
TAUTNN_FN std::uintptr_t position_of(const M& m) {
  if constexpr (std::is_pointer_v<decltype(m.data)>) {
    return reinterpret_cast<std::uintptr_t>(m.data) / sizeof(typename M::Element);
  } else {
    return reinterpret_cast<std::uintptr_t>(m.data.get()) / sizeof(typename M::Element);
  }
}

/// Whether `later` starts within the reach of `first`, and has an element of it. Slices of
/// different columns of one matrix lie between each other, and have none.
template <class First, class Later>
TAUTNN_FN bool starts_inside(const First& first, const Later& later) {
  const std::size_t distance = position_of(later) - position_of(first), stride = first.stride;
  if (distance >= reach_of(first)) return false;
  if (later.stride != stride && later.rows > std::size_t{1}) return true;
  return distance % stride < first.columns || distance % stride + later.columns > stride;
}

template <class A, class B>
TAUTNN_FN bool overlap(const A& a, const B& b) {
  return starts_inside(a, b) || starts_inside(b, a);
}

/// Gives a formula that reads at `to` where it read at `from`.
template <class Pointer>
struct Redirect {
  Pointer from, to;

  template <class Leaf>
  Leaf operator()(Leaf leaf) const {
    if constexpr (requires { requires std::is_same_v<decltype(leaf.matrix.data), Pointer>; }) {
      if (leaf.matrix.data == from) leaf.matrix.data = to;
    }
    return leaf;
  }

  template <class F, class T, class... Arguments>
  auto operator()(Formula<F, T, Arguments...> e) const {
    return inside(e, std::index_sequence_for<Arguments...>{});
  }

  template <class E, std::size_t... I>
  E inside(const E& e, std::index_sequence<I...>) const {
    return map(e.function, (*this)(detail::get<I>(e.arguments))...);
  }
};

/// For an engine that stores a bare product before the rest of the formula runs: in
/// `assign(y, matmul(x, w) + y)`, the last y becomes what `copy_of(pointer, size)` gives.
template <class A, class Copy>
A with_destination_kept(A a, [[maybe_unused]] const Copy& copy_of) {
  if constexpr (may_read<typename A::Source, typename A::Target>) {
    if (!all_matrices(a.formula, [&](const auto& m) { return !same_elements(m, a.matrix); }))
      a.formula = Redirect<decltype(a.matrix.data)>{
          a.matrix.data, copy_of(a.matrix.data, reach_of(a.matrix))}(a.formula);
  }
  return a;
}

}  // namespace tautnn::ops
