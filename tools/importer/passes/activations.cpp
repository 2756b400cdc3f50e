// Exporters spell one activation in many ways, so a formula is known by its values: it is `gelu` if
// it has only the operations that `gelu` is made of, and agrees with it at many points.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "importer/graph/quantization.hpp"
#include "importer/passes/passes.hpp"

namespace tautnn::importer {
namespace {

struct Activation {
  const char* name;
  /// With a space on either side of each.
  std::string_view made_of;
};

constexpr std::array activations{
    Activation{"square", " * pow "},
    Activation{"relu", " maximum "},
    Activation{"relu6", " clamp minimum maximum relu "},
    Activation{"sigmoid", " / + neg exp "},
    Activation{"silu", " * / + neg exp sigmoid "},
    Activation{"gelu", " * / + erf "},
    Activation{"softplus", " * / + log exp softplus where > "},
    Activation{"mish", " * tanh softplus "},
    Activation{"hardsigmoid", " * / + clamp relu6 "},
    Activation{"hardswish", " * / + clamp relu6 hardsigmoid "},
};

constexpr std::size_t most_operations = 6;

/// The value of node `id` where `source` is `x`, if nothing else varies and all is `made_of` that.
std::optional<double> value_at(const Graph& graph, Id id, Id source, double x,
                               std::string_view made_of, std::size_t& operations) {
  const Node& node = graph.nodes[id];
  if (id == source) return x;
  if (node.kind == Kind::number) return node.number;
  if (node.kind != Kind::map || ++operations > most_operations ||
      made_of.find(' ' + node.name + ' ') == std::string_view::npos)
    return {};
  Numbers operands;
  for (const Id operand : node.operands) {
    const auto value = value_at(graph, operand, source, x, made_of, operations);
    if (!value) return {};
    operands.push_back(*value);
  }
  return evaluate(node.name, operands);
}

bool matches(const Graph& graph, Id id, Id source, const Activation& activation) {
  const auto agrees = [&](double x) {
    std::size_t operations = 0;
    const auto found = value_at(graph, id, source, x, activation.made_of, operations);
    if (!found) return false;
    if (!std::isfinite(*found)) return std::abs(x) > 100;  // The formula's own overflow.
    const double expected = evaluate(activation.name, {x});
    // Constants are rounded to floats. Far out that no longer matters, and any epsilon shows.
    const double slack = std::abs(x) < 1000 ? std::min(std::abs(x), 1.0) : 0;
    return std::abs(*found - expected) <= 4e-7 * (std::abs(expected) + slack);
  };
  // Closely from 1e-6 to 1,000, and then to the end of a float's range.
  for (int power = -100; power < 650; power += power < 50 ? 1 : 20) {
    const double x = std::pow(1.15, power);
    if (!agrees(x) || !agrees(-x)) return false;
  }
  return agrees(0);
}

/// The values that a formula of node `id` may start from.
std::vector<Id> sources_of(const Graph& graph, Id id) {
  std::vector<Id> sources{id};
  for (std::size_t i = 0; i < sources.size() && i < most_operations; ++i) {
    if (graph.nodes[sources[i]].kind != Kind::map) continue;
    for (const Id operand : graph.nodes[sources[i]].operands) {
      if (graph.nodes[operand].batched && index_of(sources, operand) == none)
        sources.push_back(operand);
    }
  }
  return part_of(sources, 1);
}

}  // namespace

void find_activations(Graph& graph) {
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    // A product of bytes rounds in another way than a table of squares.
    if (graph.nodes[id].name == "*" && grid_of(graph, graph.inside(id, "*")) &&
        graph.inside(id, "*") == graph.inside(id, "*", 1))
      continue;
    for (const Id source : sources_of(graph, id)) {
      const auto found =
          std::find_if(activations.begin(), activations.end(),
                       [&](const auto& each) { return matches(graph, id, source, each); });
      if (found == activations.end()) continue;
      graph.nodes[id].name = found->name;
      graph.nodes[id].operands = {source};
      break;
    }
  }
}

}  // namespace tautnn::importer
