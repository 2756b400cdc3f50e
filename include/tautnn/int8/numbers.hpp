// An int8 model on the host: its plan at run time, and its numbers in no target's order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "tautnn/int8/plan.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// A network's int8 plan without its type, so that calibration, packing and files need no
/// templates.
struct Outline {
  std::span<const Task> tasks;
  std::span<const std::size_t> numbered;
  const Step* steps;
  const Node* nodes;
  const OpInfo* op_infos;
  std::span<const StoredLayer> layers;
  std::span<const StoredTensor> tensors;
  /// Where the floats hold each tensor, or `none`.
  std::span<const std::size_t> places;
  std::size_t shared_words, floats;
  std::uint64_t digest;
};

template <class Net>
Outline outline_of() {
  const auto& tasks = task_plan<Net>;
  if constexpr (has_plan<Net>) {
    return {tasks.tasks,         tasks.numbered,       plan<Net>.steps.data(),
            &bare<Net>.nodes[0], op_infos<Net>.data(), layout<Net>.layers,
            layout<Net>.tensors, tasks.tensors,        tasks.shared_words,
            tasks.floats,        tasks.digest};
  } else {
    return {};
  }
}

struct TaskNumbers {
  /// Of its result. An edge of floats has one too, for calls on int8s.
  Quantization result{1, 0};
  /// A filter's weights as [out][ky][kx][in / groups], a table, or a constant.
  std::vector<std::int8_t> bytes{};
  /// A filter's: one scale or one for each output, and a bias for each output.
  std::vector<float> scales{};
  std::vector<std::int32_t> bias{};
};

struct Numbers {
  /// In the order in which the tasks run.
  std::vector<TaskNumbers> tasks;
  /// The plan's floats, in which only the tensors count.
  std::vector<float> floats;
};

/// Positive, finite and not subnormal.
inline bool is_scale(float scale) {
  return math::is_finite(scale) && scale >= std::numeric_limits<float>::min();
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
