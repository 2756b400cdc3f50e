// A table of vectors, looked up by index.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/graph/layer.hpp"

namespace tautnn {
namespace detail {

/// Only a computed index can be wrong here: those that come from an input have been checked.
template <std::size_t Count>
struct LookUp {
  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto table, auto indices) const {
    using V = decltype(table.zero());
    const auto index = indices.scalar(row);
    return math::is_index(index, Count) ? table(static_cast<std::size_t>(index))
                                        : V(math::not_a_number<math::Scalar<V>>);
  }
};

template <std::size_t Count>
struct IndexOrZero {
  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto indices) const {
    return math::is_index(indices.scalar(row), Count) ? indices(row) : indices.zero();
  }
};

template <std::size_t Last, class S, std::size_t... Extents>
auto with_last_axis(Shape<Extents...>)
    -> std::conditional_t<std::is_same_v<S, TimeSeries<1>>, TimeSeries<Last>,
                          typename S::template With<Extents..., Last>>;

}  // namespace detail

/// Turns each element of a value, a whole number below `Count`, into `Size` learned values. That
/// adds an axis, but TimeSeries<1> becomes TimeSeries<Size>. A wrong index in the network's input,
/// or in a slice of it, is reported. One that the network has computed gives NaN.
template <std::size_t Count, std::size_t Size>
struct Embedding : detail::BuiltIn<Embedding<Count, Size>> {
  static_assert(Count > 0 && Count <= counter_base,
                "tautnn: an Embedding has from 1 to 2^24 rows, which a float can number");

  using Input = detail::NeedsShape;
  template <class S>
  using Expects = S;
  template <class S>
  using OutputOf = decltype(detail::with_last_axis<Size, S>(S{}));
  template <class>
  using Saved = Scratch<PerRow<1>>;

  static constexpr std::array state{State{"weight", {Count, Size}, Init::normal(1)}};
  static constexpr std::size_t index_limit = Count, seen_columns[2] = {1, Size};
  static constexpr unsigned constant_operands = 0b1;
  static constexpr auto label() { return layer_label("Embedding", Count, Size); }

  static constexpr void forward(auto pass, auto x, auto y, auto weight) {
    pass.assign(y, gather(detail::LookUp<Count>{}, weight, x));
  }

  static constexpr void backward(auto pass, auto x, auto y, auto weight) {
    const auto [rows] = pass.saved();
    pass.assign(rows, gather(detail::IndexOrZero<Count>{}, x));
    pass.scatter_rows(weight.grad(), rows, y.grad());
  }
};

}  // namespace tautnn
