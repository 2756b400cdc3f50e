// Pooling, for each channel on its own.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/formulas/long_sums.hpp"
#include "tautnn/ops/runs.hpp"
#include "tautnn/ops/window.hpp"

namespace tautnn {

/// Leaves padding out of a mean's divisor, like PyTorch's `count_include_pad=False`.
struct ExcludePadding {};

namespace detail {

/// The largest value in a window or, with `Where`, the first tap that has it. NaN comes through.
template <class G, bool Where>
struct WindowMaximum {
  TAUTNN_FN auto operator()(std::size_t window, std::size_t, auto x) const {
    using V = decltype(x.zero());
    V best = V(-math::infinity<math::Scalar<V>>), where = x.zero();
    bool first = true;
    repeat<G::taps>([&](std::size_t tap) TAUTNN_LAMBDA {
      G::under(window, tap, [&](std::size_t row) TAUTNN_LAMBDA {
        const V value = x(row), here = math::constant<V>(tap);
        where = first ? here : math::select(value > best, here, where);
        best = first ? value : math::nan_or(best, math::at_least(value, best));
        first = false;
      });
    });
    return Where ? where : best;
  }
};

template <class G>
struct ToMaximum {
  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto gradient, auto where) const {
    auto sum = gradient.zero();
    G::over(row, [&](std::size_t window, std::size_t tap) TAUTNN_LAMBDA {
      sum = sum + math::select(where(window) == math::constant<decltype(sum)>(tap),
                               gradient(window), gradient.zero());
    });
    return sum;
  }
};

/// The mean of each window or, going backward, the shares that a position gets from its windows.
template <class G, bool CountsPadding, bool Backward>
struct WindowMean {
  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto source) const {
    auto sum = source.zero();
    using V = decltype(sum);
    if constexpr (Backward) {
      G::over(row, [&](std::size_t window, std::size_t) TAUTNN_LAMBDA {
        sum = sum + (all_full ? source(window) : source(window) * share<V>(window));
      });
      return all_full ? sum * share<V>(0) : sum;
    } else if constexpr (G::taps <= ops::terms_in_a_run) {
      repeat<G::taps>([&](std::size_t tap) TAUTNN_LAMBDA {
        G::under(row, tap, [&](std::size_t from) TAUTNN_LAMBDA { sum = sum + source(from); });
      });
      return sum * share<V>(row);
    } else {
      return share<V>(row) * ops::sum_of(Index<G::taps>{}, sum, [&](std::size_t tap) TAUTNN_LAMBDA {
               return G{}(row, tap, source);
             });
    }
  }

 private:
  static constexpr bool all_full = G::template covered<CountsPadding>(0) == G::taps &&
                                   G::template covered<CountsPadding>(G::count - 1) == G::taps;

  template <class V>
  static TAUTNN_FN V share(std::size_t window) {
    using T = math::Scalar<V>;
    return V(T{1} / static_cast<T>(G::template covered<CountsPadding>(window)));
  }
};

template <class Self, std::size_t Axes, std::size_t Height, std::size_t Width, bool Maximum,
          class... Options>
struct Pool : Sliding<Self, Axes, Height, Width, true, Options...> {
  using Base = Sliding<Self, Axes, Height, Width, true, Options...>;
  static constexpr bool counts_padding = Maximum || !has_option<ExcludePadding, Options...>;

  static constexpr fault::Rule broken_rule() {
    if (Base::window_options + has_option<CeilMode, Options...> + !counts_padding !=
            sizeof...(Options) ||
        (!Maximum && WindowOption<Dilation, Options...>::given > 0)) {
      return fault::Rule::pooling_options;
    }
    if (Base::has_zero) return fault::Rule::window_sizes;
    for (const Slide& slide : {Base::slide(true), Base::slide(false)}) {
      const std::size_t most = Base::uneven ? slide.reach() - 1 : slide.taps / 2;
      if (slide.before > most || slide.after > most) return fault::Rule::pooling_padding;
    }
    return fault::Rule::kept;
  }

  template <class S>
  using Expects = typename Base::template InputWith<S, S::extents[0]>;
  template <class S>
  using OutputOf = typename Base::template OutputWith<S, S::extents[0]>;
  template <class S>
  using Saved = std::conditional_t<
      Maximum, Scratch<PerSample<Base::template Geometry<S>::count, S::extents[0]>>, Scratch<>>;

  template <class S>
  static constexpr std::size_t lead =
      Base::template Geometry<S>::lead(S::extents[0], S::extents[0], 1);

  static constexpr bool fuses = true;
  static constexpr auto label() {
    Text window = Base::window_label();
    if (!counts_padding) window << ", ExcludePadding";
    return layer_label(type_name<Self>, window.view());
  }

