// Choosing and making the packed copy of a matrix that `PackedBlocks` reads.
#pragma once

#include <cstddef>
#include <cstring>

#include "tautnn/engines/kernels/registers.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// A larger matrix comes from the second-level cache, however it is arranged.
inline constexpr std::size_t first_cache_bytes = 32768;

/// A matrix cut into blocks of `rows` rows, each of which fills a register of `lanes` lanes.
struct Blocks {
  std::size_t depth, width, lanes, rows;

  // The columns of a block, the blocks in each direction, and the elements of a row of blocks.
  TAUTNN_INLINE constexpr std::size_t columns() const { return lanes / rows; }
  TAUTNN_INLINE constexpr std::size_t across() const { return divide_up(width, columns()); }
  TAUTNN_INLINE constexpr std::size_t down() const { return divide_up(depth, rows); }
  TAUTNN_INLINE constexpr std::size_t pitch() const { return across() * lanes; }
  TAUTNN_INLINE constexpr std::size_t size() const { return down() * pitch(); }

  /// Whether packing would leave every element where it is.
  constexpr bool as_stored() const {
    return size() == depth * width && (rows == 1 || across() == 1);
  }

  /// Roughly the instructions of one product. A round of folding counts two more, for its latency.
  constexpr std::size_t cost() const {
    std::size_t total = down() * (across() + (columns() > 1 ? 1 : 0));
    for (std::size_t left = rows, registers = across(); left > 1; left /= 2) {
      total += 2 + (registers == 1 ? 2 : 3 * divide_up(registers, 2));
      registers = divide_up(registers, 2);
    }
    return total;
  }
};

/// The cheapest blocks. They depend on the instruction set alone, and not on optimization flags, as
/// files built with different ones share a Model. The caller's own inputs are best read one by one,
/// which takes a blend for two rows, and rules out more unless the matrix is narrow.
template <class T>
constexpr Blocks best_blocks(std::size_t depth, std::size_t width, bool callers_inputs) {
  // A copy has to gain a fifth, since training must keep it up to date.
  const auto cost = [&](Blocks blocks) {
    const std::size_t blends = callers_inputs && blocks.rows == 2 ? blocks.down() : 0;
    return (blocks.cost() + blends) * (blocks.as_stored() ? 4 : 5);
  };

  Blocks best{depth, width, 16 / sizeof(T), 1};
  for (std::size_t lanes = 16 / sizeof(T); lanes <= native_lanes<T>; lanes *= 2) {
    for (std::size_t rows = 1; rows <= lanes; rows *= 2) {
      const Blocks blocks{depth, width, lanes, rows};
      const bool fits =
          rows == 1 || blocks.across() <= (callers_inputs && rows > 2 ? 1 : register_count / 2);
      if (fits && cost(blocks) < cost(best)) best = blocks;
    }
  }
  return best;
}

/// Copies a matrix into its blocks. It leaves their padding alone, which must be zero.
template <Blocks Cut, class T>
void pack_blocks(const T* from, T* to) {
  constexpr std::size_t columns = Cut.columns(), whole = Cut.width / columns;
  for (std::size_t k = 0; k < Cut.depth; ++k) {
    T* const row = to + k / Cut.rows * Cut.pitch() + k % Cut.rows * columns;
    const auto copy = [&](std::size_t i, std::size_t count) TAUTNN_LAMBDA {
      std::memcpy(row + i * Cut.lanes, from + k * Cut.width + i * columns, count * sizeof(T));
    };
    detail::repeat<whole>([&](std::size_t i) TAUTNN_LAMBDA { copy(i, columns); });
    copy(whole, Cut.width % columns);
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
