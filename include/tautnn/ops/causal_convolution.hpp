// Convolution over time that looks only at the past.
#pragma once

#include <bit>
#include <cstddef>
#include <type_traits>

#include "tautnn/ops/convolution.hpp"

namespace tautnn {
namespace detail {

/// The axis of a run of steps: each tap has a line of its own, and there is no padding along it.
struct Unbroken {
  /// Only run time knows how many windows there are.
  static constexpr std::size_t windows = 0, inner_begin = 0, inner_end = none;
  static constexpr std::size_t taps = 1, reach = 1, period = 1, advance = 1;

  static TAUTNN_FN std::size_t position(std::size_t window, std::size_t) { return window; }
  static TAUTNN_FN bool is_inside(std::size_t) { return true; }
  static TAUTNN_FN std::size_t steady(std::size_t) { return none; }
};

/// What the geometries over steps have in common. Each row has a window.
template <std::size_t Taps>
struct StepWindows {
  static constexpr std::size_t taps = Taps;
  static constexpr bool pointwise = Taps == 1;
  using Across = Unbroken;

  static TAUTNN_FN auto windows_on(auto rows) { return rows; }
  static TAUTNN_FN std::size_t place(std::size_t) { return 0; }
};

/// The reverse of PastWindows: windows that start at each of `rows`, with taps `gap` rows apart.
template <std::size_t Taps>
struct FutureWindows : StepWindows<Taps> {
  std::size_t gap, rows;

  TAUTNN_FN auto operator()(std::size_t window, std::size_t tap, auto x, auto) const {
    return under(window, tap) < rows ? x(under(window, tap)) : x.zero();
  }

  template <class M>
  TAUTNN_FN const typename M::Element* line(std::size_t window, std::size_t tap, const M& x,
                                            const M&) const {
    return under(window, tap) < rows ? x.data + under(window, tap) * x.stride : nullptr;
  }

  TAUTNN_FN std::size_t run(std::size_t window) const {
    std::size_t tap = 0;
    while (under(window, tap) >= rows) ++tap;
    return rows - under(window, tap);
  }

 private:
  TAUTNN_FN std::size_t under(std::size_t window, std::size_t tap) const {
    return window + (Taps - 1 - tap) * gap;
  }
};

/// Windows that end at each step. Steps before the input are in a ring of the last `ring` steps.
template <std::size_t Taps, std::size_t Gap, class Count>
struct PastWindows : StepWindows<Taps> {
  /// A power of two, so that nothing jumps when the position wraps around.
  static constexpr std::size_t ring = std::bit_ceil((Taps - 1) * Gap);

  Count sequences, steps;
  std::size_t position;

  TAUTNN_FN PastWindows(Count all_sequences, Count all_steps, std::size_t steps_before)
      : sequences(all_sequences), steps(all_steps), position(steps_before) {}

  TAUTNN_FN auto operator()(std::size_t window, std::size_t tap, auto x, auto past) const {
    const std::size_t step = window / sequences, back = (Taps - 1 - tap) * Gap;
    if (back <= step) return x(window - back * sequences);
    return past((position + step - back) % ring * sequences + window % sequences);
  }

  TAUTNN_FN FutureWindows<Taps> reversed() const {
    return {{}, Gap * sequences, steps * sequences};
  }

  template <class M>
  TAUTNN_FN const typename M::Element* line(std::size_t window, std::size_t tap, const M& x,
                                            const auto& past) const {
    const std::size_t back = (Taps - 1 - tap) * Gap;
    if (back * sequences <= window) return x.data + (window - back * sequences) * x.stride;
    return past.data + in_ring(window, back) * past.stride;
  }

  /// A run ends where a tap comes to the end of the ring, or leaves it for the input.
  TAUTNN_FN std::size_t run(std::size_t window) const {
    std::size_t count = steps * sequences - window;
    for (std::size_t back = (Taps - 1) * Gap; back * sequences > window; back -= Gap) {
      const std::size_t to_input = back * sequences - window,
                        to_end = ring * sequences - in_ring(window, back);
      if (to_input < count) count = to_input;
      if (to_end < count) count = to_end;
    }
    return count;
  }

  /// The newest steps go into the ring.
  TAUTNN_INLINE constexpr void remember(auto pass, auto x, auto past) const {
    if constexpr (ops::is_one<decltype(x.rows)>) {
      pass.assign(pass.at_step(past, position % ring), x);
    } else {
      for_newest([&](std::size_t row, std::size_t slot, std::size_t rows) {
        pass.assign(ops::rows_from(past, slot, rows), ops::rows_from(x, row, rows));
      });
    }
  }

