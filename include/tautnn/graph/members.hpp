// The layers inside a network, in declaration order, with their state_dict keys.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>

#include "tautnn/graph/layer.hpp"
#include "tautnn/graph/reflection.hpp"
#include "tautnn/support/text.hpp"
#include "tautnn/support/unroll.hpp"

namespace tautnn::detail {

template <class T>
inline constexpr bool is_list = std::is_array_v<T>;

template <class T, std::size_t N>
inline constexpr bool is_list<std::array<T, N>> = true;

template <class T>
inline constexpr bool is_tuple = false;

template <class... Ts>
inline constexpr bool is_tuple<std::tuple<Ts...>> = true;

/// The path of a walk that needs no keys.
struct NoPath {};

template <class Name>
constexpr NoPath extend(NoPath, const Name&) {
  return {};
}

template <class Name>
constexpr Text extend(Text path, const Name& name) {
  const Text last = Text{} << name;  // A member without a name adds no level.
  return path << (path.size > 0 && last.size > 0 ? "." : "") << last.view();
}

struct IgnoreMembers {
  constexpr void operator()(const auto&, const auto&) const {}
};

/// Calls `visitor.layer(path, layer)` for each layer in `module`, at any depth.
template <class M, class Path, class Visitor>
constexpr void walk(const M& part, const Path& path, Visitor& visitor) {
  if constexpr (IsLayer<M>) {
    visitor.layer(path, part);
  } else if constexpr (requires { part.members(IgnoreMembers{}); }) {
    part.members(
        [&](const auto& name, const auto& member) { walk(member, extend(path, name), visitor); });
  } else if constexpr (is_list<M>) {
    std::size_t index = 0;
    for (const auto& element : part) walk(element, extend(path, index++), visitor);
  } else if constexpr (is_tuple<M>) {
    unroll<std::tuple_size_v<M>>(
        [&](auto i) { walk(std::get<i>(part), extend(path, i.value), visitor); });
  } else if constexpr (std::is_aggregate_v<M>) {
    if constexpr (member_count<M> > max_members) {
      visitor.template hidden<M>();
    } else {
      const auto members = member_addresses(part);
      unroll<member_count<M>>([&](auto i) {
        if constexpr (std::is_same_v<Path, NoPath>) {
          walk(*get<i>(members), path, visitor);
        } else {
          walk(*get<i>(members), extend(path, member_name<M, i>), visitor);
        }
      });
    }
  } else if constexpr (IsModule<M>) {
    visitor.template hidden<M>();
  }
}

/// Turns a function of a path and a layer into a visitor for `walk`.
template <class Function>
struct LayerVisitor {
  Function layer;
  Fault fault{};

  template <class M>
  constexpr void hidden() {
    fault = {true, key_of<fault::HiddenMembers<M>>};
  }
};

template <class Path = NoPath, class Net, class Function>
constexpr Fault for_each_layer(const Net& net, const Function& function) {
  LayerVisitor<Function> visitor{function};
  walk(net, Path{}, visitor);
  return visitor.fault;
}

// These are functions, because nvcc crashes on a generic lambda in a variable template.
template <class Net>
constexpr std::size_t count_layers() {
  std::size_t count = 0;
  for_each_layer(LayerOrImpostor<Net>{}, [&](NoPath, const auto&) { ++count; });
  return count;
}

template <class Net>
inline constexpr std::size_t layer_count = count_layers<Net>();

template <class Net>
constexpr auto name_layers() {
  std::array<Text, layer_count<Net>> keys{};
  std::size_t count = 0;
  for_each_layer<Text>(LayerOrImpostor<Net>{},
                       [&](const Text& key, const auto&) { keys[count++] = key; });
  return keys;
}

/// The key of each layer, such as "body.0".
template <class Net>
inline constexpr auto layer_keys = name_layers<Net>();

}  // namespace tautnn::detail
