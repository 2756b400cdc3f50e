// Values that a file keeps as bytes.
//
// Readers compute with the real numbers that the bytes stand for. A value that varies is put on
// its grid by a `fake_quantize`, and a constant remembers its grid.
#pragma once

#include <optional>

#include "importer/graph/value.hpp"

namespace tautnn::importer {

/// For a zero point of `type`, which is int8 or uint8. Refuses what `fake_quantize` does not take.
Coding coding_of(double scale, double zero_point, Type type);

/// The nearest numbers on the grid.
Value fake_quantize(const Value& x, Grid grid);
Node fake_quantize_node(Id operand, Grid grid);

/// The numbers that the constant `codes` stand for. The scales and zero points broadcast to it.
Value dequantized(const Value& codes, const Value& scales, const Value& zero_points);

/// The grid of node `id`, if it is a `fake_quantize` or only picks from the elements of one.
std::optional<Grid> grid_of(const Graph& graph, Id id);
/// That of a value which varies.
std::optional<Grid> grid_of(const Value& x);

/// A weight's one scale, or one for each index of its first axis, or none if it has neither.
Numbers row_scales(const Tensor& weight);

}  // namespace tautnn::importer
