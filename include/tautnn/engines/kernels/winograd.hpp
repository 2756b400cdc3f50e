// Dense 3 x 3 convolutions by Winograd's F(2 x 2, 3 x 3): a block of four windows takes 16
// multiplications for each pair of channels, not 36. Three taps along one axis take 4 for 6.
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

/// How many windows a block has along axis `A`.
template <class A>
inline constexpr std::size_t block_side = A::taps == 3 ? 2 : 1;

/// The multiplications that the plain kernel takes along axis `A`, which leave out the padding.
template <class A>
inline constexpr std::size_t plain_products = A::taps == 3 ? 3 * A::windows - 2 : A::windows;

/// The blocks in a tile, or 0 if the plain kernel is as fast.
template <class C, class G>
constexpr std::size_t winograd_blocks() {
  if constexpr (register_count == 32 && C::lanes >= 8 && requires { requires G::of_threes; }) {
    if (C::depth < C::in || C::in < ops::least_winograd_channels || C::fold > 1) return 0;
    using Y = typename G::Down;
    using X = typename G::Across;
    constexpr std::size_t blocks = divide_up(Y::windows, block_side<Y>) *
                                   divide_up(X::windows, block_side<X>),
                          factors = G::taps == 9 ? 16 : 4, weights = G::taps == 9 ? 24 : 3;
    std::size_t best = 0, least = plain_products<Y> * plain_products<X> * 7 / 8;
    for (std::size_t size = 3; size <= 6; ++size) {
      const bool fits =
          factors * size * divide_up(C::in, C::lanes) * sizeof(typename C::V) <= 32768;
      // For each pair of channels. They set the pace.
      const std::size_t loads = divide_up(blocks, size) * (factors * size + weights);
      if (fits && loads < least) least = loads, best = size;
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
  /// A block has `high` x `wide` windows, over `rows` rows of four factors.
  static constexpr std::size_t high = block_side<Y>, wide = block_side<X>,
                               rows = G::taps == 9 ? 4 : 1;
  static constexpr std::size_t across = divide_up(X::windows, wide),
                               in_an_image = divide_up(Y::windows, high) * across,
                               tiles = divide_up(in_an_image, Blocks),
                               padded = divide_up(C::in, C::lanes) * C::lanes;
  /// The taps of reversed windows run backwards.
  static constexpr bool flipped = wide == 2 ? X::position(0, 1) - X::position(0, 0) != 1
                                            : Y::position(0, 1) - Y::position(0, 0) != 1;

  /// One of a tile's rows of factors. Two sums for each block come of it.
  using Factors = T[Blocks][4][padded];

 public:
  /// A tile reads all of its inputs before it writes anything.
  static TAUTNN_NOINLINE void run(const A& given, Share share) {
    A a = given;
    auto product = ops::product_in(a.formula);
    const RowRange own = rows_of(share, a.matrix.rows / G::count * tiles, 1);
    for (std::size_t tile = own.begin; tile < own.end; ++tile) {
      const std::size_t image = tile / tiles, first = tile % tiles * Blocks;
      alignas(V) Factors factors[rows];
      for (std::size_t b = 0; b < Blocks; ++b)
        combine_inputs(product.left.matrix.data + image * G::positions * C::in, first + b, factors,
                       b);
      C::template for_each<1>([&]<class Width>(std::size_t column, Width width) TAUTNN_LAMBDA {
        const T* const weight = product.right.matrix.data + column;
        // The last columns may fit a narrower register, which some processors multiply sooner.
        VectorFor<T, true, Width> sums[rows][Blocks][2];
        if constexpr (rows == 1) {
          multiply<false>(factors[0], weight, 0, width, sums[0]);
        } else {
          for (std::size_t side = 0; side < 2; ++side) {
            multiply<false>(factors[3 * side], weight, side, width, sums[3 * side]);
            multiply<true>(factors[1 + side], weight, side, width, sums[1 + side]);
          }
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

  /// The inputs of a block, combined along each axis of three taps, go to place `b` of the factors.
  static TAUTNN_INLINE void combine_inputs(const T* image, std::size_t block, Factors* factors,
                                           std::size_t b) {
    const std::size_t top = Y::position(block / across * high, flipped ? Y::taps - 1 : 0),
                      left = X::position(block % across * wide, flipped ? X::taps - 1 : 0);
    constexpr std::size_t line = wide == 2 ? 4 : 1;
    for_each_vector<V>(Index<C::in>{}, [&](std::size_t first, auto count) TAUTNN_LAMBDA {
      V d[rows][4];
      TAUTNN_UNROLL_LOOP
      for (std::size_t i = 0; i < rows * 4; ++i) {
        const std::size_t y = top + i / line, x = left + i % line;
        d[i / 4][i % 4] = y < Y::size && x < X::size
                              ? load<V>(image + (y * X::size + x) * C::in + first, count)
                              : V(T{});
      }
      if constexpr (rows == 4) {
        TAUTNN_UNROLL_LOOP
        for (std::size_t i = 0; i < 4; ++i) combine(d[0][i], d[1][i], d[2][i], d[3][i]);
      }
      TAUTNN_UNROLL_LOOP
      for (auto& row : d) combine(row[0], row[1], row[2], row[3]);
      TAUTNN_UNROLL_LOOP
      for (std::size_t i = 0; i < rows * 4; ++i)
        store_to(&factors[i / 4][b][i % 4][first], d[i / 4][i % 4]);
    });
  }

  /// One row of factors. An outer one meets one line of the weight, and a middle one all three.
  template <bool Middle, class Count, class W>
  static TAUTNN_INLINE void multiply(const Factors& factors, const T* weight, std::size_t side,
                                     Count count, W (&sums)[Blocks][2]) {
    const auto tap = [&](std::size_t y, std::size_t x, std::size_t i) TAUTNN_LAMBDA {
      const std::size_t number = flipped ? G::taps - 1 - 3 * y - x : 3 * y + x;
      return load<W>(weight + (number * C::in + i) * C::out, count);
    };
    const W sign(side == 0 ? T{1} : T{-1}), half(T{0.5});
    W m[Blocks][4];
    TAUTNN_UNROLL_LOOP
    for (std::size_t k = 0; k < Blocks * 4; ++k) m[k / 4][k % 4] = W(T{});
    for (std::size_t i = 0; i < C::in; ++i) {
      W g[3];
      TAUTNN_UNROLL_LOOP
      for (std::size_t x = 0; x < 3; ++x) {
        g[x] = Middle ? math::multiply_add(sign, tap(1, x, i), tap(0, x, i) + tap(2, x, i))
                      : pinned(tap(2 * side, x, i));
      }
      const W outer = g[0] + g[2], combined[4] = {g[0], outer + g[1], outer - g[1], g[2]};
      TAUTNN_UNROLL_LOOP
      for (std::size_t k = 0; k < Blocks * 4; ++k) {
        const std::size_t b = k / 4, j = k % 4;
        m[b][j] = math::multiply_add(W(factors[b][j][i]), combined[j], m[b][j]);
      }
    }
    TAUTNN_UNROLL_LOOP
    for (std::size_t b = 0; b < Blocks; ++b) {
      sums[b][0] = math::multiply_add(half, m[b][1] + m[b][2], m[b][0]);
      sums[b][1] = half * (m[b][1] - m[b][2]) - m[b][3];
    }
  }

  template <class Count, class W>
  static TAUTNN_INLINE void finish(const A& a, std::size_t image, std::size_t block,
                                   std::size_t column, Count count,
                                   const W (&sums)[rows][Blocks][2], std::size_t b) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < high * wide; ++i) {
      const std::size_t j = i % 2, y = block / across * high + i / wide,
                        x = block % across * wide + i % wide;
      if ((Y::windows % high == 1 && y == Y::windows) ||
          (X::windows % wide == 1 && x == X::windows))
        continue;
      W sum = sums[0][b][j];
      if constexpr (rows == 4) {
        const W half(T{0.5});
        sum = i < 2 ? math::multiply_add(half, sums[1][b][j] + sums[2][b][j], sum)
                    : half * (sums[1][b][j] - sums[2][b][j]) - sums[3][b][j];
      }
      const Cursor<W, Count> at{image * G::count + y * X::windows + x, column, count, sum};
      at.write(a, ops::evaluate(a.formula, at));
    }
  }
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
