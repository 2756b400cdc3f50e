// A minimal tuple. Unlike std::tuple it is cheap to compile, works on CUDA devices, and gives each
// empty element an address of its own.
#pragma once

#include <cstddef>
#include <utility>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail {

template <std::size_t I, class T>
struct Slot {
  T item;
};

template <class Indices, class... Ts>
struct Slots;

template <std::size_t... I, class... Ts>
struct Slots<std::index_sequence<I...>, Ts...> : Slot<I, Ts>... {};

template <class... Ts>
using Pack = Slots<std::index_sequence_for<Ts...>, Ts...>;

template <class... Ts>
TAUTNN_FN Pack<Ts...> pack(Ts... items) {
  return {{items}...};
}

template <std::size_t I, class T>
TAUTNN_FN const T& get(const Slot<I, T>& slot) {
  return slot.item;
}

/// Calls `function` with the items as its arguments.
template <class Function, std::size_t... I, class... Ts>
TAUTNN_FN decltype(auto) unpack(
    [[maybe_unused]] const Slots<std::index_sequence<I...>, Ts...>& items,
    const Function& function) {
  return function(static_cast<const Slot<I, Ts>&>(items).item...);
}

}  // namespace tautnn::detail

template <class Indices, class... Ts>
struct std::tuple_size<tautnn::detail::Slots<Indices, Ts...>>
    : std::integral_constant<std::size_t, sizeof...(Ts)> {};

template <std::size_t I, class Indices, class... Ts>
struct std::tuple_element<I, tautnn::detail::Slots<Indices, Ts...>> {
  using type = std::remove_reference_t<decltype(tautnn::detail::get<I>(
      std::declval<tautnn::detail::Slots<Indices, Ts...>>()))>;
};
