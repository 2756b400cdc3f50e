// A stream's kernel: a filter, and the formula that follows it.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/kernels/blocks/filter.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET::blocks {

template <class T, std::size_t Terms>
struct Places {
  FilterPlaces filter{};
  Argument<T> arguments[Terms] = {};
};

/// `Sums` is a Filter, and `Rest` a Formula. `slot` is the first step's place in the filter's ring.
template <class Sums, class Rest>
class Kernel {
  using T = typename Sums::Element;
  using At = Places<T, Rest::size>;

 public:
  /// The most registers of steps at a time. A narrow filter needs more, for enough sums in flight.
  static constexpr std::size_t most_registers = register_count == 32 || Sums::out <= 2 ? 4 : 2;

  /// `Registers` of a block's steps, from `first` on.
  template <std::size_t Registers>
  TAUTNN_ONE_COPY TAUTNN_FLATTEN static void block(const At& at, const T* weights, T* memory,
                                                   std::size_t slot, std::size_t first) noexcept {
    if constexpr (Sums::taps > 1) {
      at.filter.ring.template store_steps<Sums::in, Registers>(memory, slot,
                                                               memory + at.filter.input + first);
    }
    for_each_panel<T, Sums::out, tile_height(Registers)>(
        [&](std::size_t channel, auto height)
            TAUTNN_LAMBDA { tile<height, Registers>(at, weights, memory, slot, channel, first); });
  }

  /// A small one is inlined, since its call would cost a fifth of its time.
  static TAUTNN_INLINE void step(const At& at, const T* weights, T* memory, std::size_t slot) {
    if constexpr (Sums::taps * Sums::in * divide_up(Sums::out, most_lanes) <= 128)
      one_step(at, weights, memory, slot);
    else
      one_step_apart(at, weights, memory, slot);
  }

 private:
  /// The most channels of a tile: as many as fit, unless a few less divide the filter's.
  static constexpr std::size_t tile_height(std::size_t registers) {
    const std::size_t most = std::min<std::size_t>((register_count - 8) / registers, 16),
                      fewer = most * 2 / 3;
    if (Sums::taps == 0) return 1;
    return Sums::out % balanced(Sums::out, most) != 0 && Sums::out % fewer == 0 ? fewer : most;
  }

  template <std::size_t Channels, std::size_t Registers>
  static TAUTNN_INLINE void tile(const At& at, const T* weights, T* memory, std::size_t slot,
                                 std::size_t channel, std::size_t first) {
    Vector<T> sums[Channels][Registers];
    Sums::sum_tile(sums, at.filter, weights, memory, channel, first, slot);
    TAUTNN_UNROLL_LOOP
    for (std::size_t o = 0; o < Channels; ++o) {
      Rest::run(AlongSteps<T, Registers>{weights, memory, channel + o, first}, &at.arguments[0],
                &sums[o][0]);
    }
  }

  static TAUTNN_INLINE void one_step(const At& at, const T* weights, T* memory, std::size_t slot) {
    Sums::sum_step(at.filter, weights, memory, slot,
                   [&](auto place, const auto* sums)
                       TAUTNN_LAMBDA { Rest::run(place, &at.arguments[0], sums); });
    if constexpr (Sums::taps > 1)
      at.filter.ring.template store_step<Sums::in>(memory, slot, memory + at.filter.input);
  }

  TAUTNN_ONE_COPY TAUTNN_FLATTEN static void one_step_apart(const At& at, const T* weights,
                                                            T* memory, std::size_t slot) noexcept {
    one_step(at, weights, memory, slot);
  }
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET::blocks
