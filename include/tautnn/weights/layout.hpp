// Where each tensor of a network lies in the one block that holds them all.
//
// Tensors are grouped by Role, and in declaration order within a group, with no padding. The layout
// depends on no compiler flag: exported headers rely on it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tautnn/graph/members.hpp"
#include "tautnn/graph/state.hpp"

namespace tautnn::detail {

inline constexpr std::array all_roles{Role::parameter, Role::statistic, Role::counter, Role::buffer,
                                      Role::derived};

struct StoredTensor {
  State state{};
  /// Its layer's place among the network's members.
  std::size_t member = 0;
  std::size_t offset = 0;
};

struct StoredLayer {
  TypeKey type = nullptr;
  std::size_t first_tensor = 0, parameter_count = 0;
};

template <std::size_t Layers, std::size_t Tensors>
struct WeightLayout {
  std::array<StoredLayer, Layers> layers{};
  std::array<StoredTensor, Tensors> tensors{};
  std::size_t parameter_count = 0, size = 0;
};

template <class Net>
constexpr std::size_t count_tensors() {
  std::size_t count = 0;
  for_each_layer(LayerOrImpostor<Net>{},
                 [&]<class L>(NoPath, const L&) { count += L::state.size(); });
  return count;
}

template <class Net>
inline constexpr std::size_t tensor_count = count_tensors<Net>();

template <class Net>
constexpr auto lay_out() {
  WeightLayout<layer_count<Net>, tensor_count<Net>> result;
  std::size_t member = 0, tensor = 0;
  for_each_layer(LayerOrImpostor<Net>{}, [&]<class L>(NoPath, const L&) {
    result.layers[member] = {key_of<L>, tensor};
    for (const State& state : L::state) result.tensors[tensor++] = {state, member};
    ++member;
  });
  for (const Role role : all_roles) {
    for (StoredTensor& stored : result.tensors) {
      if (stored.state.role != role) continue;
      stored.offset = result.size;
      result.size += stored.state.size();
      if (role != Role::parameter) continue;
      result.layers[stored.member].parameter_count += stored.state.size();
      result.parameter_count = result.size;
    }
  }
  return result;
}

template <class Net>
inline constexpr auto layout = lay_out<Net>();

template <class Net>
inline constexpr std::size_t block_size = layout<Net>.size;

/// The state_dict key of each tensor, such as "body.0.weight".
template <class Net>
inline constexpr auto tensor_keys = [] {
  std::array<Text, tensor_count<Net>> keys{};
  for (std::size_t i = 0; i != keys.size(); ++i) {
    const StoredTensor& stored = layout<Net>.tensors[i];
    keys[i] = extend(layer_keys<Net>[stored.member], stored.state.name);
  }
  return keys;
}();

/// The keys in a hash table, so that finding or comparing all of them takes linear time.
template <class Net>
struct KeyTable {
  static constexpr std::size_t room = 2 * tensor_count<Net> + 1;
  /// Each entry counts a tensor from 1.
  std::uint32_t entries[room] = {};
  bool keys_differ = true;

  constexpr KeyTable() {
    std::uint32_t seen = 0;
    for (const Text& key : tensor_keys<Net>) {
      std::uint32_t& entry = entries[place_of(key.characters, key.size)];
      if (entry != 0 && !key.overflowed) keys_differ = false;
      entry = ++seen;
    }
  }

  /// The entry that has this key, or else an empty one.
  TAUTNN_INLINE constexpr std::size_t place_of(const char* key, std::size_t size) const {
    std::uint32_t hash = 0;
    for (std::size_t i = 0; i < size; ++i) hash = hash * 131 + static_cast<unsigned char>(key[i]);
    std::size_t place = hash % room;
    while (entries[place] != 0 &&
           tensor_keys<Net>[entries[place] - 1] != std::string_view{key, size})
      place = (place + 1) % room;
    return place;
  }
};

template <class Net>
inline constexpr KeyTable<Net> key_table{};

/// The index of the saved tensor with this key, or `none`.
template <class Net>
TAUTNN_INLINE constexpr std::size_t find_tensor(std::string_view key) {
  static_assert(
      [] {
        for (const Text& each : tensor_keys<Net>) {
          if (each.overflowed) return false;
        }
        return true;
      }(),
      "tautnn: a key is longer than 127 characters");
  if constexpr (!key_table<Net>.keys_differ) static_cast<void>(&fault::one_key_twice<Net>);
  const std::size_t entry = key_table<Net>.entries[key_table<Net>.place_of(key.data(), key.size())];
  return entry != 0 && layout<Net>.tensors[entry - 1].state.role != Role::derived ? entry - 1
                                                                                  : none;
}

}  // namespace tautnn::detail
