// The geometry of convolution and pooling: which position each tap of each window looks at.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>

#include "tautnn/formulas/windows.hpp"
#include "tautnn/support/rounding.hpp"

namespace tautnn::detail {

/// How many windows, from `window` on and `A::period` apart, have the same taps in the padding.
template <class A>
TAUTNN_FN std::size_t steady_windows(std::size_t window) {
  std::size_t count = A::windows;
  for (std::size_t tap = 0; tap < A::taps; ++tap) {
    const std::size_t position = A::position(window, tap);
    const bool is_before = static_cast<std::ptrdiff_t>(position) < 0;
    if (!is_before && position >= A::size) continue;
    const std::size_t left = divide_up((is_before ? 0 : A::size) - position, A::advance);
    if (left < count) count = left;
  }
  return count;
}

/// `Count` windows along an axis of `Size` positions, with padding `Before` and `After` them.
template <std::size_t Size, std::size_t Count, std::size_t Taps, std::size_t Step, std::size_t Gap,
          std::size_t Before, std::size_t After>
struct Axis {
  static constexpr std::size_t size = Size, windows = Count, taps = Taps, before = Before,
                               reach = (Taps - 1) * Gap + 1;
  /// After `period` windows the taps lie as they did, but `advance` positions further on.
  static constexpr std::size_t period = 1, advance = Step;
  /// The windows that have no tap in the padding.
  static constexpr std::size_t inner_begin = divide_up(Before, Step),
                               inner_end =
                                   Size + Before < reach
                                       ? 0
                                       : std::min((Size + Before - reach) / Step + 1, Count);
  /// Where the last window ends, counted from the start of the padding.
  static constexpr std::size_t end = (Count - 1) * Step + reach;
  static constexpr bool stays_inside = Before == 0 && end <= Size,
                        pointwise = stays_inside && Taps == 1 && Count == Size;

  /// How many positions of a window without dilation are in the input, or `WithPadding` in that.
  template <bool WithPadding>
  static TAUTNN_FN std::size_t covered([[maybe_unused]] std::size_t window) {
    constexpr std::size_t low = WithPadding ? 0 : Before,
                          high = Before + Size + (WithPadding ? After : 0);
    if constexpr (low == 0 && end <= high) {
      return Taps;
    } else {
      const std::size_t first = window * Step, last = first + Taps;
      return (last > high ? high : last) - (first > low ? first : low);
    }
  }

  // Below zero these wrap around, so a single comparison finds both edges.

  static TAUTNN_FN std::size_t position(std::size_t window, std::size_t tap) {
    return window * Step + tap * Gap - Before;
  }
  static TAUTNN_FN bool is_inside(std::size_t position) { return stays_inside || position < Size; }

  static TAUTNN_FN std::size_t steady(std::size_t window) { return steady_windows<Axis>(window); }

  /// The window that has `position` under `tap`, or a number of at least `windows`.
  static TAUTNN_FN std::size_t window(std::size_t position, std::size_t tap) {
    constexpr auto step = static_cast<std::ptrdiff_t>(Step);
    const auto start = static_cast<std::ptrdiff_t>(position + Before - tap * Gap);
    return start % step == 0 ? static_cast<std::size_t>(start / step) : windows;
  }

  /// The most by which `window * out` exceeds `in` times the first position of that window.
  static constexpr std::size_t lead(std::size_t in, std::size_t out, std::size_t last) {
    std::size_t most = 0;
    // The difference changes its slope only where the windows leave the padding.
    for (const std::size_t turn : {Before / Step, Before / Step + 1, last}) {
      const std::size_t window = std::min(turn, last), start = window * Step;
      const std::size_t read = std::min(start > Before ? start - Before : 0, Size) * in;
      if (window * out > read) most = std::max(most, window * out - read);
    }
    return most;
  }
};

/// Axis `A` the other way round, as gradients flow: each position of `A` is a window, and under its
/// taps lie the windows of `A` that saw it.
template <class A>
struct Reversed {
  static constexpr std::size_t size = A::windows, windows = A::size, taps = A::taps,
                               reach = A::reach, period = A::advance, advance = 1;
  static constexpr std::size_t inner_begin = reach > A::before ? reach - 1 - A::before : 0,
                               inner_end = size * period > A::before
                                               ? std::min(size* period - A::before, windows)
                                               : 0;
  static constexpr bool pointwise = A::pointwise;

