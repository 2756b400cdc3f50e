// One row times a matrix: the product of single samples and streams.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

#include "tautnn/engines/kernels/arrangements.hpp"
#include "tautnn/engines/kernels/packing.hpp"
#include "tautnn/engines/kernels/panels.hpp"
#include "tautnn/engines/kernels/patterns.hpp"
#include "tautnn/engines/kernels/weight_rows.hpp"
#include "tautnn/formulas/addend.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// The sums of a row of inputs, of matrix type `X`, times weights in an `Arrangement`.
template <class Arrangement, class X>
class RowSums {
  using V = typename Arrangement::Vector;
  using T = math::Scalar<V>;
  static constexpr std::size_t depth = X::Columns::value, lanes = lane_count<V>,
                               rows = Arrangement::rows, registers = Arrangement::registers,
                               steps = divide_up(depth, rows);

  /// One row has too few sums to hide the latency, so the steps take turns among several sets of
  /// them. A set has to be added up at the end, so each gets at least three steps.
  static constexpr std::size_t splits =
      TAUTNN_SMALL_CODE
          ? 1
          : std::clamp<std::size_t>(
                steps / 3, 1, std::bit_ceil(divide_up(lanes == 1 ? 4 : sums_in_flight, registers)));

  /// Shuffles save loads, but need a longer loop. That is not worth it where many registers share
  /// each input, or the weights come from afar.
  static constexpr bool from_registers =
      ops::is_just_computed<X> && steps * registers * sizeof(V) <= first_cache_bytes &&
      shuffles<V> && registers <= 5 * Arrangement::patterns && !TAUTNN_SMALL_CODE;

  /// The inputs of one round of the loop: a step for each set, and at least a register to shuffle.
  static constexpr std::size_t round = std::max(rows * splits, from_registers ? lanes : 1);

  /// A short product needs no loop, but scalar code is for small processors, where unrolling costs
  /// flash.
  static constexpr bool unrolled = lanes > 1 && !TAUTNN_SMALL_CODE && steps * registers <= 64;

  /// The inputs that the loop takes. Straight code takes the rest.
  static constexpr std::size_t looped = unrolled ? 0 : depth - depth % round;

 public:
  /// Starts from zero.
  TAUTNN_INLINE constexpr RowSums() {
    TAUTNN_UNROLL_LOOP
    for (std::size_t s = 0; s < splits; ++s) sets_[s].clear();
  }

  /// Starts from the `Width` elements at `addend` instead, which saves adding them at the end.
  template <std::size_t Width>
  TAUTNN_INLINE constexpr void start_from(const T* addend) {
    constexpr std::size_t each = Arrangement::columns_each;
    unroll<divide_up(Width, each)>([&](auto i) TAUTNN_LAMBDA {
      sets_[0].sums[0][i] = load<V>(addend + i * each, Pieces<std::min(each, Width - i * each)>{});
    });
  }

  /// Adds every input's products, and gives the row of results as a Tile.
  TAUTNN_INLINE constexpr auto add_all(const T* x, const T* weights) {
    const auto weights_at = [&](std::size_t k)
                                TAUTNN_LAMBDA { return weights + k / rows * Arrangement::pitch; };
    if constexpr (looped > 0) {
      // Unrolled, each load would take longer strides, which the processor fetches ahead less well.
      TAUTNN_KEEP_LOOP
      for (std::size_t k = 0; k < looped; k += round) add<round>(x + k, weights_at(k));
    }
    if constexpr (looped < depth) add<depth - looped>(x + looped, weights_at(looped));
    join_splits(sets_);
    return Arrangement::fold(sets_[0]);
  }

