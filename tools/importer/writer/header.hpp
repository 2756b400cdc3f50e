// A graph as the header that users include.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "importer/graph/graph.hpp"

namespace tautnn::importer {

/// An input or an output, as a caller sees it.
struct Edge {
  /// Its name and shape in the file.
  std::string label;
  /// Of one sample, or of one step.
  std::size_t size;
  /// If the file has it as bytes, and the model runs on them.
  std::optional<Coding> coding;
};

struct Network {
  /// `struct Network {...};`, with its comment.
  std::string code;
  std::map<std::string, Tensor> tensors;
  /// The inputs, layers and outputs, as a table.
  std::string summary;
  /// The names of the library's that it uses.
  std::set<std::string> calls;
  /// Whether it has a name that other headers define as a macro.
  bool fears_macros = false;
  /// Why a quantised file gives a float model.
  std::string why_float;
  bool is_int8 = false;
  /// Those of an int8 network, by the keys of their members.
  std::map<std::string, Filter> filters{};
  std::vector<Edge> inputs{}, outputs{};
  /// The first values of the last inputs, which then take the last outputs.
  std::vector<Numbers> variables{};
  bool is_timed = false;
  /// Whether it can be called with int8s alone. Otherwise it is called with floats alone.
  bool takes_bytes = false;
};

Network write_network(const Graph& graph);

/// Of an input or an output that is no variable.
std::string edge_name(const Network& network, bool is_input, std::size_t k);
/// `State` and `step`, if it has variables.
std::string write_state(const Network& network);
/// The bytes of that `State`.
std::size_t state_size(const Network& network);

struct HeaderNames {
  /// The model's file, and the namespace.
  std::string source, space;
  /// The header of the weights and its variable. Without them there is no `model`.
  std::string weights_file{}, weights{};
};

std::string write_header(const Network& network, const HeaderNames& names);

/// A header for C, and the C++ source of its functions.
struct CInterface {
  std::string header, source;
};

/// `header` and `c_header` are the names of the two files that the source includes.
CInterface write_c_interface(const Network& network, const HeaderNames& names,
                             const std::string& header, const std::string& c_header);

}  // namespace tautnn::importer
