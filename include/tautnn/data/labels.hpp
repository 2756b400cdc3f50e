// Turns class labels into class indices.
#pragma once

#include <cstddef>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tautnn/support/error.hpp"

namespace tautnn {

/// Sample `i` has the label `class_names[indices[i]]`.
struct EncodedLabels {
  std::vector<std::size_t> indices{};
  std::vector<std::string> class_names{};
};

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

/// Numbers the distinct labels in sorted order, as scikit-learn's `LabelEncoder` does. `labels` is
/// a range of strings or of integers.
template <class Labels>
EncodedLabels encode_labels(const Labels& labels) {
  using Label = std::remove_cvref_t<decltype(*std::begin(labels))>;
  constexpr bool integers = std::is_integral_v<Label>;
  static_assert(integers || std::is_convertible_v<Label, std::string_view>,
                "encode_labels takes a range of strings or of integers");
  // Not views, because the range may make each string on demand.
  using Key = std::conditional_t<integers, Label, std::string>;
  std::map<Key, std::size_t> index_of;
  for (const auto& label : labels) index_of.try_emplace(Key{label});

  EncodedLabels encoded;
  for (auto& [label, index] : index_of) {
    index = encoded.class_names.size();
    if constexpr (integers) {
      encoded.class_names.push_back(std::to_string(label));
    } else {
      encoded.class_names.emplace_back(label);
    }
  }
  for (const auto& label : labels) encoded.indices.push_back(index_of[Key{label}]);
  return encoded;
}

}  // namespace tautnn::inline TAUTNN_TARGET
