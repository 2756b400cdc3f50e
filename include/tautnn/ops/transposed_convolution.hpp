// Transposed convolution: its forward pass is a convolution's backward pass, and the reverse.
#pragma once

#include <cstddef>

#include "tautnn/ops/convolution.hpp"

namespace tautnn {

/// Further positions at the end of a transposed convolution's output.
template <std::size_t Height, std::size_t Width = Height>
struct OutputPadding {};

namespace detail {

/// The windows lie on the output, one for each position of the input.
template <class Self, std::size_t Axes, std::size_t In, std::size_t Out, std::size_t Height,
          std::size_t Width, class... Options>
struct ConvTranspose : Sliding<Self, Axes, Height, Width, false, Options...> {
  using Base = Sliding<Self, Axes, Height, Width, false, Options...>;
  /// The convolution from the output to the input, which has the same weight.
  using Math = Convolution<Out, In, Height * Width, Options...>;
  using Extra = WindowOption<OutputPadding, Options...>;
  static constexpr Kernel extra{Axes == 2 ? Extra::value_or(0).height : 0,
                                Extra::value_or(0).width};

  static constexpr fault::Rule broken_rule() {
    if (Base::window_options + Math::recognised + (Base::same ? 0 : Extra::given) !=
        sizeof...(Options)) {
      return fault::Rule::transposed_options;
    }
    if (Base::has_zero) return fault::Rule::window_sizes;
    if ((extra.height >= Base::stride.height && extra.height >= Base::dilation.height) ||
        (extra.width >= Base::stride.width && extra.width >= Base::dilation.width)) {
      return fault::Rule::output_padding;
    }
    return Math::groups_divide ? fault::Rule::kept : fault::Rule::groups;
  }

  /// The output's size along an axis, or 0 if the padding leaves nothing.
  template <bool IsDown, std::size_t Size>
  static constexpr std::size_t grown = [] {
    constexpr Slide slide = Base::slide(IsDown);
    if (slide.same) return Size * slide.stride;
    const std::size_t end =
        Size * slide.stride + slide.reach() + (IsDown ? extra.height : extra.width);
    const std::size_t cut = slide.stride + slide.before + slide.after;
    return end > cut ? end - cut : 0;
  }();

  template <bool IsDown, std::size_t Size>
  using Along = typename Base::template Along<IsDown, grown<IsDown, Size>, Size>;
  template <class S>
  using Down = Along<true, Base::template height_of<S>>;
  template <class S>
  using Across = Along<false, Base::template width_of<S>>;
  template <class S>
  using Geometry = Joined<Windows<Down<S>, Across<S>>>;

  template <class S>
  using Expects = typename Base::template InputWith<S, In>;
  template <class S>
  using OutputOf = typename Base::template ShapeOf<Out, Down<S>::size, Across<S>::size>;
  template <class>
  static constexpr bool fits = true;
  template <class S>
  using Temporary = typename Math::template Swapped<Geometry<S>>::type;
  template <class S>
  static constexpr std::size_t multiply_adds = Geometry<S>::count * Math::multiply_adds;

  static constexpr auto state = [] {
    auto tensors = Math::state(Axes == 2 ? Sizes{In, Out / Math::groups, Height, Width}
                                         : Sizes{In, Out / Math::groups, Width});
    if constexpr (WeightAndBias<Options...>::has_bias) tensors[1].shape = {Out};
    return tensors;
  }();
  static constexpr bool fuses = true;

  static constexpr auto label() {
    Text window = Base::window_label();
    Base::add_to(window, ", output padding ", extra, 0);
    return layer_label(type_name<Self>, In, Out, Math::options_label(window).view());
  }

  template <class Pass>
  static constexpr void forward(Pass pass, auto x, auto y, auto... tensors) {
    Math::spread(pass, y, Geometry<typename Pass::In>{}, x, pass.temporary(), tensors...);
  }

  template <class Pass>
  static constexpr void backward(Pass pass, auto x, auto y, auto weight, auto... bias) {
    const auto windows = ops::windows<Math::groups>(Geometry<typename Pass::In>{}, y.grad());
    (pass.column_sums(bias.grad(), y.grad()), ...);
    Math::correlate(pass, weight.grad(), windows, x);
    Math::weigh(pass, x.grad(), windows, weight);
  }
};

}  // namespace detail

/// `nn.ConvTranspose1d`: [In, length] to [Out, length'], where length' is `(length - 1) * stride +
/// (Size - 1) * dilation + 1`, less the padding, plus the output padding. With SamePadding it is
/// `length * stride`. It takes OutputPadding and the options of Conv1d:
/// `ConvTranspose1d<8, 4, 3, Stride<2>, Padding<1>, OutputPadding<1>>` doubles the length.
template <std::size_t In, std::size_t Out, std::size_t Size, class... Options>
struct ConvTranspose1d : detail::ConvTranspose<ConvTranspose1d<In, Out, Size, Options...>, 1, In,
                                               Out, 1, Size, Options...> {};

/// `nn.ConvTranspose2d`: [In, height, width] to [Out, height', width'], with the same options.
template <std::size_t In, std::size_t Out, Kernel Size, class... Options>
struct ConvTranspose2d : detail::ConvTranspose<ConvTranspose2d<In, Out, Size, Options...>, 2, In,
                                               Out, Size.height, Size.width, Options...> {};

}  // namespace tautnn
