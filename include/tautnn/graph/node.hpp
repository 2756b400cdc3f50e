// What the passes decide about each step of a plan, for one mode.
#pragma once

#include <cstddef>

#include "tautnn/graph/step.hpp"

namespace tautnn::detail {

/// One for each step. A task is what runs after fusion: one call of an op, or one loop over maps.
/// Tasks and values are both known by an index: that of the step that starts or makes them.
struct Node {
  // The graph, once idle steps are skipped.
  bool live = false;
  std::size_t operands[max_operands] = {}, readers = 0;
  /// The network's output whose memory the value lies in, or `none`.
  std::size_t output = none;
  /// Whether the backward pass computes the value's gradient.
  bool has_gradient = false;

  // Fusion.
  /// The task that computes the value.
  std::size_t task = none;
  /// For a step that starts a task: the one value that it stores, and that value's width.
  std::size_t writes = none, columns = 0;
  /// In training: a sum that is fused into this op, or `none`, and which operand it adds.
  std::size_t sum = none, addend = 0;
  /// Whether the value is read where it lies in its operand, so that its forward pass does not run.
  bool is_view = false;

  // Reuse, in inference.
  /// The last task that needs the value.
  std::size_t last_reader = 0;
  /// For a step that starts a task: the value whose memory its result takes, or `none`.
  std::size_t overwrites = none;
  /// Otherwise, whether one sample's result may overlap the first operand, by the op's `lead`.
  bool may_trail = false;

  // Memory. An offset of a batched value counts elements per sample: it starts at offset * pitch.
  std::size_t offset = 0, gradient_offset = 0;
  Extent saved{}, temporary{};
  std::size_t backward_temporary = 0;
  /// Where the op's state starts, in elements per sequence.
  std::size_t carried = 0;
  /// Whether the backward pass has already written each operand's gradient, or the member's.
  bool adds_to_operand[max_operands] = {}, adds_to_parameters = false;
  /// Whether its reader multiplies its gradient by the slope of the activation that made it.
  bool reader_applies_slope = false;

  constexpr bool runs() const { return writes != none && !is_view; }
};

/// `inputs` has a bit for each input whose gradient is wanted.
constexpr bool is_wanted_input(unsigned long long inputs, std::size_t k) {
  return k < 64 && (inputs >> k & 1) != 0;
}

/// Whether step `i` writes a gradient for its operand `k`.
constexpr bool passes_gradient(const Step* steps, const Node* nodes, std::size_t i, std::size_t k) {
  return nodes[i].has_gradient && steps[i].differentiates(k) &&
         nodes[nodes[i].operands[k]].has_gradient;
}

/// A plan and its nodes, as the passes take them.
struct Graph {
  const Step* steps;
  Node* nodes;
  std::size_t size;
  bool training;

  constexpr bool acts_as_map(std::size_t i) const {
    return steps[i].kind == Kind::map || (steps[i].map_in_inference && !training);
  }

  constexpr bool runs_backward(std::size_t i) const {
    return nodes[i].writes != none && nodes[nodes[i].writes].has_gradient;
  }

  /// Whether the value lies in the scratch memory.
  constexpr bool is_temporary(std::size_t i) const {
    return steps[i].computes() && nodes[i].output == none;
  }
};

}  // namespace tautnn::detail
