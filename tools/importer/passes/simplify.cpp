#include <algorithm>
#include <bit>
#include <iterator>
#include <tuple>
#include <utility>

#include "importer/graph/quantization.hpp"
#include "importer/passes/passes.hpp"

namespace tautnn::importer {
namespace {

Dims without_axes(Dims shape, const Dims& axes) {
  for (std::size_t i = 0; i < axes.size(); ++i) shape = without(shape, axes[i] - i);
  return shape;
}

void shorten_reshape(const Graph& graph, Node& node, const Dims& readers) {
  if (graph.operand(node, 0).name == "reshape") node.operands = graph.operand(node, 0).operands;
  const Node& from = graph.operand(node, 0);
  if (from.name == "select" && readers[node.operands[0]] == 1 &&
      node.shape == with_inserted(from.shape, from.axes[0], 1)) {
    const Dims shape = node.shape;
    node = from;
    node.name = "narrow";
    node.shape = shape;

    node.sizes.push_back(1);
    return;
  }
  if (from.name != "narrow" && (!from.has("keepdim") || readers[node.operands[0]] > 1)) return;
  if (node.shape != without_axes(from.shape, from.axes)) return;
  const Dims shape = node.shape;
  node = from;
  node.shape = shape;
  node.drop("keepdim");
  if (node.name != "narrow") return;
  node.name = "select";
  node.sizes.pop_back();
}

/// A part of a `cat` that lies inside one of its operands is a part of that operand.
void shorten_narrow(const Graph& graph, Node& node) {
  const Node& from = graph.operand(node, 0);
  if (from.name != "cat" || from.axes != node.axes) return;
  std::int64_t start = node.sizes[0];
  for (const Id id : from.operands) {
    const std::int64_t size = to_signed(graph.nodes[id].shape[node.axes[0]]);
    if (start >= 0 && start + node.sizes[1] <= size && graph.nodes[id].batched) {
      node.operands = {id};
      node.sizes[0] = start;
      return;
    }
    start -= size;
  }
}

void cat_to_stack(const Graph& graph, Node& node) {
  std::vector<Id> parts;
  for (const Id id : node.operands) {
    const Node& part = graph.nodes[id];
    if (part.name != "reshape" || !part.batched ||
        graph.operand(part, 0).shape != without(node.shape, node.axes[0]))
      return;
    parts.push_back(part.operands[0]);
  }
  node.name = "stack";
  node.operands = parts;
}

void stack_to_cat(const Graph& graph, Node& node) {
  std::vector<Id> parts;
  for (const Id id : node.operands) {
    parts.push_back(graph.inside(id, "reshape"));
    if (parts.back() == none ||
        graph.nodes[parts.back()].shape != with_replaced(node.shape, node.axes[0], 1))
      return;
  }
  node.name = "cat";
  node.operands = parts;
}

void shorten(const Graph& graph, Node& node, const Dims& readers) {
  if (node.name == "reshape") {
    shorten_reshape(graph, node, readers);
  } else if (node.name == "narrow") {
    shorten_narrow(graph, node);
  } else if (node.name == "cat") {
    cat_to_stack(graph, node);
  } else if (node.name == "stack") {
    stack_to_cat(graph, node);
  } else if (node.name == "permute" && graph.operand(node, 0).name == "permute") {
    node.axes = picked(graph.operand(node, 0).axes, node.axes);
    node.operands = graph.operand(node, 0).operands;
  }
}

bool changes_nothing(const Graph& graph, const Node& node) {
  if (node.name == "fake_quantize")
    return grid_of(graph, node.operands[0]) == Grid{node.number, node.sizes[0]};
  if (node.name == "permute") return std::is_sorted(node.axes.begin(), node.axes.end());
  return (node.name == "reshape" || node.name == "narrow") &&
         graph.operand(node, 0).shape == node.shape;
}

void redirect(Graph& graph, const Dims& to) {
  for (Node& node : graph.nodes) node.operands = picked(to, node.operands);
  for (auto* ports : {&graph.inputs, &graph.outputs}) {
    for (Port& port : *ports) port.id = to[port.id];
  }
}

/// Keeps the inputs and what the outputs need, each after its operands.
void put_in_order(Graph& graph) {
  Dims places(graph.nodes.size(), none);
  std::vector<Node> kept;
  std::vector<Id> stack;
  for (const auto* ports : {&graph.inputs, &graph.outputs}) {
    for (const Port& port : *ports) stack.push_back(port.id);
  }
  std::reverse(stack.begin(), stack.end());
  while (!stack.empty()) {
    const Id id = stack.back();
    const std::vector<Id>& operands = graph.nodes[id].operands;
    const std::size_t depth = stack.size();
    std::copy_if(operands.rbegin(), operands.rend(), std::back_inserter(stack),
                 [&](Id operand) { return places[operand] == none; });
    if (stack.size() > depth) continue;
    stack.pop_back();
    if (places[id] != none) continue;
    places[id] = kept.size();
    kept.push_back(std::move(graph.nodes[id]));
  }
  graph.nodes = std::move(kept);
  redirect(graph, places);
}

auto identity_of(const Node& node) {
  return std::tuple{node.name,
                    node.operands,
                    node.shape,
                    node.axes,
                    node.sizes,
                    node.options,
                    std::bit_cast<std::uint64_t>(node.number)};
}

}  // namespace

void simplify(Graph& graph) {
  put_in_order(graph);
  for (std::size_t before = none; before != graph.nodes.size();) {
    before = graph.nodes.size();
    const Dims readers = graph.reader_counts();
    Dims stand_ins = counting(before);
    std::map<decltype(identity_of({})), Id> known;
    for (Id id = 0; id < before; ++id) {
      Node& node = graph.nodes[id];
      node.operands = picked(stand_ins, node.operands);
      shorten(graph, node, readers);
      if (changes_nothing(graph, node))
        stand_ins[id] = node.operands[0];
      else if (node.kind == Kind::map || node.kind == Kind::function || node.kind == Kind::number)
        stand_ins[id] = known.try_emplace(identity_of(node), id).first->second;
    }
    redirect(graph, stand_ins);
    put_in_order(graph);
  }
}

}  // namespace tautnn::importer
