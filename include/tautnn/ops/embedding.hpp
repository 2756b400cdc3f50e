// A table of vectors, looked up by index.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/graph/layer.hpp"

namespace tautnn {
namespace detail {

struct LookUp {
  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto table, auto indices) const {
    return table(static_cast<std::size_t>(indices.scalar(row)));
  }
};

template <std::size_t Last, std::size_t... Extents>
auto with_axis(Shape<Extents...>) -> Shape<Extents..., Last>;

template <std::size_t Last, std::size_t N>
auto with_axis(TimeSeries<N>) -> TimeSeries<Last>;

}  // namespace detail

/// Turns each input, a whole number below `Count`, into `Size` learned values: [...] to [...,
/// Size], or TimeSeries<1> to TimeSeries<Size>. It must take the network's input, which is checked.
template <std::size_t Count, std::size_t Size>
struct Embedding : detail::BuiltIn<Embedding<Count, Size>> {
  static_assert(Count > 0 && Count <= counter_base,
                "tautnn: an Embedding has from 1 to 2^24 rows, which a float can number");

  using Input = detail::NeedsShape;
  template <class S>
  using Expects = std::conditional_t<S::timed, TimeSeries<1>, S>;
  template <class S>
  using OutputOf = decltype(detail::with_axis<Size>(S{}));

  static constexpr std::array state{State{"weight", {Count, Size}, Init::normal(1)}};
  static constexpr std::size_t index_limit = Count;
  static constexpr auto label() { return layer_label("Embedding", Count, Size); }

  static constexpr void forward(auto pass, auto x, auto y, auto weight) {
    pass.assign(y, gather(detail::LookUp{}, weight, ops::reshaped<1>(x)));
  }

  static constexpr void backward(auto pass, auto x, auto y, auto weight) {
    pass.scatter_rows(weight.grad(), ops::reshaped<1>(x), y.grad());
    pass.assign(x.grad(), 0);
  }
};

}  // namespace tautnn
