// One step of a plan. It makes one value, which goes by the step's index.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/graph/state.hpp"
#include "tautnn/graph/type_key.hpp"

namespace tautnn::detail {

inline constexpr std::size_t none = ~std::size_t{0};
inline constexpr std::size_t max_operands = 4;

/// Amounts of memory, in elements.
struct Extent {
  std::size_t per_sample = 0, per_batch = 0;
};

enum class Kind : std::uint8_t {
  /// The network's input number `index`.
  input,
  /// Tensor number `index` of its member, such as a Parameter.
  tensor,
  /// A plain number.
  constant,
  /// An op with two passes of its own.
  op,
  /// An element-wise op, or the sum of one. Maps fuse, and their backward passes are derived.
  map,
  /// A call that was made of the `inner` steps before it, and whose result is value `index`.
  composite,
};

/// How much of a map's rows and columns an operand or a result has. The rest is broadcast.
enum class Spans : std::uint8_t { all, one_row, one_column, one_element };

/// Whether that depends on where rows end.
constexpr bool needs_width(Spans spans) {
  return spans == Spans::one_row || spans == Spans::one_column;
}

/// What a map adds to a step. It runs over `size` elements of each sample.
struct MapTraits {
  std::size_t size = 0;
  bool batched = true, timed = false;
  Spans operands[max_operands] = {}, result = Spans::all;
  bool cheap = false, linear = false, adds = false, has_slope_from_output = false;
};

/// Where the result of a slice lies in its operand: from column `first` on, in rows of `stride`.
struct Slicing {
  std::size_t first = 0, stride = 0;
};

struct Step {
  /// A `Call`: the layer or op, and its shapes.
  TypeKey call = nullptr;
  Kind kind = Kind::op;
  /// The layer's place among the model's members, or `none` for a function such as relu().
  std::size_t member = none;
  std::size_t operand_count = 0, operands[max_operands] = {};
  std::size_t index = 0;
  double constant = 0;

  /// Whether it is part of a composite. Summaries, signatures and files show only that.
  bool inner = false;
  /// Whether the engine put it in, to change where or in which order a value lies.
  bool only_moves = false;
  /// Its place among the calls, which stored checkpoints draw their dropout masks by.
  std::size_t number = 0;
  /// Whether an output depends on it, and whether a gradient comes back to it from one.
  bool live = false, differentiated = false;

  // Copied from the call's type, so that the passes need no templates.
  /// The result has `size` elements, for each sample if it is `batched`, in rows of `columns`.
  std::size_t size = 0, columns = 0;
  bool batched = true, timed = false;
  /// Whether its first operand is a time series.
  bool reads_time = false;
  /// A bit for each operand that gets no gradient.
  unsigned constant_operands = 0;
  /// For each operand whose rows may lie apart, their width. Otherwise 0.
  std::size_t view_columns[max_operands] = {};
  std::size_t multiply_adds = 0, min_samples = 1, carried = 0, index_limit = 0;
  Extent saved{}, temporary{};
  Idle idle = Idle::never;
  /// Whether its write can take in an activation, and whether also any other maps.
  bool fuses = false, fuses_any = false;
  /// Whether the op is a map in inference, of its operand and last two tensors: `as_map(x, a, b)`.
  bool map_in_inference = false;
  /// One sample's result may overlap the first operand, if it starts this many elements before it.
  std::size_t lead = none;
  MapTraits map{};
  Slicing slicing{};

  constexpr bool computes() const { return kind == Kind::op || kind == Kind::map; }
  constexpr bool differentiates(std::size_t k) const { return (constant_operands >> k & 1) == 0; }
};

}  // namespace tautnn::detail
