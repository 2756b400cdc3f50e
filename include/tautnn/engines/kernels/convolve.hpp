// A convolution straight from its input: cutting the windows into tiles, by sizes and registers.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/kernels/window_tile.hpp"
#include "tautnn/engines/kernels/winograd.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Whether a line's tiles can be laid out during compilation, with code for each that meets an
/// edge. Small code affords that for depthwise layers alone, whose tiles are short.
template <class C>
constexpr bool has_fixed_tiles() {
  using Across = typename C::Across;
  return (!TAUTNN_SMALL_CODE || C::separate) && Across::windows > 0 &&
         2 * Across::taps < usable_registers<typename C::V> && Across::reach <= 16 &&
         Across::advance <= 4 && Across::period <= 4 && Across::inner_begin <= 8 &&
         Across::windows <= Across::inner_end + 8;
}

struct WindowTileShape {
  std::size_t windows = 1, vectors = 1;
};

/// The tile that gets through a line soonest. With `holds`, one that lacks some channels costs
/// more.
template <class C>
constexpr WindowTileShape best_window_tile(bool holds) {
  using V = typename C::V;
  using Across = typename C::Across;
  constexpr bool fixed = has_fixed_tiles<C>();
  if (TAUTNN_SMALL_CODE && !fixed) return {3, balanced(C::vectors, 6)};
  constexpr std::size_t taps = fixed ? Across::taps : 1, unit = fixed ? Across::period : 1,
                        line = Across::windows > 0 ? Across::windows : 240;
  WindowTileShape best{unit, 1};
  std::size_t least = ~std::size_t{0};
  for (std::size_t vectors = 1; vectors <= std::min<std::size_t>(C::vectors, 4); ++vectors) {
    // Compilers start on the next register's weights and inputs while the last are in use.
    const std::size_t others = C::separate && vectors > 1 ? 2 * (1 + taps) : 1 + taps * vectors;
    if (others + unit * vectors > usable_registers<V>) break;
    std::size_t most = std::min((usable_registers<V> - others) / vectors,
                                C::lanes == 1 ? 6 : ops::windows_at_once);
    // The loop over the inputs is unrolled up to 32 times.
    if (fixed) most = std::min(most, (32 - Across::reach) / Across::advance + 1);
    const std::size_t windows = balanced(divide_up(line, unit), most / unit) * unit;
    const auto time = [&](std::size_t w, std::size_t v) {
      if (w == 0 || v == 0) return std::size_t{0};
      const std::size_t inputs =
          std::min(w * taps, divide_up(w * Across::advance + Across::reach - 1, unit));
      return time_for(w * v * taps / unit, v * taps + inputs * (C::separate ? v : 1), taps);
    };
    const auto across = [&](std::size_t v) {
      return line / windows * time(windows, v) + time(line % windows, v);
    };
    std::size_t total = (C::vectors / vectors * across(vectors) + across(C::vectors % vectors)) *
                        C::lines * (Across::taps / taps) * C::depth;
    if (holds && vectors < C::vectors) total += 12 * line * C::vectors;
    if (total <= least) least = total, best = {windows, vectors};
  }
  return best;
}

template <bool Simd, class A>
class Convolver {
  using T = typename A::Element;
  using Left = ops::LeftFactor<A>;
  using Rows = typename A::Target::Rows;
  using C = Channels<T, Simd, Left, A::Target::Columns::value>;
  using Across = typename C::Across;
  static constexpr std::size_t tap_size = C::depth * C::out;

  /// Whether the output may lie over the input; see ops::held_channels.
  static constexpr bool may_overlap =
      Fixed<Rows> && Across::windows > 0 && C::out <= ops::held_channels;
  static constexpr WindowTileShape shape = best_window_tile<C>(may_overlap);
  /// Whether a tile's sums wait on the stack until those of all other channels are there.
  static constexpr bool holds = may_overlap && (C::parts > 1 || shape.vectors < C::vectors);

  /// The lines under a run of windows that are not padding, and the weights of each.
  struct Lines {
    const T* inputs[C::lines];
    const T* weights[C::lines];
    std::size_t count;
  };

 public:
  /// Out of line, so that layers of one shape share their code.
  static TAUTNN_NOINLINE constexpr void run(const A& given, std::size_t begin, std::size_t end) {
    A a = given;
    auto product = ops::product_in(a.formula);
    const Left& x = product.left;
    for (std::size_t row = begin, count = 0; row < end; row += count) {
      Lines lines;
      lines.count = 0;
      for (std::size_t k = 0; k < C::lines; ++k) {
        lines.inputs[lines.count] = x.geometry.line(row, k, x.matrix, x.past);
        lines.weights[lines.count] = product.right.matrix.data + k * Across::taps * tap_size;
        if (lines.inputs[lines.count] != nullptr) ++lines.count;
      }
      count = Across::windows > 0 ? Across::windows : std::min(x.geometry.run(row), end - row);
      if constexpr (ops::is_one<Rows>) {
        tile<OneTap<1, 1, 1>>(a, lines, row, 0);
      } else if constexpr (has_fixed_tiles<C>()) {
        fixed_tiles(a, lines, row);
      } else {
        for (std::size_t phase = 0; phase < Across::period; ++phase)
          steady_tiles(a, lines, row, phase, count);
      }
    }
  }

