// From a plan to a schedule: which steps run, what is fused into them, and where values live.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/graph/arena.hpp"
#include "tautnn/graph/plan.hpp"
#include "tautnn/weights/freeze.hpp"

namespace tautnn::detail {

struct Inference {
  static constexpr bool training = false, streaming = false;
};

struct Streaming {
  static constexpr bool training = false, streaming = true;
};

/// The mode of a single sample or step.
template <class Net>
using OneSample = std::conditional_t<InputShape<Net>::timed, Streaming, Inference>;

template <class FrozenLayers, bool InputGradient = false>
struct Training {
  using Frozen = FrozenLayers;
  static constexpr bool training = true, input_gradient = InputGradient;
};

/// What one step of the plan does in a schedule. Inputs and output are values.
struct Task {
  bool runs = false;
  std::array<std::size_t, 2> inputs{};
  std::size_t output = 0;
  /// The step of the activation that is fused into this one, or `none`.
  std::size_t activation = none;
  Extent saved{}, temporary{};
  /// Where its state starts, in elements per sequence.
  std::size_t carried = 0;

  bool runs_backward = false;
  std::size_t backward_temporary = 0;
  /// Whether an earlier task of the backward pass has already written each input's gradient.
  std::array<bool, 2> adds_to_input{};
  bool adds_to_parameters = false;
};

/// Offsets count elements per sample: in a batch, a value starts at offset * rows allotted.
struct Place {
  std::size_t producer = none, readers = 0, offset = 0;
  bool has_gradient = false;
  std::size_t gradient_offset = 0;
  /// Whether its reader multiplies its gradient by the slope of the producer's fused activation.
  bool reader_applies_slope = false;
};

template <std::size_t Steps>
struct Schedule {
  std::array<Task, Steps> tasks{};
  std::array<Place, Steps + 1> values{};
  /// The input and the result lie outside the scratch memory, where the caller wants them.
  std::size_t result = 0;
  Extent scratch{};
  std::size_t carried = 0, multiply_adds = 0;
  /// The least that a training batch can have: of samples or sequences, and of steps in all.
  std::size_t min_samples = 1, min_steps = 1;
};

template <std::size_t Steps, std::size_t Members>
class Scheduler {
 public:
  constexpr Scheduler(const Plan<Steps>& plan, bool training, bool streaming) : steps_(plan.steps) {
    s_.result = plan.result;
    skip_idle_steps(training, streaming);
    drop_unread_steps();
    fuse_activations(training);
  }

  constexpr Schedule<Steps> for_inference() {
    Arena<Steps + 1> arena;
    std::array<std::size_t, Steps + 1> reads{};
    for (std::size_t i = 0; i < Steps; ++i) {
      Task& task = s_.tasks[i];
      if (!task.runs) continue;
      if (is_inner(task.output)) s_.values[task.output].offset = arena.take(steps_[i].output_size);
      task.temporary.per_sample = use_briefly(arena, steps_[i].temporary.per_sample);
      s_.scratch.per_batch = std::max(s_.scratch.per_batch, steps_[i].temporary.per_batch);
      for (std::size_t k = 0; k < steps_[i].input_count; ++k) {
        const std::size_t input = task.inputs[k];
        const bool last_read = ++reads[input] == s_.values[input].readers;
        if (is_inner(input) && last_read) arena.give_back(s_.values[input].offset);
      }
    }
    s_.scratch.per_sample = arena.peak();
    return s_;
  }

  /// `learns[i]` says whether step i has parameters that are being trained.
  constexpr Schedule<Steps> for_training(const std::array<bool, Steps>& learns,
                                         bool input_gradient) {
    s_.values[0].has_gradient = input_gradient;
    Extent kept;
    for (std::size_t i = 0; i < Steps; ++i) {
      Task& task = s_.tasks[i];
      if (!task.runs) continue;
      task.runs_backward = learns[i];
      for (std::size_t k = 0; k < steps_[i].input_count; ++k) {
        task.runs_backward = task.runs_backward || s_.values[task.inputs[k]].has_gradient;
      }
      std::size_t& least = steps_[i].timed ? s_.min_steps : s_.min_samples;
      if (learns[i]) least = std::max(least, steps_[i].min_samples);
      s_.values[task.output].has_gradient = task.runs_backward;
      s_.values[task.output].offset = kept.per_sample;
      if (is_inner(task.output)) kept.per_sample += steps_[i].output_size;
      task.saved = kept;
      kept.per_sample += steps_[i].saved.per_sample;
      kept.per_batch += steps_[i].saved.per_batch;
    }
    place_gradients(kept);
    return s_;
  }

 private:
  constexpr bool is_inner(std::size_t value) const { return value != 0 && value != s_.result; }

  template <std::size_t Capacity>
  static constexpr std::size_t use_briefly(Arena<Capacity>& arena, std::size_t size) {
    if (size == 0) return 0;
    const std::size_t offset = arena.take(size);
    arena.give_back(offset);
    return offset;
  }

