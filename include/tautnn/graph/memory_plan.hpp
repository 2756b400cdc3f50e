// Where each value, gradient and op's scratch lies.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "tautnn/graph/arena.hpp"
#include "tautnn/graph/node.hpp"

namespace tautnn::detail {

/// Values whose size grows with the batch lie in one region, and those that all samples share in
/// another.
template <std::size_t Steps, std::size_t Members>
class MemoryPlanner {
 public:
  constexpr explicit MemoryPlanner(Graph graph) : graph_(graph) {}

  /// A value's memory is free again once its last reader has run, or passes to that task's result.
  constexpr Extent for_inference() {
    // For each task a list of the values that it is the last to read, linked through `next`.
    std::size_t first[Steps] = {}, next[Steps] = {};
    for (std::size_t i = 0; i < Steps; ++i) {
      Node& node = graph_.nodes[i];
      if (!node.runs()) continue;
      if (const std::size_t value = node.writes; graph_.is_temporary(value)) {
        Node& result = graph_.nodes[value];
        result.offset =
            node.overwrites == none ? take(value) : graph_.nodes[node.overwrites].offset;
        if (graph_.nodes[result.last_reader].overwrites != value) {
          next[value] = first[result.last_reader];
          first[result.last_reader] = value;
        }
      }
      node.temporary = use_briefly(graph_.steps[i].temporary);
      // Value 0 is an input, so it can end a list.
      for (std::size_t value = first[i]; value != 0; value = next[value])
        arena_of(value).give_back(graph_.nodes[value].offset);
    }
    return {per_sample_.peak(), per_batch_.peak()};
  }

  /// Every value is kept. A gradient lives from its first write until its value's task has read it.
  constexpr Extent for_training() {
    Extent kept;
    for (std::size_t i = 0; i < Steps; ++i) {
      Node& node = graph_.nodes[i];
      if (!node.runs()) continue;
      if (const std::size_t value = node.writes; graph_.is_temporary(value)) {
        std::size_t& used = graph_.steps[value].batched ? kept.per_sample : kept.per_batch;
        graph_.nodes[value].offset = used;
        used += graph_.steps[value].size;
      }
      node.saved = kept;
      kept.per_sample += graph_.steps[i].saved.per_sample;
      kept.per_batch += graph_.steps[i].saved.per_batch;
    }
    per_sample_.start_above(kept.per_sample);

    // Both passes of an op find its per-batch scratch in one place.
    std::size_t per_batch = 0;
    for (std::size_t i = 0; i < Steps; ++i) {
      if (!graph_.nodes[i].runs()) continue;
      const Extent temporary = graph_.steps[i].temporary;
      graph_.nodes[i].temporary = {per_sample_.use_briefly(temporary.per_sample), kept.per_batch};
      per_batch = std::max(per_batch, temporary.per_batch);
    }
    per_batch_.start_above(kept.per_batch + per_batch);

    bool visited[Members + 1] = {};
    for (std::size_t i = Steps; i-- > 0;) {
      if (!graph_.runs_backward(i)) continue;
      Node& node = graph_.nodes[i];
      const Step& step = graph_.steps[i];
      if (node.sum != none) place_gradient(node.sum, node.addend);
      place_operand_gradients(i);
      node.backward_temporary = per_sample_.use_briefly(step.temporary.per_sample);
      if (graph_.is_temporary(node.writes))
        arena_of(node.writes).give_back(graph_.nodes[node.writes].gradient_offset);
      if (step.member != none) node.adds_to_parameters = std::exchange(visited[step.member], true);
    }
    return {per_sample_.peak(), per_batch_.peak()};
  }

 private:
  constexpr Arena<Steps + 1>& arena_of(std::size_t value) {
    return graph_.steps[value].batched ? per_sample_ : per_batch_;
  }

  constexpr std::size_t take(std::size_t value) {
    return arena_of(value).take(graph_.steps[value].size);
  }

  constexpr Extent use_briefly(Extent size) {
    return {per_sample_.use_briefly(size.per_sample), per_batch_.use_briefly(size.per_batch)};
  }

  /// In the order in which every backward pass must write them, since two operands may be one
  /// value: a fused sum's first, and then first to last, and depth first.
  constexpr void place_operand_gradients(std::size_t i) {
    for (std::size_t k = 0; k < graph_.steps[i].operand_count; ++k) place_gradient(i, k);
  }

  constexpr void place_gradient(std::size_t i, std::size_t k) {
    if (!passes_gradient(graph_.steps, graph_.nodes, i, k)) return;
    const Step& step = graph_.steps[i];
    Node& node = graph_.nodes[i];
    const std::size_t value = node.operands[k];
    Node& read = graph_.nodes[value];
    if (read.task == node.task) return place_operand_gradients(value);
    node.adds_to_operand[k] = written_[value] || read.output != none;
    written_[value] = true;
    if (node.adds_to_operand[k] || !graph_.is_temporary(value)) return;
    read.gradient_offset = take(value);
    read.reader_applies_slope = read.task != value && read.readers == 1 && step.fuses &&
                                step.map.operands[k] == Spans::all && !graph_.steps[value].map.adds;
  }

  Graph graph_;
  Arena<Steps + 1> per_sample_{}, per_batch_{};
  bool written_[Steps] = {};
};

}  // namespace tautnn::detail
