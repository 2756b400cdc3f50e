// Parts of a value along one axis.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>

#include "tautnn/ops/resample.hpp"
#include "tautnn/ops/time.hpp"

namespace tautnn {
namespace detail::named {
// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
template <int... N> struct narrow : Function<narrow<N...>, N...> {};
template <int... N> struct select : Function<select<N...>, N...> {};
template <int... N> struct slice : Function<slice<N...>, N...> {};
template <int... N> struct chunk : Function<chunk<N...>, N...> {};
template <int... N> struct split : Function<split<N...>, N...> {};
// clang-format on
// NOLINTEND(readability-identifier-naming)
}  // namespace detail::named

namespace detail {

/// `Count` columns from column `First` on, of rows of `Width`. Most readers take it as a view.
template <class Out, std::size_t Width, std::size_t First, std::size_t Count>
struct Slice : AxisOp<Slice<Out, Width, First, Count>, Out> {
  static constexpr std::size_t seen_columns[2] = {Width, Count};
  static constexpr Slicing slicing{.first = First, .stride = Width};
  static constexpr bool in_lanes = true;

  static TAUTNN_FN std::size_t source_of(std::size_t i) {
    return i / Count * Width + First + i % Count;
  }

  static constexpr void forward(auto pass, auto x, auto y) {
    pass.assign(y, ops::columns<First, Count>(x));
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    if (!assignment(x.grad(), 0).adding()) pass.assign(x.grad(), 0);
    pass.assign(ops::columns<First, Count>(x.grad()), y.grad());
  }
};

template <std::size_t Axis, std::size_t First, std::size_t Count, int Step = 1, class S>
constexpr auto sliced(Value<S> x) {
  constexpr std::size_t extent = S::extents[Axis];
  if constexpr (Step != 1) {
    return resampled<Axis, EveryNth<extent, Count, First, Step>>(x);
  } else if constexpr (Count == extent) {
    return x;
  } else {
    return with_stride<Axis>(x, [&](auto stride) {
      using Op = Slice<Resized<S, Axis, Count>, extent * stride, First * stride, Count * stride>;
      return record<Op>(none, x);
    });
  }
}

/// The size of `axis`, or 0 if there is no such axis.
template <class S>
constexpr int length_of(int axis) {
  return own_axis<S>(axis) == none ? 0 : static_cast<int>(S::extents[own_axis<S>(axis)]);
}

/// A negative position counts from the end.
constexpr int from_start(int position, int length) {
  return position < 0 ? position + length : position;
}

/// Reports a function whose `Axis`, or else whose positions, are wrong.
template <class Name, int Axis, class S>
constexpr Value<S> refuse_range(Value<S> x) {
  if constexpr (own_axis<S>(Axis) == none)
    return rejected<fault::WrongAxis<Name, S>>(x);
  else
    return rejected<fault::OutOfRange<Name, S>>(x);
}

}  // namespace detail

/// `x.narrow(Axis, Start, Length)`, or `x[..., Start:Start + Length]`.
template <int Axis, int Start, int Length, class S>
constexpr auto narrow(Value<S> x) {
  constexpr int length = detail::length_of<S>(Axis), first = detail::from_start(Start, length);
  if constexpr (first < 0 || Length < 1 || Length > length - first) {
    return detail::refuse_range<detail::named::narrow<Axis, Start, Length>, Axis>(x);
  } else {
    return detail::record_composite<
        detail::named::narrow<detail::from_front<S>(Axis), first, Length>>(
        detail::none, [&] { return detail::sliced<detail::own_axis<S>(Axis), first, Length>(x); },
        x);
  }
}

/// `x.select(Axis, Position)`: one position, without its axis. Of a time series' steps, it can take
/// the last.
template <int Axis, int Position, class S>
constexpr auto select(Value<S> x) {
  constexpr int length = detail::length_of<S>(Axis), at = detail::from_start(Position, length);
  if constexpr (detail::is_time_axis<S>(Axis) && Position == -1) {
    return last_step(x);
  } else if constexpr (at < 0 || at >= length) {
    return detail::refuse_range<detail::named::select<Axis, Position>, Axis>(x);
  } else {
    constexpr std::size_t axis = detail::own_axis<S>(Axis);
    return detail::record_composite<detail::named::select<detail::from_front<S>(Axis), at>>(
        detail::none, [&] { return detail::squeezed<axis>(detail::sliced<axis, at, 1>(x)); }, x);
  }
}

/// Python's `x[..., Start:Stop:Step]` along `Axis`. Ends beyond the axis are cut to it, and the
/// step may be negative.
template <int Axis, int Start, int Stop, int Step = 1, class S>
constexpr auto slice(Value<S> x) {
  constexpr int length = detail::length_of<S>(Axis), back = Step < 0;
  constexpr int first = std::clamp(detail::from_start(Start, length), -back, length - back);
  constexpr int end = std::clamp(detail::from_start(Stop, length), -back, length - back);
  constexpr int reach = back ? first - end : end - first, gap = back ? -Step : Step;
  if constexpr (reach < 1 || Step == 0) {
    return detail::refuse_range<detail::named::slice<Axis, Start, Stop, Step>, Axis>(x);
  } else {
    constexpr int count = (reach - 1) / gap + 1;
    using Name =
        detail::named::slice<detail::from_front<S>(Axis), first, first + count * Step, Step>;
    return detail::record_composite<Name>(
        detail::none,
        [&] { return detail::sliced<detail::own_axis<S>(Axis), first, count, Step>(x); }, x);
  }
}

/// `x.flip(Axis)`.
template <int Axis, class S>
constexpr auto flip(Value<S> x) {
  return slice<Axis, -1, -1 - detail::length_of<S>(Axis), -1>(x);
}

namespace detail {

template <class Name, int Axis, int... Sizes, class S, std::size_t... I>
constexpr auto parts_of(Value<S> x, std::index_sequence<I...>) {
  if constexpr (((Sizes < 1) || ...) || (Sizes + ... + 0) != length_of<S>(Axis)) {
    return std::tuple{(static_cast<void>(I), refuse_range<Name, Axis>(x))...};
  } else {
    constexpr auto start = [](std::size_t part) { return ((I < part ? Sizes : 0) + ...); };
    return std::tuple{narrow<Axis, start(I), Sizes>(x)...};
  }
}

template <int Count, int Axis, class S, std::size_t... I>
constexpr auto chunks_of(Value<S> x, std::index_sequence<I...> parts) {
  constexpr int length = length_of<S>(Axis), size = (length + Count - 1) / Count;
  return parts_of<named::chunk<Count, Axis>, Axis,
                  std::min(size, length - static_cast<int>(I) * size)...>(x, parts);
}

}  // namespace detail

/// `x.split([Sizes...], Axis)`, as a tuple. The sizes add up to the axis' own.
template <int Axis, int... Sizes, class S>
  requires(sizeof...(Sizes) > 0)
constexpr auto split(Value<S> x) {
  return detail::parts_of<detail::named::split<Axis, Sizes...>, Axis, Sizes...>(
      x, std::make_index_sequence<sizeof...(Sizes)>{});
}

/// `x.chunk(Count, Axis)`: `auto [a, b] = chunk<2, -1>(x)`. The last part may be shorter.
template <int Count, int Axis, class S>
  requires(Count > 0)
constexpr auto chunk(Value<S> x) {
  return detail::chunks_of<Count, Axis>(x, std::make_index_sequence<Count>{});
}

}  // namespace tautnn
