// The steps of an int8 plan that stay in float. The float engine runs them one by one, in a mode
// whose schedule points into the int8 arena.
#pragma once

#include <cstddef>

#include "tautnn/infer/execute.hpp"
#include "tautnn/int8/plan.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

struct AmongInt8 : Inference {};

/// Makes step `i` a task of its own, whose scratch memory starts at element `temporary`.
constexpr void run_alone(Node& node, std::size_t i, const Step& step, std::size_t temporary) {
  node.task = node.writes = i;
  node.columns = step.columns;
  node.temporary = {temporary, temporary + shared_temporary(step)};
}

template <class Net>
constexpr auto schedule_float_tasks() {
  auto result = bare<Net>;
  for (const Task& task : task_plan<Net>.tasks) {
    if (!task.gives_floats) continue;
    Node& node = result.nodes[task.step];
    node.offset = task.offset / sizeof(float);
    node.output = task.output;
    if (task.job == Job::in_float)
      run_alone(node, task.step, plan<Net>.steps[task.step], task.temporary / sizeof(float));
  }
  return result;
}

/// The tensors that float tasks read. The place of any other is never read.
template <class Net>
struct FloatTensors {
  const float* floats;

  template <std::size_t Tensor>
  TAUTNN_INLINE constexpr const float* at() const {
    constexpr std::size_t place = task_plan<Net>.tensors[Tensor];
    return floats + (place == none ? 0 : place);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8

namespace tautnn::detail {

template <class Net>
inline constexpr auto schedule<Net, int8::AmongInt8> = int8::schedule_float_tasks<Net>();

}  // namespace tautnn::detail
