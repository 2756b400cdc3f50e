// The header of the weights. Their layout and signature follow from the network's type, so only a
// compiler knows them: this builds and runs a program that calls the library's export_header.
#pragma once

#include <string>

#include "importer/writer/header.hpp"

namespace tautnn::importer {

struct Exported {
  std::string header;
  /// The network's counts and sizes, as lines for the user.
  std::string totals;
  /// What `save` writes for an int8 model.
  std::string int8_file;
};

struct ExportJob {
  std::string compiler;
  /// A header with the class in the namespace `space`.
  std::string header, space;
  std::string safetensors;
  /// The name of the weights.
  std::string variable;
  /// That of an `Int8Target`.
  std::string target;
};

Exported export_weights(const Network& network, const ExportJob& job);

}  // namespace tautnn::importer
