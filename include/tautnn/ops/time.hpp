// Ops along the steps of a time series.
#pragma once

#include <cstddef>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/ops/axes.hpp"
#include "tautnn/ops/causal_convolution.hpp"

namespace tautnn {
namespace detail {

/// Row `row + shift` of the source's `count`, or zero. A shift backwards wraps around.
struct ShiftedRows {
  std::size_t shift, count;

  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto source) const {
    return row + shift < count ? source(row + shift) : source.zero();
  }
};

template <class S, std::size_t Steps>
struct Delay : AxisOp<Delay<S, Steps>, S> {
  template <class Count>
  using Past = PastWindows<2, Steps, Count>;
  template <class>
  using Carried = Scratch<PerSample<Past<std::size_t>::ring, S::size>>;
  static constexpr std::size_t seen_columns[2] = {S::size, S::size};
  static constexpr auto label() { return layer_label("delay", Steps); }

  static constexpr void forward(auto pass, auto x, auto y) {
    const auto ring = get<0>(pass.carried());
    const Past<decltype(pass.steps)> past{pass.sequences, pass.steps, pass.position};
    pass.assign(y, gather(past, x, ring));
    past.remember(pass, x, ring);
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    pass.assign(x.grad(), gather(ShiftedRows{Steps * pass.sequences, y.rows}, y.grad()));
  }
};

}  // namespace detail

/// The last step of a time series, for classifying it: TimeSeries<N> to Shape<N>. In a Stream every
/// step is the last so far.
struct LastStep : detail::BuiltIn<LastStep> {
  template <class S>
  using Expects = detail::SizesOn<TimeSeries<>, S>;
  template <class S>
  using OutputOf = detail::SizesOn<Shape<>, S>;
  static constexpr Idle idle = Idle::in_streams;

  static constexpr void forward(auto pass, auto x, auto y) {
    pass.assign(y, ops::rows_from(x, x.rows - y.rows, y.rows));
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    pass.assign(x.grad(), gather(detail::ShiftedRows{y.rows - x.rows, y.rows}, y.grad()));
  }
};

template <class S>
constexpr auto last_step(Value<S> x) {
  return LastStep{}(x);
}

/// A time series as it was `Steps` steps earlier, with zeros before its start. Pre-emphasis is
/// `x - 0.95 * delay<1>(x)`.
template <std::size_t Steps, class S>
constexpr Value<S> delay(Value<S> x) {
  using Op = detail::Delay<S, Steps>;
  if constexpr (!S::timed)
    return detail::rejected<fault::WrongOperand<Op, detail::SizesOn<TimeSeries<>, S>, S>>(x);
  else if constexpr (Steps == 0)
    return x;
  else
    return detail::record<Op>(detail::none, x);
}

}  // namespace tautnn
