// The plan: a network's steps in the order in which forward() takes them, checked.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tautnn/graph/diagnostics.hpp"
#include "tautnn/graph/map.hpp"
#include "tautnn/graph/members.hpp"
#include "tautnn/graph/passes/liveness.hpp"
#include "tautnn/graph/reorder.hpp"
#include "tautnn/graph/sources.hpp"

namespace tautnn::detail {

template <class Declared>
struct InputList {
  static constexpr bool is_declared = is_shape<Declared>, agree = true;
  /// A network with a fault still gets shapes, so that code which uses it draws no further errors.
  using Shapes = Pack<std::conditional_t<is_declared, Declared, Shape<1>>>;
};

template <class First, class... Rest>
  requires(is_shape<First> && ... && is_shape<Rest>)
struct InputList<Inputs<First, Rest...>> {
  static constexpr bool is_declared = true;
  static constexpr bool agree = ((leading_axes<Rest> == leading_axes<First>) && ...);
  using Shapes = Pack<First, Rest...>;
};

template <class Net>
using InputsOf = InputList<typename InputOf<Net>::type>;

template <class Net>
inline constexpr std::size_t input_count = std::tuple_size_v<typename InputsOf<Net>::Shapes>;

template <class Net, std::size_t K = 0>
using InputShape = std::remove_const_t<std::tuple_element_t<K, typename InputsOf<Net>::Shapes>>;

/// The plan of a loss may mix the samples of a batch, and its inputs and outputs may be Unbatched.
template <class Net>
concept IsLossPlan = requires { requires Net::is_loss_plan; };

template <class Net>
concept IsLayerList = requires { requires Net::is_layer_list; };

/// What forward() returns, as a list of values.
template <class Result>
struct OutputList {
  static constexpr bool is_sound = false, is_tuple = false;
  using Values = Pack<Value<Shape<1>>>;
};

template <IsValue Result>
struct OutputList<Result> {
  static constexpr bool is_sound = true, is_tuple = false;
  using Values = Pack<Value<typename Result::Shape>>;
  static constexpr Values values(const Result& result) { return {{as_value(result)}}; }
};

template <class... Results>
  requires(sizeof...(Results) > 0 && (IsValue<Results> && ...))
struct OutputList<std::tuple<Results...>> {
  static constexpr bool is_sound = true, is_tuple = true;
  using Values = Pack<Value<typename Results::Shape>...>;
  static constexpr Values values(const std::tuple<Results...>& results) {
    return std::apply([](const Results&... each) { return pack(as_value(each)...); }, results);
  }
};

template <class Net, std::size_t... K>
auto result_of(std::index_sequence<K...>)
    -> decltype(call(LayerOrImpostor<Net>{}, Value<InputShape<Net, K>>{}...));

template <class Net>
using OutputsOf =
    OutputList<decltype(result_of<Net>(std::make_index_sequence<input_count<Net>>{}))>;

template <class Net>
inline constexpr std::size_t output_count = std::tuple_size_v<typename OutputsOf<Net>::Values>;

template <class Net>
inline constexpr bool returns_tuple = OutputsOf<Net>::is_tuple;

template <class Net, class S>
using Delivered = std::conditional_t<S::batched || IsLossPlan<Net>, S, SizesOn<Shape<>, S>>;

/// Each sample gets its own copy of an output that has no batch axis.
template <class Net, std::size_t K = 0>
using OutputShape =
    Delivered<Net, typename std::tuple_element_t<K, typename OutputsOf<Net>::Values>::Shape>;

/// The inputs' steps come first, and the copies to the outputs last.
template <std::size_t Capacity, std::size_t Inputs, std::size_t Outputs>
struct Plan {
  std::array<Step, Capacity> steps{};
  std::size_t size = 0;
  /// The values that forward() takes and returns.
  std::size_t taken[Inputs] = {}, returned[Outputs] = {};
  Fault fault{};

