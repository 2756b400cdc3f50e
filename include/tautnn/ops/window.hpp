// The options and shapes of convolution and pooling.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/graph/kernel_size.hpp"
#include "tautnn/graph/layer.hpp"
#include "tautnn/ops/geometry.hpp"
#include "tautnn/ops/options.hpp"

namespace tautnn {

// Options of convolution and pooling, as in PyTorch. One number serves both axes of an image.

template <std::size_t Height, std::size_t Width = Height>
struct Stride {};

template <std::size_t Height, std::size_t Width = Height>
struct Padding {};

/// Padding for each side, in the order of `F.pad`: `<left, right>` for a signal, and
/// `<left, right, top, bottom>` for an image.
template <std::size_t... Sides>
struct UnevenPadding {};

/// Pads an axis so that it has `ceil(size / stride)` windows, with the odd position last. That is
/// PyTorch's `padding="same"`, and TensorFlow's where there is a stride.
struct SamePadding {};

template <std::size_t Height, std::size_t Width = Height>
struct Dilation {};

/// Splits the channels of a convolution into this many groups that do not mix.
template <std::size_t Count>
struct Groups {};

/// Gives pooling a last window that hangs over the end, like PyTorch's `ceil_mode=True`.
struct CeilMode {};

namespace detail {

template <template <std::size_t, std::size_t> class Option, class... Options>
struct WindowOption {
  template <std::size_t Height, std::size_t Width>
  static constexpr Kernel read(Option<Height, Width>, Kernel) {
    return {Height, Width};
  }
  static constexpr Kernel read(auto, Kernel so_far) { return so_far; }

  static constexpr Kernel value_or(Kernel value) {
    ((value = read(Options{}, value)), ...);
    return value;
  }
  /// 1 if it is among the options, and else 0.
  static constexpr std::size_t given = value_or(none).height != none;
};

/// How windows slide along one axis, whatever its size.
struct Slide {
  std::size_t taps = 1, stride = 1, dilation = 1, before = 0, after = 0;
  bool same = false, ceil_mode = false;

  constexpr std::size_t reach() const { return (taps - 1) * dilation + 1; }

  /// With SamePadding worked out for an axis of `size` positions.
  constexpr Slide over(std::size_t size) const {
    if (!same || size == 0) return *this;
    const std::size_t end = (size - 1) / stride * stride + reach();
    const std::size_t both = end > size ? end - size : 0;
    return {taps, stride, dilation, both / 2, both - both / 2, same, ceil_mode};
  }

  /// How many more positions than the axis has the windows may cover.
  constexpr std::size_t room() const { return before + after + (ceil_mode ? stride - 1 : 0); }

  /// `size`, or the least that holds a window if it holds none.
  constexpr std::size_t at_least_a_window(std::size_t size) const {
    return reach() > size + room() ? reach() - room() : size;
  }

  constexpr std::size_t windows(std::size_t size) const {
    const std::size_t last = (at_least_a_window(size) + room() - reach()) / stride;
    // In CeilMode, PyTorch drops a last window that would start after the input.
    return ceil_mode && last * stride >= size + before ? last : last + 1;
  }
};

/// The numbers of an UnevenPadding, if it has two for each of `Axes` axes.
template <std::size_t Axes, class Option>
inline constexpr Sizes sides_in{};

template <std::size_t Axes, std::size_t... Sides>
  requires(sizeof...(Sides) == 2 * Axes)
inline constexpr Sizes sides_in<Axes, UnevenPadding<Sides...>>{Sides...};

/// The shapes of a layer that slides a window along `Axes` axes. A signal is an image of height 1.
template <class Self, std::size_t Axes, std::size_t Height, std::size_t Width, bool StrideIsKernel,
          class... Options>
struct Sliding : WithOptions<Self> {
  static constexpr Kernel usual_stride = StrideIsKernel ? Kernel{Height, Width} : Kernel{1};
  static constexpr Kernel stride = WindowOption<Stride, Options...>::value_or(usual_stride);
  static constexpr Kernel padding = WindowOption<Padding, Options...>::value_or(0);
  static constexpr Kernel dilation = WindowOption<Dilation, Options...>::value_or(1);
  static constexpr bool same = has_option<SamePadding, Options...>,
                        uneven = ((sides_in<Axes, Options>.rank > 0) || ...);
  /// How many of the options are a stride, a dilation and a padding.
  static constexpr std::size_t window_options =
      WindowOption<Stride, Options...>::given + WindowOption<Dilation, Options...>::given +
      (WindowOption<Padding, Options...>::given > 0 || same || uneven);
  static constexpr bool has_zero =
      Height * Width * stride.height * stride.width * dilation.height * dilation.width == 0;

