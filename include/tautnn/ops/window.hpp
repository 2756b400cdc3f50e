// The geometry of convolution and pooling: which position each tap of each window looks at.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/graph/layer.hpp"

namespace tautnn {

/// A kernel's size: `3`, or `Kernel{3, 5}` for its height and width.
struct Kernel {
  std::size_t height, width;

  constexpr Kernel(std::size_t both) : height(both), width(both) {}
  constexpr Kernel(std::size_t rows, std::size_t columns) : height(rows), width(columns) {}
};

// Options of convolution and pooling, as in PyTorch. One number serves both axes of an image.

template <std::size_t Height, std::size_t Width = Height>
struct Stride {};

template <std::size_t Height, std::size_t Width = Height>
struct Padding {};

template <std::size_t Height, std::size_t Width = Height>
struct Dilation {};

/// Splits the channels of a convolution into this many groups that do not mix.
template <std::size_t Count>
struct Groups {};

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

/// One axis of an input of `Size` positions.
template <std::size_t Size, std::size_t Taps, std::size_t Step, std::size_t Pad, std::size_t Gap>
struct Axis {
  static_assert(Taps > 0 && Step > 0 && Gap > 0,
                "tautnn: a kernel size, stride or dilation is zero");
  static constexpr std::size_t size = Size, taps = Taps, reach = (Taps - 1) * Gap + 1;
  static constexpr std::size_t smallest = reach > 2 * Pad + Size ? reach - 2 * Pad : Size;
  static constexpr std::size_t windows = (smallest + 2 * Pad - reach) / Step + 1;

  // Below zero these wrap around, so a single comparison finds both edges.

  static TAUTNN_FN std::size_t position(std::size_t window, std::size_t tap) {
    return window * Step + tap * Gap - Pad;
  }
  static TAUTNN_FN bool is_inside(std::size_t position) { return Pad == 0 || position < Size; }

  /// The window that has `position` under `tap`, or a number of at least `windows`.
  static TAUTNN_FN std::size_t window(std::size_t position, std::size_t tap) {
    const std::size_t start = position + Pad - tap * Gap;
    return start % Step == 0 ? start / Step : windows;
  }
};

/// Windows over images in channels-last order. Rows count positions, or windows, of all images.
template <class Y, class X>
struct Windows {
  static constexpr std::size_t taps = Y::taps * X::taps, count = Y::windows * X::windows,
                               positions = Y::size * X::size;

  /// Calls `use(row of the input)`, unless the tap is in the padding.
  static TAUTNN_FN void under(std::size_t window, std::size_t tap, const auto& use) {
    const std::size_t y = Y::position(window / X::windows % Y::windows, tap / X::taps);
    const std::size_t x = X::position(window % X::windows, tap % X::taps);
    if (Y::is_inside(y) && X::is_inside(x)) use(window / count * positions + y * X::size + x);
  }

  /// Calls `use(window, tap)` for each tap that looks at this row of the input.
  static TAUTNN_FN void over(std::size_t row, const auto& use) {
    repeat<taps>([&](std::size_t tap) TAUTNN_LAMBDA {
      const std::size_t y = Y::window(row / X::size % Y::size, tap / X::taps);
      const std::size_t x = X::window(row % X::size, tap % X::taps);
      if (y < Y::windows && x < X::windows) use(row / positions * count + y * X::windows + x, tap);
    });
  }
};

/// Row `tap` of each window, with zeros for padding.
template <class G>
struct Unfold {
  TAUTNN_FN auto operator()(std::size_t window, std::size_t tap, auto x) const {
    auto value = x.zero();
    G::under(window, tap, [&](std::size_t row) TAUTNN_LAMBDA { value = x(row); });
    return value;
  }
};

/// The shapes of a layer that slides a window along `Axes` axes. A signal is an image of height 1.
template <class Self, std::size_t Axes, std::size_t Height, std::size_t Width, bool StrideIsKernel,
          class... Options>
struct Sliding : BuiltIn<Self> {
  static constexpr Kernel stride = WindowOption<Stride, Options...>::value_or(
      StrideIsKernel ? Kernel{Height, Width} : Kernel{1});
  static constexpr Kernel padding = WindowOption<Padding, Options...>::value_or(0);
  static constexpr Kernel dilation = WindowOption<Dilation, Options...>::value_or(1);
  static constexpr std::size_t window_options = WindowOption<Stride, Options...>::given +
                                                WindowOption<Padding, Options...>::given +
                                                WindowOption<Dilation, Options...>::given;

  template <class S>
  using Down = Axis<Axes == 2 ? extent_of<S, 1> : 1, Height, stride.height,
                    Axes == 2 ? padding.height : 0, dilation.height>;
  template <class S>
  using Across = Axis<extent_of<S, Axes>, Width, stride.width, padding.width, dilation.width>;
  template <class S>
  using Geometry = Windows<Down<S>, Across<S>>;

  template <std::size_t Channels, std::size_t H, std::size_t W>
  using ShapeOf = std::conditional_t<Axes == 2, Shape<Channels, H, W>, Shape<Channels, W>>;
  template <class S, std::size_t Channels>
  using InputWith = ShapeOf<Channels, Down<S>::size, Across<S>::size>;
  template <class S, std::size_t Channels>
  using OutputWith = ShapeOf<Channels, Down<S>::windows, Across<S>::windows>;

  template <class S>
  using Smallest = ShapeOf<S::extents[0], Down<S>::smallest, Across<S>::smallest>;
  template <class S>
  static constexpr bool fits = std::is_same_v<S, Smallest<S>>;

  using Input = NeedsShape;
  static constexpr Order order = Order::channels_last;
  static constexpr bool causal = false;

  /// The kernel's size, and each option that is not the default.
  static constexpr Text window_label() {
    Text text;
    const auto add = [&](const char* name, Kernel value, Kernel usual) {
      const bool same_height = Axes == 1 || value.height == usual.height;
      if (same_height && value.width == usual.width) return;
      text << name;
      if (Axes == 2 && value.height != value.width) text << value.height << "x";
      text << value.width;
    };
    add("", {Height, Width}, 0);
    add(", stride ", stride, StrideIsKernel ? Kernel{Height, Width} : Kernel{1});
    add(", padding ", padding, 0);
    add(", dilation ", dilation, 1);
    return text;
  }
};

}  // namespace detail
}  // namespace tautnn
