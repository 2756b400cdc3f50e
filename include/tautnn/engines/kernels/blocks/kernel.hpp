// A stream's kernel: a filter over time, which a Linear is too, and the formula that follows it.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/kernels/blocks/ring.hpp"
#include "tautnn/engines/kernels/panels.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {
namespace blocks {

/// Where a kernel finds things, as offsets into the weights and into the stream's memory.
template <class T, std::size_t Terms>
struct Places {
  std::size_t input = 0, weight = 0, bias = 0, gap = 0;
  Ring ring{};
  Argument<T> arguments[Terms] = {};
};

/// From `In` channels at `Taps` steps to `Out` channels, and then `Rest`, a Formula. With no taps,
/// that is all there is. Each sum starts from its bias and takes the oldest tap first, in a block
/// as in a single step.
template <class T, std::size_t In, std::size_t Out, std::size_t Taps, bool HasBias, class Rest>
class Kernel {
  using V = Vector<T>;
  using Narrow = StepVector<T, Out>;
  using At = Places<T, Rest::size>;
  static constexpr std::size_t lanes = lane_count<V>;

 public:
  /// The most registers of steps at a time. A narrow filter needs more, for enough sums in flight.
  static constexpr std::size_t most_registers = register_count == 32 || Out < 4 ? 4 : 2;

  /// `Registers` of steps from `first` on. `slot` is the place of that step in the ring.
  template <std::size_t Registers>
  TAUTNN_ONE_COPY TAUTNN_FLATTEN static void block(const At& at, const T* weights, T* memory,
                                                   std::size_t slot, std::size_t first) noexcept {
    if constexpr (Taps > 1)
      at.ring.template store_steps<In, Registers>(memory, slot, memory + at.input + first);
    all_channels<Registers>(at, weights, memory, slot, first);
  }

  TAUTNN_ONE_COPY TAUTNN_FLATTEN static void step(const At& at, const T* weights, T* memory,
                                                  std::size_t slot) noexcept {
    for_each_panel<Narrow, Out, register_count / 2>(
        [&](std::size_t channel, auto width)
            TAUTNN_LAMBDA { some_channels_of_step<width>(at, weights, memory, slot, channel); });
    if constexpr (Taps > 1) at.ring.template store_step<In>(memory, slot, memory + at.input);
  }

 private:
  /// Calls `use(inputs, weights)` for each tap and input channel. In the newest step the channels
  /// lie `pitch` apart.
  template <bool Unrolled>
  static TAUTNN_INLINE void for_each_input(const At& at, const T* weights, const T* memory,
                                           [[maybe_unused]] std::size_t slot, std::size_t first,
                                           std::size_t pitch, const auto& use) {
    const auto tap = [&](const T* x, std::size_t stride, const T* rows) TAUTNN_LAMBDA {
      if constexpr (Unrolled) {
        TAUTNN_UNROLL_LOOP
        for (std::size_t c = 0; c < In; ++c) use(x + c * stride, rows + c * Out);
      } else {
        for (const T* const end = rows + In / 2 * 2 * Out; rows != end; rows += 2 * Out) {
          use(x, rows);
          use(x + stride, rows + Out);
          x += 2 * stride;
        }
        if constexpr (In % 2 == 1) use(x, rows);
      }
    };
    if constexpr (Taps > 1) {
      for (std::size_t k = 0; k < Taps - 1; ++k) {
        tap(memory + at.ring.offset + at.ring.before(slot, (Taps - 1 - k) * at.gap),
            at.ring.stride(), weights + k * In * Out);
      }
    }
    if constexpr (Taps > 0) tap(memory + at.input + first, pitch, weights + (Taps - 1) * In * Out);
  }

  /// The last tile overlaps the one before it. No value is stored over one that the kernel reads.
  template <std::size_t Registers>
  static TAUTNN_INLINE void all_channels(const At& at, const T* weights, T* memory,
                                         std::size_t slot, std::size_t first) {
    constexpr std::size_t most_sums = register_count == 32 ? 16 : Registers == 4 ? 12 : 8;
    constexpr std::size_t channels = Taps == 0 ? 1 : balanced(Out, most_sums / Registers);
    for (std::size_t next = 0; next < Out; next += channels) {
      const std::size_t channel = Out % channels == 0 ? next : std::min(next, Out - channels);
      tile<channels, Registers>(at, weights, memory, slot, channel, first);
    }
  }

  template <std::size_t Channels, std::size_t Registers>
  static TAUTNN_INLINE void tile(const At& at, const T* weights, T* memory, std::size_t slot,
                                 std::size_t channel, std::size_t first) {
    V sums[Channels][Registers];
    TAUTNN_UNROLL_LOOP
    for (std::size_t o = 0; o < Channels; ++o) {
      const V bias(HasBias ? weights[at.bias + channel + o] : T{});
      TAUTNN_UNROLL_LOOP
      for (std::size_t r = 0; r < Registers; ++r) sums[o][r] = bias;
    }
    const auto add = [&](const T* inputs, const T* row) TAUTNN_LAMBDA {
      V x[Registers];
      TAUTNN_UNROLL_LOOP
      for (std::size_t r = 0; r < Registers; ++r) {
        x[r] = load<V>(inputs + r * lanes);
        settle(x[r]);  // Or g++ would load it again for each channel.
      }
      TAUTNN_UNROLL_LOOP
      for (std::size_t o = 0; o < Channels; ++o) {
        const V weight(row[o]);
        TAUTNN_UNROLL_LOOP
        for (std::size_t r = 0; r < Registers; ++r) add_product(sums[o][r], weight, x[r]);
      }
    };
    for_each_input<In <= 4>(at, weights + at.weight + channel, memory, slot, first, most_steps,
                            add);
    TAUTNN_UNROLL_LOOP
    for (std::size_t o = 0; o < Channels; ++o) {
      Rest::run(AlongSteps<T, Registers>{weights, memory, channel + o, first}, &at.arguments[0],
                &sums[o][0]);
    }
  }

  template <std::size_t Width>
  static TAUTNN_INLINE void some_channels_of_step(const At& at, const T* weights, T* memory,
                                                  std::size_t slot, std::size_t channel) {
    constexpr std::size_t each = lane_count<Narrow>, registers = divide_up(Width, each);
    const auto place = [&](auto r) TAUTNN_LAMBDA {
      constexpr std::size_t count = std::min(each, Width - r * each);
      return AlongChannels<Narrow, count>{weights, memory, channel + r * each};
    };
    Narrow sums[registers];
    unroll<registers>([&](auto r) TAUTNN_LAMBDA {
      sums[r] = HasBias ? place(r).for_all_steps(weights + at.bias) : Narrow(T{});
    });
    const auto add = [&](const T* input, const T* row) TAUTNN_LAMBDA {
      const Narrow x(*input);
      unroll<registers>(
          [&](auto r) TAUTNN_LAMBDA { add_product(sums[r], place(r).for_all_steps(row), x); });
    };
    for_each_input<In * registers <= 32>(at, weights + at.weight, memory, slot, 0, 1, add);
    unroll<registers>([&](auto r)
                          TAUTNN_LAMBDA { Rest::run(place(r), &at.arguments[0], &sums[r]); });
  }

  template <class Register>
  static TAUTNN_INLINE void add_product(Register& sum, Register weight, Register x) {
    sum = math::multiply_add(weight, x, sum);
    // -ffast-math could change the order of the additions.
    if constexpr (TAUTNN_ASSUMES_FINITE) settle(sum);
  }
};

}  // namespace blocks
}  // namespace tautnn::kernels::inline TAUTNN_TARGET
