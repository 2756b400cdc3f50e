// A filter over time, which a Linear is too. Each sum starts from its bias, and takes the taps from
// the oldest on and their channels in order, in a block as in a single step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tautnn/engines/kernels/blocks/ring.hpp"
#include "tautnn/engines/kernels/panels.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET::blocks {

/// Where a filter finds things, as offsets into the weights and into the stream's memory.
struct FilterPlaces {
  std::size_t input = 0, weight = 0, bias = 0, gap = 0;
  Ring ring{};
};

/// From `In` channels at `Taps` steps to `Out` channels. With no taps, its sums are zero.
template <class T, std::size_t In, std::size_t Out, std::size_t Taps, bool HasBias>
class Filter {
  using V = Vector<T>;
  using Narrow = StepVector<T, Out>;
  static constexpr std::size_t lanes = lane_count<V>;

 public:
  using Element = T;
  static constexpr std::size_t in = In, out = Out, taps = Taps;

  /// `Channels` by `Registers` of a block, from `channel` and step `first` on, which is in `slot`.
  template <std::size_t Channels, std::size_t Registers>
  static TAUTNN_INLINE void sum_tile(V (&sums)[Channels][Registers], const FilterPlaces& at,
                                     const T* weights, const T* memory, std::size_t channel,
                                     std::size_t first, std::size_t slot) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t o = 0; o < Channels; ++o) {
      const V bias(HasBias ? weights[at.bias + channel + o] : T{});
      TAUTNN_UNROLL_LOOP
      for (std::size_t r = 0; r < Registers; ++r) sums[o][r] = bias;
    }
    const auto add = [&](const T* inputs, const T* row, auto) TAUTNN_LAMBDA {
      V x[Registers];
      TAUTNN_UNROLL_LOOP
      for (std::size_t r = 0; r < Registers; ++r) x[r] = pinned(load<V>(inputs + r * lanes));
      TAUTNN_UNROLL_LOOP
      for (std::size_t o = 0; o < Channels; ++o) {
        const V weight(row[o]);
        TAUTNN_UNROLL_LOOP
        for (std::size_t r = 0; r < Registers; ++r) add_product(sums[o][r], weight, x[r]);
      }
    };
    for_each_input<In <= 4>(at, weights + at.weight + channel, memory, slot, first, most_steps,
                            add);
  }

  /// Calls `finish(place, sums)` for each register of a single step, which is in `slot`.
  static TAUTNN_INLINE void sum_step(const FilterPlaces& at, const T* weights, T* memory,
                                     std::size_t slot, const auto& finish) {
    for_each_panel<Narrow, Out, register_count / 2>(
        [&](std::size_t channel, auto width)
            TAUTNN_LAMBDA { sum_channels<width>(at, weights, memory, slot, channel, finish); });
  }

 private:
  template <std::size_t Width>
  static TAUTNN_INLINE void sum_channels(const FilterPlaces& at, const T* weights, T* memory,
                                         std::size_t slot, std::size_t channel,
                                         const auto& finish) {
    constexpr std::size_t each = lane_count<Narrow>, registers = divide_up(Width, each);
    const auto place = [&](auto r) TAUTNN_LAMBDA {
      constexpr std::size_t count = std::min(each, Width - r * each);
      return AlongChannels<Narrow, count>{weights, memory, channel + r * each};
    };
    Narrow sums[registers];
    unroll<registers>([&](auto r) TAUTNN_LAMBDA {
      sums[r] = HasBias ? place(r).for_all_steps(weights + at.bias) : Narrow(T{});
    });
    const auto add = [&](const T* input, const T* row, auto is_past) TAUTNN_LAMBDA {
      const Narrow x(*input);
      // A whole register loads faster. Its spare lanes then get some of the weights that follow.
      using ReadsOn = std::bool_constant<decltype(is_past)::value && In * Out >= each>;
      unroll<registers>([&](auto r) TAUTNN_LAMBDA {
        if constexpr (ReadsOn::value)
          add_product(sums[r], load<Narrow>(row + channel + r * each), x);
        else
          add_product(sums[r], place(r).for_all_steps(row), x);
      });
    };
    for_each_input<In * registers <= 16>(at, weights + at.weight, memory, slot, 0, 1, add);
    unroll<registers>([&](auto r) TAUTNN_LAMBDA { finish(place(r), &sums[r]); });
  }

  /// Calls `use(inputs, row of weights, is_past)` for each tap and channel. The newest tap is step
  /// `first` of the filter's input, whose channels lie `pitch` apart.
  template <bool Unrolled>
  static TAUTNN_INLINE void for_each_input(const FilterPlaces& at, [[maybe_unused]] const T* row,
                                           const T* memory, [[maybe_unused]] std::size_t slot,
                                           std::size_t first, std::size_t pitch, const auto& use) {
    const auto tap = [&](const T* inputs, std::size_t stride, auto is_past) TAUTNN_LAMBDA {
      const auto next = [&]() TAUTNN_LAMBDA {
        use(inputs, row, is_past);
        inputs += stride;
        row += Out;
      };
      if constexpr (Unrolled) {
        TAUTNN_UNROLL_LOOP
        for (std::size_t c = 0; c != In; ++c) next();
      } else {
        for (std::size_t c = 0; c < In / 2; ++c) next(), next();
        if constexpr (In % 2 == 1) next();
      }
    };
    if constexpr (Taps > 1) {
      const Ring ring = at.ring;
      const std::size_t gap = at.gap;
      slot = ring.before(slot, (Taps - 1) * gap);
      for (std::size_t k = 0; k < Taps - 1; ++k) {
        tap(memory + ring.offset + slot, ring.stride(), std::true_type{});
        slot = ring.before(slot, ring.length - gap);
      }
    }
    if constexpr (Taps > 0) tap(memory + at.input + first, pitch, std::false_type{});
  }

  template <class Register>
  static TAUTNN_INLINE void add_product(Register& sum, Register weight, Register x) {
    sum = math::multiply_add(weight, x, sum);
    // -ffast-math could change the order of the additions.
    if constexpr (TAUTNN_ASSUMES_FINITE) sum = pinned(sum);
  }
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET::blocks
