// Convolution, as a product of the input's windows with the weights.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/windows.hpp"
#include "tautnn/ops/options.hpp"
#include "tautnn/ops/window.hpp"

namespace tautnn {
namespace detail {

template <class Option>
inline constexpr std::size_t groups_in = 0;

template <std::size_t Count>
inline constexpr std::size_t groups_in<Groups<Count>> = Count;

/// The math of every convolution, over a geometry of formulas/windows.hpp.
template <std::size_t In, std::size_t Out, std::size_t Taps, class... Options>
struct Convolution {
  static constexpr std::size_t asked_groups = (groups_in<Options> + ... + 0);
  static constexpr std::size_t divisor = asked_groups > 0 ? asked_groups : 1;
  static constexpr bool groups_divide = In % divisor == 0 && Out % divisor == 0;
  static constexpr std::size_t groups = groups_divide ? divisor : 1;
  static constexpr std::size_t recognised =
      WeightAndBias<Options...>::recognised + (asked_groups > 0);

  static constexpr bool depthwise = groups > 1 && (groups == In) && (groups == Out);
  static constexpr std::size_t multiply_adds = Taps * In / groups * Out;

  /// Whether `spread` needs a copy of the weight, over geometry `G`.
  template <class G>
  static constexpr bool swaps = !depthwise && !(G::pointwise && groups == 1);
  /// Scratch memory that ends with the room for that.
  template <class G, class... Others>
  struct Swapped : std::conditional<swaps<G>, Scratch<Others..., PerBatch<multiply_adds>>,
                                    Scratch<Others...>> {};

  /// How far before the input the output must start; see the kernels' order in
  /// formulas/windows.hpp.
  template <class G>
  static constexpr std::size_t lead() {
    const bool held = Out <= ops::held_channels && G::count > 1,
               two_lines = G::of_threes && G::Down::taps == 3 && groups == 1 &&
                           In >= ops::least_winograd_channels;
    return G::lead(In, Out,
                   std::max(held ? 0 : ops::windows_at_once, two_lines ? G::Across::windows : 0));
  }

  static constexpr auto state(Sizes shape) {
    return WeightAndBias<Options...>::state(shape, Taps * In / groups, Taps * Out);
  }

  /// The options that belong in a label, after those of the `window`.
  static constexpr Text options_label(Text window) {
    if (groups > 1) window << ", groups " << groups;
    return WeightAndBias<Options...>::has_bias ? window : window << ", NoBias";
  }

  // The three products. A transposed convolution takes the same in another order.

  /// From the input to the output.
  static TAUTNN_INLINE constexpr void weigh(auto pass, auto output, auto windows, auto weight,
                                            auto... bias) {
    pass.assign(output, (matmul(windows, weight) + ... + bias));
  }

  /// From the input and the output to the weight.
  static constexpr void correlate(auto pass, auto weight, auto windows, auto output) {
    pass.assign(weight, matmul(transpose(windows), output));
  }

  /// From the output back to the input: a convolution over the reversed windows, whose weight has
  /// its inputs and outputs swapped. That goes into matrix `Room` of the `scratch`.
  template <std::size_t Room = 0, class Input, class G>
  static constexpr void spread(auto pass, Input input, G geometry, auto output,
                               [[maybe_unused]] auto scratch, auto weight, auto... bias) {
    const auto windows = ops::windows<groups>(geometry.reversed(), output);
    if constexpr (!ops::is_wanted<Input>) {
      return;
    } else if constexpr (swaps<G>) {
      const auto room = get<Room>(scratch);
      pass.assign(ops::reshaped<1>(room),
                  gather(ops::SwapChannels<In, Out, groups>{}, ops::reshaped<1>(weight)));
      weigh(pass, input, windows, ops::reshaped<In>(room), bias...);
    } else if constexpr (depthwise) {
      weigh(pass, input, windows, weight, bias...);
    } else {
      weigh(pass, input, output, transpose(weight), bias...);
    }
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
  using Geometry = Joined<typename Base::template Geometry<S>>;
  template <class S>
  using Saved = typename Math::template Swapped<Geometry<S>>::type;
  template <class S>
  static constexpr std::size_t lead = Math::template lead<Geometry<S>>();
  template <class S>
  static constexpr std::size_t multiply_adds = Geometry<S>::count * Math::multiply_adds;

  static constexpr auto state = Math::state(Axes == 2 ? Sizes{Out, In / Math::groups, Height, Width}
                                                      : Sizes{Out, In / Math::groups, Width});
  static constexpr bool fuses = true;
  static constexpr auto label() {
    return layer_label(type_name<Self>, In, Out, Math::options_label(Base::window_label()).view());
  }

  template <class Pass>
  static TAUTNN_INLINE constexpr void forward(Pass pass, auto x, auto y, auto... tensors) {
    Math::weigh(pass, y, ops::windows<Math::groups>(Geometry<typename Pass::In>{}, x), tensors...);
  }

  template <class Pass>
  static constexpr void backward(Pass pass, auto x, auto y, auto weight, auto... bias) {
    const Geometry<typename Pass::In> geometry;
    (pass.column_sums(bias.grad(), y.grad()), ...);
    Math::correlate(pass, weight.grad(), ops::windows<Math::groups>(geometry, x), y.grad());
    Math::spread(pass, x.grad(), geometry, y.grad(), pass.saved(), weight);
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
