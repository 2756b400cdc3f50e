// Running a schedule: a fold over its tasks is the forward pass, and in reverse the backward pass.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/formulas/primitives.hpp"
#include "tautnn/graph/reorder.hpp"
#include "tautnn/graph/schedule.hpp"
#include "tautnn/infer/frame.hpp"
#include "tautnn/infer/pass.hpp"
#include "tautnn/ops/activation.hpp"
#include "tautnn/weights/packed_weights.hpp"

namespace tautnn::detail {

/// Fuses activation `A` into a layer's write of its output.
template <class A>
struct Activate {
  template <class E>
  TAUTNN_FN auto operator()(const E& e) const {
    return ops::map(ActivationValue<A>{}, e);
  }
};

/// Fuses the slope of activation `A`, whose results are `outputs`, into a write of their gradient.
template <class A, class M>
struct ApplySlope {
  M outputs;

  template <class E>
  TAUTNN_FN auto operator()(const E& e) const {
    return ops::map(ActivationGradient<A>{}, e, outputs);
  }
};

/// Task `I` of a schedule, over the memory of a Frame.
template <class Net, class Mode, class Engine, class F, std::size_t I>
class TaskRunner {
  static constexpr const auto& timetable = schedule<Net, Mode>;
  static constexpr Task task = timetable.tasks[I];
  static constexpr std::size_t member = plan<Net>.steps[I].member;
  using C = CallAt<Net, I>;
  using L = typename C::Layer;
  using Out = typename C::Output;
  using Pointer = typename F::Pointer;
  using ConstPointer = typename F::ConstPointer;
  using Inputs = std::make_index_sequence<plan<Net>.steps[I].input_count>;
  using Tensors = std::make_index_sequence<L::state.size()>;

 public:
  static TAUTNN_INLINE constexpr void forward(const F& frame) {
    forward(frame, Inputs{}, Tensors{});
  }

  static TAUTNN_INLINE constexpr void backward(const F& frame) {
    if constexpr (task.activation != none && !timetable.values[task.output].reader_applies_slope) {
      const auto gradient = shaped<Out>(frame, gradient_of<task.output>(frame));
      ops::Primitives<Engine>{}.assign(gradient, slope_of<task.output, Out>(frame)(gradient));
    }
    backward(frame, Inputs{}, Tensors{});
  }

 private:
  template <std::size_t... K, std::size_t... J>
  static TAUTNN_INLINE constexpr void forward(const F& frame, std::index_sequence<K...>,
                                              std::index_sequence<J...>) {
    constexpr std::size_t temporary = task.temporary.per_sample;
    L::forward(pass(frame, temporary),
               values<task.inputs[K], typename C::template Input<K>>(frame)..., output(frame),
               tensor<J>(frame)...);
  }

  template <std::size_t... K, std::size_t... J>
  static TAUTNN_INLINE constexpr void backward(const F& frame, std::index_sequence<K...>,
                                               std::index_sequence<J...>) {
    constexpr std::size_t temporary = task.backward_temporary;
    const auto y = ops::variable(values<task.output, Out>(frame),
                                 shaped<Out>(frame, ConstPointer{gradient_of<task.output>(frame)}));
    L::backward(pass(frame, temporary), input_variable<K>(frame)..., y,
                tensor_variable<J>(frame)...);
  }

  static constexpr bool trains() {
    if constexpr (Mode::training && member != none) {
      return tuning<Net, typename Mode::Frozen>.trains[member];
    } else {
      return Mode::training;
    }
  }

  static TAUTNN_INLINE constexpr auto pass(const F& frame, [[maybe_unused]] std::size_t temporary) {
    constexpr std::size_t per_sample = timetable.scratch.per_sample;
    constexpr Extent saved = task.saved;
    constexpr std::size_t temporary_per_batch = task.temporary.per_batch;
    constexpr std::size_t carried = task.carried;
    using In = typename C::template Input<0>;
    const auto samples = samples_of<In>(frame);
    const Pointer per_batch = frame.scratch + per_sample * frame.pitch;
    using Count = decltype(frame.rows);
    using Memory = Region<Pointer, Count, C::template Seen<In>::rows>;
    return Pass<Engine, C, trains(), Mode::training, Memory, Region<Pointer, Count, 1>, Count>{
        {},
        {frame.scratch + saved.per_sample * frame.pitch, per_batch + saved.per_batch, samples,
         frame.pitch},
        {frame.scratch + temporary * frame.pitch, per_batch + temporary_per_batch, samples,
         frame.pitch},
        frame.seed,
        I,
        frame.rows,
        frame.steps,
        {In::timed ? frame.state + carried * frame.rows : frame.state, {}, frame.rows, frame.rows},
        frame.position,
        frame.piece};
  }

  template <class S>
  static TAUTNN_INLINE constexpr auto samples_of(const F& frame) {
    if constexpr (S::timed)
      return ops::times(frame.rows, frame.steps);
    else
      return frame.rows;
  }

  template <class S, class P>
  static TAUTNN_INLINE constexpr auto shaped(const F& frame, P data) {
    using Seen = typename C::template Seen<S>;
    return ops::matrix(data, ops::times(samples_of<S>(frame), Index<Seen::rows>{}),
                       Index<Seen::columns>{});
  }

