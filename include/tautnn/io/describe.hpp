// What a file needs to know of a network's type: its tensors and its layer calls.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "tautnn/graph/plan.hpp"
#include "tautnn/io/network.hpp"
#include "tautnn/io/state_dict.hpp"
#include "tautnn/weights/identity.hpp"
#include "tautnn/weights/layout.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// Every tensor of the block that a View points at.
template <class Net>
Slots slots_of() {
  static_cast<void>(&find_tensor<Net>);  // It rejects keys that were cut short.
  Slots slots;
  for (const StoredTensor& tensor : layout<Net>.tensors) {
    slots.push_back({tensor_keys<Net>[slots.size()].characters, tensor.state, tensor.offset});
  }
  return slots;
}

/// What a step's type says of it.
struct CallType {
  std::string_view layer, qualified;
  bool has_weights, takes_flat_rows;
  double momentum;
};

template <class C>
constexpr CallType call_type() {
  using L = typename C::Layer;
  double momentum = -1;
  if constexpr (is_built_in<L> && requires { L::momentum; }) momentum = L::momentum;
  std::string_view qualified;
  if constexpr (!is_built_in<L>) qualified = identity<L, AsQualifiedLayer>;
  return {identity<L>, qualified, !L::state.empty(), C::template Input<0>::rank == 1, momentum};
}

template <class Net, std::size_t I>
constexpr CallType call_type_at() {
  if constexpr (plan<Net>.steps[I].inner || plan<Net>.steps[I].only_moves)
    return {};
  else
    return call_type<CallAt<Net, I>>();
}

template <class Net, std::size_t... Index>
constexpr std::array<CallType, sizeof...(Index)> call_types(std::index_sequence<Index...>) {
  return {call_type_at<Net, Index>()...};
}

/// A step that leaves no trace in the result has no `layer`.
inline LayerCall describe_step(const Step& step, const CallType& type) {
  LayerCall call{.inputs = {&step.operands[0], &step.operands[0] + step.operand_count}};
  const bool flattens_nothing =
      step.idle == Idle::always && (type.takes_flat_rows || step.operands[0] == 0);
  if (!flattens_nothing) call.layer = one_line(type.layer);
  if (step.kind == Kind::input) call.layer = text("Input(", step.index, ")");
  if (step.kind == Kind::constant)
    call.layer = text(constant_call, Digits(step.constant).view(), ")");
  call.qualified = one_line(type.qualified);
  if (type.momentum >= 0) call.training = text("momentum ", Digits(type.momentum).view());
  if (step.idle == Idle::in_inference) call.training = only_in_training;
  return call;
}

template <class Net>
LayerCalls calls_of() {
  constexpr std::size_t steps = is_sound<Net> ? plan<Net>.size : 0;
  static constexpr auto types = call_types<Net>(std::make_index_sequence<steps>{});
  LayerCalls traced;
  for (const CallType& type : types) {
    const Step& step = plan<Net>.steps[traced.size()];
    LayerCall& call = traced.emplace_back(describe_step(step, type));
    if (step.member == none) continue;
    call.member = layer_keys<Net>[step.member].view();
    if (!type.has_weights) continue;
    call.weights = one_line(tensor_keys<Net>[layout<Net>.layers[step.member].first_tensor].view());
  }
  if constexpr (output_count<Net> > 1) {
    traced.push_back({.layer = "Outputs"});
    for (std::size_t k = 0; k < output_count<Net>; ++k)
      traced.back().inputs.push_back(plan<Net>.output(k));
  }
  return in_stored_order(traced);
}

struct Description {
  Slots tensors;
  LayerCalls calls;
};

template <class Net>
Description describe() {
  return {slots_of<Net>(), calls_of<Net>()};
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
