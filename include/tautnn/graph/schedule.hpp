// From a plan to a schedule: which steps run, what is fused into them, and where values live.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tautnn/graph/memory_plan.hpp"
#include "tautnn/graph/overlap_plan.hpp"
#include "tautnn/graph/passes/fuse.hpp"
#include "tautnn/graph/passes/gradients.hpp"
#include "tautnn/graph/passes/in_place.hpp"
#include "tautnn/graph/passes/skip_idle.hpp"
#include "tautnn/graph/passes/views.hpp"
#include "tautnn/graph/plan.hpp"

namespace tautnn::detail {

// The modes. `Training`, which knows the weights, is in weights/freeze.hpp.

struct Inference {
  static constexpr bool training = false, streaming = false;
};

struct Streaming {
  static constexpr bool training = false, streaming = true;
};

/// Inference on one sample, where the results of ops may share memory with what their tasks read.
struct Overlapping : Inference {};

template <std::size_t Steps>
struct Schedule {
  static constexpr std::size_t size = Steps;
  Node nodes[Steps > 0 ? Steps : 1] = {};
  /// Inputs and outputs lie outside the scratch memory, where the caller wants them.
  Extent scratch{};
  std::size_t carried = 0, multiply_adds = 0;
  /// The least that a training batch can have: of samples or sequences, and of steps in all.
  std::size_t min_samples = 1, min_steps = 1;
  /// Whether, for a single sample, an op's result may share memory with what its task reads.
  bool ops_may_overlap = false;
};

template <class Net, class Mode>
constexpr auto run_passes() {
  constexpr std::size_t size = plan<Net>.size;
  Schedule<size> result;
  const Graph graph{plan<Net>.steps.data(), &result.nodes[0], size, Mode::training};
  std::size_t sources[size] = {};
  skip_idle_steps(graph, Mode::streaming, output_count<Net>, &sources[0]);
  if constexpr (Mode::training)
    mark_gradients(graph, Mode::template members<Net>(), Mode::input_gradients);
  Tree trees[size] = {};
  Fusion{graph, &trees[0]}.run();
  make_views(graph);
  return result;
}

/// A constant of its own, since compilers limit the work for each.
template <class Net, class Mode>
inline constexpr auto fused = run_passes<Net, Mode>();

template <class Net, class Mode>
constexpr auto with_reuse() {
  constexpr std::size_t size = plan<Net>.size;
  Schedule<size> result =
      fused<Net, std::conditional_t<std::is_same_v<Mode, Overlapping>, Inference, Mode>>;
  if constexpr (!Mode::training) {
    LastReads reads[size] = {};
    const Graph graph{plan<Net>.steps.data(), &result.nodes[0], size, false};
    result.ops_may_overlap = find_reuse(graph, &reads[0], !std::is_same_v<Mode, Inference>);
  }
  return result;
}

/// All but the offsets. Training keeps every value.
template <class Net, class Mode>
inline constexpr auto unplaced = with_reuse<Net, Mode>();

template <class Net, class Mode>
constexpr auto make_schedule() {
  if constexpr (!is_sound<Net>) {
    return Schedule<0>{};
  } else {
    constexpr std::size_t size = plan<Net>.size;
    Schedule<size> result = unplaced<Net, Mode>;
    const Graph graph{plan<Net>.steps.data(), &result.nodes[0], size, Mode::training};
    MemoryPlanner<size, layer_count<Net>> memory{graph};
    result.scratch = Mode::training ? memory.for_training() : memory.for_inference();
    for (std::size_t i = size; i-- > 0;) {
      const Step& step = graph.steps[i];
      if (!graph.nodes[i].live) continue;
      result.multiply_adds += step.multiply_adds;
      graph.nodes[i].carried = result.carried;
      result.carried += step.carried;
      if constexpr (Mode::training) {
        std::size_t& least = step.reads_time ? result.min_steps : result.min_samples;
        if (step.member != none && Mode::template members<Net>()[step.member].trains)
          least = std::max(least, step.min_samples);
      }
    }
    return result;
  }
}

template <class Net, class Mode>
inline constexpr auto schedule = make_schedule<Net, Mode>();

template <class Net>
inline constexpr auto without_overlaps = make_schedule<Net, Overlapping>();

template <class Net>
constexpr auto with_overlaps() {
  constexpr std::size_t size = plan<Net>.size;
  Schedule<size> result = without_overlaps<Net>;
  const std::size_t needed =
      OverlapPlanner<size>{{plan<Net>.steps.data(), &result.nodes[0], size, false}}.run();
  if (needed >= result.scratch.per_sample) return without_overlaps<Net>;
  result.scratch.per_sample = needed;
  return result;
}

template <class Net>
inline constexpr auto schedule<Net, Overlapping> = with_overlaps<Net>();

template <class Net>
constexpr bool has_overlaps() {
  if constexpr (!InputShape<Net>::timed) return schedule<Net, Inference>.ops_may_overlap;
  return false;
}

/// The mode of a single sample or step.
template <class Net>
using OneSample =
    std::conditional_t<InputShape<Net>::timed, Streaming,
                       std::conditional_t<has_overlaps<Net>(), Overlapping, Inference>>;

}  // namespace tautnn::detail
