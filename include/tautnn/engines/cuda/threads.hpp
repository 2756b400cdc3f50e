// What one device thread does for each primitive. No thread reads what another one writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tautnn/formulas/primitives.hpp"

namespace tautnn::detail::device_thread {

/// The matrix over a plain pointer, for device code alone.
template <class P, class R, class C, class S>
TAUTNN_FN auto raw(const ops::Matrix<P, R, C, S>& m) {
  return ops::Matrix<decltype(m.data.get()), R, C, S>{m.data.get(), m.rows, m.columns, m.stride};
}

/// One element of each matrix of a formula, as ops::evaluate reads them.
template <class T>
struct Position {
  using Vector = T;
  std::size_t row, column;
  T product = 0;

  template <class M>
  TAUTNN_FN auto& of(const M& m) const {
    return m.data.get()[m.offset(row, column)];
  }

  template <class M, class Which>
  TAUTNN_FN T operator()(const M& m, Which) const {
    return of(m);
  }

  template <class A>
  TAUTNN_FN void store(const A& a, T value) const {
    of(a.matrix) = a.adding() ? of(a.matrix) + value : value;
  }
};

template <std::size_t Group, class F, std::size_t... I, class... Sources>
TAUTNN_FN auto gathered(const ops::Gather<Group, F, Sources...>& e, std::index_sequence<I...>,
                        std::size_t row, std::size_t column) {
  const ops::Gather<Group, F, decltype(raw(get<I>(e.sources)))...> plain{
      e.function, pack(raw(get<I>(e.sources))...)};
  return ops::gathered(plain, row, column);
}

template <std::size_t Group, class F, class... Sources, class A, class T>
TAUTNN_FN T product_at(const ops::Gather<Group, F, Sources...>& e, const A&, Position<T> at) {
  return gathered(e, std::index_sequence_for<Sources...>{}, at.row, at.column);
}

/// cuBLAS has left the product in the destination.
template <class Left, class Right, class A, class T>
TAUTNN_FN T product_at(const ops::Product<Left, Right>&, const A& a, Position<T> at) {
  return at.of(a.matrix);
}

/// Element i of every assignment, in their order.
template <class... Assignments>
struct Assign {
  Pack<Assignments...> assignments;

  TAUTNN_FN void operator()(std::size_t i) const {
    run(i, std::index_sequence_for<Assignments...>{});
  }

  template <std::size_t... I>
  TAUTNN_FN void run(std::size_t i, std::index_sequence<I...>) const {
    const std::size_t columns = get<0>(assignments).matrix.columns;
    (assign(get<I>(assignments), i / columns, i % columns), ...);
  }

  template <class A>
  static TAUTNN_FN void assign(const A& a, std::size_t row, std::size_t column) {
    Position<typename A::Element> at{row, column};
    if constexpr (A::Source::products > 0)
      at.product = product_at(ops::product_in(a.formula), a, at);
    at.store(a, ops::evaluate(a.formula, at));
  }
};

/// Element i of many small products, which would each be a call of cuBLAS.
template <class A>
struct MultiplyEach {
  A first;

  TAUTNN_FN void operator()(std::size_t i) const {
    using T = typename A::Element;
    const std::size_t rows = first.matrix.rows, columns = first.matrix.columns;
    const Position<T> at{i / columns % rows, i % columns};
    const A a = ops::nth_product(first, i / columns / rows);
    const auto& left = a.formula.left;
    const auto& right = a.formula.right;
    T sum = 0;
    for (std::size_t k = 0; k < left.columns(); ++k) {
      sum += left.matrix.data.get()[left.offset(at.row, k)] *
             right.matrix.data.get()[right.offset(k, at.column)];
    }
    at.store(a, sum);
  }
};

template <class T, class Function>
struct Generate {
  T* to;
  Function function;

  TAUTNN_FN void operator()(std::size_t i) const { to[i] = static_cast<T>(function(i)); }
};

/// A thread has one column of the target's rows with one remainder by `groups`, and passes all
/// indices in order. Unlike atomic additions, that gives the same sums in every run.
template <class Target, class Indices, class Source>
struct Scatter {
  static constexpr std::size_t groups = 256;
  Target target;
  Indices indices;
  Source source;

  TAUTNN_FN void operator()(std::size_t i) const {
    const std::size_t group = i / source.columns, column = i % source.columns;
    for (std::size_t row = 0; row < source.rows; ++row) {
      const auto index = static_cast<std::size_t>(indices.data[row]);
      if (index % groups == group)
        target.data[target.offset(index, column)] += source.data[source.offset(row, column)];
    }
  }
};

/// What a reduction has one result for.
enum class Each : std::uint8_t { column, row, matrix };

/// Term k of a result, from a formula.
template <Each Result, class E, class Columns>
struct FormulaTerms {
  E formula;
  Columns columns;

  TAUTNN_FN auto operator()(std::size_t result, std::size_t k) const {
    using At = Position<typename E::Element>;
    if constexpr (Result == Each::column)
      return ops::evaluate(formula, At{k, result});
    else if constexpr (Result == Each::row)
      return ops::evaluate(formula, At{result, k});
    else
      return ops::evaluate(formula, At{k / columns, k % columns});
  }
};

/// Term k of a result, from the partial results of the round before.
template <class T>
struct StoredTerms {
  const T* values;
  std::size_t results;

  TAUTNN_FN T operator()(std::size_t result, std::size_t k) const {
    return values[k * results + result];
  }
};

/// One round of a reduction. Part p of a result joins its terms p, p + parts, and so on. It stores
/// that where StoredTerms has term p, which no other thread reads, so a round may work in place.
/// With a single part it stores the result itself.
template <class Join, class Terms, class T>
struct Reduce {
  Terms terms;
  std::size_t results, length, parts;
  T* to;
  std::size_t stride;
  bool adds;

  TAUTNN_FN void operator()(std::size_t i) const {
    T joined = Join::template start<T>;
    for (std::size_t k = i / results; k < length; k += parts)
      joined = Join{}(terms(i % results, k), joined);
    to[i * stride] = adds ? to[i * stride] + joined : joined;
  }
};

/// Runs `body`, unless a flag in device memory is set.
template <class Body>
struct Unless {
  const std::uint64_t* flag;
  Body body;

  TAUTNN_FN void operator()(std::size_t i) const {
    if (flag == nullptr || *flag == 0) body(i);
  }
};

}  // namespace tautnn::detail::device_thread
