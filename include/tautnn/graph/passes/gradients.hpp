// Which values have a gradient: those between something that is trained and an output.
#pragma once

#include <cstddef>

#include "tautnn/graph/node.hpp"

namespace tautnn::detail {

/// What training does to a layer.
struct MemberUse {
  /// Whether it runs as in training, and whether its parameters get gradients.
  bool trains = false, learns = false;
};

constexpr void mark_gradients(Graph graph, const MemberUse* members, unsigned long long inputs) {
  for (std::size_t i = 0; i < graph.size; ++i) {
    const Step& step = graph.steps[i];
    Node& node = graph.nodes[i];
    if (!node.live || !step.differentiated) continue;
    if (step.kind == Kind::input) {
      node.has_gradient = is_wanted_input(inputs, step.index);
    } else if (step.member != none) {
      node.has_gradient = members[step.member].learns;
    }
    for (std::size_t k = 0; k < step.operand_count; ++k)
      node.has_gradient |= step.differentiates(k) && graph.nodes[node.operands[k]].has_gradient;
  }
}

}  // namespace tautnn::detail
