#include "importer/passes/passes.hpp"

namespace tautnn::importer {
namespace {

/// The operand of node `id` if that is a call of `name`, and else `none`, which it passes on.
Id inside(const Graph& graph, Id id, std::string_view name, std::size_t k = 0) {
  return id != none && graph.nodes[id].name == name ? graph.nodes[id].operands[k] : none;
}

Id inside_row_mean(const Graph& graph, Id id) {
  if (inside(graph, id, "mean") == none) return none;
  const Node& mean = graph.nodes[id];
  return mean.has("keepdim") && mean.axes == Dims{mean.shape.size() - 1} ? mean.operands[0] : none;
}

const double* number_at(const Graph& graph, Id id) {
  return id != none && graph.nodes[id].kind == Kind::number ? &graph.nodes[id].number : nullptr;
}

/// `x / sqrt(mean(square(x)) + eps)`, where `x` may be `y - mean(y)`.
void find_row_norm(Graph& graph, Id id) {
  Id x = inside(graph, id, "/"), root = inside(graph, id, "/", 1);
  for (std::size_t k = 0; k < 2; ++k) {
    const Id factor = inside(graph, id, "*", k);
    const double* numerator = number_at(graph, inside(graph, factor, "/"));
    if (numerator == nullptr || *numerator != 1) continue;
    x = inside(graph, id, "*", 1 - k);
    root = inside(graph, factor, "/", 1);
  }
  const Id sum = inside(graph, root, "sqrt");
  const double* eps = number_at(graph, inside(graph, sum, "+", 1));
  if (eps == nullptr || !(*eps > 0 && *eps < 1)) return;
  if (inside(graph, inside_row_mean(graph, inside(graph, sum, "+")), "square") != x) return;

  const Id uncentred = inside(graph, x, "-");
  const bool is_centred =
      uncentred != none && inside_row_mean(graph, inside(graph, x, "-", 1)) == uncentred;
  Node& node = graph.nodes[id];
  node.kind = Kind::layer;
  node.name = is_centred ? "LayerNorm" : "RMSNorm";
  node.operands = {is_centred ? uncentred : x};
  node.sizes = {to_signed(node.shape.back())};
  node.options = {"NoAffine"};
  node.number = *eps;
}

/// An InstanceNorm over the groups, between two reshapes.
void find_group_norm(Graph& graph, Id id) {
  const Id inner = inside(graph, id, "reshape");
  const Id x = inside(graph, inside(graph, inner, "InstanceNorm1d"), "reshape");
  if (x == none) return;
  const Node& norm = graph.nodes[inner];
  Node& node = graph.nodes[id];
  if (!norm.tensors.empty() || graph.nodes[x].shape != node.shape || node.shape.empty() ||
      node.shape[0] % norm.shape[0] != 0)
    return;
  node.kind = Kind::layer;
  node.name = "GroupNorm";
  node.operands = {x};
  node.sizes = {norm.sizes[0], to_signed(node.shape[0])};
  node.options = {"NoAffine"};
  node.number = norm.number;
  node.origin = norm.origin;
}

}  // namespace

void find_norms(Graph& graph) {
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    find_row_norm(graph, id);
    find_group_norm(graph, id);
  }
}

}  // namespace tautnn::importer