 private:
  /// Adds the products of `Size` inputs.
  template <std::size_t Size>
  TAUTNN_INLINE constexpr void add(const T* x, const T* weights) {
    unroll<divide_up(Size, rows)>([&](auto step) TAUTNN_LAMBDA {
      constexpr std::size_t first = step * rows, present = std::min(rows, Size - first);
      V* const sums = &sets_[step % splits].sums[0][0];
      const T* const row = weights + step * Arrangement::pitch;
      unroll<Arrangement::patterns>([&](auto pattern) TAUTNN_LAMBDA {
        // Either each register has a pattern of its own, or one serves them all.
        constexpr std::size_t last =
                                  Arrangement::patterns == 1 ? registers - 1 : std::size_t{pattern},
                              count = Arrangement::readable(last, present);
        if constexpr (count > 0) {
          V inputs;
          if constexpr (from_registers)
            inputs = pattern_from_registers<Arrangement, pattern, first, Size>(x);
          else
            inputs = pattern_from_memory<Arrangement, pattern, present>(x + first);
          add_products<last - pattern, count>(sums + pattern, inputs, row + pattern * lanes);
        }
      });
    });
  }

  /// Adds `inputs` times `Whole` registers of weights, and then times `Count` more weights.
  template <std::size_t Whole, std::size_t Count>
  static TAUTNN_INLINE constexpr void add_products(V* sums, V inputs, const T* weights) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i != Whole; ++i)
      add_product(sums[i], inputs, load<V>(weights + i * lanes));
    add_product(sums[Whole], inputs, load<V>(weights + Whole * lanes, Index<Count>{}));
  }

  /// Left to itself, clang finishes one sum before the next, and spills the inputs that they share.
  static TAUTNN_INLINE constexpr void add_product(V& sum, V inputs, V weights) {
    sum = math::multiply_add(inputs, weights, sum);
    if constexpr (unrolled) {
      TAUTNN_COMPUTE_NOW(sum.data);
    }
  }

  Tile<V, 1, registers * lanes> sets_[splits];
};

/// Computes `Width` columns of `a` from `column` on. `weights` starts at that column.
template <class Arrangement, std::size_t Width, class A, class X, class T>
TAUTNN_INLINE constexpr void multiply_arranged(const A& a, const X& x, const T* weights,
                                               std::size_t column) {
  RowSums<Arrangement, X> sums;
  if constexpr (ops::has_addend<typename A::Source>) {
    sums.template start_from<Width>(ops::addend_in(a.formula).data + column);
  }
  sums.add_all(x.data, weights)
      .finish(ops::assignment(a.matrix, a.adds, ops::without_addend(a.formula)), 0, column);
}

/// The most sums that one pass over the inputs keeps.
template <class V>
inline constexpr std::size_t widest_row = TAUTNN_SMALL_CODE    ? 4
                                          : lane_count<V> == 1 ? sums_in_flight
                                                               : register_count * 3 / 4;

/// Whether reading `M` as one stream repays the shuffles and the folding.
template <class V, class M>
constexpr bool suits_flat_rows() {
  constexpr std::size_t depth = M::Rows::value, width = M::Columns::value, lanes = lane_count<V>;
  using Flat = FlatRows<V, width>;
  if (!shuffles<V> || !M::contiguous || width % lanes == 0) return false;
  if (Flat::registers == 1) return depth >= 4;
  return depth >= std::max<std::size_t>(12, Flat::rows) && Flat::registers < register_count;
}

/// A network with a matrix this large seldom fits in the second-level cache.
inline constexpr std::size_t distant_bytes = 262144;

/// The sums that `multiply_long_rows` keeps on the stack, in bytes.
inline constexpr std::size_t long_row_bytes = 4096;

/// Computes `Width` columns of `a` from `column` on, with the sums on the stack.
template <class V, std::size_t Width, class A, class T, class M>
TAUTNN_NOINLINE void multiply_long_rows(const A& given, const T* x, M weights, std::size_t column) {
  alignas(V) T sums[divide_up(Width, lane_count<V>) * lane_count<V>] = {};
  add_all_weight_rows<V, 1, 3>(ops::matrix(&sums[0], Index<1>{}, Index<Width>{}),
                               ops::matrix(x, Index<1>{}, weights.rows),
                               ops::columns_from(weights, column, Index<Width>{}));
  A a = given;
  for_each_vector<V>(Index<Width>{}, [&](std::size_t first, auto count) TAUTNN_LAMBDA {
    finish_register(a, load<V>(&sums[first]), 0, column + first, count);
  });
}

