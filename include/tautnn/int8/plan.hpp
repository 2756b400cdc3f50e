// The int8 plan of a network: its tasks, and where their numbers lie among the words and floats.
//
// The words hold what all targets share, and then the filters in one target's order. The floats
// hold the Quantizations that conversions need, and then the tensors of float tasks. Exported
// headers store both.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tautnn/graph/passes/skip_idle.hpp"
#include "tautnn/graph/schedule.hpp"
#include "tautnn/int8/arena.hpp"
#include "tautnn/int8/diagnostics.hpp"
#include "tautnn/int8/lowering.hpp"
#include "tautnn/weights/exported.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// A class in which fake_quantize marks every value that is to be an int8.
template <class Net>
concept IsFakeQuantized = requires { requires Net::is_fake_quantized; };

template <class Net>
inline constexpr bool has_plan = is_sound<Net> && !InputShape<Net>::timed;

/// Naming this reports a network that cannot run in int8. It is always true.
template <class Net, bool Timed = is_sound<Net> && InputShape<Net>::timed>
inline constexpr bool accepted = checked<Net>;
template <class Net>
inline constexpr bool accepted<Net, true> =
    (static_cast<void>(&fault::int8_time_series<Net>), true);

template <class Net>
constexpr auto skip_idle() {
  constexpr std::size_t size = plan<Net>.size;
  Schedule<size> result;
  std::size_t sources[size] = {};
  skip_idle_steps({plan<Net>.steps.data(), &result.nodes[0], size, false}, false, output_count<Net>,
                  &sources[0]);
  return result;
}

/// The network's graph without its idle steps, and with nothing fused.
template <class Net>
inline constexpr auto bare = skip_idle<Net>();

template <std::size_t Capacity>
struct Lowered {
  Task tasks[Capacity] = {};
  std::size_t count = 0;
};

template <class Net>
constexpr auto lower() {
  constexpr std::size_t size = plan<Net>.size;
  Lowered<3 * size> result;
  Schedule<size> graph = bare<Net>;
  Decision decisions[size] = {};
  result.count = Lowering{{plan<Net>.steps.data(), &graph.nodes[0], size, false},
                          op_infos<Net>.data(),
                          IsFakeQuantized<Net>,
                          &decisions[0],
                          &result.tasks[0]}
                     .run(output_count<Net>);
  return result;
}

template <class Net>
inline constexpr auto lowered = lower<Net>();

template <std::size_t Count, std::size_t Outputs, std::size_t Tensors>
struct TaskPlan {
  static constexpr std::size_t size = Count;
  /// In the order in which they run, which starts with the inputs.
  std::array<Task, Count> tasks{};
  /// The tasks by their `number`.
  std::array<std::size_t, Count> numbered{};
  std::array<std::size_t, Outputs> outputs{};
  /// Where the floats hold each tensor of the network, or `none`.
  std::array<std::size_t, Tensors> tensors{};
  std::size_t shared_words = 0, floats = 0, arena = 0;
  /// Of all that a file's or a header's numbers depend on, beyond the network's signature.
  std::uint64_t digest = 0;
};

constexpr std::size_t words_for(std::size_t bytes) { return divide_up(bytes, 4); }

/// The words of a task that are the same for all targets.
constexpr std::size_t shared_words(const Task& task, const OpInfo& info) {
  switch (task.job) {
    case Job::constant:
      return words_for(task.size);
    case Job::table:
      return words_for(256);
    case Job::arithmetic:
      return binary_words;
    case Job::mean:
      return MeanWords{}.size();
    case Job::softmax:
      return SoftmaxWords{}.size();
    case Job::pool:
      return 1;
    case Job::move:
      return info.fills ? 1 : 0;
    default:
      return 0;
  }
}

/// The inputs, and then depth first from the outputs. That follows from the wiring alone, while
/// compilers may trace the two sides of `f(x) + g(x)` in either order.
template <class P>
constexpr void number_tasks(P& result) {
  std::size_t next = 0, path[P::size] = {}, depth = 0;
  const auto give_number = [&](std::size_t t) {
    result.numbered[result.tasks[t].number = next++] = t;
  };
  while (next < P::size && result.tasks[next].job == Job::input) give_number(next);
  for (const std::size_t output : result.outputs) {
    if (result.tasks[output].number == none) path[depth++] = output;
    while (depth > 0) {
      const Task& task = result.tasks[path[depth - 1]];
      std::size_t k = 0;
      while (k < task.operand_count &&
             (task.operands[k] == none || result.tasks[task.operands[k]].number != none))
        ++k;
      if (k < task.operand_count)
        path[depth++] = task.operands[k];
      else
        give_number(path[--depth]);
    }
  }
}

/// Marks the tensors that the float task of step `i` reads, with a place of 0.
template <class Net, class P>
constexpr void mark_tensors(P& result, std::size_t i) {
  const Step& step = plan<Net>.steps[i];
  for (std::size_t k = 0; k < step.operand_count; ++k) {
    const Step& read = plan<Net>.steps[bare<Net>.nodes[i].operands[k]];
    if (read.kind == Kind::tensor)
      result.tensors[layout<Net>.layers[read.member].first_tensor + read.index] = 0;
  }
  for (std::size_t j = 0; j != tensor_count<Net>; ++j) {
    const StoredTensor& tensor = layout<Net>.tensors[j];
    if (tensor.member == step.member &&
        (!step.map_in_inference || tensor.state.role == Role::derived))
      result.tensors[j] = 0;
  }
}

