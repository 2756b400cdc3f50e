// Refuses data whose columns or classes mean something else than those they are used with.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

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

/// The first column whose numbers mean something else in the two, in words, or nothing.
inline std::string encoding_difference(const Encoding& expected, const Encoding& found) {
  if (expected.features.size() != found.features.size()) return {};
  for (std::size_t i = 0; i < expected.features.size(); ++i) {
    const EncodedColumn &wanted = expected.features[i], &given = found.features[i];
    if (wanted.name != given.name || wanted.kind != given.kind) continue;
    if (wanted.categories == given.categories && wanted.origin == given.origin) continue;
    return text("column ",
                wanted.name.empty() ? text(given.position + 1) : io::in_quotes(wanted.name),
                wanted.origin == given.origin ? " has other categories"
                                              : " counts its dates from another origin");
  }
  return {};
}

inline std::string names_difference(const Metadata& expected, Metadata found) {
  if (is_encoded_alone(expected, found) || is_encoded_alone(found, expected)) {
    return "the labels are numbers, and only one of the two has them encoded";
  }
  found = io::with_last_classes(std::move(found), expected);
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
  if (const std::string other = encoding_difference(training.encoding, validation.encoding);
      !other.empty()) {
    fail("fit: the validation data does not match the training data: ", other,
         ". Read it with read_csv(path, training_data)");
  }
  const std::string difference = names_difference(training, validation);
  if (difference.empty()) return;
  fail("fit: the validation data does not match the training data: ", difference,
       ". Read it with the training data's names as .targets, .feature_names and .class_names");
}

/// Only a name that has moved is refused. Names that the model does not know are of a new task.
inline void expect_model_names(std::string_view call, std::string_view which, const Metadata& model,
                               const Metadata& data) {
  if (const std::string other = encoding_difference(model.encoding, data.encoding);
      !other.empty()) {
    fail(call, ": in the ", which, ", ", other,
         " than in the model. Read it with read_csv(path, "
         "names), or call model.keep_names(nullptr) to train for a new task");
  }
  for (const auto& [list_name, list] : io::name_lists) {
    const io::Names &known = model.*list, &given = data.*list;
    if (known == given) continue;
    std::map<std::string_view, std::size_t> places;
    for (std::size_t i = 0; i < known.size(); ++i) places.emplace(known[i], i);
    for (std::size_t i = 0; i < given.size(); ++i) {
      const auto place = places.find(given[i]);
      if (place == places.end() || (i < known.size() && known[i] == given[i])) continue;
      fail(call, ": ", io::in_quotes(given[i]), " is ", list_name.substr(0, list_name.find('_')),
           " ", i, " in the ", which, ", but ", place->second,
           " in the model. Read the data with the model's names as .targets, .feature_names and "
           ".class_names, or call model.keep_names(nullptr) to train for a new task");
    }
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
