// The lines of a filter's input that a few lines of its output need, with their padding.
//
// Kernels read only this copy. So they need no code for edges, may read a little past a window,
// find the inputs in the form that suits them, and may write over the input itself.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/engines/int8/instructions.hpp"
#include "tautnn/engines/int8/tilings.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

struct BandShape {
  /// The inputs at each position, and in each line.
  std::size_t channels, pitch;
  /// The lines of the output, and of the input.
  std::size_t rows = 1, lines = 0;

  /// `rows` is a multiple of the fewest that fill tiles of `tile` pixels well.
  constexpr BandShape(const FilterShape& shape, std::size_t tile, std::size_t wanted_inputs)
      : channels(shape.is_depthwise() ? shape.outputs : shape.inputs),
        pitch(channels * std::max(shape.across.before + shape.across.size,
                                  shape.across.span(shape.across.windows))) {
    const std::size_t width = shape.across.windows, step = pitch * shape.down.stride;
    while (round_up(rows * width, tile) * 7 > rows * width * 8 || rows * width < tile) ++rows;
    rows *= std::max<std::size_t>(wanted_inputs / (rows * step), 1);
    rows = std::min(rows, shape.down.windows);
    lines = shape.down.span(rows);
  }

  constexpr std::size_t bytes(std::size_t input_bytes, Processor processor) const {
    return round_up(lines * pitch * input_bytes + processor.slack_bytes(), 16);
  }
};

/// A wide Linear has no band, if its kernel takes the inputs as they are. No step reads past them.
constexpr bool may_lack_band(const FilterShape& shape) {
  return shape.down.is_absent() && shape.across.is_absent() && shape.groups == 1 &&
         shape.inputs >= 256 && shape.inputs % 16 == 0;
}

/// How far before its input a filter's output must start, so as to spare what is not yet in a band.
constexpr std::size_t lead_bytes(const FilterShape& given) {
  const FilterShape shape = given.upright();
  if (may_lack_band(shape)) return shape.outputs;
  const std::size_t line_in = shape.across.size * shape.inputs;
  std::size_t most = 0;
  for (const std::size_t rows : {std::size_t{1}, shape.down.windows}) {
    const std::size_t written =
        rows * shape.across.windows * shape.outputs + shape.down.before * line_in;
    most = std::max(most, written - std::min(written, shape.down.span(rows) * line_in));
  }
  return most;
}

/// Brings `count` lines into the band, from line `first` of the padded input on.
template <FilterShape S, BandShape B, class Dot>
TAUTNN_INLINE void stage_lines(Byte* to, const Byte* x, std::size_t first, std::size_t count,
                               [[maybe_unused]] Byte zero_point) {
  constexpr std::size_t line = S.across.size * S.inputs, copies = B.channels / S.inputs;
  if constexpr (B.pitch == line && !S.down.is_padded()) {
    Dot::stage(to, x + first * line, count * line);
  } else {
    to += S.across.before * B.channels * Dot::input_bytes;
    for (; count > 0; --count, ++first, to += B.pitch * Dot::input_bytes) {
      const std::size_t row = first - S.down.before;  // In the padding above, it wraps around.
      if (row >= S.down.size) {
        Dot::pad(to, zero_point, line * copies);
      } else if constexpr (copies == 1) {
        Dot::stage(to, x + row * line, line);
      } else {  // Each output of a depthwise filter gets an input of its own.
        for (std::size_t i = 0; i < line * copies; ++i) to[i] = x[row * line + i / copies];
        Dot::stage(to, to, line * copies);
      }
    }
  }
}

/// Moves a band down the input, and calls `work(band, y, fresh)` each time. The band's output
/// starts at `y`. The last band stops at the edge, so its rows before row `fresh` are done already.
template <FilterShape S, BandShape B, class Dot, class Work>
TAUTNN_INLINE void for_each_band(const Byte* x, Byte zero_point, Byte* band, Byte* y,
                                 const Work& work) {
  constexpr std::size_t pitch = B.pitch * Dot::input_bytes, last_top = S.down.windows - B.rows;
  if constexpr (constexpr std::size_t gap = B.pitch - S.across.size * B.channels; gap > 0) {
    // The padding after a line and that before the next are neighbours.
    constexpr std::size_t before = S.across.before * B.channels * Dot::input_bytes;
    Dot::pad(band, zero_point, before / Dot::input_bytes);
    for (std::size_t line = 1; line <= B.lines; ++line) {
      Dot::pad(band + line * pitch + before - gap * Dot::input_bytes, zero_point,
               line < B.lines ? gap : gap - before / Dot::input_bytes);
    }
  }
  for (std::size_t top = 0, kept = 0, fresh = 0;;) {
    stage_lines<S, B, Dot>(band + kept * pitch, x, top * S.down.stride + kept, B.lines - kept,
                           zero_point);
    work(band, y + top * S.across.windows * S.outputs, fresh);
    if (top == last_top) return;
    const std::size_t step = last_top % B.rows == 0 ? B.rows : std::min(+B.rows, last_top - top);
    const std::size_t left = std::min(step * S.down.stride, +B.lines);
    top += step;
    fresh = B.rows - step;
    kept = B.lines - left;
    if (kept > 0) copy(band, band + left * pitch, kept * pitch);
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
