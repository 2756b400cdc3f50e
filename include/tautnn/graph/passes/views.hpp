// Makes a slice free where all its readers can step over the columns between its rows.
#pragma once

#include <cstddef>

#include "tautnn/graph/node.hpp"

namespace tautnn::detail {

constexpr void make_views(Graph graph) {
  for (std::size_t i = 0; i < graph.size; ++i) {
    const Step& step = graph.steps[i];
    Node& node = graph.nodes[i];
    if (!node.live) continue;
    // A single column is better copied, so that its readers fill their registers.
    node.is_view = step.slicing.stride != 0 && node.output == none && step.columns > 1;
    for (std::size_t k = 0; k < step.operand_count; ++k) {
      Node& read = graph.nodes[node.operands[k]];
      if (!read.is_view) continue;
      const bool in_loop = step.kind == Kind::map && step.map.operands[k] == Spans::all;
      const std::size_t columns = in_loop ? graph.nodes[node.task].columns : step.view_columns[k];
      read.is_view = columns == graph.steps[node.operands[k]].columns;
    }
  }
}

}  // namespace tautnn::detail
