// Running a schedule: a fold over its tasks is the forward pass, and in reverse the backward pass.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/infer/fused_maps.hpp"
#include "tautnn/infer/pass.hpp"
#include "tautnn/weights/packed_weights.hpp"

namespace tautnn::detail {

/// The task of op `I`, over the memory of a Frame.
template <class Net, class Mode, class Engine, class F, std::size_t I>
class OpTask {
  static constexpr Step step = plan<Net>.steps[I];
  static constexpr Node node = schedule<Net, Mode>.nodes[I];
  using C = CallAt<Net, I>;
  using L = typename C::Layer;
  using Result = Stored<Net, Mode, node.writes>;
  using Columns = Index<step.columns>;
  using Operands = std::make_index_sequence<step.operand_count>;
  using Tensors = std::make_index_sequence<L::state.size()>;

 public:
  static TAUTNN_INLINE constexpr void forward(const F& frame) {
    forward(frame, Operands{}, Tensors{});
  }

  static TAUTNN_INLINE constexpr void backward(const F& frame) {
    if constexpr (node.writes != I && node.writes != node.sum &&
                  !schedule<Net, Mode>.nodes[node.writes].reader_applies_slope) {
      const auto gradient = ops::matrix(Result::gradient_address(frame), rows(frame), Columns{});
      ops::Primitives<Engine>{}.assign(gradient,
                                       Result::slope(frame, rows(frame), Columns{})(gradient));
    }
    if constexpr (node.sum != none) pass_to_addend<node.sum, node.addend>(frame);
    backward(frame, Operands{}, Tensors{});
  }

 private:
  template <std::size_t Sum, std::size_t K>
  static TAUTNN_INLINE constexpr void pass_to_addend([[maybe_unused]] const F& frame) {
    if constexpr (passes_gradient(plan<Net>.steps.data(), &schedule<Net, Mode>.nodes[0], Sum, K)) {
      constexpr Node sum = schedule<Net, Mode>.nodes[Sum];
      using Addend = Stored<Net, Mode, sum.operands[K]>;
      ops::Primitives<Engine>{}.assign(
          Addend::template gradient<sum.adds_to_operand[K]>(frame, rows(frame), Columns{}),
          Result::read_gradient(frame, rows(frame), Columns{}));
    }
  }

  template <std::size_t... K, std::size_t... J>
  TAUTNN_FLATTEN_FURTHER static TAUTNN_INLINE constexpr void forward(const F& frame,
                                                                     std::index_sequence<K...>,
                                                                     std::index_sequence<J...>) {
    if constexpr (requires { Engine::on_device; }) {
      Engine::template forward<L>(pass<node.temporary.per_sample>(frame), operand<K>(frame)...,
                                  output(frame), tensor<J>(frame)...);
    } else {
      L::forward(pass<node.temporary.per_sample>(frame), operand<K>(frame)..., output(frame),
                 tensor<J>(frame)...);
    }
  }

  template <std::size_t... K, std::size_t... J>
  static TAUTNN_INLINE constexpr void backward(const F& frame, std::index_sequence<K...>,
                                               std::index_sequence<J...>) {
    const auto y = ops::variable(Result::read(frame, rows(frame), Columns{}),
                                 Result::read_gradient(frame, rows(frame), Columns{}));
    L::backward(pass<node.backward_temporary>(frame), operand_variable<K>(frame)..., y,
                tensor_variable<J>(frame)...);
  }

  static constexpr MemberUse use() {
    if constexpr (Mode::training && step.member != none) {
      return trained_layout<Net, typename Mode::Frozen>.members[step.member];
    } else {
      return {.trains = Mode::training};
    }
  }

  template <std::size_t Temporary>
  static TAUTNN_INLINE constexpr auto pass(const F& frame) {
    using In = typename C::template Input<0>;
    constexpr Phase phase = use().trains     ? Phase::training
                            : Mode::training ? Phase::frozen
                                             : Phase::inference;
    using Made = Pass<Engine, C, phase, typename F::Pointer, decltype(frame.rows)>;
    constexpr std::size_t number = step.number, carried = In::timed ? node.carried : 0;
    Made made{};
    made.saved_memory = region<Made, node.saved.per_sample, node.saved.per_batch>(frame);
    made.temporary_memory = region<Made, Temporary, node.temporary.per_batch>(frame);
    made.seed = frame.seed;
    made.step = number;
    made.sequences = frame.rows;
    made.steps = frame.steps;
    made.state_memory = {frame.state + carried * frame.rows, {}, frame.rows, frame.rows};
    made.position = frame.position;
    made.piece = frame.piece;
    return made;
  }

  template <class P, std::size_t PerSample, std::size_t PerBatch>
  static TAUTNN_INLINE constexpr typename P::Memory region(const F& frame) {
    return {frame.scratch + PerSample * frame.pitch, shared_scratch<Net, Mode>(frame) + PerBatch,
            sample_count<P::In::batched, P::In::timed>(frame), frame.pitch};
  }

