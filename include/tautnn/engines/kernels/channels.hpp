// How the channels of a convolution lie in the lanes of a register.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/kernels/panels.hpp"
#include "tautnn/engines/kernels/shuffles.hpp"
#include "tautnn/formulas/windows.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Each lane `Times` in a row.
template <std::size_t Times>
struct EachRepeated {
  static constexpr std::size_t source(std::size_t lane) { return lane / Times; }
};

/// A register holds consecutive weights, and there are three ways to line the inputs up with them:
///
///     usually    outputs 0 1 2 3   inputs 0 0 0 0
///     separate   outputs 0 1 2 3   inputs 0 1 2 3, or 0 0 1 1 if each input has two outputs
///     folded     outputs 0 1 0 1   inputs 0 0 1 1, where the outputs alone would leave lanes idle
template <class Element, bool Simd, class Left, std::size_t Out>
struct Channels {
  using T = Element;
  using Across = typename Left::Geometry::Across;
  static constexpr std::size_t in = Left::channels, out = Out, depth = Left::depth,
                               group_out = Out / Left::groups;
  static constexpr std::size_t lines = Left::Geometry::taps / Across::taps;

 private:
  using Widest = VectorFor<T, Simd, Index<Out * depth>>;
  static constexpr bool can_repeat = group_out == 1 || shuffles<Widest>;

 public:
  static constexpr bool separate =
      Left::groups > 1 && depth == 1 && can_repeat&& lane_count<Widest> % group_out == 0;

  /// How many inputs share a register. It takes a shuffle, which must serve enough multiply-adds.
  static constexpr std::size_t fold = [] {
    std::size_t count = Left::groups == 1 && can_repeat ? lane_count<Widest> / Out : 1;
    while (count > 1 && depth % count != 0) --count;
    const bool pays = count >= 4 || (count > 1 && depth * Left::Geometry::taps >= 32);
    return pays ? count : 1;
  }();

  /// The columns are worked on in `parts` of `width` lanes.
  static constexpr std::size_t parts = separate ? 1 : Left::groups, width = Out / parts * fold;
  using V = VectorFor<T, Simd, Index<width>>;
  static constexpr std::size_t lanes = lane_count<V>, vectors = divide_up(width, lanes);

  /// The first input of the group that an output belongs to.
  static TAUTNN_INLINE constexpr std::size_t input_of(std::size_t column) {
    return column / group_out * depth;
  }

  /// Register `v` of `Width` consecutive elements.
  template <std::size_t Width>
  static TAUTNN_INLINE constexpr V part(const T* first, std::size_t v) {
    if constexpr (Width % lanes != 0) {
      if (v == Width / lanes) return load<V>(first + v * lanes, Index<Width % lanes>{});
    }
    return load<V>(first + v * lanes);
  }

  template <std::size_t Width>
  static TAUTNN_INLINE constexpr void set_part(T* first, std::size_t v, V value) {
    if constexpr (Width % lanes != 0) {
      if (v == Width / lanes) return store_to(first + v * lanes, value, Index<Width % lanes>{});
    }
    store_to(first + v * lanes, value);
  }

  /// The inputs that go with register `v` of `Width` weights.
  template <std::size_t Width>
  static TAUTNN_INLINE constexpr V inputs(const T* first, [[maybe_unused]] std::size_t v) {
    if constexpr (!separate && fold == 1) {
      return V(*first);
    } else if constexpr (group_out == 1) {
      return part<Width>(first, v);
    } else {
      const T* const own = first + v * (lanes / group_out);
      const V few = v == Width / lanes
                        ? load<V>(own, Index<((Width - 1) % lanes + 1) / group_out>{})
                        : load<V>(own, Index<lanes / group_out>{});
      return shuffle<EachRepeated<group_out>>(few, few);
    }
  }

  /// Calls `body(first column, Index<width>)` for panels of at most `Vectors` that cover all parts.
  template <std::size_t Vectors, class Body>
  static TAUTNN_INLINE constexpr void for_each(const Body& body) {
    constexpr std::size_t panel = Vectors * lanes, whole = width - width % panel;
    for (std::size_t start = 0; start < Out; start += width) {
      if constexpr (whole > 0) {
        for (std::size_t first = 0; first < whole; first += panel)
          body(start + first, Index<panel>{});
      }
      if constexpr (whole < width) body(start + whole, Index<width - whole>{});
    }
  }
};

/// A tile may keep this many registers busy. The compiler often wants one for itself.
template <class V>
inline constexpr std::size_t usable_registers = (lane_count<V> == 1 ? 16 : register_count) - 1;

/// How long a loop's body takes, in eighths of a cycle, on a processor that does two multiply-adds
/// and two loads in each. Fewer loads are a little better even where they are not the limit.
constexpr std::size_t time_for(std::size_t multiply_adds, std::size_t loads, std::size_t in_a_row) {
  return 4 * std::max({multiply_adds, loads, sums_in_flight * in_a_row}) + loads + 4;
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
