// The plan: a network's steps in the order in which forward() takes them, checked.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/graph/diagnostics.hpp"
#include "tautnn/graph/members.hpp"
#include "tautnn/graph/trace.hpp"

namespace tautnn::detail {

template <class Net>
using DeclaredInput = typename InputOf<Net>::type;

/// A network with a fault still gets shapes, so that code which uses it draws no further errors.
template <class Net>
using InputShape = std::conditional_t<is_shape<DeclaredInput<Net>>, DeclaredInput<Net>, Shape<1>>;

template <class Net>
using Result = decltype(call(LayerOrImpostor<Net>{}, std::declval<Value<InputShape<Net>>>()));

template <class Net>
using OutputShape =
    typename std::conditional_t<is_value<Result<Net>>, Result<Net>, Value<Shape<1>>>::Shape;

template <std::size_t Capacity>
struct Plan {
  std::array<Step, Capacity> steps{};
  std::size_t size = 0;
  /// The values that forward() takes and returns, and the latter in PyTorch's order.
  std::size_t input = 0, output = 0, result = 0;
  /// If the inputs are indices, the number that they must stay below. Otherwise `none`.
  std::size_t index_limit = none;
  Fault fault{};
};

template <bool Entering, class S>
constexpr Value<S> time_major(Value<S> x) {
  if constexpr (S::timed) return record<MoveTime<Entering>>(none, x);
  return x;
}

template <class Net, std::size_t Capacity>
constexpr Plan<Capacity> trace() {
  LayerOrImpostor<Net> network{};
  const auto& net = network;
  std::array<const void*, layer_count<Net>> members{};
  Plan<Capacity> plan;
  Tracer tracer{.members = members.data(), .steps = plan.steps.data(), .capacity = Capacity};
  const Fault hidden = for_each_layer(net, [&]<class L>(NoPath, const L& layer) {
    if constexpr (!L::state.empty()) {
      if (const_cast<Layer<L>&>(static_cast<const Layer<L>&>(layer)).identity++ > 0)
        tracer.reject<fault::ListedTwice<L>>(tracer.member_count);
    }
    members[tracer.member_count++] = &layer;
  });
  if (hidden.found) tracer.fault = hidden;
  const Fault before_tracing = tracer.fault;

  // Inside the network a time series is [steps, sequences, features], so that a step is contiguous.
  const auto input = time_major<true>(Value<InputShape<Net>>{&tracer, 0});
  tracer.input = input.id;
  const auto output = call(net, input);
  plan.result = time_major<false>(arranged(output, false)).id;
  plan.input = input.id;
  plan.output = output.id;
  plan.index_limit = tracer.index_limit;
  if (!is_shape<DeclaredInput<Net>> && tracer.size > 0 && !before_tracing.found) {
    tracer.fault = {true, key_of<fault::NoInputShape<Net>>};
  }
  if (output.id == input.id) tracer.reject<fault::EmptyNetwork<Net>>(none);
  plan.size = tracer.size;
  plan.fault = tracer.fault;
  return plan;
}

template <class Net>
concept Traceable = is_value<Result<Net>> && requires { typename Index<trace<Net, 0>().size>; };

template <class Net>
constexpr auto make_plan() {
  if constexpr (Traceable<Net>) {
    return trace<Net, trace<Net, 0>().size>();
  } else {
    return Plan<0>{.fault = {true, key_of<fault::ForwardNotConstexpr<Net>>}};
  }
}

template <class Net>
inline constexpr auto plan = make_plan<Net>();

template <class Net>
inline constexpr bool is_sound = !plan<Net>.fault.found;

template <class Net, std::size_t I>
using CallAt = TypeOf<plan<Net>.steps[I].call>;

template <class Net>
constexpr Text faulty_key() {
  constexpr std::size_t member = plan<Net>.fault.member;
  if constexpr (member == none) {
    return Text{} << "forward";
  } else {
    return layer_keys<Net>[member];
  }
}

#if TAUTNN_SHOWS_STRING_ARGUMENTS
template <class Net, std::size_t... I>
auto fault_place(std::index_sequence<I...>)
    -> fault::At<Literal<sizeof...(I) + 1>{faulty_key<Net>().characters}>*;
#else
template <class Net, std::size_t... I>
auto fault_place(std::index_sequence<I...>) -> fault::At<faulty_key<Net>().characters[I]...>*;
#endif

template <class Net>
using FaultPlace = std::remove_pointer_t<decltype(fault_place<Net>(
    std::make_index_sequence<faulty_key<Net>().size>{}))>;

/// Naming this reports the network's fault, if it has one. It is always true.
template <class Net, bool Sound = is_sound<Net>>
inline constexpr bool checked = true;

template <class Net>
inline constexpr bool checked<Net, false> =
    (static_cast<void>(&TypeOf<plan<Net>.fault.kind>::template report<FaultPlace<Net>>), true);

}  // namespace tautnn::detail
