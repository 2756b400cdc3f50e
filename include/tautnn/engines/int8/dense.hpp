// The tiling of a Linear, and of a dense or grouped convolution, for every instruction set.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tautnn/engines/int8/band.hpp"
#include "tautnn/engines/int8/finish.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// Where a tile finds its inputs, in bytes: in `down * across` runs of `steps` steps.
struct TileInputs {
  std::size_t steps = 0, step = 0, down = 1, down_pitch = 0, across = 1, across_pitch = 0;
  /// From one `Input` to the next. With 0, each has a pointer of its own.
  std::size_t spacing = 0;
};

/// Keeps the sums of `Pixels` pixels and up to `Width` outputs in registers. Layers of one depth
/// and width share its code.
template <class Dot, WeightOrder Order, TileInputs In, Finish F, std::size_t Pixels,
          std::size_t Width, std::size_t Outputs>
class DenseTile {
  static constexpr std::size_t height = Pixels / Dot::pixels,
                               weight_step = Dot::depth * Order.lanes;

 public:
  static constexpr std::size_t pointers = In.spacing > 0 ? 1 : height;
  struct Inputs {
    const Byte* rows[pointers];
  };

  /// All outputs of the pixels. `blocks` comes in an odd register, since Helium sums in the even
  /// ones.
  static TAUTNN_ONE_COPY void run(Byte* y, const Byte* blocks, Inputs given, bool is_general) {
    Spilled<const Byte*> rows[pointers];
    TAUTNN_UNROLL_LOOP
    for (std::size_t p = 0; p < pointers; ++p) rows[p] = given.rows[p];
    for_each_width<Order, Outputs, Width, Spilled<Byte*>>(
        blocks, y,
        [&](auto outputs, const Byte* weights, const Byte* fields, const auto& to) TAUTNN_LAMBDA {
          Inputs x;
          TAUTNN_UNROLL_LOOP
          for (std::size_t p = 0; p < pointers; ++p) x.rows[p] = rows[p];
          return tile<outputs>(x, weights, fields, is_general, to);
        });
  }

 private:
  using Sum = typename Dot::Sum;
  template <bool IsRead>
  using SpilledIf = std::conditional_t<IsRead, Spilled<const Byte*>, const Byte*>;
  /// A run's loop takes `together` steps at a time, and `looped` in all.
  static constexpr std::size_t together = In.steps / divide_up(In.steps, Dot::unrolled),
                               looped = In.steps / together * together;
  static constexpr std::size_t next_line = In.down_pitch - In.across * In.across_pitch;

  template <std::size_t Count>
  static TAUTNN_INLINE const Byte* tile(Inputs x, const Byte* weights, const Byte* fields,
                                        bool is_general, const Spilled<Byte*>& y) {
    constexpr std::size_t width = divide_up(Count, Dot::outputs);
    constexpr std::size_t room = std::max(width, round_up(Count, Dot::Lanes::count) / Dot::outputs);
    Sum sums[height][room];
    TAUTNN_UNROLL_LOOP
    for (std::size_t v = 0; v < room; ++v) {
      Sum start{};
      if constexpr (Dot::takes_bias) {
        const std::size_t at = Order.field_of(v * Dot::outputs, 0) - Order.field_of(0, 0);
        start = Dot::start(Dot::Lanes::load(fields + at) ^ Dot::flipped);
      }
      TAUTNN_UNROLL_LOOP
      for (std::size_t p = 0; p < height; ++p) sums[p][v] = start;
    }

    if constexpr (In.down * In.across * In.steps <= Dot::unrolled + 1) {
      TAUTNN_UNROLL_LOOP
      for (std::size_t r = 0; r < In.down * In.across; ++r) {
        add_steps<width, In.steps>(sums, x, weights, r == 0);
        weights += In.steps * weight_step;
        advance(x, (r + 1) % In.across != 0 ? In.across_pitch : next_line + In.across_pitch);
        if (Dot::farthest < In.down_pitch && r + 1 < In.down * In.across) {
          hide(x);
          TAUTNN_RENEW_ADDRESS(weights);
        }
      }
    } else {
      const SpilledIf<(In.down > 1)> end = weights + In.down * In.across * In.steps * weight_step;
      do {
        for (std::size_t across = 0; across < In.across; ++across) {
          add_run<width>(sums, x, weights);
          advance(x, In.across_pitch - looped * In.step);
        }
        advance(x, next_line);
      } while (In.down > 1 && weights != end);
    }
    if constexpr (Width % Order.lanes == 0) fields = weights;

    finish_tile<Dot, Order, F, Pixels, Count>(
        [&](std::size_t p, std::size_t v)
            TAUTNN_LAMBDA { return Dot::result(&sums[p / Dot::pixels][0], p % Dot::pixels, v); },
        fields, is_general, y);
    return fields;
  }

  static TAUTNN_INLINE void advance(Inputs& x, std::size_t bytes) {
    TAUTNN_UNROLL_LOOP
    for (const Byte*& row : x.rows) row += static_cast<std::ptrdiff_t>(bytes);
  }

