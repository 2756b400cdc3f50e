// The passes that move a neighbour into a layer.
#include <algorithm>
#include <optional>

#include "importer/passes/passes.hpp"

namespace tautnn::importer {
namespace {

bool acts_on_rows(const Node& layer) {
  return layer.name == "Linear" || layer.name == "LayerNorm" || layer.name == "RMSNorm";
}

bool is_channel_norm(const Node& layer) {
  return layer.name == "GroupNorm" || layer.name.starts_with("InstanceNorm");
}

bool is_convolution(const Node& node) { return node.name == "Conv1d" || node.name == "Conv2d"; }

/// `constant` as one number for each of the layer's features, if that is how it broadcasts.
std::optional<Tensor> per_feature(const Node& layer, const Node& constant) {
  if (layer.shape.empty()) return {};
  const std::size_t axis = acts_on_rows(layer) ? layer.shape.size() - 1 : 0;
  const Dims wanted = with_replaced(Dims(layer.shape.size(), 1), axis, layer.shape[axis]);
  if (with_rank(constant.shape, wanted.size()) != wanted) return {};
  if (constant.kind == Kind::number && filled({}, constant.number).is_finite())
    return filled({1}, constant.number);
  if (constant.kind != Kind::tensor) return {};
  Tensor tensor = constant.tensors.at("");
  tensor.shape = {layer.shape[axis]};
  return tensor;
}

bool take_weight(Node& layer, const Tensor& weight) {
  if (!layer.tensors.empty() || !(acts_on_rows(layer) || is_channel_norm(layer))) return false;
  layer.tensors["weight"] = weight;
  layer.options.clear();
  if (layer.name == "LayerNorm") layer.options = {"NoBias"};
  if (layer.name.starts_with("InstanceNorm")) layer.options = {"Affine"};
  if (is_channel_norm(layer)) layer.tensors["bias"] = filled(weight.shape, 0);
  return true;
}

bool take_bias(Node& layer, const Tensor& bias) {
  const bool lacks_bias = layer.has("NoBias") && layer.tensors.contains("weight");
  const bool has_blank = is_channel_norm(layer) && layer.tensors.contains("bias") &&
                         layer.tensors["bias"].is(0) && layer.tensors["bias"].name.empty();
  if (!lacks_bias && !has_blank) return false;
  layer.tensors["bias"] = bias;
  layer.drop("NoBias");
  return true;
}

/// Moves zeros from a `pad` into the convolution that reads it, perhaps through a change of order.
void take_padding(Graph& graph, Node& convolution, const Dims& readers) {
  const Id operand = convolution.operands[0];
  Node& between = graph.nodes[operand];
  const bool is_direct = between.name == "pad";
  if (!is_direct &&
      (readers[operand] > 1 || (between.name != "permute" && between.name != "reshape")))
    return;
  const Node& pad = is_direct ? between : graph.operand(between, 0);
  if (pad.name != "pad" || pad.number != 0 || !pad.options.empty()) return;

  std::vector<Slide> window = convolution.window;
  Dims shape = between.shape, left = pad.shape;
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    const std::size_t padded = is_direct ? axis : source_axis(graph, between, axis);
    if (padded == none || shape[axis] == 1) continue;
    const std::size_t before = to_size(pad.sizes[2 * padded]),
                      after = to_size(pad.sizes[2 * padded + 1]);
    window[axis - 1].before += before;
    window[axis - 1].after += after;
    shape[axis] -= before + after;
    left[padded] -= before + after;
  }
  if (left != graph.operand(pad, 0).shape) return;
  convolution.window = window;
  (is_direct ? convolution : between).operands = pad.operands;
  if (!is_direct) between.shape = shape;
}

/// Takes a `narrow` of a convolution's result out of its padding, as a causal one is often written.
void take_cut(const Graph& graph, Node& narrow) {
  Node convolution = graph.operand(narrow, 0);
  const std::size_t axis = narrow.axes[0];
  if (axis == 0) return;
  Slide& slide = convolution.window[axis - 1];
  const std::size_t front = to_size(narrow.sizes[0]);
  const std::size_t back = convolution.shape[axis] - front - narrow.shape[axis];
  if (slide.stride != 1 || front > slide.before || back > slide.after) return;
  slide.before -= front;
  slide.after -= back;
  convolution.shape = narrow.shape;
  narrow = convolution;
}

}  // namespace

void merge_weights(Graph& graph) {
  const Dims readers = graph.reader_counts();
  for (Node& node : graph.nodes) {
    for (std::size_t k = 0; k < 2 && (node.name == "*" || node.name == "+"); ++k) {
      if (graph.operand(node, k).kind != Kind::layer || readers[node.operands[k]] > 1) continue;
      Node layer = graph.operand(node, k);
      const auto tensor = per_feature(layer, graph.operand(node, 1 - k));
      if (tensor && (node.name == "*" ? take_weight : take_bias)(layer, *tensor)) node = layer;
    }
  }
}

void merge_padding(Graph& graph) {
  const Dims readers = graph.reader_counts();
  for (Node& node : graph.nodes) {
    if (is_convolution(node)) take_padding(graph, node, readers);
    if (node.name == "narrow" && is_convolution(graph.operand(node, 0)) &&
        readers[node.operands[0]] == 1)
      take_cut(graph, node);
  }
}

void merge_levels(Graph& graph) {
  const Dims readers = graph.reader_counts();
  std::vector<bool> gives_state(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    if (node.kind == Kind::part) gives_state[node.operands[0]] = true;
  }
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    Node& node = graph.nodes[id];
    if ((node.name != "GRU" && node.name != "LSTM") || node.operands.size() > 1 || gives_state[id])
      continue;
    Node below = graph.operand(node, 0);
    if (below.name != node.name || below.operands.size() > 1 || readers[node.operands[0]] > 1 ||
        below.sizes[1] != node.sizes[1] || below.options != node.options ||
        below.origin.path != node.origin.path)
      continue;
    for (const auto& [name, tensor] : node.tensors) {
      std::string key = name;
      below.tensors[key.replace(key.find("_l0") + 2, 1, text(below.sizes[2]))] = tensor;
    }
    ++below.sizes[2];
    node = below;
  }
}

}  // namespace tautnn::importer
