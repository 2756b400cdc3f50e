// Gradients that sum over so many rows that floats would lose digits: the host adds them in double.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/formulas/windows.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Room for `Size` sums, for an engine that may not use the heap. Firmware has no such batches.
template <std::size_t Size>
struct StackSums {
  static constexpr bool fit = TAUTNN_HAS_OPERATING_SYSTEM && Size <= 4096;
  double values[fit ? Size : 1];
};

template <template <std::size_t> class Sums, class M>
inline constexpr bool sums_in_double = requires {
  requires std::is_same_v<typename M::Element, float>;
  requires Sums<M::Rows::value * M::Columns::value>::fit;
};

/// Calls `visit(element, sum)` for each element of `m`, with its place in the contiguous `sums`.
template <class M, class Visit>
void beside_sums(const M& m, double* sums, const Visit& visit) {
  for (std::size_t row = 0; row < m.rows; ++row) {
    for (std::size_t column = 0; column < m.columns; ++column)
      visit(m.data[m.offset(row, column)], *sums++);
  }
}

/// Has `add()` work on `sums`, which stand for `target`. That starts from zero unless it is
/// `adding`.
template <class M, class Add>
void add_in_double(const M& target, bool adding, double* sums, const Add& add) {
  beside_sums(target, sums, [&](float held, double& sum) { sum = adding ? held : 0; });
  add();
  beside_sums(target, sums, [](float& result, double sum) { result = static_cast<float>(sum); });
}

/// The product of a weight's gradient, x^T dy, which sums over the batch.
template <class E>
inline constexpr bool sums_over_batch = false;
template <class Left, class Right>
inline constexpr bool
    sums_over_batch<ops::Product<ops::Factor<Left, true>, ops::Factor<Right, false>>> =
        !ops::Fixed<typename Left::Rows> && !ops::Fixed<typename Right::Rows>;

/// A product's own loops add this many rows to within a few millionths.
inline constexpr std::size_t rows_in_a_product = 16384;

/// Sums the parts of `count` terms in double. `add_part(work, first, end)` adds one to `target`. It
/// is compiled once for all layers, as its own time is nothing beside that of a part.
template <class T>
TAUTNN_NOINLINE void add_parts(ops::Matrix<T*, std::size_t, std::size_t> target, bool adding,
                               double* sums, std::size_t count, const void* work,
                               void (*add_part)(const void*, std::size_t, std::size_t)) {
  add_in_double(target, adding, sums, [&] {
    for (std::size_t first = 0, end = 0; first < count; first = end) {
      end = count - first < rows_in_a_product ? count : first + rows_in_a_product;
      beside_sums(target, sums, [](T& term, double) { term = 0; });
      add_part(work, first, end);
      beside_sums(target, sums, [](T term, double& sum) { sum += term; });
    }
  });
}

/// Runs `a`, a sum of `count` terms, as `Part{}(a, first, end)` for each of its parts.
template <template <std::size_t> class Sums, class Part, class A>
TAUTNN_NOINLINE void sum_in_parts(A a, std::size_t count) {
  Sums<A::Target::Rows::value * A::Target::Columns::value> room;
  add_parts<float>({a.matrix.data, a.matrix.rows, a.matrix.columns, a.matrix.stride}, a.adding(),
                   room.values, count, &a,
                   [](const void* work, std::size_t first, std::size_t end) {
                     Part{}(*static_cast<const A*>(work), first, end);
                   });
}

template <class Multiply>
struct MultiplyRows {
  template <class A>
  TAUTNN_INLINE void operator()(A part, std::size_t first, std::size_t end) const {
    auto& x = part.formula.left.matrix;
    auto& dy = part.formula.right.matrix;
    x = ops::rows_from(x, first, end - first);
    dy = ops::rows_from(dy, first, end - first);
    Multiply{}(part);
  }
};

/// Calls `multiply(a)`, or the same for each part of a long batch.
template <template <std::size_t> class Sums, class A, class Multiply>
TAUTNN_INLINE constexpr void multiply_any_length(const A& a, Multiply multiply) {
  if constexpr (sums_over_batch<typename A::Source> && sums_in_double<Sums, typename A::Target>) {
    if (a.formula.left.matrix.rows > rows_in_a_product) [[unlikely]]
      return sum_in_parts<Sums, MultiplyRows<Multiply>>(a, a.formula.left.matrix.rows);
  }
  multiply(a);
}

/// The same for the gradient of a convolution's weight: `correlate(a, first window, end)`.
template <template <std::size_t> class Sums, class A, class Correlate>
TAUTNN_INLINE constexpr void correlate_any_length(const A& a, Correlate correlate) {
  const std::size_t count = a.formula.left.count();
  if constexpr (sums_in_double<Sums, typename A::Target>) {
    if (count > rows_in_a_product) return sum_in_parts<Sums, Correlate>(a, count);
  }
  correlate(a, std::size_t{0}, count);
}

template <template <std::size_t> class Sums, class M, class Source, class IndexOf>
TAUTNN_NOINLINE void scatter_in_double(const M& target, const Source& source, IndexOf index_of) {
  Sums<M::Rows::value * M::Columns::value> room;
  double* const sums = room.values;
  add_in_double(target, true, sums, [&] {
    for (std::size_t row = 0; row < source.rows; ++row) {
      beside_sums(ops::rows_from(source, row, Index<1>{}), sums + index_of(row) * target.columns,
                  [](float term, double& sum) { sum += term; });
    }
  });
}

/// `scatter` for an engine whose memory the host can read.
template <class Engine, template <std::size_t> class Sums, class M, class Indices, class Source>
constexpr void scatter_on_host(const M& target, const Indices& indices, const Source& source) {
  const auto index_of = [&](std::size_t row) {
    return static_cast<std::size_t>(indices.data[row]);
  };
  if constexpr (sums_in_double<Sums, M>) {
    if (source.rows > std::size_t{512}) {  // Most may have one index, as padding does.
      return scatter_in_double<Sums>(target, source, index_of);
    }
  }
  for (std::size_t row = 0; row < source.rows; ++row) {
    Engine::map(ops::assignment(ops::rows_from(target, index_of(row), Index<1>{}), std::true_type{},
                                node(ops::rows_from(source, row, Index<1>{}))));
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
