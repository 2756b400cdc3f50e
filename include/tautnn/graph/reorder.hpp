// The steps that the engine puts in to change the order of values in memory. Users see only
// PyTorch's order.
#pragma once

#include <cstddef>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/graph/layer.hpp"

namespace tautnn::detail {

/// Reads rows that are numbered [..., inner, outer] in the order [..., outer, inner].
template <class Outer, class Inner>
struct SwapAxes {
  Outer outer;
  Inner inner;

  /// A fixed inner size is a group of rows, which spares each of them a division.
  static constexpr std::size_t group = [] {
    if constexpr (ops::Fixed<Inner>) return Inner::value;
    return std::size_t{1};
  }();

  TAUTNN_FN auto operator()(std::size_t i, std::size_t j, auto source) const {
    const std::size_t run = ops::Fixed<Inner> ? i : i / inner,
                      along = ops::Fixed<Inner> ? j : i % inner;
    return source((run / outer * inner + along) * outer + run % outer);
  }
};

/// `Self::swap<Forward>(pass)` is the SwapAxes of each direction, over rows of `Self::width<Pass>`.
template <class Self>
struct Move : BuiltIn<Self> {
  static constexpr bool only_moves = true;

  template <class Pass>
  static constexpr void forward(Pass pass, auto x, auto y) {
    move<true>(pass, y, x);
  }

  template <class Pass>
  static constexpr void backward(Pass pass, auto x, auto y) {
    move<false>(pass, x.grad(), y.grad());
  }

 private:
  template <bool Forward, class Pass>
  static constexpr void move(Pass pass, auto to, auto from) {
    constexpr std::size_t width = Self::template width<Pass>;
    auto swap = Self::template swap<Forward>(pass);
    pass.assign(ops::reshaped<width>(to),
                ops::gather<decltype(swap)::group>(swap, ops::reshaped<width>(from)));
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
