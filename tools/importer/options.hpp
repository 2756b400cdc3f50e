// What a user can say about a model's inputs and outputs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "importer/graph/tensor.hpp"

namespace tautnn::importer {

struct Options {
  /// Free dimensions, by their names.
  std::map<std::string, std::size_t> dims{};
  /// Inputs, by their names.
  std::map<std::string, Dims> shapes{};
  std::map<std::string, Numbers> values{};
  /// In place of the file's own.
  std::vector<std::string> outputs{};
};

}  // namespace tautnn::importer