  constexpr void skip_idle_steps(bool training, bool streaming) {
    std::array<std::size_t, Steps + 1> source{};
    for (std::size_t i = 0; i < Steps; ++i) {
      Task& task = s_.tasks[i];
      task.inputs = {source[steps_[i].inputs[0]], source[steps_[i].inputs[1]]};
      task.output = i + 1;
      // Something must write the result, even if it only copies the input.
      const bool copies_input = task.output == s_.result && task.inputs[0] == 0;
      const Idle when = steps_[i].idle;
      const bool idle =
          !copies_input && (when == Idle::always || (when == Idle::in_inference && !training) ||
                            (when == Idle::in_streams && streaming));
      source[i + 1] = idle ? task.inputs[0] : task.output;
    }
    s_.result = source[s_.result];
  }

  constexpr void drop_unread_steps() {
    s_.values[s_.result].readers = 1;
    for (std::size_t i = Steps; i-- > 0;) {
      Task& task = s_.tasks[i];
      task.runs = s_.values[task.output].readers > 0;
      if (!task.runs) continue;
      s_.values[task.output].producer = i;
      s_.multiply_adds += steps_[i].multiply_adds;
      task.carried = std::exchange(s_.carried, s_.carried + steps_[i].carried);
      for (std::size_t k = 0; k < steps_[i].input_count; ++k) ++s_.values[task.inputs[k]].readers;
    }
  }

  /// The value before a fused activation is never stored. So nothing else may read it, and training
  /// must be able to find the slope without it.
  constexpr void fuse_activations(bool training) {
    for (std::size_t i = 0; i < Steps; ++i) {
      Task& task = s_.tasks[i];
      const bool can_fuse = training ? steps_[i].has_slope_from_output : steps_[i].is_activation;
      const Place& between = s_.values[task.inputs[0]];
      if (!task.runs || !can_fuse || between.producer == none || between.readers != 1) continue;
      Task& producer = s_.tasks[between.producer];
      const Step& made_by = steps_[between.producer];
      if (!made_by.fuses || made_by.is_activation || producer.activation != none) continue;
      producer.activation = i;
      producer.output = task.output;
      s_.values[task.output].producer = between.producer;
      task.runs = false;
    }
  }

  /// A gradient lives from the first task that writes it until its value's producer has read it.
  constexpr void place_gradients(Extent kept) {
    Arena<Steps + 2> arena{kept.per_sample};
    std::size_t temporary_per_batch = 0;
    for (std::size_t i = 0; i < Steps; ++i) {
      if (!s_.tasks[i].runs) continue;
      s_.tasks[i].temporary = {use_briefly(arena, steps_[i].temporary.per_sample), kept.per_batch};
      temporary_per_batch = std::max(temporary_per_batch, steps_[i].temporary.per_batch);
    }

    std::array<bool, Steps + 1> written{};
    std::array<bool, Members + 1> visited{};
    for (std::size_t i = Steps; i-- > 0;) {
      Task& task = s_.tasks[i];
      if (!task.runs_backward) continue;
      for (std::size_t k = 0; k < steps_[i].input_count; ++k) {
        const std::size_t input = task.inputs[k];
        Place& place = s_.values[input];
        task.adds_to_input[k] = std::exchange(written[input], true);
        if (input == 0 || !place.has_gradient || task.adds_to_input[k]) continue;
        place.gradient_offset = arena.take(steps_[place.producer].output_size);
        place.reader_applies_slope =
            place.readers == 1 && steps_[i].fuses && s_.tasks[place.producer].activation != none;
      }
      task.backward_temporary = use_briefly(arena, steps_[i].temporary.per_sample);
      if (is_inner(task.output)) arena.give_back(s_.values[task.output].gradient_offset);
      if (steps_[i].member != none) {
        task.adds_to_parameters = std::exchange(visited[steps_[i].member], true);
      }
    }
    s_.scratch = {arena.peak(), kept.per_batch + temporary_per_batch};
  }

  const std::array<Step, Steps>& steps_;
  Schedule<Steps> s_{};
};

template <class Net, class Mode>
constexpr auto make_schedule() {
  constexpr std::size_t steps = plan<Net>.steps.size();
  if constexpr (!is_sound<Net>) {
    return Schedule<0>{};
  } else if constexpr (Mode::training) {
    std::array<bool, steps> learns{};
    for (std::size_t i = 0; i < steps; ++i) {
      const std::size_t member = plan<Net>.steps[i].member;
      learns[i] = member != none && tuning<Net, typename Mode::Frozen>.trains[member] &&
                  layout<Net>.layers[member].parameter_count > 0;
    }
    return Scheduler<steps, layer_count<Net>>{plan<Net>, true, false}.for_training(
        learns, Mode::input_gradient);
  } else {
    return Scheduler<steps, layer_count<Net>>{plan<Net>, false, Mode::streaming}.for_inference();
  }
}

template <class Net, class Mode>
inline constexpr auto schedule = make_schedule<Net, Mode>();

}  // namespace tautnn::detail
