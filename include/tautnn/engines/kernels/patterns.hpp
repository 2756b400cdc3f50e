// The inputs of a one-row product, each in the lanes where an arrangement holds its weights.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "tautnn/engines/kernels/shuffles.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

// Maps for `shuffle`. `Spread` and `Blend` make the pattern of an arrangement's register `I`.

/// For inputs that start at lane `First`, and repeat every `Repeat` lanes. It takes the nearest
/// copy, since shuffles over short distances are faster.
template <class Arrangement, std::size_t I, std::size_t First, std::size_t Repeat>
struct Spread {
  static constexpr std::size_t source(std::size_t lane) {
    return lane / Repeat * Repeat + First + Arrangement::row_at(I, lane);
  }
};

/// `Count` lanes from `First` on, over and over.
template <std::size_t First, std::size_t Count>
struct Repeated {
  static constexpr std::size_t source(std::size_t lane) { return First + lane % Count; }
};

/// For two neighbouring inputs that each fill a register.
template <class Arrangement, std::size_t I>
struct Blend {
  static constexpr std::size_t source(std::size_t lane) {
    return lane + (Arrangement::row_at(I, lane) - Arrangement::row_at(I, 0)) * Arrangement::lanes;
  }
};

/// Pattern `I` of the inputs at `x`, of which `Count` exist. Where it can, it loads single
/// elements: a wider load of what the caller has just stored one by one would stall.
template <class Arrangement, std::size_t I, std::size_t Count, class T>
TAUTNN_INLINE constexpr auto pattern_from_memory(const T* x) {
  using V = typename Arrangement::Vector;
  constexpr std::size_t lanes = Arrangement::lanes, rows = Arrangement::rows,
                        first = Arrangement::row_at(I, 0), last = Arrangement::row_at(I, lanes - 1);
  if constexpr (first == last) {
    return V(x[first]);
  } else if constexpr (first + 1 == last) {
    V one(x[first]), next(last < Count ? x[last] : T{});
    TAUTNN_HIDE_ORIGIN(one.data);  // Or the compiler would make one wide load of the two.
    return shuffle<Blend<Arrangement, I>>(one, next);
  } else {
    const V inputs = Count < rows ? load<V>(x, Pieces<Count>{}) : load_repeated<V, rows>(x);
    return shuffle<Spread<Arrangement, I, 0, (Count < rows ? lanes : rows)>>(inputs, inputs);
  }
}

/// Pattern `I` of the inputs from `x[First]` on, out of `Size` that an earlier kernel computed. It
/// loads just the piece that was stored, so the compiler can skip memory altogether.
template <class Arrangement, std::size_t I, std::size_t First, std::size_t Size, class T>
TAUTNN_INLINE auto pattern_from_registers(const T* x) {
  using V = typename Arrangement::Vector;
  constexpr std::size_t lanes = Arrangement::lanes;
  // A row is stored in whole registers, then in a piece for each set bit of what is left. So the
  // highest bit in which `First` differs from `Size` is the size of the piece that holds it.
  constexpr std::size_t piece = std::min(lanes, std::bit_floor(Size ^ First));
  constexpr bool in_one_piece = piece >= Arrangement::rows;
  constexpr std::size_t lane = in_one_piece ? First % piece : 0;
  const V inputs = load<V>(x + (First - lane), Pieces<(in_one_piece ? piece : Size - First)>{});
  constexpr std::size_t quad = 16 / sizeof(T);
  if constexpr (Arrangement::rows == 1 && lanes > quad) {
    // Two fixed shuffles, the first shared with its neighbours, need no table of lanes.
    const V quads = shuffle<Repeated<lane - lane % quad, quad>>(inputs, inputs);
    return shuffle<Spread<Arrangement, I, lane % quad, quad>>(quads, quads);
  } else {
    return shuffle<Spread<Arrangement, I, lane, lanes>>(inputs, inputs);
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
