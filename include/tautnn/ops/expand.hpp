// Repeating a value along its axes of size 1.
#pragma once

#include <cstddef>
#include <utility>

#include "tautnn/ops/broadcast.hpp"

namespace tautnn {
namespace detail::named {
// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
template <int... N> struct expand : Function<expand<N...>, N...> {};
// clang-format on
// NOLINTEND(readability-identifier-naming)
}  // namespace detail::named

namespace detail {

template <int... Sizes, class S, std::size_t... I>
constexpr auto record_expand(Value<S> x, std::index_sequence<I...>) {
  using Out =
      typename S::template With<(Sizes > 0 ? static_cast<std::size_t>(Sizes) : extent_of<S, I>)...>;
  if constexpr (Out::rank == S::rank && ((Sizes > 0 || Sizes == -1) && ...) &&
                broadcasts_to<S, Out>()) {
    return record_composite<named::expand<static_cast<int>(Out::extents[I])...>>(
        none, [&] { return expanded<Out>(x); }, x);
  } else {
    reject<fault::OutOfRange<named::expand<Sizes...>, S>>(x);
    return Value<Out>{x.tracer, x.id};
  }
}

}  // namespace detail

/// `x.expand(batch, Sizes...)`: a size for each axis of one sample or step. Those of 1 may grow,
/// and -1 keeps a size.
template <int... Sizes, class S>
constexpr auto expand(Value<S> x) {
  return detail::record_expand<Sizes...>(x, std::make_index_sequence<sizeof...(Sizes)>{});
}

}  // namespace tautnn
