// Layers that turn an image or a time series into a row of features.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/graph/layer.hpp"

namespace tautnn {
namespace detail {

/// The rows of the source from row `first` on, and zero before them.
struct FromRow {
  std::size_t first;

  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto source) const {
    return row < first ? source.zero() : source(row - first);
  }
};

}  // namespace detail

/// All elements of a sample as one row, in PyTorch's order.
struct Flatten : detail::BuiltIn<Flatten> {
  using Input = detail::NeedsShape;
  template <class S>
  using Expects = std::conditional_t<S::timed, Shape<S::size>, S>;
  template <class S>
  using OutputOf = Shape<S::size>;
  static constexpr Idle idle = Idle::always;

  template <class Pass>
  static constexpr void forward(Pass pass, auto x, auto y) {
    pass.assign(y, ops::reshaped<Pass::In::size>(x));
  }

  template <class Pass>
  static constexpr void backward(Pass pass, auto x, auto y) {
    pass.assign(x.grad(), ops::reshaped<Pass::In::columns>(y.grad()));
  }
};

/// The last step of a time series, for classifying it: TimeSeries<N> to Shape<N>. In a Stream every
/// step is the last so far.
struct LastStep : detail::BuiltIn<LastStep> {
  template <class S>
  using Expects = TimeSeries<S::columns>;
  template <class S>
  using OutputOf = Shape<S::columns>;
  static constexpr Idle idle = Idle::in_streams;

  static constexpr void forward(auto pass, auto x, auto y) {
    pass.assign(y, pass.at_step(x, pass.steps - 1));
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    pass.assign(x.grad(), gather(detail::FromRow{(pass.steps - 1) * pass.sequences}, y.grad()));
  }
};

// The same as functions, for a forward().
// clang-format off
template <class S> constexpr auto flatten(Value<S> x) { return Flatten{}(x); }
template <class S> constexpr auto last_step(Value<S> x) { return LastStep{}(x); }
// clang-format on

}  // namespace tautnn
