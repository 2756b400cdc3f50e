// The functions through which a C project calls a model.
#include <algorithm>

#include "importer/writer/forward.hpp"
#include "importer/writer/header.hpp"
#include "importer/writer/library.hpp"

namespace tautnn::importer {
namespace {

using Texts = std::vector<std::string>;

/// The parts of the two files, to which each input and output adds.
struct Parts {
  bool takes_bytes;
  bool is_timed;
  std::string macros{}, before{}, after{};
  Texts parameters{}, arguments{};
};

void add_edge(Parts& parts, const Edge& edge, const std::string& name, std::string prefix,
              bool is_input) {
  prefix += "_" + name;
  std::transform(prefix.begin(), prefix.end(), prefix.begin(), [](char c) {
    return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  });
  const std::string size = prefix + "_SIZE";
  parts.macros += text("// ", edge.label, "\n#define ", size, " ", edge.size, "\n");
  const bool is_unsigned = edge.coding && edge.coding->is_unsigned;
  if (edge.coding) {
    parts.macros += text("#define ", prefix, "_SCALE ", literal(edge.coding->grid.scale, true),
                         "f\n#define ", prefix, "_ZERO_POINT (",
                         edge.coding->grid.zero_point + (is_unsigned ? 128 : 0), ")\n");
  }
  parts.macros += "\n";
  const char* element = is_unsigned ? "uint8_t" : edge.coding ? "int8_t" : "float";
  parts.parameters.push_back(text(is_input ? "const " : "", element, "* ", name));
  const bool is_converted = parts.takes_bytes ? is_unsigned : edge.coding.has_value();
  const std::string data = is_converted ? "own_" + name : name;
  parts.arguments.push_back(
      text("std::span{", data, ", ", size, parts.is_timed ? " * steps}" : "}"));
  if (!is_converted) return;

  const char* own = parts.takes_bytes ? "int8_t" : "float";
  const std::string from = (is_input ? name : data) + "[i]", to = (is_input ? data : name) + "[i]";
  std::string value = text("(", from, is_input ? " - " : " + ", "128)");
  if (!parts.takes_bytes) {
    value = is_input
                ? text("(", from, " - ", prefix, "_ZERO_POINT) * ", prefix, "_SCALE")
                : text("(std::lround(", from, " / ", prefix, "_SCALE) + ", prefix, "_ZERO_POINT)");
  }
  parts.before += text("  static ", own, " ", data, "[", size, "];\n");
  (is_input ? parts.before : parts.after) +=
      text("  for (size_t i = 0; i < ", size, "; ++i)\n    ", to, " = static_cast<",
           is_input ? own : element, ">", value, ";\n");
}

}  // namespace

CInterface write_c_interface(const Network& network, const HeaderNames& names,
                             const std::string& header, const std::string& c_header) {
  Parts parts{network.takes_bytes, network.is_timed};
  const bool has_variables = !network.variables.empty();
  if (has_variables) parts.arguments.emplace_back("tautnn_state");
  for (const bool is_input : {true, false}) {
    const std::vector<Edge>& edges = is_input ? network.inputs : network.outputs;
    for (std::size_t k = 0; k < edges.size() - network.variables.size(); ++k)
      add_edge(parts, edges[k], edge_name(network, is_input, k), names.space, is_input);
  }
  if (network.is_timed) parts.parameters.emplace_back("size_t steps");
  const std::string mark = text("// ", import_mark, " from ", in_quotes(names.source), ".\n"),
                    run = text("void ", names.space, "_run(", joined_text(parts.parameters), ")"),
                    reset = text("void ", names.space, "_reset(void)");
  const auto if_timed = [&](const std::string& lines) { return network.is_timed ? lines : ""; };
  const std::string callee = network.is_timed
                                 ? "tautnn_stream.process"
                                 : "::" + names.space + (has_variables ? "::step" : "::model");
  const auto if_variables = [&](const std::string& lines) { return has_variables ? lines : ""; };
  return {
      text(mark, "#pragma once\n\n#include <stddef.h>\n#include <stdint.h>\n\n",
           network.is_int8 ? "// A byte q stands for SCALE * (q - ZERO_POINT).\n\n" : "",
           parts.macros, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n",
           "// Its memory is static, so it is not re-entrant: let one call end before the next.\n",
           if_timed("// Each array holds SIZE numbers for each step. The state carries on.\n"),
           if_variables("// The model's variables carry on from one call to the next.\n"),
           code_line(0, run + ";"),
           network.is_timed || has_variables ? "// Forgets all past steps.\n" + reset + ";\n" : "",
           "\n#ifdef __cplusplus\n}\n#endif\n"),
      text(mark, "#include \"", c_header, "\"\n\n#include <cmath>\n#include <span>\n\n#include \"",
           header, "\"\n\n", "static ", names.space, "::Workspace tautnn_workspace;\n",
           if_timed("static tautnn::Stream tautnn_stream{" + names.space + "::model};\n\n" + reset +
                    " { tautnn_stream.reset(); }\n"),
           if_variables("static " + names.space + "::State tautnn_state;\n\n" + reset +
                        " { tautnn_state.reset(); }\n"),
           "\n", code_line(0, run + " {"), parts.before,
           code_line(2, callee + "(" + joined_text(parts.arguments) + ", tautnn_workspace);"),
           parts.after, "}\n")};
}

}  // namespace tautnn::importer
