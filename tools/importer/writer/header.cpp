#include "importer/writer/header.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "importer/writer/forward.hpp"
#include "importer/writer/library.hpp"

namespace tautnn::importer {
namespace {

using Texts = std::vector<std::string>;

void check_limits(const Graph& graph) {
  const auto calls = std::count_if(graph.nodes.begin(), graph.nodes.end(),
                                   [](const Node& node) { return !node.operands.empty(); });
  if (to_size(calls) > limits::calls)
    fail("the network has ", calls, " calls, and the limit is ", limits::calls);
  if (graph.inputs.size() == graph.variables.size())
    fail("the network has no input that is not a constant");
  if (graph.outputs.size() == graph.variables.size()) fail("the network has no output");
  if (graph.inputs.size() + graph.outputs.size() > limits::ports)
    fail("the network is over the limit of ", limits::ports, " inputs and outputs");
}

std::string port_text(const Port& port) {
  Texts sizes;
  for (const std::size_t size : port.shape) sizes.push_back(size == none ? "time" : text(size));
  std::string coding;
  if (port.coding) {
    coding = text(", in steps of ", literal(port.coding->grid.scale), " from the int8 ",
                  port.coding->grid.zero_point);
    if (port.coding->is_unsigned) coding += ", which is the file's uint8 less 128";
  }
  return text(in_quotes(port.name), " [", joined_text(sizes), "]", coding,
              port.is_text ? ", as positions in the file's list of texts" : "");
}

/// A line for each input and output.
std::string ports_text(const Graph& graph, const std::string& margin) {
  std::string lines;
  const auto add = [&](const char* role, const std::vector<Port>& ports) {
    for (std::size_t k = 0; k < ports.size(); ++k) {
      const bool is_variable = k + graph.variables.size() >= ports.size();
      lines += margin + role + (is_variable ? "variable " : "") + port_text(ports[k]) + "\n";
    }
  };
  add("Input  ", graph.inputs);
  add("Output ", graph.outputs);
  return lines;
}

std::vector<Edge> edges_of(const Graph& graph, const std::vector<Port>& ports) {
  std::vector<Edge> edges;
  edges.reserve(ports.size());
  for (Port port : ports) {
    const auto coding = std::exchange(port.coding, std::nullopt);
    edges.push_back({port_text(port), size_of(graph.nodes[port.id].shape),
                     graph.is_int8 ? coding : std::nullopt});
  }
  return edges;
}

/// The library finds no Quantization for an input that is not read, or an output that is constant.
bool takes_bytes(const Graph& graph) {
  std::vector<bool> is_read(graph.nodes.size()), varies(graph.nodes.size());
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    varies[id] = graph.nodes[id].kind == Kind::input;
    for (const Id operand : graph.nodes[id].operands) {
      is_read[operand] = true;
      if (varies[operand]) varies[id] = true;
    }
  }
  const auto are_bytes = [](const std::vector<Port>& ports, const std::vector<bool>& is_stated) {
    return std::all_of(ports.begin(), ports.end(),
                       [&](const Port& port) { return port.coding && is_stated[port.id]; });
  };
  return graph.is_int8 && are_bytes(graph.inputs, is_read) && are_bytes(graph.outputs, varies);
}

std::string input_alias(const Graph& graph) {
  Texts shapes;
  for (const Port& port : graph.inputs) {
    const Node& node = graph.nodes[port.id];
    shapes.push_back(text(node.timed ? "TimeSeries<" : "Shape<", joined_text(node.shape), ">"));
  }
  return code_line(
      2,
      "using Input = " + (shapes.size() == 1 ? shapes[0] : with_arguments("Inputs", shapes)) + ";");
}

std::string declarations(const Members& members) {
  constexpr std::size_t most_found = 32;  // The library finds this many by itself.
  std::string code, visits;
  bool needs_list = members.list.size() > most_found;
  for (const Member& member : members.list) {
    code += code_line(2, member.type + " " + member.name + ";");
    visits += code_line(4, "visit(\"" + member.key + "\", " + member.name + ");");
    needs_list = needs_list || member.key != member.name;
  }
  if (!needs_list) return code;
  return code + "\n  /// The keys of the weights.\n  constexpr void members(auto visit) const {\n" +
         visits + "  }\n";
}

std::string layer_table(const Graph& graph, const Members& members) {
  std::vector<std::array<std::string, 4>> rows{{"Name", "Layer", "Output", "Weights"}};
  for (const Member& member : members.list) {
    std::size_t count = 0;
    for (const auto& [role, tensor] : graph.nodes[member.id].tensors)
      count += tensor.numbers->size();
    rows.push_back({member.name, member.type, shape_label(graph.nodes[member.id]), text(count)});
  }
  std::array<std::size_t, 4> widths{};
  for (const auto& row : rows) {
    for (std::size_t c = 0; c < widths.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  std::string table;
  for (const auto& row : rows) {
    for (std::size_t c = 0; c < 3; ++c)
      table.append(row[c]).append(widths[c] + 2 - row[c].size(), ' ');
    table.append(widths[3] - row[3].size(), ' ').append(row[3]).append("\n");
  }
  return table;
}

/// Names in capitals are left out: a chip's header that defines `LSTM` breaks users' own code too.
bool has_macro_name(std::string_view code) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789_";
  for (std::size_t at = 0; (at = code.find_first_of(letters, at)) != std::string_view::npos;) {
    const std::size_t end = code.find_first_not_of(letters, at);
    if (is_hidden_macro(code.substr(at, end - at))) return true;
    at = end;
  }
  return false;
}

}  // namespace

Network write_network(const Graph& graph) {
  check_limits(graph);
  std::set<std::string> calls{"chunk", "split", "detach", "keepdim"};
  for (const Node& node : graph.nodes) calls.insert(function_name(graph, node));
  calls.erase("neg");
  Names names;
  for (const std::string& name : calls) names.reserve(name);
  Members members = find_members(graph, names);
  std::size_t weights = 0;
  for (const auto& [key, tensor] : members.tensors) weights += tensor.numbers->size();
  if (weights > limits::weights)
    fail("the network has ", weights, " weights, and the limit is ", limits::weights);

  const std::string body =
      text(input_alias(graph),
           graph.is_int8 ? "  static constexpr bool is_fake_quantized = true;\n" : "",
           members.list.empty() ? "" : "\n", declarations(members), "\n",
           write_forward(graph, members, names));
  Network network{.code = text(ports_text(graph, "/// "), "struct Network {\n", body, "};\n"),
                  .tensors = std::move(members.tensors),
                  .summary = ports_text(graph, "") + "\n" + layer_table(graph, members),
                  .calls = calls,
                  .fears_macros = has_macro_name(body),
                  .why_float = graph.why_float,
                  .is_int8 = graph.is_int8,
                  .inputs = edges_of(graph, graph.inputs),
                  .outputs = edges_of(graph, graph.outputs),
                  .variables = graph.variables,
                  .is_timed = graph.nodes[graph.inputs[0].id].timed,
                  .takes_bytes = takes_bytes(graph)};
  if (!graph.why_float.empty())
    network.summary +=
        "\nThe model takes, gives and computes floats, since " + graph.why_float + ".\n";
  for (const Member& member : members.list) {
    const Filter& filter = graph.nodes[member.id].filter;
    if (graph.is_int8 && !filter.scales.empty()) network.filters[member.key] = filter;
  }
  return network;
}

std::string write_header(const Network& network, const HeaderNames& names) {
  const bool has_model = !names.weights.empty();
  const std::string arguments = network.is_int8 ? "<Network, std::int8_t>" : "<Network>";
  const auto if_macros = [&](const char* lines) { return network.fears_macros ? lines : ""; };
  return text(
      "// ", import_mark, " from ", in_quotes(names.source), ".\n#pragma once\n\n",
      "#include <tautnn/core.hpp>\n\n",
      has_model ? "#include \"" + names.weights_file + "\"\n\n" : "",
      if_macros("#include <tautnn/support/macros/hide.hpp>  // Such as Arduino's abs().\n\n"),
      "namespace ", names.space, " {\n\nusing namespace tautnn;\n",
      network.calls.contains(names.space) ? "using tautnn::" + names.space + ";\n" : "", "\n",
      network.code, "\n",
      has_model ? "inline constexpr View" + arguments + " model{::" + names.weights + "};\n" : "",
      "using Workspace = tautnn::Workspace", arguments, ";\n",
      has_model ? write_state(network) : "", "\n}  // namespace ", names.space, "\n",
      if_macros("\n#include <tautnn/support/macros/restore.hpp>\n"));
}

}  // namespace tautnn::importer