/// Computes a register of `a` for each `I`, from `column` on. This is for builds that optimise
/// nothing, where each function in the loop would copy its arguments through the stack.
template <class V, class A, class T, class M, std::size_t... I>
TAUTNN_INLINE void multiply_plainly(const A& a, const T* x, const M& weights, std::size_t column,
                                    std::index_sequence<I...>) {
  constexpr std::size_t stride = decltype(weights.stride)::value;
  typename V::register_type sums[sizeof...(I)] = {};
  using Loose = typename V::Loose;
  if constexpr (ops::has_addend<typename A::Source>) {
    const T* const addend = ops::addend_in(a.formula).data + column;
    ((sums[I] = reinterpret_cast<const Loose*>(addend)[I]), ...);
  }
  const T* row = weights.data + column;
  for (const T* const end = x + M::Rows::value; x != end; ++x, row += stride) {
    const auto input = *x - typename V::register_type{};
    ((sums[I] += input * reinterpret_cast<const Loose*>(row)[I]), ...);
  }
  Tile<V, 1, sizeof...(I) * V::size>{{{sums[I]...}}}.finish(
      ops::assignment(a.matrix, a.adds, ops::without_addend(a.formula)), 0, column);
}

/// Takes the packed copy if there is one, and else the better way to read the matrix as stored.
template <bool Simd, class A, class X, class M>
TAUTNN_FAST_IN_DEBUG constexpr void multiply_row(const A& a, const X& x, const M& matrix) {
  using T = typename A::Element;
  constexpr std::size_t depth = M::Rows::value, width = M::Columns::value;
  using Flat = VectorFor<T, Simd, Index<depth * width>>;
  if constexpr (!TAUTNN_INLINES && !TAUTNN_USES_XSIMD && lane_count<Flat> > 1) {
    using V = VectorFor<T, Simd, Index<width>>;
    constexpr std::size_t rest = lane_count<V> == 1 ? width : width % lane_count<V>,
                          whole = width - rest;
    if constexpr (whole > 0) {
      for_each_panel<V, whole, 16>([&](std::size_t first, auto part) TAUTNN_LAMBDA {
        multiply_plainly<V>(a, +x.data, matrix, first,
                            std::make_index_sequence<part / lane_count<V>>{});
      });
    }
    if constexpr (rest > 0) {
      multiply_arranged<PlainRows<V, rest, decltype(matrix.stride)::value>, rest>(
          a, x, matrix.data + whole, whole);
    }
  } else if constexpr (ops::is_packed<M> && shuffles<Flat>) {
    constexpr Blocks blocks{depth, width, M::lanes, M::block_rows};
    using V = VectorFor<T, Simd, Index<blocks.lanes>>;
    // A panel can start only where a block is one row. `best_blocks` keeps the others to one panel.
    constexpr std::size_t widest = blocks.rows == 1 ? widest_row<V> : register_count;
    for_each_panel<V, width, widest>([&](std::size_t first, auto part) TAUTNN_LAMBDA {
      multiply_arranged<PackedBlocks<V, part, blocks.rows, blocks.pitch()>, part>(
          a, x, matrix.blocks + first, first);
    });
  } else if constexpr (suits_flat_rows<Flat, M>()) {
    multiply_arranged<FlatRows<Flat, width>, width>(a, x, +matrix.data, 0);
  } else if constexpr (lane_count<Flat> > 1 && width > widest_row<Flat> * lane_count<Flat> &&
                       depth * width * sizeof(T) >= distant_bytes) {
    for_each_panel<Flat, width, long_row_bytes / sizeof(Flat)>(
        [&](std::size_t first, auto part)
            TAUTNN_LAMBDA { multiply_long_rows<Flat, part>(a, +x.data, matrix, first); });
  } else {
    using V = VectorFor<T, Simd, Index<width>>;
    for_each_panel<V, width, widest_row<V>>([&](std::size_t first, auto part) TAUTNN_LAMBDA {
      multiply_arranged<PlainRows<V, part, decltype(matrix.stride)::value>, part>(
          a, x, matrix.data + first, first);
    });
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
