// Where the values of int8 tasks lie. The float engine's passes decide it, over a graph that has a
// step for each task.
#pragma once

#include <cstddef>

#include "tautnn/graph/overlap_plan.hpp"
#include "tautnn/graph/passes/in_place.hpp"
#include "tautnn/int8/task.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// Values start on multiples of this many bytes.
inline constexpr std::size_t arena_alignment = TAUTNN_HAS_OPERATING_SYSTEM ? 64 : 16;
/// The bytes of an element of the planner's.
inline constexpr std::size_t arena_unit = arena_alignment / line_elements;

/// Where a float task's scratch for the whole batch starts, after that for its sample.
constexpr std::size_t shared_temporary(const Step& step) {
  return round_up(step.temporary.per_sample, line_elements);
}

/// How many bytes before its operand a task's result must start to overlap it, or `none`.
constexpr std::size_t lead_of(const Task& task, const Nature& nature) {
  if (task.job == Job::pool) return lead_bytes(pool_shape(nature));
  return task.job == Job::filter ? lead_bytes(task.shape) : none;
}

/// The task as the planner sees it. `own` is its step in the network's plan.
constexpr Step stand_in(const Task& task, const Step& own, std::size_t lead) {
  Step step{.operand_count = task.operand_count, .size = divide_up(task.bytes(), arena_unit)};
  const bool is_loop = task.job == Job::in_float && own.kind == Kind::map;
  if (task.job == Job::table || task.job == Job::arithmetic || task.job == Job::softmax ||
      (is_loop && own.map.result == Spans::all)) {
    step.kind = Kind::map;
    if (is_loop || task.job == Job::arithmetic) step.map = own.map;
  }
  if (lead != none) step.lead = divide_up(lead, arena_unit);
  step.temporary.per_sample = divide_up(task.temporary_size, arena_unit);
  return step;
}

/// Gives the tasks their offsets, and returns the bytes of the arena.
template <std::size_t Count, std::size_t Outputs>
constexpr std::size_t place_values(Task* tasks, const Step* own_steps, const Nature* kinds) {
  // Step 0 stands for all that lies among the weights. The last ones keep the outputs to the end.
  constexpr std::size_t size = 1 + Count + Outputs;
  Step steps[size] = {Step{.kind = Kind::tensor}};
  Node nodes[size] = {};
  const auto value_of = [tasks](std::size_t t) {
    return t == none || tasks[t].job == Job::constant ? 0 : t + 1;
  };
  for (std::size_t t = 0; t < Count; ++t) {
    const Task& task = tasks[t];
    if (value_of(t) == 0) continue;
    Node& node = nodes[t + 1];
    steps[t + 1] = stand_in(task, own_steps[task.step], lead_of(task, kinds[task.step]));
    node.task = node.writes = t + 1;
    for (std::size_t k = 0; k < task.operand_count; ++k)
      node.operands[k] = value_of(task.operands[k]);
    if (task.output == none) continue;
    const std::size_t end = 1 + Count + task.output;
    steps[end].operand_count = 1;
    nodes[end] = {.operands = {t + 1}, .output = task.output, .task = end, .writes = end};
  }
  const Graph graph{&steps[0], &nodes[0], size, false};
  LastReads reads[size] = {};
  find_reuse(graph, &reads[0], true);
  const std::size_t units = OverlapPlanner<size>{graph}.run();
  for (std::size_t t = 0; t < Count; ++t) {
    tasks[t].offset = nodes[t + 1].offset * arena_unit;
    tasks[t].temporary = nodes[t + 1].temporary.per_sample * arena_unit;
  }
  return units * arena_unit;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