  static TAUTNN_FN std::size_t position(std::size_t window, std::size_t tap) {
    return A::window(window, tap);
  }
  static TAUTNN_FN bool is_inside(std::size_t position) { return position < size; }
  static TAUTNN_FN std::size_t steady(std::size_t window) {
    return steady_windows<Reversed>(window);
  }
  static TAUTNN_FN std::size_t window(std::size_t position, std::size_t tap) {
    return A::position(position, tap);
  }
};

/// Windows over images in channels-last order. Rows count positions, or windows, of all images.
template <class Y, class X>
struct Windows {
  static constexpr std::size_t taps = Y::taps * X::taps, count = Y::windows * X::windows,
                               positions = Y::size * X::size;
  static constexpr bool pointwise = Y::pointwise && X::pointwise;
  /// Whether the windows are 3 x 3, 1 x 3 or 3 x 1 neighbouring positions, and themselves
  /// neighbours.
  static constexpr bool of_threes = (taps == 3 || (Y::taps == 3 && X::taps == 3)) &&
                                    Y::reach * X::reach == taps &&
                                    Y::period * Y::advance * X::period * X::advance == 1;
  using Down = Y;
  using Across = X;

  /// The geometry of the input's gradient.
  static TAUTNN_FN auto reversed() {
    if constexpr (pointwise)
      return Windows{};
    else
      return Windows<Reversed<Y>, Reversed<X>>{};
  }

  template <class Rows>
  static TAUTNN_FN auto windows_on(Rows rows) {
    return ops::times(ops::quotient<positions>(rows), Index<count>{});
  }

  /// Row `tap` of a window, with zeros for padding.
  TAUTNN_FN auto operator()(std::size_t window, std::size_t tap, auto x, auto...) const {
    auto value = x.zero();
    under(window, tap, [&](std::size_t row) TAUTNN_LAMBDA { value = x(row); });
    return value;
  }

  template <class M>
  static TAUTNN_FN const typename M::Element* line(std::size_t window, std::size_t k, const M& x,
                                                   const M&) {
    const std::size_t y = Y::position(window / X::windows % Y::windows, k);
    if (!Y::is_inside(y)) return nullptr;
    return x.data + (window / count * positions + y * X::size) * x.stride;
  }
  static TAUTNN_FN std::size_t place(std::size_t window) { return window % X::windows; }
  static TAUTNN_FN std::size_t run(std::size_t window) { return X::windows - place(window); }

  /// How many elements before the input, of `in` channels, an output of `out` must start so as
  /// never to overwrite what is still needed. Windows go in order, and `early` of them may be
  /// written while the first of those is still being read.
  static constexpr std::size_t lead(std::size_t in, std::size_t out, std::size_t early) {
    const std::size_t line_in = X::size * in, line_out = X::windows * out;
    std::size_t most = Y::lead(line_in, line_out, Y::windows - 1) + X::lead(in, out, X::windows);
    // A line of windows that starts in the padding leaves the first position for the next line.
    most = std::max(most, std::min(+Y::inner_begin, Y::windows - 1) * line_out);
    return std::min(most + early * out, count * out);
  }

  template <bool WithPadding>
  static TAUTNN_FN std::size_t covered(std::size_t window) {
    return Y::template covered<WithPadding>(window / X::windows % Y::windows) *
           X::template covered<WithPadding>(window % X::windows);
  }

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

template <class G, bool = G::pointwise>
struct JoinLines {
  using type = Windows<typename G::Down, typename G::Across>;
};

template <class G>
struct JoinLines<G, true> {
  using type = Windows<Axis<1, 1, 1, 1, 1, 0, 0>, Axis<G::count, G::count, 1, 1, 1, 0, 0>>;
};

/// The same windows for a convolution. If each is a single position, an image is one long line.
template <class G>
using Joined = typename JoinLines<G>::type;

}  // namespace tautnn::detail
