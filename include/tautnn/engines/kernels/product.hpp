// Matrix products: which kernel suits which sizes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tautnn/engines/kernels/dots.hpp"
#include "tautnn/engines/kernels/one_row.hpp"
#include "tautnn/engines/kernels/panels.hpp"
#include "tautnn/engines/kernels/transpose.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// The most stack that a product uses, for a transposed copy of part of a matrix.
inline constexpr std::size_t panel_bytes = 32768;

/// A weight's gradient sums over the batch this many rows at a time, which stay in cache.
inline constexpr std::size_t depth_block = 256;

/// Tiles across all but the last `Spared` columns, reading both sides where they are.
template <bool Simd, std::size_t Spared = 0, class A, class Part>
TAUTNN_INLINE constexpr void multiply_by_tiles(const A& a, Part share) {
  using Columns = typename A::Target::Columns;
  using V = VectorFor<typename A::Element, Simd, Columns>;
  auto product = ops::product_in(a.formula);
  constexpr std::size_t columns = Columns::value - Spared, widest = widest_tile<V>(columns);
  // One sample's rows are too few to keep large weights near, so taller tiles read them less often.
  using Rows = typename A::Target::Rows;
  constexpr bool tall =
      lane_count<V> > 1 && Fixed<Rows> && !decltype(product.left)::transposed &&
      width_of<Rows> > tallest_tile<V>(widest) &&
      width_of<decltype(product.right.rows())> * columns * sizeof(typename A::Element) >
          first_cache_bytes;
  constexpr std::size_t vectors = tall && widest > 3 ? 3 : widest;
  for_each_panel<V, columns, vectors>([&](std::size_t first, auto width) TAUTNN_LAMBDA {
    multiply_panel<V, width>(a, product.left, starting_at(product.right, 0, first), first, share);
  });
}

/// The columns that would fill only part of the widest register.
template <class T, bool Simd>
constexpr std::size_t ragged(std::size_t columns) {
  return columns % widest_lanes<T, Simd>;
}

/// Whether a row of several panels should store its sums, and then apply a long formula to them
/// all. Otherwise g++ keeps the formula's constants in registers, and the panels' sums in memory.
/// Small code needs the formula only once.
template <class A, bool Simd>
constexpr bool suits_late_formula() {
  using V = VectorFor<typename A::Element, Simd, typename A::Target::Columns>;
  return (lane_count<V> > 1 || TAUTNN_SMALL_CODE) && !A::Source::cheap && !A::may_add &&
         finishes_apart<A> && A::Target::Columns::value > widest_row<V> * lane_count<V>;
}

/// x W, as in a forward pass.
template <bool Simd, class A, class Left, class Right, class Part>
TAUTNN_INLINE constexpr void multiply_as(const A& a, ops::Factor<Left, false> left,
                                         ops::Factor<Right, false> right, Part share) {
  using T = typename A::Element;
  constexpr std::size_t depth = Right::Rows::value, width = Right::Columns::value;
  constexpr std::size_t stride = decltype(right.matrix.stride)::value;
  constexpr std::size_t tail = ragged<T, Simd>(width);
  if constexpr (ops::is_one<typename Left::Rows> && suits_late_formula<A, Simd>()) {
    multiply_row<Simd>(ops::assignment(a.matrix, ops::product_in(a.formula)), left.matrix,
                       right.matrix);
    map<Simd>(a);
  } else if constexpr (ops::is_one<typename Left::Rows>) {
    multiply_row<Simd>(a, left.matrix, right.matrix);
  } else if constexpr (suits_dot_tiles<T, depth, tail>() &&
                       (stride == 1 || depth * tail * sizeof(T) <= panel_bytes)) {
    if constexpr (tail < width) multiply_by_tiles<Simd, tail>(a, share);
    if constexpr (stride == 1) {
      multiply_by_dot_tiles<1, 0>(a, left.matrix, +right.matrix.data, share);
    } else {
      constexpr std::size_t padded = divide_up(depth, 64 / sizeof(T)) * 64 / sizeof(T);
      alignas(64) T columns[tail * padded];
      transpose<depth, tail, stride, padded>(right.matrix.data + (width - tail), &columns[0]);
      multiply_by_dot_tiles<tail, padded>(a, left.matrix, &columns[0], share);
    }
  } else if constexpr (Simd && stride == 1 && depth > 1) {
    if (share.index == 0) multiply_by_dots<0>(a, left.matrix, +right.matrix.data);
  } else {
    multiply_by_tiles<Simd>(a, share);
  }
}

