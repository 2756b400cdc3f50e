// Which layers a Trainer changes, and a layout of their tensors alone.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "tautnn/graph/schedule.hpp"
#include "tautnn/support/text.hpp"
#include "tautnn/weights/layout.hpp"

namespace tautnn {

/// Layers that a Trainer leaves as they are, by key: `Freeze<"0", "2">`, or `Freeze<"body">` for
/// every layer inside `body`. They get no gradient or optimizer memory, and a frozen BatchNorm uses
/// its running statistics.
template <detail::Literal... Keys>
struct Freeze {
  static constexpr std::array<std::string_view, sizeof...(Keys)> keys{Keys.view()...};
};

namespace detail {

constexpr bool is_within(std::string_view key, std::string_view outer) {
  return key == outer || (key.starts_with(outer) && key[outer.size()] == '.');
}

/// Consecutive tensors, in the model's block and among the trained tensors alike.
struct Stretch {
  std::size_t first_tensor = 0, size = 0;
  Role role = Role::parameter;
};

template <std::size_t Layers, std::size_t Tensors>
struct TrainedLayout {
  std::array<MemberUse, Layers> members{};
  /// Each tensor's offset among those that training changes, or `none`. Parameters come first, then
  /// statistics, up to `staged_size`, then the rest.
  std::array<std::size_t, Tensors> offsets{};
  std::array<Stretch, Tensors> stretches{};
  std::size_t stretch_count = 0, parameter_count = 0, staged_size = 0, size = 0;
  bool keys_exist = true;
};

template <class Net, class Frozen>
inline constexpr auto trained_layout = [] {
  TrainedLayout<layer_count<Net>, tensor_count<Net>> result;
  const auto& tensors = layout<Net>.tensors;

  // A layer that gets no gradient is left as it is: PyTorch does not decay it either.
  for (const Step& step : plan<Net>.steps) {
    if (step.member == none || !step.live) continue;
    MemberUse& use = result.members[step.member];
    use.trains = true;
    use.learns |= step.differentiated && layout<Net>.layers[step.member].parameter_count > 0;
  }
  if constexpr (!Frozen::keys.empty()) {
    for (const std::string_view outer : Frozen::keys) {
      bool exists = false;
      for (const StoredTensor& stored : tensors) {
        if (!is_within(layer_keys<Net>[stored.member].view(), outer)) continue;
        result.members[stored.member] = {};
        exists = true;
      }
      result.keys_exist = result.keys_exist && exists;
    }
  }

  for (const Role role : all_roles) {
    bool extends_stretch = false;
    for (std::size_t i = 0; i != tensors.size(); ++i) {
      if (tensors[i].state.role != role) continue;
      const MemberUse use = result.members[tensors[i].member];
      const bool changes =
          role == Role::parameter ? use.learns : use.trains && role != Role::buffer;
      result.offsets[i] = changes ? result.size : none;
      if (changes && !extends_stretch) result.stretches[result.stretch_count++] = {i, 0, role};
      extends_stretch = changes;
      if (!changes) continue;
      result.stretches[result.stretch_count - 1].size += tensors[i].state.size();
      result.size += tensors[i].state.size();
    }
    if (role == Role::parameter) result.parameter_count = result.size;
    if (role == Role::counter) result.staged_size = result.size;
  }
  return result;
}();

/// The mode of a training pass. `InputGradients` has a bit for each input that gets a gradient.
template <class FrozenLayers, unsigned long long InputGradients = 0>
struct Training {
  using Frozen = FrozenLayers;
  static constexpr bool training = true, streaming = false;
  static constexpr unsigned long long input_gradients = InputGradients;

  template <class Net>
  static constexpr const MemberUse* members() {
    return trained_layout<Net, Frozen>.members.data();
  }
};

}  // namespace detail
}  // namespace tautnn
