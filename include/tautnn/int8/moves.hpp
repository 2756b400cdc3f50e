// The ops that only move values, over bytes. `move_bytes` takes a null pointer to the float op.
#pragma once

#include <cstddef>

#include "tautnn/engines/int8/instructions.hpp"
#include "tautnn/graph/reorder.hpp"
#include "tautnn/ops/slices.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// A call would cost more than a few bytes do.
template <std::size_t Size>
TAUTNN_INLINE void copy_run(Byte* to, const Byte* from) {
  if constexpr (Size < 8)
    unroll<Size>([&](std::size_t i) TAUTNN_LAMBDA { to[i] = from[i]; });
  else
    copy(to, from, Size);
}

template <class Out, std::size_t First, std::size_t Second, std::size_t Width>
void move_bytes(const SwapAxes<Out, First, Second, Width>*, const Byte* x, const Word*, Byte* y) {
  constexpr std::size_t block = First * Second * Width;
  for (std::size_t start = 0; start < Out::size; start += block) {
    for (std::size_t j = 0; j < Second; ++j) {
      for (std::size_t i = 0; i < First; ++i, y += Width)
        copy_run<Width>(y, x + start + (i * Second + j) * Width);
    }
  }
}

template <class Out, std::size_t Width, std::size_t First, std::size_t Count>
void move_bytes(const Slice<Out, Width, First, Count>*, const Byte* x, const Word*, Byte* y) {
  for (std::size_t row = 0; row < Out::size / Count; ++row)
    copy_run<Count>(y + row * Count, x + row * Width + First);
}

/// `padding` is read only if `Pick` fills.
template <class Out, class Pick, std::size_t Stride>
void move_bytes(const Resample<Out, Pick, Stride>*, const Byte* x, const Word* padding, Byte* y) {
  for (std::size_t row = 0; row < Out::size / Stride / Pick::to; ++row) {
    for (std::size_t j = 0; j < Pick::to; ++j, y += Stride) {
      const std::size_t position = Pick::source(j);
      if (Pick::fills && position == none)
        fill(y, static_cast<Byte>(*padding), Stride);
      else
        copy_run<Stride>(y, x + (row * Pick::from + position) * Stride);
    }
  }
}

template <std::size_t Rows, std::size_t First, std::size_t Second>
void join_rows(const Byte* a, const Byte* b, Byte* y) {
  for (std::size_t row = 0; row < Rows; ++row, y += First + Second) {
    copy_run<First>(y, a + row * First);
    copy_run<Second>(y + First, b + row * Second);
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
