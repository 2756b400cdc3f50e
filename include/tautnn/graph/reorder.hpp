// The ops that change the order of values in memory. The tracer also puts them in by itself, so
// that users see only PyTorch's order.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/engines/kernels/engine.hpp"
#include "tautnn/engines/kernels/swap_axes.hpp"
#include "tautnn/formulas/destination.hpp"
#include "tautnn/graph/layer.hpp"

namespace tautnn::detail {

/// Reads rows that are numbered [..., first, second] in the order [..., second, first].
template <class First, class Second>
struct ReadSwapped {
  First first;
  Second second;

  /// A fixed size is a group of rows, which spares each of them a division.
  static constexpr std::size_t group = [] {
    if constexpr (ops::Fixed<First>) return First::value;
    return std::size_t{1};
  }();

  TAUTNN_FN std::size_t row(std::size_t run, std::size_t along) const {
    return (run / second * first + along) * second + run % second;
  }

  TAUTNN_FN auto operator()(std::size_t i, std::size_t j, auto source) const {
    return source(ops::Fixed<First> ? row(i, j) : row(i / first, i % first));
  }
};

template <class First, class Second>
constexpr auto swapped(auto rows, First first, Second second) {
  using Read = ReadSwapped<First, Second>;
  return ops::gather<Read::group>(Read{first, second}, rows);
}

/// [..., First, Second, Width] to [..., Second, First, Width], which is called `Out`.
template <class Out, std::size_t First, std::size_t Second, std::size_t Width>
struct SwapAxes : BuiltIn<SwapAxes<Out, First, Second, Width>> {
  template <class>
  using OutputOf = Out;
  static constexpr bool only_moves = true;
  static constexpr std::size_t seen_columns[2] = {Width, Width};

  static TAUTNN_FN std::size_t source_of(std::size_t i) {
    return ReadSwapped<Index<First>, Index<Second>>{}.row(i / Width / First, i / Width % First) *
               Width +
           i % Width;
  }

  template <class X>
  static constexpr void forward(auto pass, X x, auto y) {
    // A gather would move single elements.
    if constexpr (Width == 1 && std::is_same_v<decltype(pass.engine), kernels::Engine<true>> &&
                  kernels::suits_swap_axes<typename X::Element, First, Second>) {
      kernels::swap_axes<First, Second>(x.data, y.data, x.rows);
    } else {
      pass.assign(y, swapped(x, Index<First>{}, Index<Second>{}));
    }
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    pass.assign(x.grad(), swapped(y.grad(), Index<Second>{}, Index<First>{}));
  }
};

/// [sequences, steps, S] to [steps, sequences, S], or back.
template <class S, bool ToTimeMajor>
struct MoveTime : BuiltIn<MoveTime<S, ToTimeMajor>> {
  static constexpr Idle idle = Idle::in_streams;
  static constexpr bool only_moves = true;
  static constexpr std::size_t seen_columns[2] = {S::size, S::size};

  static TAUTNN_FN std::size_t source_of(std::size_t i) { return i; }

  static constexpr void forward(auto pass, auto x, auto y) {
    pass.assign(y, moved<ToTimeMajor>(pass, x));
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    pass.assign(x.grad(), moved<!ToTimeMajor>(pass, y.grad()));
  }

 private:
  template <bool Entering>
  static constexpr auto moved(const auto& pass, auto rows) {
    const std::size_t sequences = pass.sequences, steps = pass.steps;
    return Entering ? swapped(rows, sequences, steps) : swapped(rows, steps, sequences);
  }
};

/// Inside a network a time series is [steps, sequences, features], so that a step is contiguous.
template <bool Entering, class S>
constexpr Value<S> time_major(Value<S> x) {
  if constexpr (S::timed) return record<MoveTime<S, Entering>>(none, x);
  return x;
}

}  // namespace tautnn::detail
