// Moving lanes within and between registers.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/engines/kernels/registers.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Whether registers of type `V` can be shuffled at will.
template <class V>
inline constexpr bool shuffles = TAUTNN_HAS_SHUFFLE && lane_count<V> > 1;

/// Whether the processor has registers of half this size.
template <class V>
inline constexpr bool has_halves = sizeof(V) > 16;

template <class Map, class V, std::size_t... Lane>
TAUTNN_INLINE V shuffle([[maybe_unused]] V a, [[maybe_unused]] V b, std::index_sequence<Lane...>) {
#if TAUTNN_HAS_SHUFFLE
  return TAUTNN_SHUFFLE(a.data, b.data, Map::source(Lane)...);
#else
  static_assert(shuffles<V>);
#endif
}

/// Lane i of the result is lane `Map::source(i)` of `a` and `b` side by side.
template <class Map, class V>
TAUTNN_INLINE V shuffle(V a, V b) {
  return shuffle<Map>(a, b, std::make_index_sequence<lane_count<V>>{});
}

/// The lanes from `First` on.
template <std::size_t First>
struct Window {
  static constexpr std::size_t source(std::size_t lane) { return First + lane; }
};

/// The first or second half of each run of `Run` lanes.
template <std::size_t Run, std::size_t Which>
struct HalfOfEach {
  static constexpr std::size_t source(std::size_t lane) {
    constexpr std::size_t half = Run / 2;
    return lane / half * Run + Which * half + lane % half;
  }
};

/// Of each two blocks of `Block` lanes, the first or second: one of `a`, then one of `b`.
template <std::size_t Lanes, std::size_t Block, std::size_t Which>
struct BlocksInTurn {
  static constexpr std::size_t source(std::size_t lane) {
    return lane + lane / Block % 2 * (Lanes - Block) + Which * Block;
  }
};

template <std::size_t Block, std::size_t Which, class V>
TAUTNN_INLINE V blocks_in_turn(V a, V b) {
  return shuffle<BlocksInTurn<lane_count<V>, Block, Which>>(a, b);
}

/// Adds the two halves of each run of `Run` lanes: first those of `a`, then those of `b`.
template <std::size_t Run, class V>
TAUTNN_INLINE V add_halves(V a, V b) {
  return shuffle<HalfOfEach<Run, 0>>(a, b) + shuffle<HalfOfEach<Run, 1>>(a, b);
}

/// The first lanes of `v`, in a register of another size.
template <class To, class V>
TAUTNN_INLINE constexpr To resized(V v) {
  if constexpr (std::is_same_v<To, V> || lane_count<V> == 1) {
    return To(v);
#if TAUTNN_HAS_X86_SIMD
  } else if constexpr (sizeof(To) > sizeof(V)) {
    return resized<To>(math::Twice<V>(math::x86::widen(v.data)));
  } else if constexpr (has_halves<V>) {
    return resized<To>(math::low_half(v));
#endif
  } else {
    return v.data[0];
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
