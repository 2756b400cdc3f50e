// Convolution, as a product of the input's windows with the weights.
#pragma once

#include <cstddef>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/ops/options.hpp"
#include "tautnn/ops/window.hpp"

namespace tautnn {
namespace detail {

/// The reverse of Unfold, for gradients: each position sums the taps that looked at it.
template <class G>
struct Fold {
  G geometry;

  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto taps) const {
    auto sum = taps.zero();
    geometry.over(row, [&](std::size_t window, std::size_t tap)
                           TAUTNN_LAMBDA { sum = sum + taps(window * G::taps + tap); });
    return sum;
  }
};

/// A depthwise convolution's output: no channel meets another, so there is no product.
template <std::size_t Taps>
struct WeighTaps {
  TAUTNN_FN auto operator()(std::size_t window, std::size_t, auto taps, auto weight) const {
    auto sum = taps.zero();
    repeat<Taps>([&](std::size_t tap) TAUTNN_LAMBDA {
      sum = math::multiply_add(taps(window * Taps + tap), weight(tap), sum);
    });
    return sum;
  }
};

struct SpreadOverTaps {
  TAUTNN_FN auto operator()(std::size_t window, std::size_t tap, auto gradient, auto weight) const {
    return gradient(window) * weight(tap);
  }
};

template <class Option>
inline constexpr std::size_t groups_in = 0;

template <std::size_t Count>
inline constexpr std::size_t groups_in<Groups<Count>> = Count;

/// The math of every convolution. `unfold(part)` gives the windows of some channels of the input as
/// a gather of `Taps` rows each, and `geometry.over` is its reverse.
template <std::size_t In, std::size_t Out, std::size_t Taps, class... Options>
struct Convolution {
  static constexpr std::size_t asked_groups = (groups_in<Options> + ... + 0);
  static constexpr std::size_t divisor = asked_groups > 0 ? asked_groups : 1;
  static constexpr bool groups_divide = In % divisor == 0 && Out % divisor == 0;
  static constexpr std::size_t groups = groups_divide ? divisor : 1;
  static constexpr std::size_t recognised =
      WeightAndBias<Options...>::recognised + (asked_groups > 0);

  static constexpr bool depthwise = groups > 1 && (groups == In) && (groups == Out);
  /// The channels are worked on in this many parts.
  static constexpr std::size_t parts = depthwise ? 1 : groups, part_in = In / parts,
                               part_out = Out / parts;
  static constexpr std::size_t multiply_adds = Taps * In / groups * Out;

  /// The windows of each part, a row each.
  template <std::size_t Windows, std::size_t Parts = 1>
  using Patches = PerSample<Windows * Parts, Taps * part_in>;

  static constexpr auto state(Sizes shape) {
    return WeightAndBias<Options...>::state(shape, Taps * In / groups, Taps * Out);
  }

  /// The options that belong in a label, after those of the `window`.
  static constexpr Text options_label(Text window) {
    if (groups > 1) window << ", groups " << groups;
    return WeightAndBias<Options...>::has_bias ? window : window << ", NoBias";
  }

  static constexpr void forward(auto pass, const auto& unfold, auto y, auto weight, auto... bias) {
    for (std::size_t p = 0; p < parts; ++p) {
      const auto patches = patches_of(pass, p);
      pass.assign(ops::reshaped<part_in>(patches),
                  unfold([&](auto m) { return part<part_in>(m, p); }));
      weigh(pass, p, y, patches, weight, bias...);
    }
  }

  static constexpr void backward(auto pass, auto geometry, auto x, auto y, auto weight,
                                 auto... bias) {
    (pass.column_sums(bias.grad(), y.grad()), ...);
    for (std::size_t p = 0; p < parts; ++p) {
      correlate(pass, p, weight.grad(), patches_of(pass, p), y.grad());
      if constexpr (ops::is_wanted<decltype(x.grad())>)
        spread(pass, p, x.grad(), geometry, y.grad(), weight);
    }
  }

  // The three products of part `p`. A transposed convolution takes the same in another order.

  /// From the patches of the input to the output.
  static constexpr void weigh(auto pass, [[maybe_unused]] std::size_t p, auto output, auto patches,
                              auto weight, auto... bias) {
    if constexpr (depthwise) {
      pass.assign(output,
                  (gather(WeighTaps<Taps>{}, ops::reshaped<In>(patches), weight) + ... + bias));
    } else {
      pass.assign(part<part_out>(output, p),
                  (matmul(patches, part<part_out>(weight, p)) + ... + part<part_out>(bias, p)));
    }
  }

