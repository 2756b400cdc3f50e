// What keeps a file's variables from one call to the next.
#include <algorithm>
#include <cmath>

#include "importer/writer/forward.hpp"
#include "importer/writer/header.hpp"

namespace tautnn::importer {
namespace {

using Texts = std::vector<std::string>;

std::string first_value_line(const std::string& array, const Edge& edge, const Numbers& numbers,
                             bool as_bytes) {
  Texts elements;
  for (const double number : numbers) {
    if (as_bytes && edge.coding) {
      const Grid grid = edge.coding->grid;
      elements.push_back(text(std::llround(number / grid.scale) + grid.zero_point));
    } else {
      elements.push_back(std::isfinite(number) && std::abs(number) < 3e38
                             ? literal(number, true) + "F"
                             : "static_cast<float>(" + literal(number) + ")");
    }
  }
  const bool is_even =
      std::count(elements.begin(), elements.end(), elements[0]) == std::ssize(elements);
  return code_line(4, is_even ? text(array, ".fill(", elements[0], ");")
                              : text(array, " = {", joined_text(elements), "};"));
}

}  // namespace

std::string edge_name(const Network& network, bool is_input, std::size_t k) {
  const std::size_t count = (is_input ? network.inputs : network.outputs).size();
  return text(is_input ? "input" : "output", count - network.variables.size() > 1 ? text(k) : "");
}

std::size_t state_size(const Network& network) {
  const std::size_t element = network.takes_bytes ? 1 : sizeof(float);
  std::size_t bytes = std::max<std::size_t>(element, 2);  // Its two flags.
  for (const Numbers& variable : network.variables) bytes += 2 * element * variable.size();
  return bytes;
}

std::string write_state(const Network& network) {
  if (network.variables.empty()) return "";
  const bool as_bytes = network.takes_bytes;
  const char* element = as_bytes ? "std::int8_t" : "float";
  Texts parameters{"State& state"}, arguments;
  std::string members, starts;
  for (const bool is_input : {true, false}) {
    const std::vector<Edge>& edges = is_input ? network.inputs : network.outputs;
    const std::size_t own = edges.size() - network.variables.size();
    for (std::size_t k = 0; k < own; ++k) {
      arguments.push_back(edge_name(network, is_input, k));
      parameters.push_back(
          text("std::span<", is_input ? "const " : "", element, "> ", arguments.back()));
    }
    for (std::size_t v = 0; v < network.variables.size(); ++v) {
      const std::string member = text("variable", v);
      arguments.push_back(text("std::span{state.", member, is_input ? "[now]}" : "[1 - now]}"));
      if (!is_input) continue;
      const Edge& edge = edges[own + v];
      members += text("  std::array<", element, ", ", edge.size, "> ", member, "[2]{};\n");
      starts += first_value_line("state." + member + "[now]", edge, network.variables[v], as_bytes);
    }
  }
  return text(
      "\n/// The file's variables. A step reads one copy of each, and writes the other.\n"
      "struct State {\n",
      members,
      "  bool has_started = false, is_odd = false;\n\n"
      "  /// The next step starts from the file's first values.\n"
      "  void reset() { has_started = false; }\n};\n\n"
      "/// Calls `model` with the variables as the last step left them.\n",
      code_line(0, text("inline void step(", joined_text(parameters), ", Workspace& workspace) {")),
      "  const std::size_t now = state.is_odd ? 1 : 0;\n  if (!state.has_started) {\n", starts,
      "  }\n", code_line(2, text("model(", joined_text(arguments), ", workspace);")),
      "  state.has_started = true;\n  state.is_odd = !state.is_odd;\n}\n");
}

}  // namespace tautnn::importer
