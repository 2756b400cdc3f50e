// The members of a network's class: their types, their names, and which calls share one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "importer/graph/graph.hpp"
#include "importer/writer/names.hpp"

namespace tautnn::importer {

struct Member {
  std::string type, name;
  /// What its tensors' keys start with. It is the original model's, if the file keeps that.
  std::string key;
  /// The first node that uses it.
  Id id;
};

struct Members {
  std::vector<Member> list;
  /// For each node, its member's place in the list, or `none`.
  Dims places;
  /// All their tensors, by key.
  std::map<std::string, Tensor> tensors;
};

Members find_members(const Graph& graph, Names& names);

/// "name<a, b>", or the name alone.
std::string with_arguments(const std::string& name, const std::vector<std::string>& arguments);

}  // namespace tautnn::importer
