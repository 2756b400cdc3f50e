// Skips the steps that change no value: composites' own, reshapes, dropout in inference, and the
// copy to an output that its producer can write by itself.
#pragma once

#include <cstddef>

#include "tautnn/graph/node.hpp"
#include "tautnn/support/defaults.hpp"

namespace tautnn::detail {

/// `source` is room for a number for each step. The last `outputs` steps are the outputs' copies.
constexpr void skip_idle_steps(Graph graph, bool streaming, std::size_t outputs,
                               std::size_t* source) {
  write_defaults(graph.nodes, graph.size);
  for (std::size_t i = 0; i < graph.size; ++i) {
    const Step& step = graph.steps[i];
    Node& node = graph.nodes[i];
    source[i] = i;
    if (!step.live) continue;
    for (std::size_t k = 0; k < step.operand_count; ++k)
      node.operands[k] = source[step.operands[k]];

    if (step.kind == Kind::composite) {
      source[i] = source[step.index];
    } else if (step.idle == Idle::always || (step.idle == Idle::in_inference && !graph.training) ||
               (step.idle == Idle::in_streams && streaming)) {
      source[i] = node.operands[0];
    } else if (i + outputs >= graph.size) {
      const std::size_t value = node.operands[0];
      if (graph.is_temporary(value) && step.map.operands[0] == Spans::all) source[i] = value;
      graph.nodes[source[i]].output = i + outputs - graph.size;
      ++graph.nodes[source[i]].readers;
    }

    node.live = source[i] == i;
    for (std::size_t k = 0; node.live && k < step.operand_count; ++k)
      ++graph.nodes[node.operands[k]].readers;
  }
}

}  // namespace tautnn::detail
