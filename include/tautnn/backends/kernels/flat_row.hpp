// One row times a matrix whose width is no multiple of the register's.
//
// Loading such a matrix row by row wastes lanes and splits cache lines. Instead it is read as one
// stream of whole registers, and each is multiplied by the inputs shuffled to match. The pattern
// repeats every few rows, and the sums of those rows are folded together at the end.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "tautnn/backends/kernels/tile.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Whether `multiply_flat_row` suits one row times this matrix.
template <class M>
inline constexpr bool is_flat_row = false;

#if TAUTNN_HAS_SHUFFLE

template <class V, std::size_t Depth, std::size_t Width>
struct FlatRow {
  using T = math::Scalar<V>;
  static constexpr std::size_t lanes = lane_count<V>;
  /// The greatest common divisor, as `lanes` is a power of two.
  static constexpr std::size_t shared = std::min(lanes, Width & (~Width + 1));
  /// The rows, and the registers, after which the pattern repeats.
  static constexpr std::size_t period_rows = lanes / shared;
  static constexpr std::size_t period = Width / shared;
  static constexpr std::size_t periods = Depth / period_rows;

  /// A tiny matrix does not repay the folding.
  static constexpr bool suits = Width % lanes != 0 && (Depth >= 12 || Depth * Width >= 8 * lanes) &&
                                periods > 0 && period < register_count;

  template <class A>
  static TAUTNN_INLINE void multiply(const A& a, const T* x, const T* matrix) {
    constexpr std::size_t splits = std::min(divide_up(sums_in_flight / 2, period), periods);
    Sums sums[splits];
    unroll<splits>([&](auto s) TAUTNN_LAMBDA { sums[s].clear(); });
    for_each_split<splits, periods, period>([&](auto s, std::size_t i) TAUTNN_LAMBDA {
      add<period_rows>(sums[s], x + i * period_rows, matrix + i * period * lanes);
    });
    if constexpr (Depth % period_rows != 0) {
      add<Depth % period_rows>(sums[splits - 1], x + periods * period_rows,
                               matrix + periods * period * lanes);
    }
    join_splits(sums);
    fold<period_rows>(sums[0].sums[0]);

    Tile<V, 1, Width> result;
    unroll<divide_up(Width, lanes)>([&](auto c)
                                        TAUTNN_LAMBDA { result.sums[0][c] = sums[0].sums[0][c]; });
    result.finish(a, 0, 0);
  }

 private:
  using Sums = Tile<V, 1, period * lanes>;
  using Lanes = std::make_index_sequence<lanes>;

  /// The input that each lane of register `I` of a period belongs to. Of inputs that repeat every
  /// `Repeat` lanes it takes the nearest copy, since shuffles over short distances are faster.
  template <std::size_t I, std::size_t Repeat, std::size_t... Lane>
  static TAUTNN_INLINE V spread(V x, std::index_sequence<Lane...>) {
    return TAUTNN_SHUFFLE(x.data, x.data, (Lane / Repeat * Repeat + (I * lanes + Lane) / Width)...);
  }

  /// The lanes from `First` on, of two registers side by side.
  template <std::size_t First, std::size_t... Lane>
  static TAUTNN_INLINE V window(V low, V high, std::index_sequence<Lane...>) {
    return TAUTNN_SHUFFLE(low.data, high.data, (First + Lane)...);
  }

  template <std::size_t Rows>
  static TAUTNN_INLINE void add(Sums& sums, const T* x, const T* matrix) {
    constexpr bool whole = Rows == period_rows;
    const V inputs = whole ? load_repeated<V, period_rows>(x) : load<V>(x, Pieces<Rows>{});
    unroll<divide_up(Rows * Width, lanes)>([&](auto i) TAUTNN_LAMBDA {
      const V weights =
          load<V>(matrix + i * lanes, Index<std::min(lanes, Rows * Width - i * lanes)>{});
      sums.sums[0][i] = math::multiply_add(
          FlatRow::spread<i, (whole ? Rows : lanes)>(inputs, Lanes{}), weights, sums.sums[0][i]);
    });
  }

  /// Adds the second half of `Rows` rows of sums to the first, until one row is left.
  template <std::size_t Rows>
  static TAUTNN_INLINE void fold(V (&sums)[period]) {
    if constexpr (Rows > 1) {
      constexpr std::size_t half = Rows / 2 * Width;
      unroll<divide_up(half, lanes)>([&](auto i) TAUTNN_LAMBDA {
        constexpr std::size_t low = i + half / lanes,
                              high = std::min(low + 1, divide_up(2 * half, lanes) - 1);
        sums[i] = sums[i] + FlatRow::window<half % lanes>(sums[low], sums[high], Lanes{});
      });
      fold<Rows / 2>(sums);
    }
  }
};

template <class M>
using FlatRowFor =
    FlatRow<VectorFor<typename M::Element, true, Index<M::Rows::value * M::Columns::value>>,
            M::Rows::value, M::Columns::value>;

template <class M>
  requires(M::contiguous && FlatRowFor<M>::suits)
inline constexpr bool is_flat_row<M> = true;

template <class A, class Row, class M>
TAUTNN_INLINE void multiply_flat_row(const A& a, const Row& x, const M& matrix) {
  FlatRowFor<M>::multiply(a, x.data, matrix.data);
}

#endif

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
