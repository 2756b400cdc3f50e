#include <cmath>

#include "importer/passes/passes.hpp"

namespace tautnn::importer {
namespace {

Id inside_row_mean(const Graph& graph, Id id) {
  if (graph.inside(id, "mean") == none) return none;
  const Node& mean = graph.nodes[id];
  return mean.has("keepdim") && mean.axes == Dims{mean.shape.size() - 1} ? mean.operands[0] : none;
}

const double* number_at(const Graph& graph, Id id) {
  return id != none && graph.nodes[id].kind == Kind::number ? &graph.nodes[id].number : nullptr;
}

/// `x / sqrt(mean(square(x)) + eps)`, where `x` may be `y - mean(y)`.
void find_row_norm(Graph& graph, Id id) {
  Id x = graph.inside(id, "/"), root = graph.inside(id, "/", 1);
  for (std::size_t k = 0; k < 2; ++k) {
    const Id factor = graph.inside(id, "*", k);
    const double* numerator = number_at(graph, graph.inside(factor, "/"));
    if (numerator == nullptr || *numerator != 1) continue;
    x = graph.inside(id, "*", 1 - k);
    root = graph.inside(factor, "/", 1);
  }
  const Id sum = graph.inside(root, "sqrt");
  const double* eps = number_at(graph, graph.inside(sum, "+", 1));
  if (eps == nullptr || std::isnan(*eps) || *eps <= 0 || *eps >= 1) return;
  if (graph.inside(inside_row_mean(graph, graph.inside(sum, "+")), "square") != x) return;

  const Id uncentred = graph.inside(x, "-");
  const bool is_centred =
      uncentred != none && inside_row_mean(graph, graph.inside(x, "-", 1)) == uncentred;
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
  const Id inner = graph.inside(id, "reshape");
  const Id x = graph.inside(graph.inside(inner, "InstanceNorm1d"), "reshape");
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
