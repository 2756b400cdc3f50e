// How long inference needs each value, and which results may take the memory of what they read.
#pragma once

#include <cstddef>

#include "tautnn/graph/node.hpp"

namespace tautnn::detail {

/// How the last task that needs a value reads it.
struct LastReads {
  /// Each element just before the result's element in that place is written.
  bool in_step = false;
  /// The reads of any other kind: by an op, as a broadcast, or through a view.
  std::size_t others = 0;
};

/// `reads` is room for each step.
constexpr void find_last_readers(Graph graph, LastReads* reads) {
  for (std::size_t i = graph.size; i-- > 0;) {
    const Node& node = graph.nodes[i];
    if (node.task == none) continue;
    const Step& step = graph.steps[i];
    const std::size_t until = node.is_view ? node.last_reader : node.task;
    for (std::size_t k = 0; k < step.operand_count; ++k) {
      const std::size_t value = node.operands[k];
      std::size_t& last = graph.nodes[value].last_reader;
      if (until < last) continue;
      if (until > last) reads[value] = {};
      last = until;
      if (graph.acts_as_map(i) && step.map.operands[k] == Spans::all)
        reads[value].in_step = true;
      else
        ++reads[value].others;
    }
  }
}

/// A task writes over a value that dies there and that only its maps read. Failing that, an op with
/// a `lead` may trail its first operand, if nothing else in the task reads that.
///
/// An op does either only for a `single` sample or step, which the kernels run. A batch's engine
/// may store a bare product before the maps read anything. Gives whether there is such an op.
constexpr bool find_reuse(Graph graph, LastReads* reads, bool single) {
  find_last_readers(graph, reads);
  bool found = false;
  for (std::size_t value = 0; value < graph.size; ++value) {
    const Node& read = graph.nodes[value];
    if (read.task == none || read.task == read.last_reader || !graph.is_temporary(value)) continue;
    Node& task = graph.nodes[read.last_reader];
    if (read.is_view || !graph.is_temporary(task.writes)) continue;
    const Step &old = graph.steps[value], &result = graph.steps[task.writes];
    if (old.batched != result.batched || old.timed != result.timed) continue;
    if (reads[value].others == 0) {
      if (result.map.result != Spans::all || old.size != result.size) continue;
      const bool is_loop = graph.acts_as_map(read.last_reader);
      if (is_loop || single) task.overwrites = value;
      found |= !is_loop;
    } else if (reads[value].others == 1 && !reads[value].in_step && task.operands[0] == value) {
      task.may_trail = result.batched && graph.steps[read.last_reader].lead < result.size;
      found |= task.may_trail;
    }
  }
  return found;
}

}  // namespace tautnn::detail