  template <std::size_t Id>
  static TAUTNN_INLINE constexpr auto address_of(const F& frame) {
    constexpr std::size_t offset = timetable.values[Id].offset;
    if constexpr (Id == 0)
      return frame.input;
    else if constexpr (Id == timetable.result)
      return frame.output;
    else
      return frame.scratch + offset * frame.pitch;
  }

  template <std::size_t Id>
  static TAUTNN_INLINE constexpr Pointer gradient_of(const F& frame) {
    constexpr std::size_t offset = timetable.values[Id].gradient_offset;
    if constexpr (Id == 0)
      return frame.input_gradient;
    else if constexpr (Id == timetable.result)
      return frame.output_gradient;
    else
      return frame.scratch + offset * frame.pitch;
  }

  template <std::size_t Id, class S>
  static TAUTNN_INLINE constexpr auto values(const F& frame) {
    auto matrix = shaped<S>(frame, ConstPointer{address_of<Id>(frame)});
    if constexpr (Id != 0 && ops::is_one<decltype(matrix.rows)>) {
      return ops::JustComputed<decltype(matrix)>{matrix};
    } else {
      return matrix;
    }
  }

  static TAUTNN_INLINE constexpr auto output(const F& frame) {
    const auto y = shaped<Out>(frame, address_of<task.output>(frame));
    if constexpr (task.activation == none) {
      return y;
    } else {
      return ops::destination(y, std::false_type{},
                              Activate<typename CallAt<Net, task.activation>::Layer>{});
    }
  }

  template <std::size_t Id, class S>
  static TAUTNN_INLINE constexpr auto slope_of(const F& frame) {
    using A =
        typename CallAt<Net, timetable.tasks[timetable.values[Id].producer].activation>::Layer;
    return ApplySlope<A, decltype(values<Id, S>(frame))>{values<Id, S>(frame)};
  }

  template <std::size_t K>
  static TAUTNN_INLINE constexpr auto input_variable(const F& frame) {
    using S = typename C::template Input<K>;
    constexpr std::size_t id = task.inputs[K];
    constexpr std::bool_constant<task.adds_to_input[K]> adds;
    const auto x = values<id, S>(frame);
    [[maybe_unused]] const auto gradient = shaped<S>(frame, gradient_of<id>(frame));
    if constexpr (!timetable.values[id].has_gradient) {
      return ops::variable(x, ops::Discard{});
    } else if constexpr (timetable.values[id].reader_applies_slope) {
      return ops::variable(x, ops::destination(gradient, adds, slope_of<id, S>(frame)));
    } else {
      return ops::variable(x, ops::destination(gradient, adds));
    }
  }

  static constexpr std::size_t tensor_index(std::size_t j) {
    return layout<Net>.layers[member].first_tensor + j;
  }

  /// The tensor's place among the gradients and staged statistics.
  template <std::size_t J>
  static TAUTNN_INLINE constexpr auto staged(const F& frame) {
    constexpr std::size_t offset = tuning<Net, typename Mode::Frozen>.offsets[tensor_index(J)];
    return tensor_matrix<Net, tensor_index(J)>(frame.gradients + offset);
  }

  template <std::size_t J>
  static TAUTNN_INLINE constexpr auto tensor(const F& frame) {
    constexpr Role role = L::state[J].role;
    if constexpr (trains() && (role == Role::statistic || role == Role::counter)) {
      return staged<J>(frame);
    } else {
      constexpr std::size_t index = tensor_index(J);
      auto matrix = tensor_matrix<Net, index>(ConstPointer{frame.weights.template at<index>()});
      if constexpr (has_packed_copies<decltype(frame.weights)> &&
                    ops::is_one<decltype(frame.rows)>) {
        return frame.weights.template with_blocks<index>(matrix);
      } else {
        return matrix;
      }
    }
  }

  template <std::size_t J>
  static TAUTNN_INLINE constexpr auto tensor_variable(const F& frame) {
    if constexpr (trains() && L::state[J].role == Role::parameter) {
      constexpr bool called_again = task.adds_to_parameters;
      return ops::variable(tensor<J>(frame),
                           ops::destination(staged<J>(frame), called_again || frame.accumulates));
    } else {
      return ops::variable(tensor<J>(frame), ops::Discard{});
    }
  }
};

template <class Net, class Mode, class Engine, class F>
TAUTNN_INLINE constexpr void run_forward([[maybe_unused]] const F& frame) {
  unroll<schedule<Net, Mode>.tasks.size()>([&](auto i) TAUTNN_LAMBDA {
    if constexpr (schedule<Net, Mode>.tasks[i].runs)
      TaskRunner<Net, Mode, Engine, F, i>::forward(frame);
  });
}

template <class Net, class Mode, class Engine, class F>
TAUTNN_INLINE constexpr void run_backward([[maybe_unused]] const F& frame) {
  constexpr std::size_t count = schedule<Net, Mode>.tasks.size();
  unroll<count>([&](auto reversed) TAUTNN_LAMBDA {
    constexpr std::size_t i = count - 1 - reversed;
    if constexpr (schedule<Net, Mode>.tasks[i].runs_backward) {
      TaskRunner<Net, Mode, Engine, F, i>::backward(frame);
    }
  });
}

}  // namespace tautnn::detail
