// Hands out offsets during compilation, and reuses those that are given back.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/support/rounding.hpp"

namespace tautnn::detail {

/// Blocks of at least this many elements start on a multiple of it: a cache line of floats.
inline constexpr std::size_t line_elements = 16;

/// First fit, over at most `Capacity` blocks in use at a time.
template <std::size_t Capacity>
class Arena {
 public:
  /// Leaves alone the first `floor` elements, which are in use for good.
  constexpr void start_above(std::size_t floor) { floor_ = peak_ = floor; }

  constexpr void grow_to(std::size_t size) { peak_ = std::max(peak_, size); }

  /// The first free place from `from` on. It may end above the peak.
  constexpr std::size_t first_fit(std::size_t size, std::size_t from) const {
    const std::size_t alignment = size >= line_elements ? line_elements : 1;
    std::size_t begin = round_up(from, alignment);
    for (std::size_t i = 0; i < count_ && begin + size > blocks_[i].begin; ++i) {
      if (blocks_[i].end > begin) begin = round_up(blocks_[i].end, alignment);
    }
    return begin;
  }

  /// The last free place below the peak, or 0 if there is none.
  constexpr std::size_t last_fit(std::size_t size) const {
    std::size_t end = peak_;
    for (std::size_t i = count_; i > 0 && blocks_[i - 1].end + size > end; --i)
      end = blocks_[i - 1].begin;
    return end > size ? end - size : 0;
  }

  /// Takes a place that is free.
  constexpr void hold(std::size_t begin, std::size_t size) {
    std::size_t place = count_++;
    for (; place > 0 && blocks_[place - 1].begin > begin; --place)
      blocks_[place] = blocks_[place - 1];
    blocks_[place] = {begin, begin + size};
    if (begin + size > peak_) peak_ = begin + size;
  }

  constexpr std::size_t take(std::size_t size) {
    if (size == 0) return unused;
    const std::size_t begin = first_fit(size, floor_);
    hold(begin, size);
    return begin;
  }

  /// Does nothing for a block that is already back, or has no size.
  constexpr void give_back(std::size_t begin) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      if (blocks_[i].begin != begin) blocks_[kept++] = blocks_[i];
    }
    count_ = kept;
  }

  /// Memory that is given back at once, for the length of one pass.
  constexpr std::size_t use_briefly(std::size_t size) {
    if (size == 0) return 0;
    const std::size_t begin = take(size);
    give_back(begin);
    return begin;
  }

  constexpr std::size_t peak() const { return peak_; }

 private:
  static constexpr std::size_t unused = ~std::size_t{0};

  struct Block {
    std::size_t begin = 0, end = 0;
  };

  Block blocks_[Capacity] = {};
  std::size_t count_ = 0, floor_ = 0, peak_ = 0;
};

}  // namespace tautnn::detail
