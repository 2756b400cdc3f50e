// Reads a whole file into a copy of a model's block, with every check that `load` makes.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "tautnn/io/compare_networks.hpp"
#include "tautnn/io/describe.hpp"
#include "tautnn/io/kept_names.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

inline Loaded summarize(const TensorFile& file, const std::vector<Match>& matches,
                        const LoadResult& result) {
  Loaded loaded{.keys = {}, .file_calls = read_calls(file)};
  loaded.has_leftovers = !result.unexpected_keys.empty();
  std::map<std::string, std::string> own_keys;
  for (const Match& match : matches) {
    own_keys[one_line(*match.key)] = *loaded.keys.insert(one_line(match.slot->key)).first;
  }
  for (LayerCall& call : loaded.file_calls) {
    if (call.weights.empty()) continue;
    const auto own = own_keys.find(call.weights);
    call.weights = own != own_keys.end() ? own->second : "(not loaded)";
  }
  return loaded;
}

inline bool expects_same_network(const LoadOptions& options) {
  return options.check_network && options.strict && options.rename.empty() && options.skip.empty();
}

/// Throws with every wrong key. It fills `block`, and takes from `kept` what the file does not
/// give.
template <class T>
LoadResult read_weights(TensorFile& file, const Description& network, const T* kept, T* block,
                        Metadata& names, const LoadOptions& options) {
  if (holds_int8(file))
    fail(file.name, " holds an int8 model; load it into a Model<Net, std::int8_t>");
  LoadResult result{read_metadata(file)};
  Problems problems;
  const std::vector<Match> matches =
      match_keys(file.header, network.tensors, options, result, problems);
  auto next = matches.begin();
  for (const Slot& slot : network.tensors) {
    if (next != matches.end() && next->slot == &slot)
      ++next;
    else
      std::copy_n(kept + slot.offset, slot.state.size(), block + slot.offset);
  }
  for (const Match& match : matches) {
    const std::string problem = read_entry(file, *match.entry, *match.slot, block);
    if (!problem.empty()) problems.push_back(text(in_quotes(*match.key), ": ", problem));
  }
  refuse_misfit(file.name, problems);

  const Loaded loaded = summarize(file, matches, result);
  if (expects_same_network(options)) {
    const std::string difference =
        network_difference(network.calls, loaded.file_calls, Agreement::weights);
    if (!difference.empty()) {
      refuse_misfit(file.name, {difference, "if that is intended, set .check_network = false"});
    }
  }
  names = names_after(loaded, network.calls, result, names);
  return result;
}

/// Throws unless the tensors that were derived from a file's weights are finite.
template <class T>
void check_derived(const TensorFile& file, const Slots& slots, const T* block) {
  Problems problems;
  for (const Slot& slot : slots) {
    if (slot.state.role == Role::derived) check_finite(slot, block, problems);
  }
  refuse_misfit(file.name, problems);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