  template <class S = typename C::Output, std::size_t Width = Columns::value>
  static TAUTNN_INLINE constexpr auto rows(const F& frame) {
    return ops::times(sample_count<S::batched, S::timed>(frame), Index<S::size / Width>{});
  }

  static TAUTNN_INLINE constexpr auto output(const F& frame) {
    const auto y = ops::matrix(Result::address(frame), rows(frame), Columns{});
    if constexpr (node.writes == I) {
      return y;
    } else {
      return ops::destination(y, std::false_type{}, FusedMaps<Net, Mode, F, I>::finish(frame));
    }
  }

  template <std::size_t K>
  static TAUTNN_INLINE constexpr auto operand(const F& frame) {
    constexpr std::size_t width = C::template columns<K>;
    return Stored<Net, Mode, node.operands[K]>::read(
        frame, rows<typename C::template Input<K>, width>(frame), Index<width>{});
  }

  template <std::size_t K>
  static TAUTNN_INLINE constexpr auto operand_variable(const F& frame) {
    const auto x = operand<K>(frame);
    if constexpr (passes_gradient(plan<Net>.steps.data(), &schedule<Net, Mode>.nodes[0], I, K)) {
      return ops::variable(
          x, Stored<Net, Mode, node.operands[K]>::template gradient<node.adds_to_operand[K]>(
                 frame, x.rows, x.columns));
    } else {
      return ops::variable(x, ops::Discard{});
    }
  }

  static constexpr std::size_t tensor_index(std::size_t j) {
    return layout<Net>.layers[step.member].first_tensor + j;
  }

  /// The tensor's place among the gradients and staged statistics.
  template <std::size_t J>
  static TAUTNN_INLINE constexpr auto staged(const F& frame) {
    constexpr std::size_t offset =
        trained_layout<Net, typename Mode::Frozen>.offsets[tensor_index(J)];
    return tensor_matrix<Net, tensor_index(J)>(frame.gradients + offset);
  }

  template <std::size_t J>
  static TAUTNN_INLINE constexpr auto tensor(const F& frame) {
    constexpr Role role = L::state[J].role;
    if constexpr (use().trains && (role == Role::statistic || role == Role::counter)) {
      return staged<J>(frame);
    } else {
      constexpr std::size_t index = tensor_index(J);
      auto matrix = tensor_matrix<Net, index>(F::read_only(frame.weights.template at<index>()));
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
    if constexpr (use().learns && L::state[J].role == Role::parameter) {
      constexpr bool called_again = node.adds_to_parameters;
      return ops::variable(tensor<J>(frame),
                           ops::destination(staged<J>(frame), called_again || frame.accumulates));
    } else {
      return ops::variable(tensor<J>(frame), ops::Discard{});
    }
  }
};

template <class Net, class Mode, class Engine, std::size_t I, class F>
TAUTNN_INLINE constexpr void run_task(const F& frame) {
  if constexpr (plan<Net>.steps[I].kind == Kind::map)
    FusedMaps<Net, Mode, F, I>::template forward<Engine>(frame);
  else
    OpTask<Net, Mode, Engine, F, I>::forward(frame);
}

template <class Net, class Mode, class Engine, class F>
TAUTNN_INLINE constexpr void run_forward([[maybe_unused]] const F& frame) {
  unroll<schedule<Net, Mode>.size>([&](auto i) TAUTNN_LAMBDA {
    if constexpr (schedule<Net, Mode>.nodes[i].runs()) run_task<Net, Mode, Engine, i>(frame);
  });
}

template <class Net, class Mode, class Engine, class F>
TAUTNN_INLINE constexpr void run_backward([[maybe_unused]] const F& frame) {
  constexpr std::size_t count = schedule<Net, Mode>.size;
  unroll<count>([&](auto reversed) TAUTNN_LAMBDA {
    constexpr std::size_t i = count - 1 - reversed, value = schedule<Net, Mode>.nodes[i].writes;
    if constexpr (i < input_count<Net>) {
      using In = InputShape<Net, i>;
      // An input that no gradient comes back to, such as an Embedding's.
      if constexpr (is_wanted_input(Mode::input_gradients, i) &&
                    !schedule<Net, Mode>.nodes[i].has_gradient) {
        ops::Primitives<Engine>{}.assign(
            ops::matrix(frame.input_gradients[i], sample_count<In::batched, In::timed>(frame),
                        Index<In::size>{}),
            0);
      }
    } else if constexpr (!schedule<Net, Mode>.nodes[value == none ? i : value].has_gradient ||
                         value == none) {
      return;
    } else if constexpr (plan<Net>.steps[i].kind == Kind::map) {
      FusedMaps<Net, Mode, F, i>::template backward<Engine>(frame);
    } else {
      OpTask<Net, Mode, Engine, F, i>::backward(frame);
    }
  });
}

}  // namespace tautnn::detail
