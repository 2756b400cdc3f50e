// The header of the weights. Their layout and signature follow from the network's type, so only a
// compiler knows them: this builds and runs a program that calls the library's export_header.
#pragma once

#include <string>

namespace tautnn::importer {

struct Exported {
  std::string header;
  /// The network's counts and sizes, as lines for the user.
  std::string totals;
};

/// `network` is a header with the class in the namespace `space`. The weights become `variable`.
Exported export_weights(const std::string& compiler, const std::string& network,
                        const std::string& space, const std::string& safetensors,
                        const std::string& variable);

}  // namespace tautnn::importer
