#include "importer/graph/quantization.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace tautnn::importer {
namespace {

void check_scale(double scale) {
  if (std::isnan(scale) || scale < 0x1p-126 || scale > 0x1p60) fail("a scale cannot be ", scale);
}

/// An int8 model keeps the results of these calls on the grid of their operand.
bool only_picks(const Node& node) {
  static const std::set<std::string_view> moves{"reshape", "permute", "narrow",    "select",
                                                "slice",   "flip",    "MaxPool1d", "MaxPool2d"};
  return moves.contains(node.name) || (node.name == "pad" && node.number == 0);
}

}  // namespace

Coding coding_of(double scale, double zero_point, Type type) {
  check_scale(scale);
  const double signed_zero = zero_point - (type == Type::uint8 ? 128 : 0);
  if (std::abs(signed_zero + 0.5) > 128) fail("a zero point cannot be ", zero_point);
  return {{static_cast<float>(scale), static_cast<std::int64_t>(signed_zero)}, type == Type::uint8};
}

Node fake_quantize_node(Id operand, Grid grid) {
  return {.kind = Kind::map,
          .name = "fake_quantize",
          .operands = {operand},
          .sizes = {grid.zero_point},
          .number = grid.scale};
}

Value fake_quantize(const Value& x, Grid grid) {
  if (x.is_constant()) {
    const auto zero_point = static_cast<double>(grid.zero_point);
    const Value steps = map("round", {as(Type::real, x) / grid.scale});
    Value codes = as(Type::int8, map("clamp", {steps + zero_point, -128.0, 127.0}));
    codes.name = x.name;
    return dequantized(codes, grid.scale, zero_point);
  }
  const Dims order = order_with(x);
  return add_result(*x.graph, fake_quantize_node(arrange(*x.graph, x, order), grid), x.shape,
                    order);
}

Value dequantized(const Value& codes, const Value& scales, const Value& zero_points) {
  const Tensor each_scale = broadcast(scales, codes.shape),
               each_zero = broadcast(zero_points, codes.shape);
  Numbers numbers = *codes.numbers;
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = (numbers[i] - (*each_zero.numbers)[i]) * (*each_scale.numbers)[i];
  Value y = make_tensor(codes.shape, std::move(numbers), codes.name);
  if (codes.type != Type::int8 && codes.type != Type::uint8) return y;
  std::for_each(scales.numbers->begin(), scales.numbers->end(), check_scale);
  if (scales.size() == 1 && zero_points.size() == 1)
    y.grid = coding_of(scales.numbers->front(), zero_points.numbers->front(), codes.type).grid;
  else if (zero_points.is(codes.type == Type::uint8 ? 128 : 0))
    y.scales = each_scale.numbers;
  return y;
}

std::optional<Grid> grid_of(const Graph& graph, Id id) {
  while (only_picks(graph.nodes[id])) id = graph.nodes[id].operands[0];
  const Node& node = graph.nodes[id];
  if (node.name != "fake_quantize") return {};
  return Grid{node.number, node.sizes[0]};
}

std::optional<Grid> grid_of(const Value& x) {
  return x.is_constant() ? std::nullopt : grid_of(*x.graph, x.id);
}

Numbers row_scales(const Tensor& weight) {
  if (weight.grid) return {weight.grid->scale};
  if (!weight.scales) return {};
  const std::size_t row = size_of(weight.shape, 1);
  Numbers scales;
  for (std::size_t i = 0; i < weight.scales->size(); ++i) {
    if (i % row == 0) scales.push_back((*weight.scales)[i]);
    if ((*weight.scales)[i] != scales.back()) return {};
  }
  return scales;
}

}  // namespace tautnn::importer
