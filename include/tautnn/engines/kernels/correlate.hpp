// The gradient of a convolution's weight, straight from its input.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/kernels/channels.hpp"
#include "tautnn/engines/kernels/patterns.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// A tile of the weight: some `lines` of some `taps` each, and in those some rows of registers.
struct WeightTileShape {
  std::size_t lines = 1, taps = 1, rows = 1, vectors = 1;
};

template <class C>
constexpr WeightTileShape best_weight_tile() {
  constexpr std::size_t all_taps = C::Across::taps, all_rows = C::depth / C::fold;
  WeightTileShape best;
  std::size_t least = ~std::size_t{0};
  for (std::size_t vectors = 1; vectors <= std::min<std::size_t>(C::vectors, 4); ++vectors) {
    const std::size_t room = (usable_registers<typename C::V> - vectors - 1) / vectors;
    for (std::size_t taps = 1; taps <= std::min(all_taps, room); ++taps) {
      if (all_taps % taps != 0) continue;
      // Each line takes a register for its address.
      for (std::size_t lines = 1; lines <= std::min({+C::lines, room / taps, std::size_t{6}});
           ++lines) {
        if (C::lines % lines != 0) continue;
        const std::size_t rows = balanced(all_rows, room / taps / lines);
        const std::size_t inputs = lines * taps * rows;
        const std::size_t total =
            C::lines / lines * (all_taps / taps) * divide_up(all_rows, rows) *
            divide_up(C::vectors, vectors) *
            (time_for(inputs * vectors, vectors + inputs * (C::separate ? vectors : 1), 1) + lines);
        if (total < least) least = total, best = {lines, taps, rows, vectors};
      }
    }
  }
  return TAUTNN_SMALL_CODE ? WeightTileShape{} : best;
}

template <bool Simd, class A>
class Correlator {
  using T = typename A::Element;
  using Left = ops::LeftFactor<A>;
  using C = Channels<T, Simd, Left, A::Target::Columns::value>;
  using V = typename C::V;
  using Across = typename C::Across;
  static constexpr WeightTileShape shape = best_weight_tile<C>();
  static constexpr std::size_t tile_lines = shape.lines, tile_taps = shape.taps,
                               tile_rows = shape.rows;
  /// Every tile goes over so many windows, which stay in cache, before any goes on.
  static constexpr std::size_t block = C::width > 32 ? 128 : 256;

  /// Where a tile starts in the weight.
  struct Corner {
    std::size_t line, tap, input, column;
  };

  template <std::size_t Rows, std::size_t Width>
  struct Sums {
    static constexpr std::size_t vectors = divide_up(Width, C::lanes), in_a_tap = Rows * vectors;
    V sums[tile_lines * tile_taps][in_a_tap];

    /// Adds the window at `place`. With `Checks`, some of its taps may be in the padding.
    template <bool Checks>
    TAUTNN_INLINE constexpr void add(const T* const (&lines)[tile_lines], std::size_t first_tap,
                                     std::size_t place, const T* dy) {
      V gradients[vectors];
      TAUTNN_UNROLL_LOOP
      for (std::size_t v = 0; v < vectors; ++v) gradients[v] = pinned(gradient(dy, v));
      TAUTNN_UNROLL_LOOP
      for (std::size_t t = 0; t < tile_lines * tile_taps; ++t) {
        const T* const line = lines[t / tile_taps];
        const std::size_t position = Across::position(place, first_tap + t % tile_taps);
        if (Checks && (line == nullptr || !Across::is_inside(position))) continue;
        TAUTNN_UNROLL_LOOP
        for (std::size_t i = 0; i < in_a_tap; ++i) {
          const V input = C::template inputs<Width>(line + position * C::in + i / vectors * C::fold,
                                                    i % vectors);
          sums[t][i] = math::multiply_add(input, gradients[i % vectors], sums[t][i]);
        }
      }
    }

    static TAUTNN_INLINE constexpr V gradient(const T* dy, [[maybe_unused]] std::size_t v) {
      if constexpr (C::fold == 1) {
        return C::template part<Width>(dy, v);
      } else if constexpr (C::out == 1) {
        return V(*dy);
      } else {
        const V once = load<V>(dy, Index<C::out>{});
        return shuffle<Repeated<0, C::out>>(once, once);
      }
    }

