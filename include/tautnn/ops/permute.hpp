// Reordering axes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <utility>

#include "tautnn/graph/reorder.hpp"
#include "tautnn/ops/axes.hpp"

namespace tautnn {
namespace detail::named {
// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
template <int... N> struct permute : Function<permute<N...>, N...> {};
template <int... N> struct transpose : Function<transpose<N...>, N...> {};
// clang-format on
// NOLINTEND(readability-identifier-naming)
}  // namespace detail::named

namespace detail {

/// The swaps of two neighbouring runs of axes that take a value from one order to another.
template <std::size_t Rank>
struct Swaps {
  struct Sizes {
    std::size_t first = 1, second = 1, width = 1;
  };
  Sizes sizes[Rank + 1] = {};
  std::size_t count = 0;
  /// Whether the result lies with its own first axis last.
  bool channels_last = false;
};

/// `held` and `wanted` list the axes of `S` as they lie in memory.
template <class S, class Axes>
constexpr Swaps<S::rank> swaps_between(Axes held, Axes wanted) {
  // Axes of size 1 are in any order already.
  const auto is_single = [](std::size_t axis) { return S::extents[axis] == 1; };
  const auto end = std::remove_if(held.begin(), held.end(), is_single);
  static_cast<void>(std::remove_if(wanted.begin(), wanted.end(), is_single));
  const auto size_of = [](auto from, auto to) {
    std::size_t size = 1;
    for (; from != to; ++from) size *= S::extents[*from];
    return size;
  };
  Swaps<S::rank> swaps;
  auto next = wanted.begin();
  for (auto place = held.begin(); place != end; ++place, ++next) {
    if (*place == *next) continue;
    const auto run = std::find(place, end, *next), run_end = std::mismatch(run, end, next).first;
    swaps.sizes[swaps.count++] = {size_of(place, run), size_of(run, run_end),
                                  size_of(run_end, end)};
    std::rotate(place, run, run_end);
  }
  return swaps;
}

/// Axis i of the result is axis `Axes[i]` of `S`. If the result lies in either order already, as
/// after a convolution, nothing moves.
template <class S, bool ChannelsLast, std::size_t... Axes>
inline constexpr Swaps<S::rank> swaps_for = [] {
  std::array<std::size_t, S::rank> held{}, wanted{Axes...};
  for (std::size_t i = 0; i != S::rank; ++i) held[i] = ChannelsLast ? (i + 1) % S::rank : i;
  const auto plain = swaps_between<S>(held, wanted);
  std::rotate(wanted.begin(), wanted.begin() + 1, wanted.end());
  const bool lies_last = plain.count > 0 && swaps_between<S>(held, wanted).count == 0;
  return lies_last ? Swaps<S::rank>{.channels_last = true} : plain;
}();

template <bool ChannelsLast, std::size_t... Axes, class S>
constexpr auto permuted_from(Value<S> x) {
  using Out = typename S::template With<S::extents[Axes]...>;
  constexpr std::size_t count = swaps_for<S, ChannelsLast, Axes...>.count;
  Value<Out> y = renamed<Out>(x, swaps_for<S, ChannelsLast, Axes...>.channels_last);
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    [[maybe_unused]] constexpr const auto& sizes = swaps_for<S, ChannelsLast, Axes...>.sizes;
    ((y = record<SwapAxes<Out, sizes[I].first, sizes[I].second, sizes[I].width>>(none, y)), ...);
  }(std::make_index_sequence<count>{});
  return y;
}

/// The axes are the value's own, from 0.
template <std::size_t... Axes, class S>
constexpr auto permuted(Value<S> x) {
  return record_composite<named::permute<static_cast<int>(Axes) + leading_axes<S>...>>(
      none,
      [&] {
        return x.channels_last ? permuted_from<true, Axes...>(x) : permuted_from<false, Axes...>(x);
      },
      x);
}

template <std::size_t A, std::size_t B, class S, std::size_t... I>
constexpr auto with_swapped(Value<S> x, std::index_sequence<I...>) {
  return permuted<(I == A ? B : I == B ? A : I)...>(x);
}

/// The axes as the value's own, or with `none` first if they are no order of them.
template <class S>
constexpr auto as_own_axes(std::initializer_list<int> given) {
  std::array<std::size_t, S::rank + 1> order{none};
  const int* axis = given.begin();
  if (given.size() != S::rank) {
    if (given.size() != S::rank + leading_axes<S>) return order;
    for (int leading = 0; leading != leading_axes<S>; ++leading) {
      if (*axis++ != leading) return order;
    }
  }
  for (std::size_t i = 0; axis != given.end(); ++i, ++axis) {
    order[i] = own_axis<S>(*axis);
    if (*axis < 0 || order[i] == none || std::count(axis, given.end(), *axis) > 1)
      return decltype(order){none};
  }
  return order;
}

template <class S, int... Axes>
inline constexpr auto own_order = as_own_axes<S>({from_front<S>(Axes)...});

template <int... Axes, class S, std::size_t... I>
constexpr auto in_order(Value<S> x, std::index_sequence<I...>) {
  return permuted<own_order<S, Axes...>[I]...>(x);
}

}  // namespace detail

/// `x.permute(Axes...)`. The batch and a time series' steps stay in front, and may be left out:
/// `permute<0, 3, 1, 2>(x)` or `permute<3, 1, 2>(x)`.
template <int... Axes, class S>
constexpr auto permute(Value<S> x) {
  if constexpr (detail::own_order<S, Axes...>[0] == detail::none)
    return detail::rejected<fault::WrongAxis<detail::named::permute<Axes...>, S>>(x);
  else
    return detail::in_order<Axes...>(x, std::make_index_sequence<S::rank>{});
}

/// `x.transpose(A, B)`.
template <int A, int B, class S>
constexpr auto transpose(Value<S> x) {
  constexpr std::size_t a = detail::own_axis<S>(A), b = detail::own_axis<S>(B);
  if constexpr (a == detail::none || b == detail::none)
    return detail::rejected<fault::WrongAxis<detail::named::transpose<A, B>, S>>(x);
  else
    return detail::with_swapped<a, b>(x, std::make_index_sequence<S::rank>{});
}

}  // namespace tautnn
