// Finds one step of an LSTM that is spelled out, as exporters write PyTorch's LSTMCell and an
// unrolled Keras layer:
//
//     i, f, g, o = chunk(input(x) + hidden(h) + bias)
//     c' = sigmoid(f) * c + sigmoid(i) * tanh(g)
//     h' = sigmoid(o) * tanh(c')
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "importer/passes/passes.hpp"

namespace tautnn::importer {
namespace {

using Pair = std::pair<Id, Id>;

struct Cell {
  /// The two Linear layers, and perhaps a further bias.
  Id input = none, hidden = none, bias = none;
  Id c = none, next_c = none;
};

/// The operands of node `id`, in both orders, if it is a call of `name`.
std::vector<Pair> either_way(const Graph& graph, Id id, std::string_view name) {
  const Id a = graph.inside(id, name), b = graph.inside(id, name, 1);
  return a == none ? std::vector<Pair>{} : std::vector<Pair>{{a, b}, {b, a}};
}

/// The value of which node `id` is `activation` of quarter number `gate`, or `none`.
Id gates_behind(const Graph& graph, Id id, std::string_view activation, std::int64_t gate) {
  const Id part = graph.inside(id, activation), whole = graph.inside(part, "narrow");
  if (whole == none) return none;
  const std::vector<std::int64_t>& range = graph.nodes[part].sizes;
  const bool fits =
      graph.nodes[whole].shape == Dims{4 * to_size(range[1])} && range[0] == gate * range[1];
  return fits ? whole : none;
}

bool is_only_use_of_weight(const Graph& graph, const Node& linear) {
  return std::count_if(graph.nodes.begin(), graph.nodes.end(), [&](const Node& node) {
           return node.name == "Linear" && node.sizes == linear.sizes &&
                  *node.tensors.at("weight").numbers == *linear.tensors.at("weight").numbers;
         }) == 1;
}

bool find_terms(const Graph& graph, Id gates, Cell& cell) {
  std::vector<Id> terms{gates};
  for (std::size_t i = 0; i < terms.size() && terms.size() < 4;) {
    const Node& sum = graph.nodes[terms[i]];
    if (sum.name != "+") {
      ++i;
      continue;
    }
    terms[i] = sum.operands[0];
    terms.push_back(sum.operands[1]);
  }
  for (const Id id : terms) {
    const Node& term = graph.nodes[id];
    Id& place = term.kind == Kind::tensor ? cell.bias
                : cell.input == none      ? cell.input
                                          : cell.hidden;
    // A loop that was unrolled from a state of zero has a first step that does not match.
    const bool fits =
        term.kind == Kind::tensor || (term.name == "Linear" && is_only_use_of_weight(graph, term));
    if (!fits || place != none || term.shape != graph.nodes[gates].shape) return false;
    place = id;
  }
  if (cell.hidden == none) return false;

  // If both have the state's size, either order gives the same result.
  const auto takes_state = [&](Id id) {
    return 4 * graph.nodes[id].sizes[0] == graph.nodes[id].sizes[1];
  };
  const bool is_named_hidden = graph.nodes[cell.input].tensors.at("weight").name.ends_with("_hh");
  if (takes_state(cell.input) && (is_named_hidden || !takes_state(cell.hidden)))
    std::swap(cell.input, cell.hidden);
  return takes_state(cell.hidden) && (cell.bias == none || graph.nodes[cell.input].has("NoBias"));
}

std::optional<Cell> cell_of(const Graph& graph, Id next_h) {
  for (const auto& [output_gate, squashed] : either_way(graph, next_h, "*")) {
    const Id gates = gates_behind(graph, output_gate, "sigmoid", 3);
    Cell cell{.next_c = graph.inside(squashed, "tanh")};
    if (gates == none) continue;
    for (const auto& [kept, added] : either_way(graph, cell.next_c, "+")) {
      bool adds = false;
      for (const auto& [input_gate, candidate] : either_way(graph, added, "*")) {
        adds = adds || (gates_behind(graph, input_gate, "sigmoid", 0) == gates &&
                        gates_behind(graph, candidate, "tanh", 2) == gates);
      }
      for (const auto& [forget_gate, c] : either_way(graph, kept, "*")) {
        if (adds && gates_behind(graph, forget_gate, "sigmoid", 1) == gates) cell.c = c;
      }
    }
    if (cell.c != none && graph.nodes[cell.c].shape == graph.nodes[next_h].shape &&
        find_terms(graph, gates, cell))
      return cell;
  }
  return {};
}

Node layer_of(const Graph& graph, const Cell& cell) {
  const Node &input = graph.nodes[cell.input], &hidden = graph.nodes[cell.hidden];
  const auto bias_of = [](const Node& linear) {
    return linear.has("NoBias") ? filled(linear.shape, 0) : linear.tensors.at("bias");
  };
  const Tensor input_bias =
      cell.bias == none ? bias_of(input) : graph.nodes[cell.bias].tensors.at("");
  return {.kind = Kind::layer,
          .name = "LSTM",
          .operands = {input.operands[0], hidden.operands[0], cell.c},
          .shape = {1, to_size(hidden.sizes[0])},
          .sizes = {input.sizes[0], hidden.sizes[0], 1},
          .tensors = {{"weight_ih_l0", input.tensors.at("weight")},
                      {"weight_hh_l0", hidden.tensors.at("weight")},
                      {"bias_ih_l0", input_bias},
                      {"bias_hh_l0", bias_of(hidden)}},
          .origin = input.origin};
}

}  // namespace

void find_cells(Graph& graph) {
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    const std::optional<Cell> cell = cell_of(graph, id);
    if (!cell) continue;
    Node layer = layer_of(graph, *cell);
    for (Id& operand : layer.operands) {
      operand = graph.add({.name = "reshape",
                           .operands = {operand},
                           .shape = with_rank(graph.nodes[operand].shape, 2)});
    }
    const Id call = graph.add(layer);
    for (const auto& [state, k] : {std::pair{id, 1}, std::pair{cell->next_c, 2}}) {
      const Id part =
          graph.add({.kind = Kind::part, .operands = {call}, .shape = layer.shape, .sizes = {k}});
      graph.nodes[state] = {.name = "reshape", .operands = {part}, .shape = {layer.shape[1]}};
    }
  }
}

}  // namespace tautnn::importer
