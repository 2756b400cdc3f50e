// Resizing signals and images, by the nearest position or by linear interpolation.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/formulas/long_sums.hpp"
#include "tautnn/graph/layer.hpp"
#include "tautnn/graph/number.hpp"
#include "tautnn/ops/options.hpp"

namespace tautnn {
namespace detail {

/// A Number that may also be written as an integer, which clang does not convert in an argument.
struct Factor {
  Number number;

  constexpr Factor(int whole) : number(static_cast<double>(whole)) {}
  constexpr Factor(double real) : number(real) {}
  constexpr Factor(Number given) : number(given) {}
};

}  // namespace detail

// What Upsample resizes to. One number serves every axis, and two are for the height and the width.

/// The input's size times this, rounded down: `ScaleFactor<2>` or `ScaleFactor<1.5, 2>`.
template <detail::Factor... Factors>
struct ScaleFactor {};

/// A size of its own: `OutputSize<100>` or `OutputSize<28, 32>`.
template <std::size_t... Extents>
struct OutputSize {};

/// Interpolates between neighbours, like PyTorch's `mode="linear"` and `mode="bilinear"`.
struct LinearMode {};

/// With LinearMode, maps the first and last positions onto each other, like `align_corners=True`.
struct AlignCorners {};

namespace detail {

/// The numbers of a ScaleFactor or an OutputSize. Anything else has a `count` of 0.
struct Resizing {
  std::size_t count = 0;
  bool is_factor = true;
  double height = 1, width = 1;

  static constexpr Resizing of(bool is_factor, auto... numbers) {
    constexpr std::size_t count = sizeof...(numbers);
    if constexpr (count == 1 || count == 2) {
      const double given[] = {static_cast<double>(numbers)...};
      if (given[0] > 0 && given[count - 1] > 0)
        return {count, is_factor, given[0], given[count - 1]};
    }
    return {};
  }
};

template <class Target>
inline constexpr Resizing resizing{};
template <Factor... Factors>
inline constexpr Resizing resizing<ScaleFactor<Factors...>> =
    Resizing::of(true, Factors.number.value()...);
template <std::size_t... Extents>
inline constexpr Resizing resizing<OutputSize<Extents...>> = Resizing::of(false, Extents...);

/// The two positions of the input that one of the output lies between, and the second's share.
template <class T>
struct Neighbours {
  std::size_t first, second;
  T share;
};

/// An axis of `In` positions, resized by the height or the width of `Target`.
template <std::size_t In, class Target, bool IsDown, bool Interpolates, bool Aligns>
struct ResizedAxis {
  static constexpr bool by_factor = resizing<Target>.is_factor;
  static constexpr double number = IsDown ? resizing<Target>.height : resizing<Target>.width;
  static constexpr std::size_t in = In,
                               out = static_cast<std::size_t>(by_factor ? In * number : number);
  static constexpr bool interpolates = Interpolates && out != In;

  /// How far apart the output's positions lie on the input. As in PyTorch, a factor counts as it
  /// was given, and not by the size that it was rounded to.
  static constexpr double spacing = [] {
    if (out == In || out == 0) return 1.0;
    if (Aligns) return out == 1 ? 0.0 : static_cast<double>(In - 1) / static_cast<double>(out - 1);
    return by_factor ? 1 / number : static_cast<double>(In) / static_cast<double>(out);
  }();

  /// Rounds as PyTorch does, since the last bit can decide which position is the nearest.
  template <class T>
  static TAUTNN_FN Neighbours<T> source(std::size_t position) {
    using Real = std::conditional_t<Interpolates, T, float>;
    constexpr Real step = static_cast<Real>(spacing), half = Interpolates && !Aligns ? 0.5 : 0;
    if constexpr (out == In) return {position, position, 0};
    const Real centre = step * (static_cast<Real>(position) + half) - half;
    const Real place = centre > 0 ? centre : 0;
    const auto first = static_cast<std::size_t>(place);
    if (first + 1 >= In) return {In - 1, In - 1, 0};
    return {first, first + 1, Interpolates ? static_cast<T>(place - static_cast<Real>(first)) : 0};
  }

  /// The output's `position`, from `input(i)` of the input's positions.
  template <class V>
  static TAUTNN_FN V read(std::size_t position, const auto& input) {
    const auto [first, second, share] = source<math::Scalar<V>>(position);
    if constexpr (interpolates)
      return V(1 - share) * input(first) + V(share) * input(second);
    else
      return input(first);
  }

