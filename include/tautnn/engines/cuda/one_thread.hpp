// The engine of a single sample on one device thread. It needs neither Thrust nor the CUDA runtime.
#pragma once

#include <cstddef>

#include "tautnn/engines/cuda/threads.hpp"
#include "tautnn/formulas/windows.hpp"

namespace tautnn::detail::device_thread {

/// A loop of up to so many operations is unrolled. Every index is then a constant, and the compiler
/// can keep the sample's values in registers.
inline constexpr std::size_t most_unrolled = 8192;

/// Takes the turns of all the threads that a batch's engine would launch.
struct OneThread {
  static constexpr bool on_device = true;

  /// A forward() that only the host can run is an error here.
  template <class L, class... Arguments>
  static TAUTNN_CALLS_USER void forward(const Arguments&... arguments) {
    L::forward(arguments...);
  }
  template <class First, class... Rest>
  static TAUTNN_FN void map(const First& first, const Rest&... rest) {
    in_turn<1>(size_of(first.matrix), Assign<First, Rest...>{pack(first, rest...)});
  }

  template <class A>
  static TAUTNN_FN void multiply(const A& a) {
    constexpr std::size_t depth = bound<decltype(ops::product_in(a.formula).left.columns())>;
    in_turn<depth>(size_of(a.matrix), Multiply<A, (depth <= most_unrolled / 8)>{a, false});
  }

  /// Keeps the order that formulas/windows.hpp promises, so the output may overlap the input.
  template <ops::OverWindows A>
  static TAUTNN_FN void multiply(const A& a) {
    constexpr std::size_t out = A::Target::Columns::value,
                          held = out <= ops::held_channels ? out : 1;
    const auto product = ops::product_in(a.formula);
    for (std::size_t i = 0; i < size_of(a.matrix); i += held) {
      typename A::Element sums[held] = {};
      for (std::size_t c = 0; c < held; ++c) sums[c] = convolved(product, i / out, i % out + c);
      for (std::size_t c = 0; c < held; ++c) {
        const Position<typename A::Element> at{i / out, i % out + c, sums[c]};
        at.store(a, ops::evaluate(a.formula, at));
      }
    }
  }

  template <class A>
  static TAUTNN_FN void gather(const A& a) {
    map(a);
  }

  template <class Target, class Indices, class Source>
  static TAUTNN_FN void scatter(const Target& target, const Indices& indices,
                                const Source& source) {
    using Body = Scatter<Target, Indices, Source>;
    in_turn<most_unrolled>(Body::groups * source.columns, Body{target, indices, source});
  }

  template <class A>
  static TAUTNN_FN void sum_columns(const A& a) {
    reduce<ops::Sum, Each::column>(a);
  }

  template <class Join, class A>
  static TAUTNN_FN void reduce_rows(Join, const A& a) {
    reduce<Join, Each::row>(a);
  }

  template <class A>
  static TAUTNN_FN void total(const A& a) {
    reduce<ops::Sum, Each::matrix>(a);
  }

  template <class T, class Size, class Function>
  static TAUTNN_FN void generate(T* to, Size size, const Function& function) {
    in_turn<1>(size, Generate<T, Function>{to, function});
  }

 private:
  /// An extent that only run time knows counts as too large to unroll.
  template <class Extent>
  static constexpr std::size_t bound = [] {
    if constexpr (ops::Fixed<Extent>) return Extent::value;
    return most_unrolled + 1;
  }();

  template <class M>
  static TAUTNN_FN auto size_of(const M& m) {
    return ops::times(m.rows, m.columns);
  }

  /// Calls `body(i)`, which is `Cost` operations, for each i below `count`.
  template <std::size_t Cost, class Count, class Body>
  static TAUTNN_FN void in_turn(Count count, const Body& body) {
    // More values than this would not fit in the registers anyway.
    loop<(bound<Count> <= 256 && bound<Count> * Cost <= most_unrolled)>(count, body);
  }

  template <class Join, Each Result, class A>
  static TAUTNN_FN void reduce(const A& a) {
    constexpr std::size_t terms = bound<decltype(size_of(ops::extents_of(a.formula)))>;
    constexpr bool unrolled = terms <= 256;
    const auto round = whole_reduction<Join, Result, unrolled>(a);
    loop<unrolled>(round.results, round);
  }

  template <class Left, class Right>
  static TAUTNN_FN auto convolved(const ops::Product<Left, Right>& product, std::size_t window,
                                  std::size_t column) {
    const Left& x = product.left;
    const auto& weight = product.right.matrix;
    const std::size_t first = column / (weight.columns / Left::groups) * Left::depth;
    typename ops::Product<Left, Right>::Element sum = 0;
    for (std::size_t tap = 0; tap < Left::Geometry::taps; ++tap) {
      for (std::size_t c = 0; c < Left::depth; ++c) {
        sum += x.geometry(window, tap, ops::ColumnReader<decltype(x.matrix)>{x.matrix, first + c},
                          ops::ColumnReader<decltype(x.past)>{x.past, first + c}) *
               weight.data[weight.offset(tap * Left::depth + c, column)];
      }
    }
    return sum;
  }
};

}  // namespace tautnn::detail::device_thread
