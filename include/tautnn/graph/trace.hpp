// Tracing: forward() runs during compilation on values that carry only a shape, and each op that it
// calls leaves a step.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/graph/call_diagnostics.hpp"
#include "tautnn/graph/diagnostics.hpp"
#include "tautnn/graph/option_diagnostics.hpp"
#include "tautnn/graph/shape.hpp"
#include "tautnn/graph/step.hpp"
#include "tautnn/support/pack.hpp"
#include "tautnn/support/rounding.hpp"
#include "tautnn/support/unroll.hpp"

namespace tautnn::detail {

struct Fault {
  bool found = false;
  TypeKey kind = nullptr;
  std::size_t member = none;
};

/// A layer of the network, and the value of its first tensor if it takes its tensors as values.
struct Member {
  const void* address = nullptr;
  std::size_t first_tensor = 0;
};

/// Collects steps. With too little capacity it still counts them.
struct Tracer {
  const Member* members = nullptr;
  std::size_t member_count = 0;
  Step* steps = nullptr;
  std::size_t capacity = 0;
  /// Only a loss may mix the samples of a batch.
  bool in_loss = false;
  std::size_t size = 0, calls = 0, depth = 0;
  std::size_t latest_member = none;
  Fault fault{};

  constexpr std::size_t find(const void* layer) const {
    for (std::size_t i = 0; i < member_count; ++i) {
      const std::size_t likely_first = (latest_member + 1 + i) % member_count;
      if (members[likely_first].address == layer) return likely_first;
    }
    return none;
  }

  /// Keeps the first fault only. Tracing goes on, so that the rest of the program compiles.
  template <class Reason>
  constexpr void reject(std::size_t member) {
    if (!fault.found) fault = {true, key_of<Reason>, member};
  }

  /// Adds a value that no op computes.
  constexpr std::size_t declare(const Step& step) {
    if (size < capacity) steps[size] = step;
    return size++;
  }

  template <class... Ids>
  constexpr std::size_t append(const Step& step, std::size_t member, Ids... operands) {
    static_assert(sizeof...(Ids) <= max_operands);
    if (member != none) latest_member = member;
    const std::size_t number = depth > 0 ? inner_numbers + size : calls++;
    if (size < capacity) {
      Step& added = steps[size] = step;
      added.member = member;
      added.inner = depth > 0;
      added.number = number;
      ((added.operands[added.operand_count++] = operands), ...);
    }
    return size++;
  }

  static constexpr std::size_t inner_numbers = std::size_t{1} << 30;
};

}  // namespace tautnn::detail

namespace tautnn {

/// What `forward()` receives and layers return: a stand-in for a batch of samples of shape `S`.
template <class S>
struct Value {
  using Shape = S;
  detail::Tracer* tracer = nullptr;
  std::size_t id = 0;
  bool channels_last = false;
  /// The member to name in an error, if the value is a tensor.
  std::size_t member = detail::none;

  template <class Other>
  constexpr Value& operator=(Value<Other>) {
    tracer->template reject<fault::ReshapingAssignment<S, Other>>(tracer->latest_member);
    return *this;
  }
};

}  // namespace tautnn

namespace tautnn::detail {

template <class S>
constexpr Value<S> as_value(const Value<S>& x) {
  return x;
}

/// A Value, or a Parameter or Buffer.
template <class T>
concept IsValue = requires(const T& x) { detail::as_value(x); };

/// Notes a mistake in a function of `x`, at the member that is nearest to it.
template <class Reason, class S>
constexpr void reject(const Value<S>& x) {
  x.tracer->template reject<Reason>(x.member != none ? x.member : x.tracer->latest_member);
}

template <class Self>
struct BuiltIn;

template <class L>
concept IsBuiltIn = std::is_base_of_v<BuiltIn<L>, L>;

/// Marks the ops that give `value(x...)` for one element, and no passes.
struct MapTag {};

template <class L>
concept IsMap = std::is_base_of_v<MapTag, L>;

template <class L>
concept SlopeFromOutput = IsMap<L> && requires { L::slope_from_output(0.0); };

/// The width of the matrix in which an op sees operand `K` or, after the last, its result.
template <class L, class S, std::size_t K>
constexpr std::size_t seen_columns() {
  if constexpr (IsBuiltIn<L> && requires { L::seen_columns; }) {
    return L::seen_columns[K];
  } else {
    return L::order == Order::channels_last ? extent_of<S, 0> : S::columns;
  }
}

/// A layer or op with the shapes of one call.
template <class L, class First, class... Rest>
struct Call {
  using Layer = L;
  using Output = typename L::template OutputOf<First, Rest...>;
  using Saved = typename L::template Saved<First>;
  using Temporary = typename L::template Temporary<First>;
  using Carried = typename L::template Carried<First>;
  template <std::size_t K>
  using Input = std::remove_cvref_t<decltype(get<K>(std::declval<Pack<First, Rest...>>()))>;

