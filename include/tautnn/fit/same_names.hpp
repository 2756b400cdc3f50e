// Refuses data whose columns or classes mean something else than those they are used with.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "tautnn/io/kept_names.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The first place at which two lists differ, in words, or nothing. An empty list fits any other.
inline std::string name_difference(std::string_view what, const io::Names& expected,
                                   const io::Names& found) {
  if (expected.empty() || found.empty() || expected == found) return {};
  const auto [wanted, given] =
      std::mismatch(expected.begin(), expected.end(), found.begin(), found.end());
  return text(what, " ", wanted - expected.begin(), ": expected ",
              wanted == expected.end() ? "no more" : io::in_quotes(*wanted), ", found ",
              given == found.end() ? "no more" : io::in_quotes(*given));
}

/// Labels such as 1, 2 and 3 have the indices 0, 1 and 2 once they are encoded. So two files
/// disagree if only one of them was.
inline bool is_encoded_alone(const Metadata& encoded, const Metadata& plain) {
  if (!plain.class_names.empty() || plain.target_names.empty()) return false;
  bool has_moved = false;
  std::size_t index = 0;
  for (const std::string& name : encoded.class_names) {
    if (name.find_first_not_of("-0123456789") != std::string::npos) return false;
    has_moved = name != text(index++) || has_moved;
  }
  return has_moved;
}

inline std::string names_difference(Metadata expected, const Metadata& found) {
  if (is_encoded_alone(expected, found) || is_encoded_alone(found, expected)) {
    return "the labels are numbers, and only one of the two has them encoded";
  }
  // Without its last classes, a data set still gives the others the same indices.
  if (found.class_names.size() < expected.class_names.size()) {
    expected.class_names.resize(found.class_names.size());
  }
  for (const std::string& difference :
       {name_difference("feature", expected.feature_names, found.feature_names),
        name_difference("target", expected.target_names, found.target_names),
        name_difference("class", expected.class_names, found.class_names)}) {
    if (!difference.empty()) return difference;
  }
  return {};
}

// Rearranging the data here would hide the fault, and the caller's next `model(data.x)` would be
// wrong all the same.

inline void expect_training_names(const Metadata& training, const Metadata& validation) {
  const std::string difference = names_difference(training, validation);
  if (difference.empty()) return;
  fail("fit: the validation data does not match the training data: ", difference,
       ". Read it with the training data's names as .targets, .feature_names and .class_names");
}

inline void expect_model_names(std::string_view call, const Metadata& model, const Metadata& data) {
  const std::string difference = names_difference(model, data);
  if (difference.empty()) return;
  fail(call, ": the data does not match the names that came with the model's weights: ", difference,
       ". Read it with those names as .targets, .feature_names and .class_names, or call "
       "model.keep_names(nullptr) to train for a new task");
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
