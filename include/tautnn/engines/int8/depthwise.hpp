// The tiling of a depthwise convolution, for every instruction set. Channels fill the lanes.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/int8/band.hpp"
#include "tautnn/engines/int8/finish.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// `shape` is upright, and `most_sums` that of the `ColumnDot`.
constexpr BandShape depthwise_band(const FilterShape& shape, std::size_t most_sums,
                                   Processor processor) {
  return {shape, shape.across.is_absent() ? most_sums : 1, processor.band_bytes()};
}

/// A tile is a few neighbouring windows, which share the columns that they overlap in. Where lines
/// have one position, the windows are below one another. `S` is upright.
template <FilterShape S, WeightOrder Order, class Dot>
class Depthwise {
  using Lanes = typename Dot::Lanes;
  using Vector = typename Lanes::Vector;

  static constexpr bool goes_down = S.across.is_absent();
  static constexpr std::size_t stride = goes_down ? S.down.stride : S.across.stride;
  static constexpr BandShape band = depthwise_band(S, Dot::most_sums, this_processor);
  /// The windows that tiles go along.
  static constexpr std::size_t length = goes_down ? band.rows : S.across.windows;
  static constexpr std::size_t pixels = divide_up(length, divide_up(length, Dot::most_sums));
  static constexpr std::size_t row_pitch = band.pitch * S.down.dilation,
                               weight_step = Order.depth * Order.lanes;

 public:
  template <Form How>
  static TAUTNN_INLINE void run(const Byte* x, const Byte* blocks, Byte* y, Byte* temporary) {
    const Byte* const settings = blocks + Order.all_bytes();
    const bool is_general = How == Form::either && settings[general_setting] != 0;
    for_each_band<S, band, Dot>(
        x, settings[zero_setting], temporary, y,
        [&](const Byte* inputs, Byte* top, std::size_t fresh) TAUTNN_LAMBDA {
          for (std::size_t row = goes_down ? 0 : fresh; row < (goes_down ? 1 : band.rows); ++row) {
            const Byte* from = inputs + row * band.pitch * S.down.stride;
            Byte* to = top + row * length * S.outputs;
            for (std::size_t left = length / pixels; left > 0; --left) {
              all_channels<How, pixels>(from, blocks, is_general, to);
              from += pixels * stride * S.outputs;
              to += pixels * S.outputs;
            }
            if constexpr (length % pixels > 0)
              all_channels<How, length % pixels>(from, blocks, is_general, to);
          }
        });
  }

 private:
  template <Form How, std::size_t Pixels>
  static TAUTNN_ONE_COPY void all_channels(const Byte* x, const Byte* blocks, bool is_general,
                                           Byte* y) {
    for_each_width<Order, S.outputs, Lanes::count, Byte*>(
        blocks, y,
        [&](auto count, const Byte* weights, const Byte* fields, Byte* to) TAUTNN_LAMBDA {
          Vector sums[Pixels];
          TAUTNN_UNROLL_LOOP
          for (Vector& sum : sums)
            sum = Dot::takes_bias ? Lanes::load(fields) ^ Dot::flipped : Vector{};
          add_window(sums, x, weights);
          finish_tile<Dot, Order, Finish{S.outputs, S.rectified, How}, Pixels, count>(
              [&](std::size_t p, std::size_t) TAUTNN_LAMBDA { return sums[p]; }, fields, is_general,
              to);
          x += count;
          TAUTNN_HIDE_ADDRESS(x);
          return fields;
        });
  }

  template <std::size_t Pixels>
  static TAUTNN_INLINE void add_window(Vector (&sums)[Pixels], const Byte* x, const Byte* weights) {
    constexpr std::size_t whole = S.down.taps / Order.depth, rest = S.down.taps % Order.depth;
    const auto add_rows = [&](auto rows, std::size_t step) TAUTNN_LAMBDA {
      unroll<std::min<std::size_t>(Dot::parts, rows)>([&](auto part) TAUTNN_LAMBDA {
        add_part<divide_up(decltype(rows)::value - part, Dot::parts)>(
            sums, x + (step * Order.depth + part) * row_pitch,
            weights + step * S.across.taps * weight_step, part, step + part == 0 && whole <= 3);
      });
    };
    if constexpr (whole <= 3) {
      unroll<whole>([&](std::size_t step) TAUTNN_LAMBDA { add_rows(Index<Order.depth>{}, step); });
    } else {
      for (std::size_t step = 0; step < whole; ++step) add_rows(Index<Order.depth>{}, step);
    }
    if constexpr (rest > 0) add_rows(Index<rest>{}, whole);
  }

  /// Loads each column of `Rows` rows once, for all windows that have it.
  template <std::size_t Rows, std::size_t Pixels>
  static TAUTNN_INLINE void add_part(Vector (&sums)[Pixels], const Byte* x, const Byte* weights,
                                     std::size_t part, bool is_start) {
    constexpr std::size_t taps = S.across.taps, gap = S.across.dilation;
    constexpr std::size_t columns = (Pixels - 1) * stride + S.across.reach();
    const auto column_at = [&](std::size_t c) TAUTNN_LAMBDA {
      return Dot::template column<Rows>(x + c * S.outputs, Dot::parts * row_pitch);
    };
    if constexpr (taps > 7 || columns > 32) {
      for (std::size_t tap = 0; tap < taps; ++tap) {
        const auto weight = Dot::weight(weights + tap * weight_step, part);
        TAUTNN_UNROLL_LOOP
        for (std::size_t p = 0; p < Pixels; ++p)
          sums[p] =
              Dot::template dot<Rows>(sums[p], column_at(p * stride + tap * gap), weight, false);
      }
    } else {
      decltype(Dot::weight(weights, part)) held[taps];
      TAUTNN_UNROLL_LOOP
      for (std::size_t tap = 0; tap < taps; ++tap)
        held[tap] = Dot::weight(weights + tap * weight_step, part);
      TAUTNN_UNROLL_LOOP
      for (std::size_t c = 0; c < columns; ++c) {
        const auto column = column_at(c);
        TAUTNN_UNROLL_LOOP
        for (std::size_t tap = 0; tap < taps; ++tap) {
          const std::size_t start = c - tap * gap, p = start / stride;  // It may wrap around.
          if (start % stride == 0 && p < Pixels)
            sums[p] = Dot::template dot<Rows>(sums[p], column, held[tap], is_start && tap == 0);
        }
      }
    }
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
