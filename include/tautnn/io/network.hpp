// The layer calls of a network, as a file records them beside the weights.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/io/metadata.hpp"
#include "tautnn/weights/identity.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

struct LayerCall {
  /// Its identity, such as "Linear(2, 8)".
  std::string layer{};
  /// The key of its first tensor, if it has any.
  std::string weights{};
  /// 0 is the network's first input, and n the result of the n-th call. Further inputs, tensors and
  /// numbers are calls that take nothing, and several outputs end in a call that takes them all.
  std::vector<std::size_t> inputs{};
  /// What matters in training alone: a setting such as "momentum 0.1", or `only_in_training`.
  std::string training{};
  /// Its member's key, for messages. A file does not hold it.
  std::string member{};
  /// For a user's layer, its identity with namespaces, such as "audio::Scale<2>".
  std::string qualified{};
};

/// A compiler passes over the qualified names that it might spell otherwise.
inline constexpr std::string_view qualified_field =
    lists_inline_namespaces ? "qualified" : "qualified_without_inline";

inline constexpr std::string_view only_in_training = "only", constant_call = "Constant(";

/// Each call comes after its inputs, and the last gives the result. Empty if a file does not say.
using LayerCalls = std::vector<LayerCall>;

/// The steps that the last one depends on, depth first. So their order follows from the wiring
/// alone, while compilers may trace the two sides of `f(x) + g(x)` in either order.
inline LayerCalls in_stored_order(const LayerCalls& traced) {
  LayerCalls stored;
  std::vector<std::size_t> place(traced.size());
  const auto store = [&](std::size_t value, const auto& store_input) -> std::size_t {
    if (value == 0 || place[value] != 0) return place[value];
    LayerCall call = traced[value];
    for (std::size_t& input : call.inputs) input = store_input(input, store_input);
    if (call.layer.empty()) return place[value] = call.inputs[0];
    stored.push_back(std::move(call));
    return place[value] = stored.size();
  };
  if (!traced.empty()) store(traced.size() - 1, store);
  return stored;
}

inline void write_calls(TensorFileWriter& writer, const LayerCalls& calls) {
  std::string list;
  for (const LayerCall& call : calls) {
    list += text(list.empty() ? "[" : ", ", R"({"layer": )", in_quotes(call.layer));
    if (!call.qualified.empty()) {
      list += text(", ", in_quotes(qualified_field), ": ", in_quotes(call.qualified));
    }
    if (!call.weights.empty()) list += R"(, "weights": )" + in_quotes(call.weights);
    if (!call.training.empty()) list += R"(, "training": )" + in_quotes(call.training);
    list += text(R"(, "inputs": )", shape_text(call.inputs), "}");
  }
  if (!list.empty()) writer.metadata[own_key("network")] = list + "]";
}

/// Passes over fields that it does not know.
inline LayerCalls read_calls(const TensorFile& file) {
  using Kind = JsonValue::Kind;
  LayerCalls calls;
  bool in_inputs = false;
  std::size_t input_lists = 0;
  const auto expect = [&](bool sound) {
    if (sound) return;
    fail(file.name, ": expected a JSON list of layer calls as the metadata's ", own_key("network"));
  };
  const auto add = [&](const JsonValue& value) {
    if (value.depth < 2) {
      expect(value.kind == (value.depth == 0 ? Kind::array : Kind::object));
      if (value.depth == 1) calls.emplace_back();
    } else if (value.depth == 2) {
      if (value.key == "layer") calls.back().layer = value.text;
      if (value.key == qualified_field) calls.back().qualified = value.text;
      if (value.key == "weights") calls.back().weights = value.text;
      if (value.key == "training") calls.back().training = value.text;
      in_inputs = value.key == "inputs";
      input_lists += in_inputs ? 1 : 0;
    } else if (in_inputs) {
      expect(value.kind == Kind::natural_number && value.number < calls.size());
      calls.back().inputs.push_back(static_cast<std::size_t>(value.number));
    }
  };
  const std::string_view list = own_entry(file, "network");
  expect(list.empty() || file.parse(list, add).empty());
  expect(input_lists == calls.size());
  for (const LayerCall& call : calls)
    expect(!call.layer.empty() && (call.training != only_in_training || !call.inputs.empty()));
  return calls;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
