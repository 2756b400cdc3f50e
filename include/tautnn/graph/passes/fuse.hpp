// Fusion. Maps whose values have one reader form a tree, which runs as one loop, or inside the op
// before it. Only the root's value is stored.
#pragma once

#include <cstddef>

#include "tautnn/graph/node.hpp"
#include "tautnn/support/defaults.hpp"

namespace tautnn::detail {

/// A longer formula would run out of registers, and its backward pass grows with its square.
inline constexpr std::size_t max_fused_maps = 12;

/// The maps that are fused into one, and that one.
struct Tree {
  /// The step that this one is fused into, and the op that it runs inside.
  std::size_t parent = none, host = none;
  std::size_t maps = 1;
  /// The width that its broadcasts need, or 0 if any will do.
  std::size_t columns = 0;
  /// The last value that it reads, and whether it reads all of that.
  std::size_t last_leaf = 0;
  bool spans_last_leaf = false;
  /// Whether it is worth storing, and whether its backward pass sums over what it broadcast.
  bool costly = false, sums_gradient = false;
};

class Fusion {
 public:
  constexpr Fusion(Graph graph, Tree* trees) : graph_(graph), trees_(trees) {}

  constexpr void run() {
    write_defaults(trees_, graph_.size);
    for (std::size_t i = 0; i < graph_.size; ++i) {
      if (is_map(i)) grow(i);
    }
    for (std::size_t i = graph_.size; i-- > 0;) {
      if (graph_.nodes[i].live && graph_.steps[i].computes()) assign_task(i);
    }
  }

 private:
  constexpr bool is_map(std::size_t i) const {
    return graph_.nodes[i].live && graph_.acts_as_map(i);
  }

  constexpr bool has_one_reader(std::size_t i) const {
    return graph_.nodes[i].readers == 1 && graph_.nodes[i].output == none;
  }

  /// Whether tree `i` can extend the write of its last leaf. All else that it reads is ready by
  /// then.
  constexpr bool fits_in_last_leaf(std::size_t i) const {
    const Tree& tree = trees_[i];
    const Step& step = graph_.steps[i];
    const bool is_activation = tree.maps == 1 && step.operand_count == 1 && step.kind == Kind::map;
    const Step& op = graph_.steps[tree.last_leaf];
    return op.kind == Kind::op && !is_map(tree.last_leaf) &&
           (is_activation ? op.fuses : op.fuses_any) && has_one_reader(tree.last_leaf) &&
           tree.spans_last_leaf && (tree.columns == 0 || tree.columns == op.columns);
  }

  constexpr bool can_absorb(std::size_t i, std::size_t operand) const {
    if (!is_map(operand) || !has_one_reader(operand)) return false;
    const Tree &tree = trees_[i], &branch = trees_[operand];
    const MapTraits& map = graph_.steps[i].map;
    if (branch.host != none) return map.has_slope_from_output && graph_.steps[operand].map.adds;
    if (graph_.steps[operand].map.result != Spans::all) return false;
    if (tree.maps + branch.maps > max_fused_maps) return false;
    if (tree.columns != 0 && branch.columns != 0 && tree.columns != branch.columns) return false;
    // The backward pass computes a fused value again, wherever a slope depends on it.
    if (graph_.nodes[i].has_gradient && branch.costly && !map.linear) return false;
    // The gradient of a sum is itself broadcast, and would not show how many terms to add.
    return map.result == Spans::all || !branch.sums_gradient;
  }

  static constexpr void add_leaf(Tree& tree, std::size_t leaf, bool spans) {
    if (leaf < tree.last_leaf) return;
    tree.last_leaf = leaf;
    tree.spans_last_leaf = spans;
  }

  constexpr void grow(std::size_t i) {
    const Step& step = graph_.steps[i];
    Tree& tree = trees_[i];
    tree.costly = !step.map.cheap;
    if (needs_width(step.map.result) || step.map_in_inference) tree.columns = step.columns;
    for (std::size_t k = 0; k < step.operand_count; ++k) {
      if (needs_width(step.map.operands[k])) tree.columns = step.columns;
    }

    for (std::size_t k = 0; k < step.operand_count; ++k) {
      const std::size_t operand = graph_.nodes[i].operands[k];
      const bool spans = step.map.operands[k] == Spans::all;
      if (spans && can_absorb(i, operand)) {
        Tree& branch = trees_[operand];
        branch.parent = i;
        tree.host = branch.host;
        tree.maps += branch.maps;
        if (branch.columns != 0) tree.columns = branch.columns;
        tree.costly |= branch.costly;
        tree.sums_gradient |= branch.sums_gradient;
        add_leaf(tree, branch.last_leaf, branch.spans_last_leaf);
      } else if (graph_.steps[operand].kind != Kind::constant) {
        tree.sums_gradient |= !spans && passes_gradient(graph_.steps, graph_.nodes, i, k);
        add_leaf(tree, operand, spans);
      }
    }

    if (graph_.training && tree.maps == 1 && fits_in_last_leaf(i)) host_in_training(i);
  }

  /// The op's own result is lost, so its gradient must follow from what is stored: through a sum,
  /// an activation's slope, or both.
  constexpr void host_in_training(std::size_t i) {
    const MapTraits& map = graph_.steps[i].map;
    Tree& tree = trees_[i];
    Node& op = graph_.nodes[tree.last_leaf];
    if (map.adds && op.has_gradient && map.operands[0] == map.operands[1]) {
      op.sum = i;
      op.addend = graph_.nodes[i].operands[0] == tree.last_leaf ? 1 : 0;
    }
    if (op.sum == i || map.has_slope_from_output) tree.host = tree.last_leaf;
  }

  constexpr void assign_task(std::size_t i) {
    const Step& step = graph_.steps[i];
    Node& node = graph_.nodes[i];
    Tree& tree = trees_[i];
    if (node.task != none) return;
    if (tree.parent != none) {
      node.task = graph_.nodes[tree.parent].task;
      return;
    }
    if (is_map(i) && !graph_.training && step.map.result == Spans::all && fits_in_last_leaf(i))
      tree.host = tree.last_leaf;
    // Only a map starts a loop. An op that acts as one has a pass of its own for that.
    if (step.kind == Kind::op && tree.host == none && trees_[node.operands[0]].parent == i)
      trees_[node.operands[0]].parent = none;
    node.task = tree.host == none ? i : tree.host;
    Node& first = graph_.nodes[node.task];
    first.task = node.task;
    first.writes = i;
    first.columns = tree.columns != 0 ? tree.columns : graph_.steps[node.task].columns;
  }

  Graph graph_;
  Tree* trees_;
};

}  // namespace tautnn::detail
