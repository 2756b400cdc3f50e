// The shapes of a model's inputs, from the file and the options.
#pragma once

#include <string>
#include <vector>

#include "importer/options.hpp"
#include "importer/reader/file.hpp"

namespace tautnn::importer {

struct Input {
  std::string name;
  Type type;
  /// With `none` for a size that is still free.
  Dims shape;
  std::optional<Coding> coding;
};

struct Inputs {
  std::vector<Input> list;
  /// The options that would fix the sizes which are still free, or nothing if none is.
  std::string remedy;
};

/// A free batch becomes 1. What remains free must be one length, which each input has at most once.
Inputs resolve_inputs(const Body& body, const Options& options);

}  // namespace tautnn::importer