  template <class Pass, class G = typename Base::template Geometry<typename Pass::In>>
  static constexpr void forward(Pass pass, auto x, auto y) {
    if constexpr (Maximum) {
      if constexpr (Pass::saves)
        pass.assign(get<0>(pass.saved()), gather(WindowMaximum<G, true>{}, x));
      pass.assign(y, gather(WindowMaximum<G, false>{}, x));
    } else {
      pass.assign(y, gather(WindowMean<G, counts_padding, false>{}, x));
    }
  }

  template <class Pass, class G = typename Base::template Geometry<typename Pass::In>>
  static constexpr void backward(Pass pass, auto x, auto y) {
    if constexpr (Maximum) {
      pass.assign(x.grad(), gather(ToMaximum<G>{}, y.grad(), get<0>(pass.saved())));
    } else {
      pass.assign(x.grad(), gather(WindowMean<G, counts_padding, true>{}, y.grad()));
    }
  }
};

}  // namespace detail

/// The maximum of each window of [channels, length]. The stride defaults to the kernel's size.
/// Options follow the size, in any order: `MaxPool1d<3, Stride<2>, Padding<1>, CeilMode>`.
template <std::size_t Size, class... Options>
struct MaxPool1d : detail::Pool<MaxPool1d<Size, Options...>, 1, 1, Size, true, Options...> {};

/// The maximum of each window of [channels, height, width].
template <Kernel Size, class... Options>
struct MaxPool2d
    : detail::Pool<MaxPool2d<Size, Options...>, 2, Size.height, Size.width, true, Options...> {};

/// The mean of each window of [channels, length]. Padding counts as zeros, unless there is the
/// option ExcludePadding. What hangs over the padding in CeilMode never counts.
template <std::size_t Size, class... Options>
struct AvgPool1d : detail::Pool<AvgPool1d<Size, Options...>, 1, 1, Size, false, Options...> {};

/// The mean of each window of [channels, height, width].
template <Kernel Size, class... Options>
struct AvgPool2d
    : detail::Pool<AvgPool2d<Size, Options...>, 2, Size.height, Size.width, false, Options...> {};

/// Each channel's mean: [channels, ...] or TimeSeries<channels> to [channels].
struct GlobalAvgPool : detail::BuiltIn<GlobalAvgPool> {
  template <class S>
  using Expects = std::conditional_t<S::timed, TimeSeries<S::columns>, S>;
  template <class S>
  using OutputOf = std::conditional_t<S::batched, Shape<detail::extent_of<S, 0>>,
                                      Unbatched<detail::extent_of<S, 0>>>;
  /// The sums of a long sequence that comes in pieces. Each level takes 64 of the one below.
  static constexpr std::size_t levels = 4;
  template <class S>
  using Carried = std::conditional_t<S::timed, Scratch<PerSample<levels, S::columns>>, Scratch<>>;

  static constexpr Order order = Order::channels_last;
  static constexpr bool fuses = true, causal = false, works_in_pieces = true;

  template <class Pass>
  static constexpr void forward(Pass pass, auto x, auto y) {
    if constexpr (Pass::In::timed && !Pass::saves) {
      mean_of_pieces(pass, x, y);
    } else {
      pass.assign(y, gather(mean(pass), x));
    }
  }
  static constexpr void backward(auto pass, auto x, auto y) {
    pass.assign(x.grad(),
                gather(detail::SpreadOverRun<decltype(runs(pass)), true>{runs(pass)}, y.grad()));
  }

 private:
  static constexpr void mean_of_pieces(auto pass, auto x, auto y) {
    const auto sums = get<0>(pass.carried());
    const auto level = [&](std::size_t i) { return pass.at_step(sums, i); };
    if (pass.piece == 0) pass.assign(sums, 0);
    constexpr std::size_t base = ops::terms_in_a_run;
    for (std::size_t i = 0, rest = pass.piece; i + 1 < levels && rest > 0 && rest % base == 0;
         ++i, rest /= base) {
      pass.assign_all(assignment(level(i + 1), level(i + 1) + level(i)), assignment(level(i), 0));
    }
    const std::size_t steps = pass.steps, all_steps = steps + (pass.piece > 0 ? pass.position : 0);
    pass.assign(level(0), level(0) + gather(mean(pass), x) * steps);
    pass.assign(y, (level(0) + level(1) + level(2) + level(3)) / all_steps);
  }

  template <class Pass>
  static constexpr auto runs([[maybe_unused]] const Pass& pass) {
    if constexpr (Pass::In::timed)
      return detail::Runs<std::size_t, std::size_t>{pass.steps, pass.sequences};
    else
      return detail::Runs<
          detail::Index<Pass::In::size / detail::extent_of<typename Pass::In, 0>>>{};
  }

  static constexpr auto mean(const auto& pass) {
    return detail::SumOfRun<decltype(runs(pass)), true>{runs(pass)};
  }
};

}  // namespace tautnn