/// dy W^T, for the gradient of an input.
template <bool Simd, class A, class Left, class Right, class Part>
TAUTNN_INLINE constexpr void multiply_as(const A& a, ops::Factor<Left, false> left,
                                         ops::Factor<Right, true> right, Part share) {
  using T = typename A::Element;
  using V = VectorFor<T, Simd, typename Right::Rows>;
  constexpr std::size_t depth = Right::Columns::value,
                        stride = decltype(right.matrix.stride)::value;
  constexpr std::size_t vectors =
      std::min(widest_tile<V>(Right::Rows::value), panel_bytes / sizeof(V) / depth);
  if constexpr (lane_count<V> == 1 || stride == 1) {
    multiply_by_tiles<Simd>(a, share);
  } else if constexpr (vectors == 0) {
    if (share.index == 0) multiply_by_dots<stride>(a, left.matrix, +right.matrix.data);
  } else {
    for_each_panel<V, Right::Rows::value, vectors>([&](std::size_t first,
                                                       auto width) TAUTNN_LAMBDA {
      constexpr std::size_t padded = divide_up(width, lane_count<V>) * lane_count<V>;
      alignas(V) T panel[depth * padded];
      transpose<width, depth, stride, padded>(right.matrix.data + first * stride, &panel[0]);
      multiply_panel<V, width>(a, left,
                               ops::factor(ops::matrix(&panel[0], Index<depth>{}, Index<padded>{})),
                               first, share);
    });
  }
}

/// `target` = or += x^T dy, over a block of the batch at a time.
template <bool Simd, class M, class Left, class Right, class Part>
TAUTNN_INLINE constexpr void sum_outer_products(M target, bool adding, Left x, Right dy,
                                                Part share) {
  for (std::size_t first = 0; first < x.rows; first += depth_block) {
    const std::size_t count = x.rows - first < depth_block ? x.rows - first : depth_block;
    auto product = ops::matmul(ops::transpose(ops::rows_from(x, first, count)),
                               ops::rows_from(dy, first, count));
    multiply_by_tiles<Simd>(ops::assignment(target, adding || first > 0, product), share);
  }
}

/// x^T dy, for the gradient of a weight.
template <bool Simd, class A, class Left, class Right, class Part>
TAUTNN_INLINE constexpr void multiply_as(const A& a, ops::Factor<Left, true> left,
                                         ops::Factor<Right, false> right, Part share) {
  using T = typename A::Element;
  constexpr std::size_t in = Left::Columns::value, out = Right::Columns::value;
  constexpr std::size_t lanes = widest_lanes<T, Simd>;
  constexpr std::size_t tail = ragged<T, Simd>(out), whole = out - tail;
  // The transposed product fills the lanes where the last columns would not.
  constexpr bool turns =
      tail > 0 && 2 * tail * divide_up(in, lanes) <= in && 2 * in * tail * sizeof(T) <= panel_bytes;
  if constexpr (!ops::is_bare_product<typename A::Source>) {
    multiply_by_tiles<Simd>(a, share);
  } else if constexpr (turns && out == 1 && A::Target::contiguous) {
    sum_outer_products<Simd>(ops::reshaped<in>(a.matrix), a.adding(), right.matrix, left.matrix,
                             share);
  } else if constexpr (turns) {
    if constexpr (whole > 0) {
      sum_outer_products<Simd>(ops::columns<0, whole>(a.matrix), a.adding(), left.matrix,
                               ops::columns<0, whole>(right.matrix), share);
    }
    if (share.index > 0) return;
    alignas(64) T turned[tail * in], upright[in * tail];
    sum_outer_products<Simd>(ops::matrix(&turned[0], Index<tail>{}, Index<in>{}), false,
                             ops::columns<whole, tail>(right.matrix), left.matrix, Everything{});
    if (a.adding()) {
      transpose<tail, in, in, tail>(&turned[0], &upright[0]);
      map<Simd>(ops::assignment(ops::columns<whole, tail>(a.matrix), true,
                                node(ops::matrix(&upright[0], Index<in>{}, Index<tail>{}))));
    } else {
      transpose<tail, in, in, decltype(a.matrix.stride)::value>(&turned[0], a.matrix.data + whole);
    }
  } else {
    sum_outer_products<Simd>(a.matrix, a.adding(), left.matrix, right.matrix, share);
  }
}

/// Out of line, so that the panels of different products never share a stack frame.
template <bool Simd, class A, class Part>
TAUTNN_NOINLINE TAUTNN_FLATTEN constexpr void multiply_apart(const A& given, Part share) {
  A a = given;
  auto product = ops::product_in(a.formula);
  multiply_as<Simd>(a, product.left, product.right, share);
}

template <bool Simd, class A>
TAUTNN_INLINE constexpr void multiply(const A& a) {
  if constexpr (ops::is_one<typename A::Target::Rows>) {
    auto product = ops::product_in(a.formula);
    multiply_as<Simd>(a, product.left, product.right, Everything{});
  } else {
    multiply_apart<Simd>(a, Everything{});
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
