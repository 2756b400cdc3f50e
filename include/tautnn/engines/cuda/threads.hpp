// What one device thread does for each primitive. No thread reads what another one writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/formulas/primitives.hpp"

namespace tautnn::detail::device_thread {

template <class Pointer>
TAUTNN_FN auto address(Pointer pointer) {
  if constexpr (std::is_pointer_v<Pointer>)
    return pointer;
  else
    return pointer.get();
}

/// The matrix over a plain pointer, for device code alone.
template <class P, class R, class C, class S>
TAUTNN_FN auto raw(const ops::Matrix<P, R, C, S>& m) {
  return ops::Matrix<decltype(address(m.data)), R, C, S>{address(m.data), m.rows, m.columns,
                                                         m.stride};
}

/// Calls `body(i)` for each i below `count`. To be `Unrolled`, that must be a constant once
/// inlined.
template <bool Unrolled, class Body>
TAUTNN_FN void loop(std::size_t count, const Body& body) {
  if constexpr (Unrolled) {
    TAUTNN_UNROLL_ON_DEVICE
    for (std::size_t i = 0; i < count; ++i) body(i);
  } else {
    for (std::size_t i = 0; i < count; ++i) body(i);
  }
}

/// One element of each matrix of a formula, as ops::evaluate reads them.
template <class T>
struct Position {
  using Vector = T;
  std::size_t row, column;
  T product = 0;

  template <class M>
  TAUTNN_FN auto& of(const M& m) const {
    return address(m.data)[m.offset(row, column)];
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
TAUTNN_CALLS_USER auto gathered(const ops::Gather<Group, F, Sources...>& e,
                                std::index_sequence<I...>, std::size_t row, std::size_t column) {
  return e.function(
      row / Group, row % Group,
      ops::ColumnReader<decltype(raw(get<I>(e.sources)))>{raw(get<I>(e.sources)), column}...);
}

template <std::size_t Group, class F, class... Sources, class A, class T>
TAUTNN_FN T product_at(const ops::Gather<Group, F, Sources...>& e, const A&, Position<T> at) {
  return gathered(e, std::index_sequence_for<Sources...>{}, at.row, at.column);
}

/// A convolution has left its product in the destination.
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

/// Element i of an assignment with a product, which cuBLAS may have `stored` in the destination.
template <class A, bool Unrolled = false>
struct Multiply {
  A a;
  bool stored;

  TAUTNN_FN void operator()(std::size_t i) const {
    Position<typename A::Element> at{i / a.matrix.columns, i % a.matrix.columns};
    if (stored) {
      at.product = at.of(a.matrix);
    } else {
      const auto product = ops::product_in(a.formula);
      loop<Unrolled>(product.left.columns(), [&](std::size_t k) TAUTNN_LAMBDA {
        at.product += address(product.left.matrix.data)[product.left.offset(at.row, k)] *
                      address(product.right.matrix.data)[product.right.offset(k, at.column)];
      });
    }
    at.store(a, ops::evaluate(a.formula, at));
  }
};

/// Element i of many small products, which would each be a call of cuBLAS.
template <class A>
struct MultiplyEach {
  A first;

  TAUTNN_FN void operator()(std::size_t i) const {
    const std::size_t size = first.matrix.rows * first.matrix.columns;
    Multiply<A>{ops::nth_product(first, i / size), false}(i % size);
  }
};

template <class T, class Function>
struct Generate {
  T* to;
  Function function;

  TAUTNN_CALLS_USER void operator()(std::size_t i) const { to[i] = static_cast<T>(function(i)); }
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
template <class Join, class Terms, class T, bool Unrolled = false>
struct Reduce {
  Terms terms;
  std::size_t results, length, parts;
  T* to;
  std::size_t stride;
  bool adds;

  TAUTNN_FN void operator()(std::size_t i) const {
    T joined = Join::template start<T>;
    const std::size_t part = i / results;
    loop<Unrolled>((length - part + parts - 1) / parts, [&](std::size_t k) TAUTNN_LAMBDA {
      joined = Join{}(terms(i % results, part + k * parts), joined);
    });
    to[i * stride] = adds ? to[i * stride] + joined : joined;
  }
};

/// The reduction of assignment `a` in one round.
template <class Join, Each Result, bool Unrolled = false, class A>
TAUTNN_FN auto whole_reduction(const A& a) {
  auto extents = ops::extents_of(a.formula);
  using Terms = FormulaTerms<Result, typename A::Source, decltype(extents.columns)>;
  const std::size_t rows = extents.rows, columns = extents.columns;
  const bool per_row = Result == Each::row;
  return Reduce<Join, Terms, typename A::Element, Unrolled>{
      .terms = {a.formula, extents.columns},
      .results = std::size_t{a.matrix.rows} * a.matrix.columns,
      .length = Result == Each::matrix ? rows * columns
                : per_row              ? columns
                                       : rows,
      .parts = 1,
      .to = address(a.matrix.data),
      .stride = per_row ? std::size_t{a.matrix.stride} : 1,
      .adds = a.adding()};
}

template <class Body>
struct Threads {
  std::size_t count;
  Body body;
};

struct Idle {
  TAUTNN_FN void operator()(std::size_t) const {}
};

/// The threads of several bodies in one launch, those of the first first.
template <class... All>
struct Together {
  Pack<All...> all;

  std::size_t count() const {
    return unpack(all, [](const All&... each) { return (each.count + ...); });
  }

  template <std::size_t I = 0>
  TAUTNN_FN void operator()(std::size_t i) const {
    if (i < get<I>(all).count) return get<I>(all).body(i);
    if constexpr (I + 1 < sizeof...(All)) operator()<I + 1>(i - get<I>(all).count);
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