  /// The reverse of `read`: what the input's `position` gets of the output's `gradient(i)`.
  template <class V>
  static TAUTNN_FN V collect(std::size_t position, V zero, const auto& gradient) {
    using T = math::Scalar<V>;
    const std::size_t begin = first_from<T>(interpolates && position > 0 ? position - 1 : position);
    constexpr bool may_be_long = 2 * out > ops::terms_in_a_run * In;
    return ops::sum_of<may_be_long>(
        first_from<T>(position + 1) - begin, zero, [&](std::size_t i) TAUTNN_LAMBDA {
          if constexpr (interpolates) {
            const Neighbours<T> from = source<T>(begin + i);
            return V(from.first == position ? 1 - from.share : from.share) * gradient(begin + i);
          } else {
            return gradient(begin + i);
          }
        });
  }

 private:
  /// The first of the output's positions whose source starts at or after the input's `position`.
  template <class T>
  static TAUTNN_FN std::size_t first_from(std::size_t position) {
    std::size_t guess = position * out / In;
    while (guess > 0 && source<T>(guess - 1).first >= position) --guess;
    while (guess < out && source<T>(guess).first < position) ++guess;
    return guess;
  }
};

/// Resizes images in channels-last order, or goes backward. Rows count positions of all images.
template <class Y, class X, bool Backward>
struct Resize {
  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto source) const {
    using V = decltype(source.zero());
    if constexpr (Backward) {
      const std::size_t top = row / (Y::in * X::in) * Y::out;
      return Y::collect(row / X::in % Y::in, source.zero(), [&](std::size_t y) TAUTNN_LAMBDA {
        return X::collect(row % X::in, source.zero(), [&](std::size_t x) TAUTNN_LAMBDA {
          return source((top + y) * X::out + x);
        });
      });
    } else {
      const std::size_t top = row / (Y::out * X::out) * Y::in;
      return Y::template read<V>(row / X::out % Y::out, [&](std::size_t y) TAUTNN_LAMBDA {
        return X::template read<V>(row % X::out, [&](std::size_t x) TAUTNN_LAMBDA {
          return source((top + y) * X::in + x);
        });
      });
    }
  }
};

}  // namespace detail

/// `nn.Upsample`: [channels, length] or [channels, height, width] to another size, which may also
/// be smaller. It takes the nearest position before, unless there is the option LinearMode:
/// `Upsample<ScaleFactor<2>>`, or `Upsample<OutputSize<28, 32>, LinearMode, AlignCorners>`.
template <class Target, class... Options>
struct Upsample : detail::WithOptions<Upsample<Target, Options...>> {
  static constexpr detail::Resizing target = detail::resizing<Target>;
  static constexpr bool interpolates = detail::has_option<LinearMode, Options...>,
                        aligns = interpolates && detail::has_option<AlignCorners, Options...>;

  static constexpr fault::Rule broken_rule() {
    return target.count > 0 && std::size_t{interpolates} + aligns == sizeof...(Options)
               ? fault::Rule::kept
               : fault::Rule::upsample_options;
  }

  template <class S>
  static constexpr bool is_image = S::rank > 2 || target.count == 2;
  template <class S, std::size_t H, std::size_t W>
  using Resized = std::conditional_t<is_image<S>, Shape<detail::extent_of<S, 0>, H, W>,
                                     Shape<detail::extent_of<S, 0>, W>>;
  /// A signal is an image of height 1, which it keeps.
  template <class S>
  using Down = detail::ResizedAxis<is_image<S> ? detail::extent_of<S, 1> : 1,
                                   std::conditional_t<is_image<S>, Target, OutputSize<1>>, true,
                                   interpolates, aligns>;
  template <class S>
  using Across = detail::ResizedAxis<detail::extent_of<S, is_image<S> ? 2 : 1>, Target, false,
                                     interpolates, aligns>;

  using Input = detail::NeedsShape;
  template <class S>
  using Expects = Resized<S, Down<S>::in, Across<S>::in>;
  template <class S>
  using OutputOf = Resized<S, Down<S>::out, Across<S>::out>;

  static constexpr Order order = Order::channels_last;
  static constexpr bool fuses = true, causal = false;

  static constexpr auto label() {
    detail::Text text;
    text << (target.is_factor ? "scale " : "size ");
    if (target.height != target.width) text << target.height << "x";
    text << target.width << (interpolates ? ", linear" : "") << (aligns ? ", AlignCorners" : "");
    return layer_label("Upsample", text.view());
  }

  template <class Pass, class S = typename Pass::In>
  static constexpr void forward(Pass pass, auto x, auto y) {
    pass.assign(y, gather(detail::Resize<Down<S>, Across<S>, false>{}, x));
  }

  template <class Pass, class S = typename Pass::In>
  static constexpr void backward(Pass pass, auto x, auto y) {
    pass.assign(x.grad(), gather(detail::Resize<Down<S>, Across<S>, true>{}, y.grad()));
  }
};

}  // namespace tautnn
