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
  /// The value that forward() returns.
  std::size_t result = 0;
  Fault fault{};
};

template <class Net, std::size_t Capacity>
constexpr Plan<Capacity> trace() {
  const LayerOrImpostor<Net> net{};
  std::array<const void*, layer_count<Net>> members{};
  Plan<Capacity> plan;
  Tracer tracer{.members = members.data(), .steps = plan.steps.data(), .capacity = Capacity};
  tracer.fault = for_each_layer(
      net, [&](NoPath, const auto& layer) { members[tracer.member_count++] = &layer; });
  const Fault before_tracing = tracer.fault;

  plan.result = call(net, Value<InputShape<Net>>{&tracer, 0}).id;
  if (!is_shape<DeclaredInput<Net>> && tracer.size > 0 && !before_tracing.found) {
    tracer.fault = {true, key_of<fault::NoInputShape<Net>>};
  }
  if (plan.result == 0) tracer.reject<fault::EmptyNetwork<Net>>(none);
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
