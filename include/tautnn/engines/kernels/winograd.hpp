// Dense 3 x 3 convolutions by Winograd's F(2 x 2, 3 x 3): a block of four windows takes 16
// multiplications for each pair of channels, not 36.
//
// Along one axis, with inputs d and weights g, two outputs are m0 + m1 + m2 and m1 - m2 - m3, where
//
//     m0 = (d0 - d2) g0                   m2 = (d2 - d1) (g0 - g1 + g2) / 2
//     m1 = (d1 + d2) (g0 + g1 + g2) / 2   m3 = (d1 - d3) g2
//
// No output meets an input outside its own window, and the rounding is close to that of a plain
// sum. The weights are combined in registers as they are loaded, so there is no second copy of
// them.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/kernels/channels.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// The loads that `blocks` take for each pair of channels, in tiles of `size`. They set the pace.
constexpr std::size_t winograd_loads(std::size_t blocks, std::size_t size) {
  return divide_up(blocks, size) * (16 * size + 24);
}

/// The blocks in a tile, or 0 if the plain kernel is as fast.
template <class C, class G>
constexpr std::size_t winograd_blocks() {
  if constexpr (register_count == 32 && C::lanes >= 8 && requires { requires G::three_by_three; }) {
    if (C::depth < C::in || C::in < ops::least_winograd_channels || C::fold > 1) return 0;
    constexpr std::size_t height = G::Down::windows, width = G::Across::windows,
                          blocks = divide_up(height, 2) * divide_up(width, 2);
    std::size_t best = 0, least = (3 * height - 2) * (3 * width - 2) * 7 / 8;
    for (std::size_t size = 3; size <= 6; ++size) {
      const bool fits = 16 * size * divide_up(C::in, C::lanes) * sizeof(typename C::V) <= 32768;
      if (fits && winograd_loads(blocks, size) < least)
        least = winograd_loads(blocks, size), best = size;
    }
    return best;
  } else {
    return 0;
  }
}

template <class C, class A, std::size_t Blocks>
class Winograd {
  using T = typename C::T;
  using V = typename C::V;
  using G = typename ops::LeftFactor<A>::Geometry;
  using Y = typename G::Down;
  using X = typename G::Across;
  static constexpr std::size_t across = divide_up(X::windows, 2),
                               in_an_image = divide_up(Y::windows, 2) * across,
                               tiles = divide_up(in_an_image, Blocks),
                               padded = divide_up(C::in, C::lanes) * C::lanes;
  /// The taps of reversed windows run backwards.
  static constexpr bool flipped = X::position(0, 1) - X::position(0, 0) != 1;

  /// One of a tile's four rows of factors, and the two sums of each block that come of it.
  using Factors = T[Blocks][4][padded];
  using Sums = V[Blocks][2];

 public:
  /// A tile reads all of its inputs before it writes anything.
  static TAUTNN_NOINLINE void run(const A& given, Share share) {
    A a = given;
    auto product = ops::product_in(a.formula);
    const RowRange own = rows_of(share, a.matrix.rows / G::count * tiles, 1);
    for (std::size_t tile = own.begin; tile < own.end; ++tile) {
      const std::size_t image = tile / tiles, first = tile % tiles * Blocks;
      alignas(V) Factors factors[4];
      for (std::size_t b = 0; b < Blocks; ++b)
        combine_inputs(product.left.matrix.data + image * G::positions * C::in, first + b, factors,
                       b);
      C::template for_each<1>([&](std::size_t column, auto width) TAUTNN_LAMBDA {
        const T* const weight = product.right.matrix.data + column;
        Sums sums[4];
        for (std::size_t side = 0; side < 2; ++side) {
          multiply<false>(factors[3 * side], weight, side, width, sums[3 * side]);
          multiply<true>(factors[1 + side], weight, side, width, sums[1 + side]);
        }
        for (std::size_t b = 0; b < Blocks && first + b < in_an_image; ++b)
          finish(a, image, first + b, column, width, sums, b);
      });
    }
  }

 private:
  static TAUTNN_INLINE void combine(V& d0, V& d1, V& d2, V& d3) {
    const V sum = d1 + d2;
    d0 = d0 - d2, d2 = d2 - d1, d3 = d1 - d3, d1 = sum;
  }

