// Where the values of a single sample lie, if an op's result may overlap its operand.
//
// A convolution is done with its first input rows before it writes its later output rows. So its
// result may "trail" the operand: overlap it, but start at least `lead` elements below it. With a
// lead of 32, an operand at [32, 1056) and a result at [0, 1024) need 1056 elements and not 2048.
//
// A chain of such results drifts down. The arena here therefore counts depths from the top of the
// memory, and grows at the bottom. The depths become offsets once its size is known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "tautnn/graph/arena.hpp"
#include "tautnn/graph/node.hpp"

namespace tautnn::detail {

/// Replaces the per-sample offsets that MemoryPlanner chose. Results overlap only where the memory
/// would otherwise grow.
template <std::size_t Steps>
class OverlapPlanner {
 public:
  constexpr explicit OverlapPlanner(Graph graph) : graph_(graph) {}

  /// Gives the elements that the sample needs.
  constexpr std::size_t run() {
    arena_.grow_to(measure_loads());
    choose_ends();
    // For each task a list of the values that it is the last to read, linked through `next`.
    std::size_t first[Steps] = {}, next[Steps] = {};
    for (std::size_t i = 0; i < Steps; ++i) {
      if (!nodes()[i].runs()) continue;
      place(i);
      if (const std::size_t value = nodes()[i].writes; is_placed(value) && is_freed(value))
        next[value] = std::exchange(first[nodes()[value].last_reader], value);
      for (std::size_t value = first[i]; value != 0; value = next[value]) {
        if (value != trailed_) arena_.give_back(nodes()[value].offset);
      }
    }
    for (std::size_t i = 0; i < Steps; ++i) {
      if (!nodes()[i].runs()) continue;
      const std::size_t value = nodes()[i].writes;
      if (is_placed(value)) turn_over(nodes()[value].offset, size_of(value));
      turn_over(nodes()[i].temporary.per_sample, temporary_of(i));
    }
    return arena_.peak();
  }

 private:
  constexpr Node* nodes() const { return graph_.nodes; }

  static constexpr std::size_t in_lines(std::size_t size) { return round_up(size, line_elements); }
  constexpr std::size_t size_of(std::size_t i) const { return in_lines(graph_.steps[i].size); }
  constexpr std::size_t lead_of(std::size_t i) const { return in_lines(graph_.steps[i].lead); }
  constexpr std::size_t temporary_of(std::size_t i) const {
    return in_lines(graph_.steps[i].temporary.per_sample);
  }

  constexpr bool is_placed(std::size_t value) const {
    return graph_.is_temporary(value) && graph_.steps[value].batched;
  }
  constexpr bool is_freed(std::size_t value) const {
    return nodes()[nodes()[value].last_reader].overwrites != value;
  }
  constexpr bool may_trail(std::size_t i) const {
    return nodes()[i].may_trail && nodes()[i].overwrites == none;
  }

  /// Turns a depth from the top of the memory into an offset from its bottom.
  constexpr void turn_over(std::size_t& depth, std::size_t size) const {
    depth = size == 0 ? 0 : arena_.peak() - depth - size;
  }

  /// Notes what each task needs without overlap, and gives the most that one needs with it.
  constexpr std::size_t measure_loads() {
    std::size_t freed[Steps] = {}, live = 0, least = 0;
    for (std::size_t i = 0; i < Steps; ++i) {
      const Node& node = nodes()[i];
      if (!node.runs()) continue;
      const std::size_t size = is_placed(node.writes) ? size_of(node.writes) : 0;
      if (node.overwrites == none) live += size;
      if (size > 0 && is_freed(node.writes)) freed[nodes()[node.writes].last_reader] += size;
      loads_[i] = live + temporary_of(i);
      const std::size_t shared =
          may_trail(i) ? std::min(size_of(node.operands[0]), size - lead_of(i)) : 0;
      least = std::max(least, loads_[i] - shared);
      live -= freed[i];
    }
    return least;
  }

  /// A value that a result must trail goes to the top, which leaves room below it. Any other goes
  /// to the opposite end from its last reader's result, or to the same if that overwrites it.
  constexpr void choose_ends() {
    for (std::size_t value = Steps; value-- > 0;) {
      if (nodes()[value].task == none) continue;
      const std::size_t reader = nodes()[value].last_reader;
      const Node& task = nodes()[reader];
      if (task.writes == none || (must_trail(reader) && task.operands[0] == value)) continue;
      at_bottom_[value] = at_bottom_[task.writes] == (task.overwrites == value);
    }
  }

  constexpr bool must_trail(std::size_t i) const {
    return may_trail(i) && loads_[i] > arena_.peak();
  }

  /// The depth of at least `from` for `value` that is nearest to its end of the memory.
  constexpr std::size_t room_for(std::size_t value, std::size_t from) const {
    const std::size_t first = arena_.first_fit(size_of(value), from);
    return at_bottom_[value] ? std::max(first, arena_.last_fit(size_of(value))) : first;
  }

  constexpr void place(std::size_t i) {
    Node& node = nodes()[i];
    trailed_ = none;
    if (is_placed(node.writes)) {
      const std::size_t size = size_of(node.writes);
      std::size_t& depth = nodes()[node.writes].offset;
      if (node.overwrites != none) {
        depth = nodes()[node.overwrites].offset;
      } else {
        depth = room_for(node.writes, 0);
        if (must_trail(i) || (may_trail(i) && depth + size > arena_.peak())) return trail(i);
        arena_.hold(depth, size);
      }
    }
    node.temporary.per_sample = arena_.use_briefly(temporary_of(i));
  }

  constexpr void trail(std::size_t i) {
    Node& node = nodes()[i];
    trailed_ = node.operands[0];
    const std::size_t begin = nodes()[trailed_].offset, end = begin + size_of(trailed_);
    const std::size_t size = size_of(node.writes), reach = std::max(end + lead_of(i), size);
    arena_.give_back(begin);
    const std::size_t depth = nodes()[node.writes].offset = room_for(node.writes, reach - size);
    arena_.hold(depth, size);
    // The op's own scratch must also avoid what the result leaves of the operand.
    if (depth > begin) arena_.hold(begin, std::min(end, depth) - begin);
    node.temporary.per_sample = arena_.use_briefly(temporary_of(i));
    if (depth > begin) arena_.give_back(begin);
  }

  Graph graph_;
  Arena<Steps + 2> arena_{};
  std::size_t loads_[Steps] = {};
  bool at_bottom_[Steps] = {};
  /// The operand that the latest task has given back by trailing it, or `none`.
  std::size_t trailed_ = none;
};

}  // namespace tautnn::detail
