// A tensor's values between PyTorch's order and the stored one, a band at a time that stays in
// cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "tautnn/engines/kernels/transpose.hpp"
#include "tautnn/graph/state.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// Sees PyTorch's [out, in, taps] as a matrix with a row for each output. With each row turned into
/// [taps, in], its transpose is what is stored. A band is some of those rows.
template <class T>
class Bands {
 public:
  explicit Bands(const State& state)
      : transposed_(state.transposed),
        rows_(transposed_ ? state.shape.extents[0] : state.size()),
        width_(transposed_ ? state.size() / rows_ : 1),
        inputs_(transposed_ ? state.shape.extents[1] : 1),
        height_(std::min(rows_, round_up(divide_up(band_bytes / sizeof(T), width_), 32))) {}

  /// Calls `take(values)` with each band in PyTorch's order.
  void read(const T* stored, const auto& take) {
    for (std::size_t row = 0; row < rows_; row += height_) {
      const std::size_t count = std::min(height_, rows_ - row);
      const T* values = stored + row;
      if (transposed_) {
        kernels::transpose(values, rows_, room(0), width_, width_, count);
        values = turn_rows(count, width_ / inputs_, inputs_);
      }
      take(std::span<const T>{values, count * width_});
    }
  }

  /// Has `fill(first, values)` give the values from position `first` on, until it returns false.
  void write(T* stored, const auto& fill) {
    for (std::size_t row = 0; row < rows_; row += height_) {
      const std::size_t count = std::min(height_, rows_ - row);
      if (!fill(row * width_, std::span<T>{transposed_ ? room(0) : stored + row, count * width_}))
        return;
      if (!transposed_) continue;
      kernels::transpose(turn_rows(count, inputs_, width_ / inputs_), width_, stored + row, rows_,
                         count, width_);
    }
  }

 private:
  static constexpr std::size_t band_bytes = std::size_t{1} << 18;

  T* room(std::size_t which) {
    rooms_[which].resize(height_ * width_);
    return rooms_[which].data();
  }

  /// Transposes each of `count` matrices of `rows` by `columns` in the first room.
  const T* turn_rows(std::size_t count, std::size_t rows, std::size_t columns) {
    if (rows == 1 || columns == 1) return room(0);
    for (std::size_t i = 0; i < count * width_; i += width_)
      kernels::transpose(room(0) + i, columns, room(1) + i, rows, rows, columns);
    return room(1);
  }

  bool transposed_;
  std::size_t rows_, width_, inputs_, height_;
  std::vector<T> rooms_[2];
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
