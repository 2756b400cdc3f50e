// The op behind strided slices, padding and broadcasting: each position along one axis is a copy of
// some position of the operand.
#pragma once

#include <cstddef>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/formulas/long_sums.hpp"
#include "tautnn/ops/axes.hpp"

namespace tautnn::detail {

// A `Pick` takes an axis of `from` positions to one of `to`. `source(j)` is where position j comes
// from, or `none` for the number `fill`. `sum_of_copies(p, term)` adds `term(j)` over the copies of
// p.

/// Positions `First`, `First + Step` and so on. With a step of 0 they are all the same.
template <std::size_t From, std::size_t To, std::size_t First, int Step>
struct EveryNth {
  static constexpr std::size_t from = From, to = To,
                               gap = static_cast<std::size_t>(Step < 0 ? -Step : Step);
  static constexpr double fill = 0;
  static constexpr bool fills = false;

  static TAUTNN_FN std::size_t source(std::size_t j) {
    return Step < 0 ? First - j * gap : First + j * gap;
  }

  template <class V>
  static TAUTNN_FN V sum_of_copies([[maybe_unused]] std::size_t p, V zero, const auto& term) {
    if constexpr (Step == 0) {
      return ops::sum_of(Index<To>{}, zero, term);
    } else {
      // Before `First` this wraps around, and is out of range too.
      const std::size_t distance = Step < 0 ? First - p : p - First;
      return distance % gap == 0 && distance / gap < To ? term(distance / gap) : zero;
    }
  }
};

template <class Pick>
struct ReadPicked {
  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto x) const {
    const std::size_t position = Pick::source(row % Pick::to);
    if (Pick::fills && position == none) return math::constant<decltype(x.zero())>(Pick::fill);
    return x(row / Pick::to * Pick::from + position);
  }
};

template <class Pick>
struct SumOverCopies {
  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto gradient) const {
    return Pick::sum_of_copies(row % Pick::from, gradient.zero(), [&](std::size_t j) TAUTNN_LAMBDA {
      return gradient(row / Pick::from * Pick::to + j);
    });
  }
};

template <class Out, class Pick, std::size_t Stride>
struct Resample : AxisOp<Resample<Out, Pick, Stride>, Out> {
  static constexpr std::size_t seen_columns[2] = {Stride, Stride};
  static constexpr bool only_moves = !Pick::fills;
  /// Narrow rows would leave the lanes of a fused formula empty.
  static constexpr bool fuses = Stride >= 4;

  static TAUTNN_FN std::size_t source_of(std::size_t i)
    requires(!Pick::fills)
  {
    const std::size_t row = i / Stride;
    return (row / Pick::to * Pick::from + Pick::source(row % Pick::to)) * Stride + i % Stride;
  }

  static constexpr void forward(auto pass, auto x, auto y) {
    pass.assign(y, gather(ReadPicked<Pick>{}, x));
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    pass.assign(x.grad(), gather(SumOverCopies<Pick>{}, y.grad()));
  }
};

template <std::size_t Axis, class Pick, class S>
constexpr auto resampled(Value<S> x) {
  return with_stride<Axis>(x, [&](auto stride) {
    return record<Resample<Resized<S, Axis, Pick::to>, Pick, stride>>(none, x);
  });
}

}  // namespace tautnn::detail
