// A graph as the header that users include.
#pragma once

#include <map>
#include <set>
#include <string>

#include "importer/graph/graph.hpp"

namespace tautnn::importer {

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
};

Network write_network(const Graph& graph);

struct HeaderNames {
  /// The model's file, and the namespace.
  std::string source, space;
  /// The header of the weights and its variable. Without them there is no `model`.
  std::string weights_file{}, weights{};
};

std::string write_header(const Network& network, const HeaderNames& names);

}  // namespace tautnn::importer