  /// Copies what `remember` will overwrite, so that remembering `copy` undoes it.
  constexpr void set_aside(auto pass, auto copy, auto past) const {
    for_newest([&](std::size_t row, std::size_t slot, std::size_t rows) {
      pass.assign(ops::rows_from(copy, row, rows), ops::rows_from(past, slot, rows));
    });
  }

 private:
  TAUTNN_FN std::size_t in_ring(std::size_t window, std::size_t back) const {
    const std::size_t row = (position - back) % ring * sequences + window;
    return row < ring * sequences ? row : row - ring * sequences;
  }

  /// Calls `use(row of the input, row of the ring, rows)`: up to the ring's end, then from its
  /// start.
  constexpr void for_newest(const auto& use) const {
    for (std::size_t t = steps > ring ? steps - ring : 0; t < steps;) {
      const std::size_t slot = (position + t) % ring;
      const std::size_t count = steps - t < ring - slot ? steps - t : ring - slot;
      use(t * sequences, slot * sequences, count * sequences);
      t += count;
    }
  }
};

}  // namespace detail

/// `nn.Conv1d` after `(Size - 1) * dilation` zeros of padding on the left, with the same tensors:
/// TimeSeries<In> to TimeSeries<Out>. Its options are Dilation, Groups, NoBias and an
/// initialisation.
template <std::size_t In, std::size_t Out, std::size_t Size, class... Options>
struct CausalConv1d : detail::WithOptions<CausalConv1d<In, Out, Size, Options...>> {
  using Math = detail::Convolution<In, Out, Size, Options...>;
  static constexpr std::size_t dilation =
      detail::WindowOption<Dilation, Options...>::value_or(1).width;
  static constexpr std::size_t ring =
      detail::PastWindows<(Size > 0 ? Size : 1), dilation, std::size_t>::ring;

  static constexpr fault::Rule broken_rule() {
    if (detail::WindowOption<Dilation, Options...>::given + Math::recognised != sizeof...(Options))
      return fault::Rule::causal_options;
    if (Size == 0 || dilation == 0) return fault::Rule::window_sizes;
    return Math::groups_divide ? fault::Rule::kept : fault::Rule::groups;
  }

  using Input = TimeSeries<In>;
  template <class>
  using OutputOf = TimeSeries<Out>;
  template <class>
  using Carried = Scratch<PerSample<ring, In>>;
  /// What the forward pass overwrote in the ring, and then the swapped weight.
  template <class>
  using Saved = typename Math::template Swapped<detail::StepWindows<Size>, PerSample<1, In>>::type;
  /// A single step lines its window up, for the kernel that is made for one row.
  static constexpr bool lines_up = Math::groups == 1 && Size > 1;
  template <class>
  using Temporary = std::conditional_t<lines_up, Scratch<PerBatch<Size * In>>, Scratch<>>;
  template <class>
  static constexpr std::size_t multiply_adds = Math::multiply_adds;

  static constexpr auto state = Math::state({Out, In / Math::groups, Size});
  static constexpr bool fuses = true;

  static constexpr auto label() {
    detail::Text window = detail::Text{} << Size;
    if (dilation != 1) window << ", dilation " << dilation;
    return layer_label("CausalConv1d", In, Out, Math::options_label(window).view());
  }

  template <class Pass>
  static TAUTNN_INLINE constexpr void forward(Pass pass, auto x, auto y, auto... tensors) {
    const auto past = get<0>(pass.carried());
    if constexpr (lines_up && ops::is_one<decltype(x.rows)>) {
      const auto window = get<0>(pass.temporary());
      pass.assign(ops::reshaped<In>(window), ops::gather<Size>(windows(pass), x, past));
      Math::weigh(pass, y, window, tensors...);
    } else {
      Math::weigh(pass, y, ops::windows<Math::groups>(windows(pass), x, past), tensors...);
    }
    if constexpr (Pass::saves) windows(pass).set_aside(pass, get<0>(pass.saved()), past);
    windows(pass).remember(pass, x, past);
  }

  static constexpr void backward(auto pass, auto x, auto y, auto weight, auto... bias) {
    const auto past = get<0>(pass.carried());
    const auto geometry = windows(pass);
    (pass.column_sums(bias.grad(), y.grad()), ...);
    if constexpr (ops::is_wanted<decltype(weight.grad())>) {
      geometry.remember(pass, get<0>(pass.saved()), past);
      Math::correlate(pass, weight.grad(), ops::windows<Math::groups>(geometry, x, past), y.grad());
      geometry.remember(pass, x, past);
    }
    Math::template spread<1>(pass, x.grad(), geometry, y.grad(), pass.saved(), weight);
  }

 private:
  static TAUTNN_INLINE constexpr auto windows(const auto& pass) {
    return detail::PastWindows<Size, dilation, decltype(pass.steps)>{pass.sequences, pass.steps,
                                                                     pass.position};
  }
};

}  // namespace tautnn
