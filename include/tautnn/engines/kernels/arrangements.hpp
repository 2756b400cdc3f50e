// The ways in which the weights of a one-row product can lie in registers.
//
// An arrangement takes the matrix `rows` rows at a time, in `registers` registers that lie `pitch`
// elements after the last ones. Each register has a sum of its own, whose first `columns_each`
// lanes can start from an addend. `fold` finally adds up the lanes that belong to the same column.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "tautnn/engines/kernels/shuffles.hpp"
#include "tautnn/engines/kernels/tile.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// `Size` elements, in the narrowest registers that suit them.
template <class T, std::size_t Size>
using Row = Tile<VectorFor<T, true, Index<Size>>, 1, Size>;

/// Adds up `Rows` rows that lie end to end, the second half to the first until one is left.
template <std::size_t Rows, class V, std::size_t Size>
TAUTNN_INLINE auto fold_rows(const Tile<V, 1, Size>& tile) {
  if constexpr (Rows == 1) {
    return tile;
  } else {
    constexpr std::size_t lanes = lane_count<V>, half = Size / 2;
    const auto& sums = tile.sums[0];
    Row<math::Scalar<V>, half> folded;
    using Folded = typename decltype(folded)::Vector;
    if constexpr (Size == lanes && has_halves<V>) {
      folded.sums[0][0] = math::low_half(sums[0]) + math::high_half(sums[0]);
    } else {
      unroll<divide_up(half, lanes)>([&](auto i) TAUTNN_LAMBDA {
        constexpr std::size_t low = i + half / lanes,
                              high = std::min(low + 1, divide_up(Size, lanes) - 1);
        folded.sums[0][i] = resized<Folded>(sums[i]) +
                            resized<Folded>(shuffle<Window<half % lanes>>(sums[low], sums[high]));
      });
    }
    return fold_rows<Rows / 2>(folded);
  }
}

/// A row at a time, as it is stored. The last register may be partly empty.
template <class V, std::size_t Width, std::size_t Stride>
struct PlainRows {
  using Vector = V;
  static constexpr std::size_t lanes = lane_count<V>, columns_each = lanes, rows = 1,
                               registers = divide_up(Width, lanes), patterns = 1, pitch = Stride;

  /// The row that a lane of a register holds. It repeats after `patterns` registers.
  static constexpr std::size_t row_at(std::size_t, std::size_t) { return 0; }

  /// How many lanes of register `i` can be read when only some rows are left.
  static constexpr std::size_t readable(std::size_t i, std::size_t) {
    return std::min(lanes, Width - i * lanes);
  }

  static TAUTNN_INLINE constexpr auto fold(const Tile<V, 1, registers * lanes>& sums) {
    Tile<V, 1, Width> row;
    sums.copy_to(&row.sums[0][0]);
    return row;
  }
};

/// A matrix whose width is no multiple of the register's, read as one stream of whole registers.
/// That wastes no lanes, but each register needs the inputs in a pattern of its own.
template <class V, std::size_t Width>
struct FlatRows {
  using Vector = V;
  static constexpr std::size_t lanes = lane_count<V>, columns_each = lanes;
  /// The greatest common divisor, as `lanes` is a power of two.
  static constexpr std::size_t shared = std::min(lanes, Width & (~Width + 1));
  static constexpr std::size_t rows = lanes / shared, registers = Width / shared,
                               patterns = registers, pitch = rows * Width;

  static constexpr std::size_t row_at(std::size_t i, std::size_t lane) {
    return (i * lanes + lane) / Width;
  }

  static constexpr std::size_t readable(std::size_t i, std::size_t rows_left) {
    return std::clamp(rows_left * Width, i * lanes, (i + 1) * lanes) - i * lanes;
  }

  static TAUTNN_INLINE auto fold(const Tile<V, 1, pitch>& sums) { return fold_rows<rows>(sums); }
};

/// A packed copy, in which each register holds a block of `Rows` rows, padded with zeros. No load
/// crosses a cache line, and all registers take the inputs in the same pattern.
template <class V, std::size_t Width, std::size_t Rows, std::size_t Pitch>
struct PackedBlocks {
  using Vector = V;
  static constexpr std::size_t lanes = lane_count<V>, columns_each = lanes / Rows, rows = Rows,
                               registers = divide_up(Width, columns_each), patterns = 1,
                               pitch = Pitch;

  static constexpr std::size_t row_at(std::size_t, std::size_t lane) { return lane / columns_each; }
  static constexpr std::size_t readable(std::size_t, std::size_t) { return lanes; }

  static TAUTNN_INLINE auto fold(const Tile<V, 1, registers * lanes>& tile) {
    Row<math::Scalar<V>, Width> result;
    unroll<divide_up(registers, Rows)>([&](auto i) TAUTNN_LAMBDA {
      constexpr std::size_t count = std::min(Rows, registers - i * Rows);
      result.sums[0][i] = resized<typename decltype(result)::Vector>(
          PackedBlocks::fold_blocks<Rows, count>(&tile.sums[0][i * Rows]));
    });
    return result;
  }

 private:
  /// Halves the rows of every block, and with them the registers, until one of each is left.
  template <std::size_t RowsLeft, std::size_t Count, class W>
  static TAUTNN_INLINE auto fold_blocks(const W* sums) {
    constexpr std::size_t block = RowsLeft * columns_each;
    if constexpr (RowsLeft == 1) {
      return sums[0];
    } else if constexpr (Count == 1 && block == lane_count<W>) {
      return fold_rows<RowsLeft>(Tile<W, 1, block>{{{sums[0]}}}).sums[0][0];
    } else if constexpr (Count == 1 && has_halves<W>) {
      const std::array halves{math::low_half(sums[0]), math::high_half(sums[0])};
      return fold_blocks<RowsLeft, 2>(halves.data());
    } else {
      W halved[divide_up(Count, 2)];
      unroll<divide_up(Count, 2)>([&](auto i) TAUTNN_LAMBDA {
        halved[i] = add_halves<block>(sums[2 * i], sums[std::min(2 * i + 1, Count - 1)]);
      });
      return fold_blocks<RowsLeft / 2, divide_up(Count, 2)>(&halved[0]);
    }
  }
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
