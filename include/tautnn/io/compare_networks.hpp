// Whether a file's weights belong to a model's network, and if not, which layer differs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tautnn/io/network.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// What two networks must agree in.
enum class Agreement : std::uint8_t {
  /// All that gives the weights their meaning: not dropout, nor what follows the last of them.
  weights,
  /// All that the next training step depends on.
  training,
};

/// Numbers the values of several networks, so that two have one number just if they are computed
/// alike. A value's inputs have lower numbers, and 0 is the network's input.
class ValueTable {
 public:
  /// Returns the number of the value that stands for the network.
  std::size_t add(const LayerCalls& calls, Agreement agreement) {
    std::vector<std::size_t> numbers{0};
    for (LayerCall call : calls) {
      for (std::size_t& input : call.inputs) input = numbers[input];
      const bool is_ignored = agreement == Agreement::weights && call.training == only_in_training;
      if (agreement == Agreement::weights) call.training.clear();
      numbers.push_back(is_ignored ? call.inputs[0] : number_of(std::move(call)));
    }
    return agreement == Agreement::weights ? before_tail(numbers.back()) : numbers.back();
  }

  /// Follows two unequal values back to calls that differ in themselves, and says how.
  std::string difference(std::size_t in_model, std::size_t in_file) const {
    std::string place = "at the end";
    for (;;) {
      const LayerCall &ours = calls_[in_model], &theirs = calls_[in_file];
      if (spelled(ours) != spelled(theirs) || ours.inputs.size() != theirs.inputs.size()) {
        return text(place, " the model has ", named(ours), ", but the file has ", spelled(theirs));
      }
      const auto [own, other] = std::mismatch(ours.inputs.begin(), ours.inputs.end(),
                                              theirs.inputs.begin(), theirs.inputs.end());
      if (own == ours.inputs.end()) return text(named(ours), " differs in the file");
      place = text("before ", named(ours), ",");
      in_model = *own;
      in_file = *other;
    }
  }

 private:
  static std::string spelled(const LayerCall& call) {
    std::string words = one_line(call.layer);
    if (!call.training.empty() && call.training != only_in_training) {
      words += " with " + one_line(call.training);
    }
    return call.weights.empty() ? words : text(words, " of ", in_quotes(call.weights));
  }

  static std::string named(const LayerCall& call) {
    if (call.member.empty() || !call.weights.empty()) return spelled(call);
    return text(spelled(call), " as ", in_quotes(call.member));
  }

  std::size_t number_of(LayerCall call) {
    if (call.layer == "Add" || call.layer == "Multiply") {
      std::sort(call.inputs.begin(), call.inputs.end());
    }
    const auto [entry, is_new] =
        numbers_.try_emplace({call.layer, call.weights, call.training, call.inputs}, calls_.size());
    if (is_new) calls_.push_back(std::move(call));
    return entry->second;
  }

  /// The earliest value that `result` follows from alone, with no weights. That leaves out a last
  /// Softmax, but not the sum that ends a residual block.
  std::size_t before_tail(std::size_t result) const {
    std::set<std::size_t> needed{result};
    for (;;) {
      const std::size_t latest = *needed.rbegin();
      if (needed.size() == 1) result = latest;
      if (calls_[latest].inputs.empty() || !calls_[latest].weights.empty()) return result;
      needed.erase(latest);
      for (const std::size_t input : calls_[latest].inputs) {
        if (!calls_[input].layer.starts_with(constant_call)) needed.insert(input);
      }
      if (needed.empty()) return result;
    }
  }

  using Computation = std::tuple<std::string, std::string, std::string, std::vector<std::size_t>>;

  LayerCalls calls_{LayerCall{.layer = "the input"}};
  std::map<Computation, std::size_t> numbers_;
};

/// Empty if they agree, or if the file does not record its network.
inline std::string network_difference(LayerCalls model, LayerCalls file, Agreement agreement) {
  if (file.empty()) return {};
  const auto is_qualified = [](const LayerCall& call) { return !call.qualified.empty(); };
  if (std::any_of(file.begin(), file.end(), is_qualified)) {
    for (LayerCalls* calls : {&model, &file}) {
      for (LayerCall& call : *calls) {
        if (is_qualified(call)) call.layer = call.qualified;
      }
    }
  }
  ValueTable values;
  const std::size_t ours = values.add(model, agreement), theirs = values.add(file, agreement);
  return ours == theirs ? "" : "it is of another network: " + values.difference(ours, theirs);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