 private:
  static TAUTNN_INLINE constexpr void fixed_tiles(const A& a, const Lines& lines, std::size_t row) {
    constexpr std::size_t size = shape.windows, all = divide_up(Across::windows, size),
                          left = std::min(divide_up(Across::inner_begin, size), all),
                          right = std::max(Across::inner_end / size, left);
    const auto edge = [&]<std::size_t First>(Index<First>) TAUTNN_LAMBDA {
      tile<AllTaps<Across, First, std::min(+size, Across::windows - First)>>(a, lines, row, First);
    };
    unroll<left>([&](auto i) TAUTNN_LAMBDA { edge(Index<i * size>{}); });
    if constexpr (left < right) {
      for (std::size_t place = left * size; place < right * size; place += size)
        tile<AllTaps<Across, left * size, size>>(a, lines, row, place);
    }
    unroll<all - right>([&](auto i) TAUTNN_LAMBDA { edge(Index<(right + i) * size>{}); });
  }

  /// Takes the windows in stretches that all have the same taps in the padding.
  static TAUTNN_INLINE constexpr void steady_tiles(const A& a, const Lines& lines, std::size_t row,
                                                   std::size_t place, std::size_t end) {
    while (place < end) {
      std::size_t left = std::min(Across::steady(place), divide_up(end - place, Across::period));
      const auto tiles_of = [&]<std::size_t Count>(Index<Count>) TAUTNN_LAMBDA {
        for (; left >= Count; left -= Count, place += Count * Across::period)
          tile<OneTap<Count, Across::period, Across::advance>>(a, lines, row, place);
      };
      tiles_of(Index<shape.windows>{});
      if constexpr (shape.windows > 6) tiles_of(Index<4>{});
      if constexpr (shape.windows > 1) tiles_of(Index<1>{});
    }
  }

  /// All channels of the pattern's windows, from number `place` of the run at `row` on.
  template <class Pattern>
  static TAUTNN_INLINE constexpr void tile(const A& a, const Lines& lines, std::size_t row,
                                           std::size_t place) {
    alignas(typename C::V) T held[holds ? Pattern::windows * C::out : 1];
    C::template for_each<shape.vectors>([&](std::size_t column, auto width) TAUTNN_LAMBDA {
      panel<Pattern>(a, lines, row + place, place, column, width, &held[0]);
    });
    if constexpr (holds) finish<Pattern, C::out>(a, &held[0], row + place, 0);
  }

  template <class Pattern, std::size_t Width>
  static TAUTNN_INLINE constexpr void panel(const A& a, const Lines& lines, std::size_t row,
                                            std::size_t place, std::size_t column, Index<Width>,
                                            [[maybe_unused]] T* held) {
    WindowTile<C, Pattern::windows, Width> sums;
    sums.clear();
    for (std::size_t k = 0; k < lines.count; ++k)
      add_line<Pattern>(sums, lines.inputs[k] + C::input_of(column), lines.weights[k] + column,
                        place);
    if constexpr (holds) {
      sums.template put<C::out>(held + column);
    } else if constexpr (A::Source::cheap && C::fold == 1 && !TAUTNN_SMALL_CODE) {
      sums.template finish<Pattern::step>(a, row, column);
    } else {
      alignas(typename C::V) T bare[Pattern::windows * Width / C::fold];
      sums.template put<Width / C::fold>(&bare[0]);
      finish<Pattern, Width / C::fold>(a, &bare[0], row, column);
    }
  }

  template <class Pattern, class Sums>
  static TAUTNN_INLINE constexpr void add_line(Sums& sums, const T* x, const T* weight,
                                               std::size_t place) {
    if constexpr (requires { Pattern::start(place); }) {
      sums.template add<Pattern>(x + Pattern::start(place) * C::in, weight);
    } else {
      for (std::size_t tap = 0; tap < Across::taps; ++tap) {
        if (const std::size_t position = Across::position(place, tap); Across::is_inside(position))
          sums.template add<Pattern>(x + position * C::in, weight + tap * tap_size);
      }
    }
  }

  /// Finishes sums that lie in memory. A long formula is compiled once, in a loop.
  template <class Pattern, std::size_t Width>
  static TAUTNN_INLINE constexpr void finish(const A& a, const T* sums, std::size_t row,
                                             std::size_t column) {
    using V = VectorFor<T, Simd, Index<Width>>;
    constexpr std::size_t together = A::Source::cheap ? Pattern::windows : 1;
    for_each_vector<V>(Index<Width>{},
                       [&]<class Count>(std::size_t first, Count count) TAUTNN_LAMBDA {
                         for (std::size_t start = 0; start < Pattern::windows; start += together) {
                           V values[together];
                           Cursor<V, Count> at{row, column + first, count};
                           TAUTNN_UNROLL_LOOP
                           for (std::size_t w = 0; w < together; ++w) {
                             at.row = row + (start + w) * Pattern::step;
                             at.product = load<V>(sums + (start + w) * Width + first, count);
                             values[w] = ops::evaluate(a.formula, at);
                           }
                           TAUTNN_UNROLL_LOOP
                           for (std::size_t w = 0; w < together; ++w) {
                             at.row = row + (start + w) * Pattern::step;
                             at.write(a, values[w]);
                           }
                         }
                       });
  }
};

/// `share` of `a`, whose product is `windows * weight`.
template <bool Simd, class A>
TAUTNN_INLINE constexpr void convolve(const A& a, auto share) {
  using G = typename ops::LeftFactor<A>::Geometry;
  using C = Channels<typename A::Element, Simd, ops::LeftFactor<A>, A::Target::Columns::value>;
  if constexpr (constexpr std::size_t blocks = winograd_blocks<C, G>(); blocks > 0) {
    Winograd<C, A, blocks>::run(a, {share.index, share.count});
  } else {
    const RowRange rows =
        rows_of(share, a.matrix.rows, std::max<std::size_t>(G::Across::windows, 1));
    Convolver<Simd, A>::run(a, rows.begin, rows.end);
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