  /// The step that gives output `k`.
  constexpr std::size_t output(std::size_t k) const { return size - Outputs + k; }
};

template <class Net, std::size_t Capacity>
using PlanOf = Plan<Capacity, input_count<Net>, output_count<Net>>;

template <class Out, class S>
constexpr void copy_to_output(Value<S> x) {
  Step step = step_of<Copy, Out>;
  step.columns = S::size;
  step.live = step.differentiated = true;
  if (Out::batched != S::batched) step.map.operands[0] = Spans::one_row;
  x.tracer->append(step, none, x.id);
}

/// Lists the layers of `net` in `members`, and declares the tensors that it uses as values.
template <class Net>
constexpr void enrol_members(const Net& net, Tracer& tracer, Member* members) {
  const Fault hidden = for_each_layer(net, [&]<class L>(NoPath, const L& layer) {
    if constexpr (!L::state.empty()) {
      if (const_cast<Layer<L>&>(static_cast<const Layer<L>&>(layer)).identity++ > 0)
        tracer.reject<fault::ListedTwice<L>>(tracer.member_count);
    }
    members[tracer.member_count] = {&layer, tracer.size};
    declare_tensors(tracer, layer, tracer.member_count++);
  });
  if (hidden.found) tracer.fault = hidden;
}

template <class Net, std::size_t Capacity, std::size_t... In, std::size_t... Out>
constexpr PlanOf<Net, Capacity> trace(std::index_sequence<In...>, std::index_sequence<Out...>) {
  LayerOrImpostor<Net> network{};
  const auto& net = network;
  Member members[layer_count<Net> + 1] = {};
  PlanOf<Net, Capacity> plan;
  Tracer tracer{.members = &members[0],
                .steps = plan.steps.data(),
                .capacity = Capacity,
                .in_loss = IsLossPlan<Net>};
  using Taken = Pack<Value<InputShape<Net, In>>...>;
  const Taken given{{declare<Input, InputShape<Net, In>>(tracer, Kind::input, In)}...};
  enrol_members(net, tracer, &members[0]);
  if (!IsLossPlan<Net> && !(InputsOf<Net>::agree && InputShape<Net>::batched))
    tracer.reject<fault::MixedInputs<typename InputOf<Net>::type>>(none);
  const Fault before_tracing = tracer.fault;

  const Taken taken{{time_major<true>(get<In>(given))}...};
  const auto returned = OutputsOf<Net>::values(call(net, get<In>(taken)...));
  ((plan.taken[In] = get<In>(taken).id), ...);
  ((plan.returned[Out] = get<Out>(returned).id), ...);
  if (!InputsOf<Net>::is_declared && tracer.calls > 0 && !before_tracing.found) {
    tracer.fault = {true, key_of<fault::NoInputShape<Net>>};
  }
  // A forward() may return its input, but a list without layers is a mistake.
  if (IsLayerList<Net> && layer_count<Net> == 0) tracer.reject<fault::EmptyNetwork<Net>>(none);

  const typename OutputsOf<Net>::Values results{
      {time_major<false>(arranged(get<Out>(returned), false))}...};
  (copy_to_output<OutputShape<Net, Out>>(get<Out>(results)), ...);
  plan.size = tracer.size;
  plan.fault = tracer.fault;
  return plan;
}

template <class Net, std::size_t Capacity>
constexpr PlanOf<Net, Capacity> trace() {
  auto plan = trace<Net, Capacity>(std::make_index_sequence<input_count<Net>>{},
                                   std::make_index_sequence<output_count<Net>>{});
  if (!plan.fault.found) mark_live_steps(plan.steps.data(), Capacity);
  return plan;
}

template <class Net>
concept Traceable = OutputsOf<Net>::is_sound && requires { typename Index<trace<Net, 0>().size>; };

template <class Net>
constexpr auto make_plan() {
  if constexpr (Traceable<Net>) {
    return trace<Net, trace<Net, 0>().size>();
  } else {
    return PlanOf<Net, 0>{.fault = {true, key_of<fault::ForwardNotConstexpr<Net>>}};
  }
}

template <class Net>
inline constexpr auto plan = make_plan<Net>();

template <class Net>
inline constexpr bool is_sound = !plan<Net>.fault.found;

template <class Net, std::size_t I>
using CallAt = TypeOf<plan<Net>.steps[I].call>;

/// The layer or op whose result forward() returns as output `K`, in a sound network.
template <class Net, std::size_t K = 0>
using LastLayer = typename CallAt<Net, plan<Net>.returned[K]>::Layer;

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
