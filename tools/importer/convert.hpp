// A model's file to the class and the tensors of its network.
#pragma once

#include <filesystem>
#include <set>

#include "importer/options.hpp"
#include "importer/writer/header.hpp"

namespace tautnn::importer {

struct Converted {
  Network network;
  /// The files that it read beside the model's own.
  std::set<std::filesystem::path> data_files;
};

Converted convert(const std::filesystem::path& model, const Options& options);

}  // namespace tautnn::importer
