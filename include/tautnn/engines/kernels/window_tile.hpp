// The heart of a convolution: the sums of a few neighbouring windows, kept in registers.
#pragma once

#include <cstddef>

#include "tautnn/engines/kernels/channels.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

// A pattern says which of `columns` inputs, `spacing` rows apart, meets which tap in which of
// `windows` windows. `step` is the rows of the output from one window to the next.

/// All taps of one line, for the windows from `First` on. Each input is loaded once for all taps
/// that see it, and padding takes no instructions.
template <class Across, std::size_t First, std::size_t Count>
struct AllTaps {
  static constexpr std::size_t taps = Across::taps, windows = Count, spacing = 1, step = 1;

 private:
  static constexpr RowRange seen = [] {
    RowRange range{Across::size, 0};
    for (std::size_t i = 0; i < Count * taps; ++i) {
      const std::size_t position = Across::position(First + i / taps, i % taps);
      if (position < Across::size)
        range = {std::min(range.begin, position), std::max(range.end, position + 1)};
    }
    return range.end == 0 ? RowRange{0, 0} : range;
  }();

 public:
  static constexpr std::size_t columns = seen.end - seen.begin;

  /// The first input of the windows from `place` on, which must meet the padding as ours do.
  static TAUTNN_INLINE constexpr std::size_t start(std::size_t place) {
    return seen.begin + (place - First) / Across::period * Across::advance;
  }
  static TAUTNN_INLINE constexpr std::size_t window(std::size_t column, std::size_t tap) {
    return Across::window(seen.begin + column, tap) - First;
  }
};

/// One tap, which is inside the input for all the windows.
template <std::size_t Count, std::size_t Period, std::size_t Advance>
struct OneTap {
  static constexpr std::size_t taps = 1, windows = Count, columns = Count, spacing = Advance,
                               step = Period;

  static TAUTNN_INLINE constexpr std::size_t window(std::size_t column, std::size_t) {
    return column;
  }
};

/// `Windows` windows by `Width` lanes, with channels that lie as `C` says.
template <class C, std::size_t Windows, std::size_t Width>
struct WindowTile {
  using T = typename C::T;
  using V = typename C::V;
  static constexpr std::size_t lanes = C::lanes, vectors = divide_up(Width, lanes);

  V sums[Windows][vectors];

  TAUTNN_INLINE constexpr void clear() {
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < Windows * vectors; ++i) sums[i / vectors][i % vectors] = V(T{});
  }

  /// `x` is the pattern's first input, and `weight` that of its first tap.
  template <class Pattern>
  TAUTNN_INLINE constexpr void add(const T* x, const T* weight) {
    if (!TAUTNN_IS_CONSTANT_EVALUATED()) {
      TAUTNN_HIDE_ADDRESS(x);
      TAUTNN_HIDE_ADDRESS(weight);
    }
    if constexpr (C::depth <= 4 * C::fold && lanes > 1) {
      TAUTNN_UNROLL_LOOP
      for (std::size_t i = 0; i < C::depth; i += C::fold)
        add_row<Pattern>(x + i, weight + i * C::out);
    } else {
      for (std::size_t i = 0; i < C::depth; i += C::fold)
        add_row<Pattern>(x + i, weight + i * C::out);
    }
  }

  /// Stores the bare sums, in rows of `Stride` elements.
  template <std::size_t Stride>
  TAUTNN_INLINE constexpr void put(T* to) const {
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < Windows * vectors; ++i) {
      const std::size_t w = i / vectors, v = i % vectors;
      if constexpr (C::fold > 1)
        store_to(to + w * Stride, unfolded(sums[w][v]), Index<C::out>{});
      else
        C::template set_part<Width>(to + w * Stride, v, sums[w][v]);
    }
  }

  /// Applies the rest of the formula and stores the result, in every `Step`-th row.
  template <std::size_t Step, class A>
  TAUTNN_INLINE constexpr void finish(const A& a, std::size_t row, std::size_t column) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t v = 0; v < Width / lanes; ++v)
      finish_vector<Step>(a, row, column + v * lanes, v, Whole<V>{});
    if constexpr (Width % lanes != 0) {
      finish_vector<Step>(a, row, column + (vectors - 1) * lanes, vectors - 1,
                          Index<Width % lanes>{});
    }
  }

 private:
  /// One row of each tap's weights.
  template <class Pattern>
  TAUTNN_INLINE constexpr void add_row(const T* x, const T* weight) {
    // Registers that share their inputs go together. Others go one by one, to hold fewer weights.
    constexpr std::size_t together = C::separate ? 1 : vectors;
    TAUTNN_UNROLL_LOOP
    for (std::size_t first = 0; first < vectors; first += together) {
      V weights[Pattern::taps][together];
      TAUTNN_UNROLL_LOOP
      for (std::size_t k = 0; k < Pattern::taps * together; ++k) {
        const std::size_t tap = k / together, v = k % together;
        weights[tap][v] =
            pinned(C::template part<Width>(weight + tap * C::depth * C::out, first + v));
      }
      TAUTNN_UNROLL_LOOP
      for (std::size_t column = 0; column != Pattern::columns; ++column) {
        V input = C::template inputs<Width>(x + column * Pattern::spacing * C::in, first);
        if constexpr (C::separate && Pattern::taps > 1) input = pinned(input);
        TAUTNN_UNROLL_LOOP
        for (std::size_t k = 0; k < Pattern::taps * together; ++k) {
          const std::size_t tap = k / together, v = k % together;
          if (const std::size_t w = Pattern::window(column, tap); w < Windows)
            sums[w][first + v] = math::multiply_add(input, weights[tap][v], sums[w][first + v]);
        }
      }
    }
  }

  /// No store comes between the windows' formulas, so that they load a bias only once.
  template <std::size_t Step, class A, class Count>
  TAUTNN_INLINE constexpr void finish_vector(const A& a, std::size_t row, std::size_t column,
                                             std::size_t v, Count count) {
    using At = Cursor<V, Count>;
    TAUTNN_UNROLL_LOOP
    for (std::size_t w = 0; w < Windows; ++w)
      sums[w][v] = ops::evaluate(a.formula, At{row + w * Step, column, count, sums[w][v]});
    TAUTNN_UNROLL_LOOP
    for (std::size_t w = 0; w < Windows; ++w)
      At{row + w * Step, column, count}.write(a, sums[w][v]);
  }

  /// Adds up the lanes of each output, of which there are `Count`.
  template <std::size_t Count = C::fold>
  static TAUTNN_INLINE auto unfolded(V sum) {
    if constexpr (C::out == 1) {
      return math::sum_of_lanes(sum);
    } else if constexpr (Count == 1) {
      return resized<VectorFor<T, true, Index<C::out>>>(sum);
    } else {
      constexpr std::size_t kept = Count - Count / 2;
      return unfolded<kept>(sum + shuffle<LanesDown<kept * C::out, Count * C::out>>(sum, V(T{})));
    }
  }

  /// The lanes from `First` to `End`, and then zeros.
  template <std::size_t First, std::size_t End>
  struct LanesDown {
    static constexpr std::size_t source(std::size_t lane) {
      return First + lane < End ? First + lane : lanes;
    }
  };
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