  template <std::size_t K>
  static constexpr std::size_t columns = seen_columns<L, Input<K>, K>();
  /// Those of one sample of the first operand.
  static constexpr std::size_t rows = columns<0> == 0 ? 0 : First::size / columns<0>;
};

/// What only our own ops may declare.
template <class C, class L, std::size_t... K>
constexpr void describe_built_in([[maybe_unused]] Step& step, std::index_sequence<K...>) {
  if constexpr (requires { L::only_moves; }) step.only_moves = L::only_moves;
  if constexpr (requires { L::constant_operands; }) step.constant_operands = L::constant_operands;
  if constexpr (requires { L::index_limit; }) step.index_limit = L::index_limit;
  if constexpr (requires { L::slicing; }) step.slicing = L::slicing;
  if constexpr (requires { L::adds; }) step.map.adds = L::adds;
  if constexpr (requires { L::linear; }) step.map.linear = L::linear;
  if constexpr (requires { L::map_in_inference; }) step.map_in_inference = L::map_in_inference;
  if constexpr (requires { L::template lead<typename C::template Input<0>>; })
    step.lead = L::template lead<typename C::template Input<0>>;
  if constexpr (requires { L::takes_views; })
    ((step.view_columns[K] = C::template columns<K>), ...);
}

template <class L, class First, class... Rest>
constexpr Step describe_call() {
  using C = Call<L, First, Rest...>;
  using Output = typename C::Output;
  constexpr std::size_t rows = C::rows;
  Step step{.call = key_of<C>,
            .size = Output::size,
            .columns = seen_columns<L, Output, 1 + sizeof...(Rest)>(),
            .batched = Output::batched,
            .timed = Output::timed,
            .reads_time = First::timed,
            .multiply_adds = L::template multiply_adds<First>,
            .min_samples = rows == 0 ? 1 : divide_up(L::min_training_rows, rows),
            .carried = C::Carried::template per_sample<1>,
            .saved = {C::Saved::template per_sample<rows>, C::Saved::per_batch},
            .temporary = {C::Temporary::template per_sample<rows>, C::Temporary::per_batch},
            .idle = L::idle,
            .fuses = L::fuses,
            .fuses_any = L::fuses && IsBuiltIn<L>};
  if constexpr (IsMap<L>) {
    step.kind = Kind::map;
    step.map = MapTraits{.size = First::size,
                         .batched = First::batched,
                         .timed = First::timed,
                         .cheap = L::cheap,
                         .has_slope_from_output = SlopeFromOutput<L>};
  }
  if constexpr (IsBuiltIn<L>)
    describe_built_in<C, L>(step, std::index_sequence_for<First, Rest...>{});
  if (step.map_in_inference)
    step.map = {.size = First::size, .batched = First::batched, .timed = First::timed};
  return step;
}

template <class L, class... Shapes>
inline constexpr Step step_of = describe_call<L, Shapes...>();

/// Adds a call of `L` to the plan, and gives its result.
template <class L, class First, class... Rest>
constexpr auto record(std::size_t member, Value<First> x, Value<Rest>... others) {
  using Output = typename Call<L, First, Rest...>::Output;
  Tracer& tracer = *x.tracer;
  if constexpr (First::size == 0 || Output::size == 0) {
    tracer.reject<fault::ZeroSize<L, First>>(member);
  }
  const bool channels_last =
      L::order == Order::any ? x.channels_last : L::order == Order::channels_last;
  Step step = step_of<L, First, Rest...>;
  if (IsMap<L> && channels_last) step.columns = extent_of<Output, 0>;
  return Value<Output>{&tracer, tracer.append(step, member, x.id, others.id...), channels_last};
}

/// What the plan keeps of a composite.
template <class L, class Out, class First>
struct CompositeCall {
  using Layer = L;
  using Output = Out;
  using Carried = Scratch<>;
  template <std::size_t>
  using Input = First;
};

/// Records the ops of `body()` as one call of `L`. Signatures and files name that call alone, so
/// the ops may change without breaking what users have stored.
template <class L, class Body, class First, class... Rest>
constexpr auto record_composite(std::size_t member, const Body& body, Value<First> x,
                                Value<Rest>... others) {
  Tracer& tracer = *x.tracer;
  if (member != none) tracer.latest_member = member;
  ++tracer.depth;
  const auto y = as_value(body());
  --tracer.depth;
  using Output = typename decltype(y)::Shape;
  const Step step{
      .call = key_of<CompositeCall<L, Output, First>>, .kind = Kind::composite, .index = y.id};
  return Value<Output>{&tracer, tracer.append(step, member, x.id, others.id...), y.channels_last};
}

// Defined in reorder.hpp, which needs the base of layers first.
template <class Out, std::size_t First, std::size_t Second, std::size_t Width>
struct SwapAxes;

/// Whether the order of `S` in memory depends on where its first axis is.
template <class S>
inline constexpr bool has_two_orders = extent_of<S, 0> > 1 && extent_of<S, 0> < S::size;

/// `x` with its channels last or first, through a further step if that changes anything.
template <class S>
constexpr Value<S> arranged(Value<S> x, bool channels_last) {
  if constexpr (has_two_orders<S>) {
    constexpr std::size_t channels = S::extents[0], positions = S::size / channels;
    if (channels_last != x.channels_last) {
      x.id = channels_last ? record<SwapAxes<S, channels, positions, 1>>(none, x).id
                           : record<SwapAxes<S, positions, channels, 1>>(none, x).id;
    }
  }
  x.channels_last = channels_last;
  return x;
}

template <class L, class S>
constexpr Value<S> arranged_for(Value<S> x) {
  return L::order == Order::any ? x : arranged(x, L::order == Order::channels_last);
}

}  // namespace tautnn::detail
