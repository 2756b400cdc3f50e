// One task of an int8 plan. It makes one value, of int8s or of floats.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/int8/op_info.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// The numbers are part of an exported header's signature.
enum class Job : std::uint8_t {
  input,
  /// A value that follows from the weights alone, and lies among them.
  constant,
  filter,
  /// An addition, a subtraction or a multiplication.
  arithmetic,
  pool,
  mean,
  softmax,
  /// The maps from step `step` to step `last`, without the former, as 256 bytes.
  table,
  move,
  concatenate,
  /// To an output, of a value that lies elsewhere.
  copy,
  to_int8,
  to_float,
  /// One step of the float engine.
  in_float,
};

struct Task {
  Job job = Job::in_float;
  /// The step that starts it, the one whose value it makes, and a BatchNorm between them or `none`.
  std::size_t step = 0, last = 0, norm = none;
  /// Other tasks. A float task has `none` for a tensor or a plain number.
  std::size_t operand_count = 0, operands[max_operands] = {};
  /// The elements of its result.
  std::size_t size = 0;
  bool gives_floats = false;
  /// The task that chooses the result's Quantization, and that one's `fixed` or `unfixed`.
  std::size_t owner = 0;
  Quantization fixed = unfixed;
  /// The clamps that are fused into it.
  float low = -math::largest<float>, high = math::largest<float>;
  FilterShape shape{};
  Blocks blocks{};
  /// The network's output that it makes, or `none`.
  std::size_t output = none;

  /// Its place in files and among the weights, which does not depend on the compiler.
  std::size_t number = none;
  /// Where its words start, unless it is a filter.
  std::size_t words = 0;
  /// Where the floats hold its result's scale and zero point, or `none`.
  std::size_t quantization = none;
  /// In bytes: where its result and its scratch memory lie in the arena, and the latter's size.
  std::size_t offset = 0, temporary = 0, temporary_size = 0;

  constexpr std::size_t bytes() const { return gives_floats ? size * sizeof(float) : size; }
  constexpr bool is_edge() const { return job == Job::input || output != none; }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