  /// From the patches and the output to the weight.
  static constexpr void correlate(auto pass, [[maybe_unused]] std::size_t p, auto weight,
                                  auto patches, auto output) {
    if constexpr (depthwise) {
      for (std::size_t tap = 0; tap < Taps; ++tap) {
        pass.column_sums(ops::columns_from(ops::reshaped<Taps * In>(weight), tap * In, Index<In>{}),
                         ops::columns_from(patches, tap * In, Index<In>{}) * output);
      }
    } else {
      pass.assign(part<part_out>(weight, p), matmul(transpose(patches), part<part_out>(output, p)));
    }
  }

  /// From the output back to the input, through the pass's temporary patches.
  template <class G>
  static constexpr void spread(auto pass, std::size_t p, auto input, G geometry, auto output,
                               auto weight, auto... bias) {
    const auto [patches] = pass.temporary();
    const auto taps = ops::reshaped<part_in>(patches);
    if constexpr (depthwise)
      pass.assign(taps, ops::gather<Taps>(SpreadOverTaps{}, output, weight));
    else
      pass.assign(patches, matmul(part<part_out>(output, p), transpose(part<part_out>(weight, p))));
    pass.assign(part<part_in>(input, p),
                (gather(Fold<G>{geometry}, taps) + ... + part<part_in>(bias, p)));
  }

  template <std::size_t Width>
  static constexpr auto part(auto m, [[maybe_unused]] std::size_t p) {
    if constexpr (parts == 1)
      return m;
    else
      return ops::columns_from(m, p * Width, Index<Width>{});
  }

 private:
  template <class Pass>
  static constexpr auto patches_of(Pass pass, [[maybe_unused]] std::size_t p) {
    const auto [one_part] = pass.temporary();
    if constexpr (Pass::saves)
      return ops::rows_from(get<0>(pass.saved()), p * one_part.rows, one_part.rows);
    else
      return one_part;
  }
};

template <class Self, std::size_t Axes, std::size_t In, std::size_t Out, std::size_t Height,
          std::size_t Width, class... Options>
struct Conv : Sliding<Self, Axes, Height, Width, false, Options...> {
  using Base = Sliding<Self, Axes, Height, Width, false, Options...>;
  using Math = Convolution<In, Out, Height * Width, Options...>;

  static constexpr fault::Rule broken_rule() {
    if (Base::window_options + Math::recognised != sizeof...(Options))
      return fault::Rule::convolution_options;
    if (Base::has_zero) return fault::Rule::window_sizes;
    return Math::groups_divide ? fault::Rule::kept : fault::Rule::groups;
  }

  template <class S>
  using Expects = typename Base::template InputWith<S, In>;
  template <class S>
  using OutputOf = typename Base::template OutputWith<S, Out>;
  template <class S>
  using Saved =
      Scratch<typename Math::template Patches<Base::template Geometry<S>::count, Math::parts>>;
  template <class S>
  using Temporary = Scratch<typename Math::template Patches<Base::template Geometry<S>::count>>;
  template <class S>
  static constexpr std::size_t multiply_adds =
      Base::template Geometry<S>::count * Math::multiply_adds;

  static constexpr auto state = Math::state(Axes == 2 ? Sizes{Out, In / Math::groups, Height, Width}
                                                      : Sizes{Out, In / Math::groups, Width});
  static constexpr bool fuses = Math::parts == 1;
  static constexpr auto label() {
    return layer_label(type_name<Self>, In, Out, Math::options_label(Base::window_label()).view());
  }

  template <class Pass>
  static constexpr void forward(Pass pass, auto x, auto y, auto... tensors) {
    using G = typename Base::template Geometry<typename Pass::In>;
    Math::forward(
        pass, [&](auto part) { return ops::gather<G::taps>(Unfold<G>{}, part(x)); }, y, tensors...);
  }

  template <class Pass>
  static constexpr void backward(Pass pass, auto x, auto y, auto... tensors) {
    Math::backward(pass, typename Base::template Geometry<typename Pass::In>{}, x, y, tensors...);
  }
};

}  // namespace detail

/// `nn.Conv1d`: [In, length] to [Out, length']. Options follow the sizes, in any order:
/// `Conv1d<4, 8, 3, Stride<2>, Padding<1>, Dilation<2>, Groups<2>, NoBias>`. UnevenPadding or
/// SamePadding may take the place of Padding.
template <std::size_t In, std::size_t Out, std::size_t Size, class... Options>
struct Conv1d : detail::Conv<Conv1d<In, Out, Size, Options...>, 1, In, Out, 1, Size, Options...> {};

/// `nn.Conv2d`: [In, height, width] to [Out, height', width'], with the options of Conv1d.
template <std::size_t In, std::size_t Out, Kernel Size, class... Options>
struct Conv2d : detail::Conv<Conv2d<In, Out, Size, Options...>, 2, In, Out, Size.height, Size.width,
                             Options...> {};

}  // namespace tautnn
