// Transposing whole matrices, as when an image's channels move last.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/kernels/transpose.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// A matrix with a side shorter than this is too thin for squares.
inline constexpr std::size_t least_square = 4;

/// Brings the lanes that register `From` has for register `To` of the transposed `Rows` x `Columns`
/// block into what the registers before it gave.
template <std::size_t Rows, std::size_t Columns, std::size_t Lanes, std::size_t From,
          std::size_t To>
struct TransposedLanes {
  static constexpr std::size_t source(std::size_t lane) {
    const std::size_t element = To * Lanes + lane, at = element % Rows * Columns + element / Rows;
    if (at / Lanes == From) return Lanes + at % Lanes;
    return From == 1 && at < Lanes ? at : lane;
  }
};

/// Transposes a thin matrix, a register's length of its long side at a time.
template <class V, std::size_t Rows, std::size_t Columns, class T>
void transpose_thin(const T* from, T* to) {
  constexpr std::size_t lanes = lane_count<V>, count = std::min(Rows, Columns),
                        length = std::max(Rows, Columns);
  constexpr bool wide = Rows < Columns;
  constexpr std::size_t block_rows = wide ? count : lanes, block_columns = wide ? lanes : count;
  for (std::size_t next = 0; next < length; next += lanes) {
    // The last block overlaps the one before it.
    const std::size_t first = std::min(next, length - lanes);
    const auto offset = [first](bool planar, std::size_t i) TAUTNN_LAMBDA {
      return planar ? i * length + first : first * count + i * lanes;
    };
    V in[count];
    unroll<count>([&](auto i) TAUTNN_LAMBDA { in[i] = load<V>(from + offset(wide, i)); });
    unroll<count>([&]<std::size_t To>(Index<To>) TAUTNN_LAMBDA {
      V out = in[0];
      unroll<count - 1>([&]<std::size_t I>(Index<I>) TAUTNN_LAMBDA {
        out = shuffle<TransposedLanes<block_rows, block_columns, lanes, I + 1, To>>(out, in[I + 1]);
      });
      store_to(to + offset(!wide, To), out);
    });
  }
}

template <class T, std::size_t Rows, std::size_t Columns>
inline constexpr bool suits_swap_axes = shuffles<VectorFor<T, true, Index<Rows * Columns>>> &&
                                        std::min(Rows, Columns) > 1 &&
                                        std::max(Rows, Columns) >= native_lanes<T>;

/// Transposes each `Rows` x `Columns` matrix of `size` elements.
template <std::size_t Rows, std::size_t Columns, class T>
void swap_axes(const T* from, T* to, std::size_t size) {
  for (std::size_t first = 0; first < size; first += Rows * Columns) {
    if constexpr (std::min(Rows, Columns) < least_square)
      transpose_thin<VectorFor<T, true, Index<Rows * Columns>>, Rows, Columns>(from + first,
                                                                               to + first);
    else
      transpose<Rows, Columns, Columns, Rows>(from + first, to + first);
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