  /// Or the compiler would keep an address for each load, and run out of registers.
  static TAUTNN_INLINE void hide(Inputs& x) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t p = 0; p < pointers; ++p) TAUTNN_RENEW_ADDRESS(x.rows[p]);
  }

  template <std::size_t Columns, class Sums>
  static TAUTNN_INLINE void add_run(Sums& sums, Inputs& x, const Byte*& weights) {
    const SpilledIf<(together < In.steps)> end = weights + looped * weight_step;
    do {
      add_steps<Columns, together>(sums, x, weights, false);
      weights += together * weight_step;
      advance(x, together * In.step);
      TAUTNN_RENEW_ADDRESS(weights);
      if constexpr (together < In.steps && pointers <= 2) hide(x);
    } while (together < In.steps && weights != end);
    if constexpr (looped < In.steps) add_steps<Columns, In.steps - looped>(sums, x, weights, false);
    weights += (In.steps - looped) * weight_step;
  }

  template <std::size_t Columns, std::size_t Steps, class Sums>
  static TAUTNN_INLINE void add_steps(Sums& sums, const Inputs& x, const Byte* weights,
                                      bool is_start) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t s = 0; s < Steps; ++s, weights += weight_step) {
      const bool is_zero = is_start && s == 0;
      const auto input = [&](std::size_t p) TAUTNN_LAMBDA {
        return Dot::input(x.rows[p % pointers] + p * In.spacing + s * In.step);
      };
      const auto weight = [&](std::size_t v) TAUTNN_LAMBDA {
        return Dot::weight(weights + Order.weights_of(v * Dot::outputs));
      };
      // It holds one input, or all weights, and streams the rest.
      if constexpr (height == 1) {
        const auto held = input(0);
        TAUTNN_UNROLL_LOOP
        for (std::size_t v = 0; v < Columns; ++v)
          sums[0][v] = Dot::dot(sums[0][v], held, weight(v), is_zero);
      } else {
        typename Dot::Weight held[Columns];
        TAUTNN_UNROLL_LOOP
        for (std::size_t v = 0; v < Columns; ++v) held[v] = weight(v);
        TAUTNN_UNROLL_LOOP
        for (std::size_t p = 0; p < height; ++p) {
          const auto each = input(p);
          TAUTNN_UNROLL_LOOP
          for (std::size_t v = 0; v < Columns; ++v)
            sums[p][v] = Dot::dot(sums[p][v], each, held[v], is_zero);
        }
      }
    }
  }
};

/// Of the tiles of more than half of `most` pixels, the one that loads and repeats least.
constexpr std::size_t best_tile(const FilterShape& shape, std::size_t most) {
  const std::size_t pixels = shape.pixels(), line = shape.across.windows;
  const auto cost = [&](std::size_t tile) {
    const bool stays_in_line = line == 1 || line % tile == 0;
    return divide_up(pixels, tile) * (2 * tile + (stays_in_line ? 1 : 3));
  };
  std::size_t best = std::min(most, pixels);
  for (std::size_t tile = best; 2 * tile > most; --tile) {
    if (cost(tile) < cost(best)) best = tile;
  }
  return best;
}

/// The tiles of a dense filter, and its scratch memory: a band, and then a panel.
struct DenseLayout {
  /// A tile's `Sum`s side by side, and its pixels.
  std::size_t columns, pixels;
  BandShape band;
  bool gathers, has_band;
  std::size_t band_bytes, panel_bytes;

  /// `shape` is upright.
  constexpr DenseLayout(const FilterShape& shape, const WeightOrder& order, const Tiling& dot,
                        Processor processor)
      : columns(std::min(dot.widest,
                         round_up(shape.outputs / shape.groups, order.lanes) / dot.outputs)),
        pixels(tile_pixels(shape, dot, columns)),
        band(shape, pixels, processor.band_bytes() / dot.input_bytes),
        gathers(dot.gathers || order.crosses_runs()),
        has_band(dot.converts || !may_lack_band(shape)),
        band_bytes(has_band ? band.bytes(dot.input_bytes, processor) : 0),
        panel_bytes(gathers ? pixels * order.steps * order.depth * dot.panel_bytes : 0) {}

 private:
  /// A panel of the `Dot`'s own is for one size of tile.
  static constexpr std::size_t tile_pixels(const FilterShape& shape, const Tiling& dot,
                                           std::size_t width) {
    const std::size_t most = std::min<std::size_t>(dot.most_sums / width, 12);
    return dot.gathers ? most * dot.pixels : best_tile(shape, most);
  }
};

/// `S` is upright.
template <FilterShape S, WeightOrder Order, class Dot>
class Dense {
  static constexpr Runs runs{S};
  static constexpr std::size_t outputs = S.outputs / S.groups, line = S.across.windows;
  static constexpr DenseLayout layout{S, Order, tiling_of<Dot>, this_processor};
  static constexpr std::size_t columns = layout.columns, pixels = layout.pixels,
                               band_bytes = layout.band_bytes;
  static constexpr BandShape band = layout.band;

