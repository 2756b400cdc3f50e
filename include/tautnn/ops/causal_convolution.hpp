// Convolution over time that looks only at the past.
#pragma once

#include <bit>
#include <cstddef>

#include "tautnn/ops/convolution.hpp"

namespace tautnn {
namespace detail {

/// Windows that end at each step. Steps before the input are in a ring of the last `ring` steps.
template <std::size_t Taps, std::size_t Gap, class Count>
struct PastWindows {
  static constexpr std::size_t taps = Taps;
  /// A power of two, so that nothing jumps when the position wraps around.
  static constexpr std::size_t ring = std::bit_ceil((Taps - 1) * Gap);

  Count sequences, steps;
  std::size_t position;

  TAUTNN_FN auto operator()(std::size_t window, std::size_t tap, auto x, auto past) const {
    const std::size_t step = window / sequences, back = (Taps - 1 - tap) * Gap;
    if (back <= step) return x(window - back * sequences);
    return past((position + step - back) % ring * sequences + window % sequences);
  }

  TAUTNN_FN void over(std::size_t row, const auto& use) const {
    repeat<Taps>([&](std::size_t tap) TAUTNN_LAMBDA {
      const std::size_t window = row + (Taps - 1 - tap) * Gap * sequences;
      if (window < steps * sequences) use(window, tap);
    });
  }

  /// The newest steps go into the ring: up to its end, and then from its start.
  constexpr void remember(auto pass, auto x, auto past) const {
    for (std::size_t t = steps > ring ? steps - ring : 0; t < steps;) {
      const std::size_t slot = (position + t) % ring;
      const std::size_t count = steps - t < ring - slot ? steps - t : ring - slot;
      if constexpr (ops::is_one<decltype(x.rows)>) {
        pass.assign(pass.at_step(past, slot), x);
      } else {
        const std::size_t rows = count * sequences;
        pass.assign(ops::rows_from(past, slot * sequences, rows),
                    ops::rows_from(x, t * sequences, rows));
      }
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
  template <class>
  using Saved = Scratch<typename Math::template Patches<1, Math::parts>>;
  template <class>
  using Temporary = Scratch<typename Math::template Patches<1>>;
  template <class>
  static constexpr std::size_t multiply_adds = Math::multiply_adds;

  static constexpr auto state = Math::state({Out, In / Math::groups, Size});
  static constexpr bool fuses = Math::parts == 1;

  static constexpr auto label() {
    detail::Text window = detail::Text{} << Size;
    if (dilation != 1) window << ", dilation " << dilation;
    return layer_label("CausalConv1d", In, Out, Math::options_label(window).view());
  }

  static constexpr void forward(auto pass, auto x, auto y, auto... tensors) {
    const auto past = get<0>(pass.carried());
    Math::forward(
        pass, [&](auto part) { return ops::gather<Size>(windows(pass), part(x), part(past)); }, y,
        tensors...);
    windows(pass).remember(pass, x, past);
  }

  static constexpr void backward(auto pass, auto x, auto y, auto... tensors) {
    Math::backward(pass, windows(pass), x, y, tensors...);
  }

 private:
  static constexpr auto windows(const auto& pass) {
    return detail::PastWindows<Size, dilation, decltype(pass.steps)>{pass.sequences, pass.steps,
                                                                     pass.position};
  }
};

}  // namespace tautnn
