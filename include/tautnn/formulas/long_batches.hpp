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

/// Has `add(sums)` work on `target` in double, which starts from zero unless it is `adding`.
template <template <std::size_t> class Sums, class M, class Add>
TAUTNN_NOINLINE void add_in_double(const M& target, bool adding, const Add& add) {
  Sums<M::Rows::value * M::Columns::value> room;
  double* const sums = room.values;
  beside_sums(target, sums, [&](float held, double& sum) { sum = adding ? held : 0; });
  add(sums);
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

template <template <std::size_t> class Sums, class A, class Multiply>
TAUTNN_NOINLINE void multiply_in_parts(A part, Multiply multiply) {
  add_in_double<Sums>(part.matrix, part.adding(), [&](double* sums) {
    auto& x = part.formula.left.matrix;
    auto& dy = part.formula.right.matrix;
    for (std::size_t left = x.rows; left > 0; left -= x.rows) {
      x.rows = dy.rows = left < rows_in_a_product ? left : rows_in_a_product;
      beside_sums(part.matrix, sums, [](float& term, double) { term = 0; });
      multiply(part);
      beside_sums(part.matrix, sums, [](float term, double& sum) { sum += term; });
      x.data += x.rows * x.stride;
      dy.data += dy.rows * dy.stride;
    }
  });
}

/// Calls `multiply(a)`, or the same for each part of a long batch.
template <template <std::size_t> class Sums, class A, class Multiply>
TAUTNN_INLINE constexpr void multiply_any_length(const A& a, Multiply multiply) {
  if constexpr (sums_over_batch<typename A::Source> && sums_in_double<Sums, typename A::Target>) {
    if (a.formula.left.matrix.rows > rows_in_a_product) [[unlikely]]
      return multiply_in_parts<Sums>(a, multiply);
  }
  multiply(a);
}

/// The same for the gradient of a convolution's weight: `correlate(a, first window, end)`.
template <template <std::size_t> class Sums, class A, class Correlate>
TAUTNN_INLINE constexpr void correlate_any_length(const A& a, Correlate correlate) {
  const std::size_t count = a.formula.left.count();
  if constexpr (sums_in_double<Sums, typename A::Target>) {
    if (count > rows_in_a_product) {
      return add_in_double<Sums>(a.matrix, a.adding(), [&](double* sums) {
        for (std::size_t first = 0, end = 0; first < count; first = end) {
          end = count - first < rows_in_a_product ? count : first + rows_in_a_product;
          beside_sums(a.matrix, sums, [](float& term, double) { term = 0; });
          correlate(a, first, end);
          beside_sums(a.matrix, sums, [](float term, double& sum) { sum += term; });
        }
      });
    }
  }
  correlate(a, std::size_t{0}, count);
}

/// `scatter` for an engine whose memory the host can read.
template <class Engine, template <std::size_t> class Sums, class M, class Indices, class Source>
constexpr void scatter_on_host(const M& target, const Indices& indices, const Source& source) {
  const auto index_of = [&](std::size_t row) {
    return static_cast<std::size_t>(indices.data[row]);
  };
  if constexpr (sums_in_double<Sums, M>) {
    if (source.rows > std::size_t{512}) {  // Most may have one index, as padding does.
      return add_in_double<Sums>(target, true, [&](double* sums) {
        for (std::size_t row = 0; row < source.rows; ++row) {
          beside_sums(ops::rows_from(source, row, Index<1>{}),
                      sums + index_of(row) * target.columns,
                      [](float term, double& sum) { sum += term; });
        }
      });
    }
  }
  for (std::size_t row = 0; row < source.rows; ++row) {
    Engine::map(ops::assignment(ops::rows_from(target, index_of(row), Index<1>{}), std::true_type{},
                                node(ops::rows_from(source, row, Index<1>{}))));
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