  static constexpr std::size_t position = band.channels * Dot::input_bytes,
                               pitch = band.pitch * Dot::input_bytes,
                               depth = Order.steps * Order.depth;
  static constexpr bool gathers = layout.gathers, has_band = layout.has_band;

  /// From one window of a tile to the next, or 0 if that varies.
  static constexpr std::size_t spacing = line == 1            ? pitch * S.down.stride
                                         : line % pixels == 0 ? position * S.across.stride
                                                              : 0;

  static constexpr TileInputs in_band{
      .steps = Order.run / Dot::depth,
      .step = Dot::depth * Dot::input_bytes,
      .down = runs.down,
      .down_pitch = runs.down > 1 ? pitch* S.down.dilation : 0,
      .across = runs.across,
      .across_pitch = runs.across > 1 ? position* S.across.dilation : 0,
      .spacing = spacing + Order.run <= Dot::farthest ? spacing : 0};
  static constexpr TileInputs in_panel{
      .steps = depth / Dot::depth,
      .step = Dot::depth * Dot::panel_bytes * (Dot::gathers ? pixels : 1),
      .spacing = Dot::gathers                 ? Dot::depth * Dot::panel_bytes * Dot::pixels
                 : 2 * depth <= Dot::farthest ? depth
                                              : 0};

 public:
  template <Form How>
  static TAUTNN_INLINE void run(const Byte* x, const Byte* blocks, Byte* y, Byte* temporary) {
    const Byte* const settings = blocks + Order.all_bytes();
    const auto all_tiles = [&](const Byte* inputs, Byte* top, std::size_t fresh) TAUTNN_LAMBDA {
      // The last tile stops at the end of the band, and so repeats some pixels.
      constexpr std::size_t last = band.rows * line - pixels;
      for (std::size_t next = fresh * line; next < band.rows * line; next += pixels) {
        const std::size_t first = next < last ? next : last;
        for (std::size_t group = 0; group < S.groups; ++group) {
          tile<How>(inputs + group * runs.length * Dot::input_bytes, first, temporary + band_bytes,
                    blocks + group * (Order.all_bytes() / S.groups), settings[general_setting] != 0,
                    top + first * S.outputs + group * outputs);
        }
      }
    };
    if constexpr (has_band)
      for_each_band<S, band, Dot>(x, settings[zero_setting], temporary, y, all_tiles);
    else
      all_tiles(x, y, 0);
  }

 private:
  template <Form How>
  static TAUTNN_INLINE void tile(const Byte* inputs, std::size_t first, Byte* panel,
                                 const Byte* blocks, bool is_general, Byte* y) {
    using Tile =
        DenseTile<Dot, Order, gathers ? in_panel : in_band, Finish{S.outputs, S.rectified, How},
                  pixels, columns * Dot::outputs, outputs>;
    const auto window = [&](std::size_t pixel) TAUTNN_LAMBDA {
      return inputs + pixel / line * pitch * S.down.stride +
             pixel % line * position * S.across.stride;
    };
    const Byte* windows[pixels];
    TAUTNN_UNROLL_LOOP
    for (std::size_t p = 0; p < pixels; ++p)
      windows[p] = spacing > 0 ? window(first) + p * spacing : window(first + p);

    typename Tile::Inputs x;
    if constexpr (gathers) gather(panel, windows);
    TAUTNN_UNROLL_LOOP
    for (std::size_t p = 0; p < Tile::pointers; ++p)
      x.rows[p] = gathers ? panel + p * depth : windows[p];
    Tile::run(y, blocks, x, How == Form::either && is_general);
  }

  static TAUTNN_INLINE void gather(Byte* panel, const Byte* (&windows)[pixels]) {
    constexpr std::size_t together = runs.count() * Order.run <= 48 ? Order.run
                                     : Order.run % 16 == 0          ? 16
                                                                    : 4;
    constexpr std::size_t word_bytes = in_panel.step / Dot::depth;
    const auto advance = [&](std::size_t bytes) TAUTNN_LAMBDA {
      TAUTNN_UNROLL_LOOP
      for (std::size_t p = 0; p < pixels; ++p) {
        windows[p] = p > 0 && spacing > 0 ? windows[0] + p * spacing
                                          : windows[p] + static_cast<std::ptrdiff_t>(bytes);
        if (p == 0 || spacing == 0) TAUTNN_RENEW_ADDRESS(windows[p]);
      }
    };
    advance(0);
    for (std::size_t down = 0; down < runs.down; ++down) {
      for (std::size_t across = 0; across < runs.across; ++across) {
        for (const Byte* const end = panel + Order.run * word_bytes; panel != end;) {
          TAUTNN_RENEW_ADDRESS(panel);
          TAUTNN_UNROLL_LOOP
          for (std::size_t k = 0; k < together; k += 4)
            Dot::template gather<depth>(panel + k * word_bytes, windows, k);
          panel += together * word_bytes;
          if (together == Order.run) break;
          advance(together);
        }
        advance((across + 1 < runs.across ? in_band.across_pitch
                                          : in_band.down_pitch - across * in_band.across_pitch) -
                (together < Order.run ? Order.run : 0));
      }
    }
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
