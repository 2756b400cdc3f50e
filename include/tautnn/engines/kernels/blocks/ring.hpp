// The past of a filter's input, where any block of it can be read in one run.
#pragma once

#include <cstddef>

#include "tautnn/engines/kernels/blocks/formula.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET::blocks {

/// A ring of `length` steps for each channel, whose first `most_steps` stand again after its end.
/// Then comes room for a register that hangs over either end.
struct Ring {
  std::size_t offset = 0, length = 0;

  /// A ring from `start` on, with room for a block and the `reach` steps before it. Its channels
  /// lie an odd number of cache lines apart, so that they do not compete for the cache's sets.
  static constexpr Ring after(std::size_t start, std::size_t reach) {
    return {start + most_lanes, detail::round_up(reach + most_steps, most_steps)};
  }

  TAUTNN_INLINE constexpr std::size_t stride() const { return length + most_steps + most_lanes; }

  TAUTNN_INLINE constexpr std::size_t before(std::size_t slot, std::size_t steps) const {
    return slot >= steps ? slot - steps : slot + length - steps;
  }

  /// Stores one step, whose channels lie side by side.
  template <std::size_t Channels, class T>
  TAUTNN_INLINE void store_step(T* memory, std::size_t slot, const T* x) const {
    const std::size_t pitch = stride(), again = slot < most_steps ? length : 0;
    T* const to = memory + offset + slot;
    detail::repeat<Channels>([&](std::size_t c)
                                 TAUTNN_LAMBDA { to[c * pitch + again] = to[c * pitch] = x[c]; });
  }

  /// Stores `Registers` of steps of a block.
  template <std::size_t Channels, std::size_t Registers, class T>
  TAUTNN_INLINE void store_steps(T* memory, std::size_t slot, const T* x) const {
    using V = Vector<T>;
    constexpr std::size_t lanes = lane_count<V>;
    const std::size_t pitch = stride(), size = length;
    T* const first = memory + offset + slot;
    const auto copy = [&](const T* from, T* to, auto registers) TAUTNN_LAMBDA {
      for (std::size_t c = 0; c < Channels; ++c) {
        TAUTNN_UNROLL_LOOP
        for (std::size_t r = 0; r < decltype(registers)::value; ++r)
          store_to(to + c * pitch + r * lanes, load<V>(from + c * most_steps + r * lanes));
      }
    };
    copy(x, first, Index<Registers>{});
    if (slot >= most_steps && slot + Registers * lanes <= size) return;
    for (std::size_t t = 0; t < Registers * lanes; t += lanes) {
      if (slot + t < most_steps || slot + t + lanes > size)
        copy(x + t, slot + t < most_steps ? first + t + size : first + t - size, Index<1>{});
    }
  }
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET::blocks
