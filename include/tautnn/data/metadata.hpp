// What a data set says about its columns and classes, and a model keeps.
#pragma once

#include <string>
#include <vector>

#include "tautnn/data/encoding.hpp"

namespace tautnn {

/// What a model's inputs, outputs and classes are called, and how a file's columns become its
/// inputs, as in a `Dataset`.
struct Metadata {
  std::vector<std::string> feature_names{};
  std::vector<std::string> target_names{};
  std::vector<std::string> class_names{};
  Encoding encoding{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A data set, or anything else with the lists of Metadata.
template <class Data>
concept HasNames = requires(const Data& data) {
  Metadata{data.feature_names, data.target_names, data.class_names};
};

Metadata names_of(const HasNames auto& data) {
  Metadata names{data.feature_names, data.target_names, data.class_names};
  if constexpr (requires { names.encoding = data.encoding; }) names.encoding = data.encoding;
  return names;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
