// Which names of columns and classes hold for a model's weights, from one file to the next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tautnn/io/network.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// Without its last classes, a data set still gives the others the same indices.
inline bool lacks_last_classes(const Metadata& data, const Metadata& whole) {
  const Names &some = data.class_names, &all = whole.class_names;
  return !some.empty() && some.size() < all.size() &&
         std::equal(some.begin(), some.end(), all.begin());
}

inline Metadata with_last_classes(Metadata given, const Metadata& kept) {
  if (lacks_last_classes(given, kept)) given.class_names = kept.class_names;
  return given;
}

/// `given`, with what it lacks from `kept`.
inline Metadata completed(Metadata given, const Metadata& kept) {
  if (given.encoding.empty() && (given.feature_names.empty() || kept.feature_names.empty() ||
                                 given.feature_names == kept.feature_names)) {
    given.encoding = kept.encoding;
  }
  for (const auto& [name, list] : name_lists) {
    if ((given.*list).empty()) given.*list = kept.*list;
  }
  return with_last_classes(std::move(given), kept);
}

/// Data with other names, or none, is a new task. Data without targets leaves the outputs alone.
template <class Data>
Metadata names_after_fitting(const Data& data, const Metadata& kept) {
  Metadata names = names_of(data);
  if (names.encoding.empty() && !names.feature_names.empty() &&
      names.feature_names == kept.feature_names) {
    names.encoding = kept.encoding;
  }
  if (data.y.size() > 0) return with_last_classes(std::move(names), kept);
  return {names.feature_names, kept.target_names, kept.class_names, names.encoding};
}

/// A View keeps no names.
template <class Owner>
Metadata names_kept_by([[maybe_unused]] const Owner& owner) {
  if constexpr (requires { owner.kept_names(); }) {
    if (const auto& names = owner.kept_names()) return *static_cast<const Metadata*>(names.get());
  }
  return {};
}

template <class Owner>
void keep_names_in([[maybe_unused]] Owner& owner, [[maybe_unused]] const Metadata& names) {
  if constexpr (requires { owner.keep_names(nullptr); }) {
    const auto is_given = [&](const auto& list) { return !(names.*list.second).empty(); };
    const bool has_any =
        !names.encoding.empty() || std::any_of(name_lists.begin(), name_lists.end(), is_given);
    owner.keep_names(has_any ? std::make_shared<const Metadata>(names) : nullptr);
  }
}

using KeySet = std::set<std::string>;

/// The weights of a network's calls: all, and those with no others between them and either end.
struct WeightsByPlace {
  KeySet all, first, last;

  explicit WeightsByPlace(const LayerCalls& calls) {
    std::vector<bool> is_raw(calls.size() + 1), is_final(calls.size() + 1);
    is_raw.front() = is_final.back() = true;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const std::string& weights = calls[i].weights;
      const std::vector<std::size_t>& inputs = calls[i].inputs;
      const bool reads_raw =
          std::any_of(inputs.begin(), inputs.end(), [&](std::size_t at) { return is_raw[at]; });
      is_raw[i + 1] = reads_raw && weights.empty();
      if (!weights.empty()) all.insert(weights);
      if (!weights.empty() && reads_raw) first.insert(weights);
    }
    for (std::size_t i = calls.size(); i-- > 0;) {
      if (!is_final[i + 1]) continue;
      if (calls[i].weights.empty()) {
        for (const std::size_t input : calls[i].inputs) is_final[input] = true;
      } else {
        last.insert(calls[i].weights);
      }
    }
  }
};

/// What a load did, in the model's keys.
struct Loaded {
  KeySet keys;
  /// The file's own calls, if it records them.
  LayerCalls file_calls;
  /// Whether the file has tensors that the model lacks.
  bool has_leftovers = false;
};

/// The file's names describe an end of the model if that end is the file's. Otherwise the model's
/// own still do, provided that the load left that end alone.
inline Metadata names_after(const Loaded& loaded, const LayerCalls& calls, const Metadata& in_file,
                            const Metadata& before) {
  const WeightsByPlace model{calls}, file{loaded.file_calls};
  const Metadata nameless;
  const auto was_loaded = [&](const std::string& key) { return loaded.keys.contains(key); };
  const auto source = [&](const KeySet& end, const KeySet& files_end,
                          const KeySet& needed) -> const Metadata& {
    const bool is_files_end = loaded.file_calls.empty() ? !loaded.has_leftovers : end == files_end;
    if (is_files_end && std::all_of(needed.begin(), needed.end(), was_loaded)) return in_file;
    return std::any_of(end.begin(), end.end(), was_loaded) ? nameless : before;
  };
  // A norm or an inverse scaler may follow a new head, so the outputs need more than their end.
  const Metadata& outputs = source(model.last, file.last, model.all);
  const Metadata& inputs = source(model.first, file.first, model.first);
  Metadata names{inputs.feature_names, outputs.target_names, outputs.class_names, inputs.encoding};
  if (&inputs != &outputs) names.encoding.targets.clear();
  return names;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
