// The passes that prepare a quantised network to run on integers.
#include <algorithm>
#include <cmath>
#include <set>

#include "importer/graph/quantization.hpp"
#include "importer/passes/passes.hpp"

namespace tautnn::importer {
namespace {

bool is_filter(const Node& node) {
  return node.name == "Linear" || node.name == "Conv1d" || node.name == "Conv2d";
}

/// For each node, whether an int8 model would compute it straight onto the grid of a later one.
std::vector<bool> ends_on_grid(const Graph& graph) {
  static const std::set<std::string_view> fused{"relu",    "relu6", "clamp", "minimum",
                                                "maximum", "cat",   "stack", "reshape"};
  std::vector<bool> ends(graph.nodes.size());
  for (Id id = graph.nodes.size(); id-- > 0;) {
    const Node& node = graph.nodes[id];
    if (node.name != "fake_quantize" && !(ends[id] && fused.contains(node.name))) continue;
    for (const Id operand : node.operands) ends[operand] = true;
  }
  return ends;
}

/// Without scales, if its weight is not made of int8 numbers around a zero point of 0.
Filter filter_of(const Node& layer, Grid input) {
  const Tensor& weight = layer.tensors.at("weight");
  if (weight.grid && weight.grid->zero_point != 0) return {};
  Filter filter{.scales = row_scales(weight)};
  if (filter.scales.empty() || !layer.tensors.contains("bias")) return filter;
  for (const double bias : *layer.tensors.at("bias").numbers) {
    const double step = input.scale * filter.scales[filter.bias.size() % filter.scales.size()];
    filter.bias.push_back(std::clamp(std::round(bias / step), -0x1p31, 0x1p31 - 1));
  }
  return filter;
}

}  // namespace

void quantize_constants(Graph& graph) {
  static const std::set<std::string_view> takers{"+", "-", "*", "cat"};
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    std::vector<Id> operands = graph.nodes[id].operands;
    const auto is_on_grid = [&](Id operand) { return grid_of(graph, operand).has_value(); };
    if (!takers.contains(graph.nodes[id].name) ||
        std::none_of(operands.begin(), operands.end(), is_on_grid))
      continue;
    for (Id& operand : operands) {
      const Node& constant = graph.nodes[operand];
      const auto grid = constant.kind == Kind::tensor ? constant.tensors.at("").grid : std::nullopt;
      if (!grid) continue;
      Node node = fake_quantize_node(operand, *grid);
      node.shape = constant.shape;
      operand = graph.add(std::move(node));
    }
    graph.nodes[id].operands = operands;
  }
}

void find_filters(Graph& graph) {
  const std::vector<bool> ends = ends_on_grid(graph);
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    Node& node = graph.nodes[id];
    graph.is_int8 = graph.is_int8 || node.name == "fake_quantize";
    if (!is_filter(node)) continue;
    const auto input = grid_of(graph, node.operands[0]);
    if (input) node.filter = filter_of(node, *input);
    if (!input || !ends[id] || !node.filter.scales.empty()) continue;
    graph.why_float = text("a ", node.name, " between quantised values has weights that are not ",
                           "symmetric int8, with one scale or one for each output");
  }
  if (!graph.why_float.empty()) graph.is_int8 = false;
}

}  // namespace tautnn::importer