  /// The 4 x 4 inputs of a block, combined along both axes, go to place `b` of the factors.
  static TAUTNN_INLINE void combine_inputs(const T* image, std::size_t block, Factors* factors,
                                           std::size_t b) {
    const std::size_t top = Y::position(block / across * 2, flipped ? 2 : 0),
                      left = X::position(block % across * 2, flipped ? 2 : 0);
    for_each_vector<V>(Index<C::in>{}, [&](std::size_t first, auto count) TAUTNN_LAMBDA {
      V d[4][4];
      TAUTNN_UNROLL_LOOP
      for (std::size_t i = 0; i < 16; ++i) {
        const std::size_t y = top + i / 4, x = left + i % 4;
        d[i / 4][i % 4] = y < Y::size && x < X::size
                              ? load<V>(image + (y * X::size + x) * C::in + first, count)
                              : V(T{});
      }
      TAUTNN_UNROLL_LOOP
      for (std::size_t i = 0; i < 4; ++i) combine(d[0][i], d[1][i], d[2][i], d[3][i]);
      TAUTNN_UNROLL_LOOP
      for (auto& row : d) combine(row[0], row[1], row[2], row[3]);
      TAUTNN_UNROLL_LOOP
      for (std::size_t i = 0; i < 16; ++i)
        store_to(&factors[i / 4][b][i % 4][first], d[i / 4][i % 4]);
    });
  }

  /// One row of factors. An outer one meets one line of the weight, and a middle one all three.
  template <bool Middle, std::size_t Width>
  static TAUTNN_INLINE void multiply(const Factors& factors, const T* weight, std::size_t side,
                                     Index<Width>, Sums& sums) {
    const auto tap = [&](std::size_t y, std::size_t x, std::size_t i) TAUTNN_LAMBDA {
      const std::size_t number = flipped ? 8 - 3 * y - x : 3 * y + x;
      return C::template part<Width>(weight + (number * C::in + i) * C::out, 0);
    };
    const V sign(side == 0 ? T{1} : T{-1}), half(T{0.5});
    V m[Blocks][4];
    TAUTNN_UNROLL_LOOP
    for (std::size_t k = 0; k < Blocks * 4; ++k) m[k / 4][k % 4] = V(T{});
    for (std::size_t i = 0; i < C::in; ++i) {
      V g[3];
      TAUTNN_UNROLL_LOOP
      for (std::size_t x = 0; x < 3; ++x) {
        g[x] = Middle ? math::multiply_add(sign, tap(1, x, i), tap(0, x, i) + tap(2, x, i))
                      : pinned(tap(2 * side, x, i));
      }
      const V outer = g[0] + g[2], combined[4] = {g[0], outer + g[1], outer - g[1], g[2]};
      TAUTNN_UNROLL_LOOP
      for (std::size_t k = 0; k < Blocks * 4; ++k) {
        const std::size_t b = k / 4, j = k % 4;
        m[b][j] = math::multiply_add(V(factors[b][j][i]), combined[j], m[b][j]);
      }
    }
    TAUTNN_UNROLL_LOOP
    for (std::size_t b = 0; b < Blocks; ++b) {
      sums[b][0] = math::multiply_add(half, m[b][1] + m[b][2], m[b][0]);
      sums[b][1] = half * (m[b][1] - m[b][2]) - m[b][3];
    }
  }

  template <class Count>
  static TAUTNN_INLINE void finish(const A& a, std::size_t image, std::size_t block,
                                   std::size_t column, Count count, const Sums* sums,
                                   std::size_t b) {
    const V half(T{0.5});
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < 4; ++i) {
      const std::size_t j = i % 2, y = block / across * 2 + i / 2, x = block % across * 2 + j;
      if ((Y::windows % 2 == 1 && y == Y::windows) || (X::windows % 2 == 1 && x == X::windows))
        continue;
      const V sum = i < 2 ? math::multiply_add(half, sums[1][b][j] + sums[2][b][j], sums[0][b][j])
                          : half * (sums[1][b][j] - sums[2][b][j]) - sums[3][b][j];
      const Cursor<V, Count> at{image * G::count + y * X::windows + x, column, count, sum};
      at.write(a, ops::evaluate(a.formula, at));
    }
  }
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
