// Renewing what is computed from the weights, after they change.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/formulas/primitives.hpp"
#include "tautnn/weights/packed_weights.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class L>
inline constexpr bool has_derived = [] {
  for (const State& state : L::state) {
    if (state.role == Role::derived) return true;
  }
  return false;
}();

template <class Net, std::size_t Member, class Engine, class Weights, std::size_t... J>
TAUTNN_INLINE constexpr void derive_layer([[maybe_unused]] const Weights& weights,
                                          std::index_sequence<J...>) {
  using L = TypeOf<layout<Net>.layers[Member].type>;
  [[maybe_unused]] constexpr std::size_t first = layout<Net>.layers[Member].first_tensor;
  if constexpr (has_derived<L>) {
    L::derive(ops::Primitives<Engine>{},
              tensor_matrix<Net, first + J>(weights.template at<first + J>())...);
  }
  if constexpr (has_packed_copies<Weights>) (weights.template pack<first + J>(), ...);
}

/// Renews derived tensors and packed copies: all, or with `Frozen` those that training changes.
template <class Net, class Engine, class Frozen = void, class Weights>
TAUTNN_INLINE constexpr void derive([[maybe_unused]] const Weights& weights) {
  unroll<is_sound<Net> ? layer_count<Net> : 0>([&](auto member) TAUTNN_LAMBDA {
    using L = TypeOf<layout<Net>.layers[member].type>;
    if constexpr (std::is_void_v<Frozen> ||
                  trained_layout<Net, UnlessVoid<Frozen, Freeze<>>>.members[member].trains) {
      derive_layer<Net, member, Engine>(weights, std::make_index_sequence<L::state.size()>{});
    }
  });
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