/// Where a float task's scratch for the whole batch starts, after that for its sample.
constexpr std::size_t shared_temporary(const Step& step) {
  return round_up(step.temporary.per_sample, line_elements);
}

template <class Net, std::size_t T>
constexpr std::size_t temporary_size() {
  constexpr const Task& task = lowered<Net>.tasks[T];
  constexpr const Step& step = plan<Net>.steps[task.step];
  if constexpr (task.job == Job::filter)
    return temporary_bytes<task.shape>;
  else
    return task.job == Job::in_float
               ? sizeof(float) * (shared_temporary(step) + step.temporary.per_batch)
               : 0;
}

template <class Net, std::size_t... T>
constexpr auto complete_plan(std::index_sequence<T...>) {
  constexpr std::size_t count = sizeof...(T), temporaries[] = {temporary_size<Net, T>()...};
  TaskPlan<count, output_count<Net>, tensor_count<Net>> result;
  for (std::size_t& place : result.tensors) place = none;
  for (std::size_t t = 0; t < count; ++t) {
    Task& task = result.tasks[t] = lowered<Net>.tasks[t];
    task.temporary_size = temporaries[t];
    if (task.output != none) result.outputs[task.output] = t;
    if (task.is_edge() || task.job == Job::to_int8) task.quantization = 0;
    if (task.job == Job::to_float) result.tasks[task.operands[0]].quantization = 0;
    if (task.job == Job::in_float) mark_tensors<Net>(result, task.step);
  }
  number_tasks(result);

  Digest digest;
  for (const std::size_t t : result.numbered) {
    Task& task = result.tasks[t];
    task.words = result.shared_words;
    result.shared_words += shared_words(task, op_infos<Net>[task.step]);
    if (task.quantization != none)
      task.quantization = std::exchange(result.floats, result.floats + 2);
    digest.add(static_cast<std::uint64_t>(task.job));
    digest.add(task.size);
    digest.add(result.tasks[task.owner].number);
    for (std::size_t k = 0; k < task.operand_count; ++k) {
      if (task.operands[k] != none) digest.add(result.tasks[task.operands[k]].number);
    }
  }
  for (std::size_t j = 0; j != tensor_count<Net>; ++j) {
    if (result.tensors[j] == none) continue;
    result.tensors[j] = result.floats;
    result.floats += layout<Net>.tensors[j].state.size();
  }
  result.digest = digest.value;
  return result;
}

/// All but the offsets. It is a constant of its own, since compilers limit the work for each.
template <class Net>
inline constexpr auto unplaced_tasks =
    complete_plan<Net>(std::make_index_sequence<lowered<Net>.count>{});

template <class Net>
inline constexpr auto task_demands = demands_of(unplaced_tasks<Net>.tasks, plan<Net>.steps.data(),
                                                op_infos<Net>.data(), arena_alignment);

template <class Net>
constexpr auto make_task_plan() {
  if constexpr (has_plan<Net>) {
    auto result = unplaced_tasks<Net>;
    result.arena =
        place_values<most_alive(task_demands<Net>)>(result.tasks, task_demands<Net>.data());
    return result;
  } else {
    return TaskPlan<0, 0, 0>{};
  }
}

template <class Net>
inline constexpr auto task_plan = make_task_plan<Net>();

/// The `arena` that the plan has when it is compiled for `processor`.
template <class Net>
constexpr std::size_t arena_on(Processor processor) {
  auto tasks = unplaced_tasks<Net>.tasks;
  for (Task& task : tasks) {
    if (task.job == Job::filter) task.temporary_size = temporary_bytes_on(processor, task.shape);
  }
  const auto demands =
      demands_of(tasks, plan<Net>.steps.data(), op_infos<Net>.data(), processor.alignment());
  return place_values<most_alive(task_demands<Net>)>(tasks, demands.data());
}

/// Where the words of filter `wanted` start in the order of `target`. For `none`, where all end.
constexpr std::size_t filter_start(std::span<const Task> tasks,
                                   std::span<const std::size_t> numbered, std::size_t shared,
                                   Int8Target target, std::size_t wanted) {
  const std::size_t alignment = target == Int8Target::x86 || target == Int8Target::neon ? 16 : 1;
  for (const std::size_t t : numbered) {
    if (tasks[t].job != Job::filter) continue;
    shared = round_up(shared, alignment);
    if (t == wanted) break;
    shared += packed_words(target, tasks[t].shape);
  }
  return shared;
}

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes `Target` for one.
template <class Net, Int8Target Target, std::size_t T = none>
inline constexpr std::size_t words_before = filter_start(
    task_plan<Net>.tasks, task_plan<Net>.numbered, task_plan<Net>.shared_words, Target, T);
// NOLINTEND(modernize-avoid-c-style-cast)

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