    TAUTNN_INLINE constexpr void write(T* weight, Corner corner, bool adding) const {
      TAUTNN_UNROLL_LOOP
      for (std::size_t k = 0; k < tile_lines * tile_taps * in_a_tap; ++k) {
        const std::size_t t = k / in_a_tap, v = k % vectors,
                          tap = (corner.line + t / tile_taps) * Across::taps + corner.tap +
                                t % tile_taps,
                          row = tap * C::depth + corner.input + k / vectors % Rows * C::fold;
        T* const first = weight + row * C::out + corner.column;
        V sum = sums[t][k % in_a_tap];
        if (adding) sum = sum + C::template part<Width>(first, v);
        C::template set_part<Width>(first, v, sum);
      }
    }
  };

 public:
  /// Sums over the windows from `begin` to `end`. Threads take turns with the tiles.
  static TAUTNN_NOINLINE constexpr void run(const A& given, std::size_t begin, std::size_t end,
                                            Share share) {
    static_assert(A::Target::contiguous && ops::is_bare_product<typename A::Source>);
    A a = given;
    constexpr std::size_t inputs = tile_rows * C::fold, whole = C::depth - C::depth % inputs;
    for (std::size_t first = begin; first < end; first += block) {
      const RowRange rows{first, std::min(first + block, end)};
      const bool adding = a.adding() || first > begin;
      std::size_t turn = 0;
      C::template for_each<shape.vectors>(
          [&]<std::size_t Width>(std::size_t column, Index<Width>) TAUTNN_LAMBDA {
            for (std::size_t line = 0; line < C::lines; line += tile_lines) {
              for (std::size_t tap = 0; tap < Across::taps; tap += tile_taps) {
                for (std::size_t input = 0; input < C::depth; input += inputs) {
                  if (share.count > 1 && turn++ % share.count != share.index) continue;
                  if (input < whole) {
                    tile<tile_rows, Width>(a, {line, tap, input, column}, rows, adding);
                  } else if constexpr (whole < C::depth) {
                    tile<(C::depth - whole) / C::fold, Width>(a, {line, tap, input, column}, rows,
                                                              adding);
                  }
                }
              }
            }
          });
    }
  }

 private:
  template <std::size_t Rows, std::size_t Width>
  static TAUTNN_INLINE constexpr void tile(const A& a, Corner corner, RowRange rows, bool adding) {
    auto product = ops::product_in(a.formula);
    const Left& x = product.left;
    Sums<Rows, Width> tile;
    TAUTNN_UNROLL_LOOP
    for (std::size_t k = 0; k < tile_lines * tile_taps * tile.in_a_tap; ++k)
      tile.sums[k / tile.in_a_tap][k % tile.in_a_tap] = V(T{});
    for (std::size_t row = rows.begin, count = 0; row < rows.end; row += count) {
      count = std::min(x.geometry.run(row), rows.end - row);
      const T* lines[tile_lines];
      std::size_t present = 0;
      TAUTNN_UNROLL_LOOP
      for (std::size_t k = 0; k < tile_lines; ++k) {
        lines[k] = x.geometry.line(row, corner.line + k, x.matrix, x.past);
        if (lines[k] != nullptr) lines[k] += C::input_of(corner.column) + corner.input, ++present;
      }
      if (present == 0) continue;
      const T* const dy = product.right.matrix.data + row * C::out + corner.column;
      const std::size_t start = x.geometry.place(row), end = start + count;
      const std::size_t inner_end = present == tile_lines ? std::min(end, +Across::inner_end) : 0;
      for (std::size_t place = start; place < end;) {
        if (place + 1 > Across::inner_begin && place < inner_end && !TAUTNN_SMALL_CODE) {
          for (; place < inner_end; ++place)
            tile.template add<false>(lines, corner.tap, place, dy + (place - start) * C::out);
        } else {
          tile.template add<true>(lines, corner.tap, place, dy + (place - start) * C::out);
          ++place;
        }
      }
    }
    tile.write(a.matrix.data, corner, adding);
  }
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
