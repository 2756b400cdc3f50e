// The steps that the engine puts in to change the order of values in memory. Users see only
// PyTorch's order.
#pragma once

#include <cstddef>

#include "tautnn/backends/destination.hpp"
#include "tautnn/graph/layer.hpp"

namespace tautnn::detail {

/// Reads rows that are numbered [..., inner, outer] in the order [..., outer, inner].
template <class Outer, class Inner>
struct SwapAxes {
  Outer outer;
  Inner inner;

  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto source) const {
    const std::size_t within = row % (outer * inner);
    return source(row - within + within % inner * outer + within / inner);
  }
};

/// `Self::swap<Forward>(pass)` is the SwapAxes of each direction, over rows of `Self::width<Pass>`.
template <class Self>
struct Move : Layer<Self> {
  static constexpr bool only_moves = true;

  template <class Pass>
  static constexpr void forward(Pass pass, auto x, auto y) {
    constexpr std::size_t width = Self::template width<Pass>;
    pass.assign(ops::reshaped<width>(y),
                gather(Self::template swap<true>(pass), ops::reshaped<width>(x)));
  }

  template <class Pass>
  static constexpr void backward(Pass pass, auto x, auto y) {
    constexpr std::size_t width = Self::template width<Pass>;
    pass.assign(ops::reshaped<width>(x.grad()),
                gather(Self::template swap<false>(pass), ops::reshaped<width>(y.grad())));
  }
};

template <bool ToChannelsLast>
struct MoveChannels : Move<MoveChannels<ToChannelsLast>> {
  template <class>
  static constexpr std::size_t width = 1;

  template <bool Forward, class Pass>
  static constexpr auto swap(const Pass&) {
    using Channels = Index<Pass::In::extents[0]>;
    using Positions = Index<Pass::In::size / Channels::value>;
    if constexpr (Forward == ToChannelsLast)
      return SwapAxes<Positions, Channels>{};
    else
      return SwapAxes<Channels, Positions>{};
  }
};

template <bool ToTimeMajor>
struct MoveTime : Move<MoveTime<ToTimeMajor>> {
  static constexpr Idle idle = Idle::in_streams;
  template <class Pass>
  static constexpr std::size_t width = Pass::In::size;

  template <bool Forward>
  static constexpr SwapAxes<std::size_t, std::size_t> swap(const auto& pass) {
    if constexpr (Forward == ToTimeMajor)
      return {pass.steps, pass.sequences};
    else
      return {pass.sequences, pass.steps};
  }
};

}  // namespace tautnn::detail