  /// Along the height if `is_down`, and else along the width.
  static constexpr Slide slide(bool is_down) {
    if (has_zero || (is_down && Axes == 1)) return {};
    const auto of = [&](Kernel both) { return is_down ? both.height : both.width; };
    [[maybe_unused]] const std::size_t side = is_down ? 2 : 0;
    return {.taps = of({Height, Width}),
            .stride = of(stride),
            .dilation = of(dilation),
            .before = (of(padding) + ... + sides_in<Axes, Options>.extents[side]),
            .after = (of(padding) + ... + sides_in<Axes, Options>.extents[side + 1]),
            .same = same,
            .ceil_mode = has_option<CeilMode, Options...>};
  }

  template <bool IsDown, std::size_t Size,
            std::size_t Count = slide(IsDown).over(Size).windows(Size)>
  using Along = Axis<Size, Count, slide(IsDown).taps, slide(IsDown).stride, slide(IsDown).dilation,
                     slide(IsDown).over(Size).before, slide(IsDown).over(Size).after>;

  template <class S>
  static constexpr std::size_t height_of = Axes == 2 ? extent_of<S, 1> : 1;
  template <class S>
  static constexpr std::size_t width_of = extent_of<S, Axes>;
  /// A class and not an alias, on which nvcc 13 would crash.
  template <class S>
  struct Geometry : Windows<Along<true, height_of<S>>, Along<false, width_of<S>>> {};

  template <std::size_t Channels, std::size_t H, std::size_t W>
  using ShapeOf = std::conditional_t<Axes == 2, Shape<Channels, H, W>, Shape<Channels, W>>;
  template <class S, std::size_t Channels>
  using InputWith = ShapeOf<Channels, height_of<S>, width_of<S>>;
  template <class S, std::size_t Channels>
  using OutputWith =
      ShapeOf<Channels, Along<true, height_of<S>>::windows, Along<false, width_of<S>>::windows>;

  template <class S>
  using Smallest =
      ShapeOf<extent_of<S, 0>, slide(true).over(height_of<S>).at_least_a_window(height_of<S>),
              slide(false).over(width_of<S>).at_least_a_window(width_of<S>)>;
  template <class S>
  static constexpr bool fits = std::is_same_v<S, Smallest<S>>;

  using Input = NeedsShape;
  static constexpr Order order = Order::channels_last;
  static constexpr bool causal = false;

  /// Adds an option to a label, unless it has its `usual` value.
  static constexpr void add_to(Text& text, const char* name, Kernel value, Kernel usual) {
    const bool same_height = Axes == 1 || value.height == usual.height;
    if (same_height && value.width == usual.width) return;
    text << name;
    if (Axes == 2 && value.height != value.width) text << value.height << "x";
    text << value.width;
  }

  /// The kernel's size, and each option that is not the default.
  static constexpr Text window_label() {
    Text text;
    add_to(text, "", {Height, Width}, 0);
    add_to(text, ", stride ", stride, usual_stride);
    add_to(text, ", padding ", padding, 0);
    if (same) text << ", padding same";
    if (uneven) {
      text << ", padding ";
      if (Axes == 2) text << slide(true).before << "+" << slide(true).after << " x ";
      text << slide(false).before << "+" << slide(false).after;
    }
    add_to(text, ", dilation ", dilation, 1);
    return slide(false).ceil_mode ? text << ", CeilMode" : text;
  }
};

}  // namespace detail
}  // namespace tautnn
