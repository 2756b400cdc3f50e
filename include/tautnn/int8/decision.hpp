// What the lowering knows and decides about each step of a plan.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/int8/op_info.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

enum class Held : std::uint8_t {
  as_floats,
  as_int8,
  /// An element-wise function of one int8 value, such as `x * sigmoid(x)`. It is made only when
  /// read: by a lookup table for an int8 reader, and in float for a float one.
  as_curve,
  /// It follows from the weights alone. It too is made as int8s or floats, to suit its reader.
  as_constant,
  /// A plain number, such as the 2 in `2 * x`.
  as_number,
};

/// What becomes of one step.
struct Decision {
  Held held = Held::as_floats;
  /// The only step that reads it, or `none`.
  std::size_t reader = none;
  /// What a fake_quantize after it asks for, and what it has.
  Quantization wanted = unfixed, fixed = unfixed;
  /// For a curve, the int8 value that it is a function of.
  std::size_t base = none;
  /// For a value that comes of a Buffer, or an input that a float task depends on.
  bool stays_float = false;
  /// Whether it is an input that was at most moved or pooled, and whether a filter reads it.
  bool is_raw = false, is_filtered = false;
  /// Whether it is part of an earlier step's task, and whether it changes nothing.
  bool is_fused = false, is_idle = false;
  /// The tasks that make its value.
  std::size_t int8_task = none, float_task = none;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
