// Tracing: forward() runs during compilation on values that carry only a shape, and each layer that
// it calls leaves a step.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "tautnn/graph/diagnostics.hpp"
#include "tautnn/graph/shape.hpp"
#include "tautnn/graph/state.hpp"
#include "tautnn/graph/type_key.hpp"
#include "tautnn/support/pack.hpp"
#include "tautnn/support/rounding.hpp"

namespace tautnn::detail {

inline constexpr std::size_t none = ~std::size_t{0};

/// A layer with the shapes of one call.
template <class L, class First, class... Rest>
struct Call {
  using Layer = L;
  using Output = typename L::template OutputOf<First, Rest...>;
  using Saved = typename L::template Saved<First>;
  using Temporary = typename L::template Temporary<First>;
  using Carried = typename L::template Carried<First>;
  /// A value of shape `S` as the matrix that the layer sees.
  template <class S>
  using Seen =
      std::conditional_t<L::order == Order::channels_last && (S::rank > 1),
                         Shape<S::size / (S::extents[0] + (S::size == 0)), S::extents[0]>, S>;
  template <std::size_t I>
  using Input = std::remove_cvref_t<decltype(get<I>(std::declval<Pack<First, Rest...>>()))>;
};

/// Amounts of memory, in elements.
struct Extent {
  std::size_t per_sample = 0, per_batch = 0;
};

/// One call of a layer. Value 0 is the network's input, and step i makes value i + 1.
struct Step {
  TypeKey call = nullptr;
  /// The layer's place among the model's members, or `none` for a function such as relu().
  std::size_t member = none;
  std::size_t input_count = 0;
  std::array<std::size_t, 2> inputs{};

  // Copied from the call's type, so that scheduling needs no templates.
  std::size_t output_size = 0, multiply_adds = 0, min_samples = 1, carried = 0;
  Extent saved{}, temporary{};
  Idle idle = Idle::never;
  bool timed = false, fuses = false, is_activation = false, has_slope_from_output = false;
  /// Whether the engine put it in, to change the order in memory.
  bool only_moves = false;
};

struct Fault {
  bool found = false;
  TypeKey kind = nullptr;
  std::size_t member = none;
};

/// Collects steps. With too little capacity it still counts them.
struct Tracer {
  const void* const* members = nullptr;
  std::size_t member_count = 0;
  Step* steps = nullptr;
  std::size_t capacity = 0;
  std::size_t size = 0;
  std::size_t latest_member = none;
  Fault fault{};
  /// The value that holds the input, and how many rows its smallest Embedding has.
  std::size_t input = 0, index_limit = none;

  constexpr std::size_t find(const void* layer) const {
    for (std::size_t i = 0; i < member_count; ++i) {
      const std::size_t likely_first = (latest_member + 1 + i) % member_count;
      if (members[likely_first] == layer) return likely_first;
    }
    return none;
  }

  /// Keeps the first fault only. Tracing goes on, so that the rest of the program compiles.
  template <class Kind>
  constexpr void reject(std::size_t member) {
    if (!fault.found) fault = {true, key_of<Kind>, member};
  }

  constexpr std::size_t append(const Step& step) {
    if (step.member != none) latest_member = step.member;
    if (size < capacity) steps[size] = step;
    return ++size;
  }
};

}  // namespace tautnn::detail

namespace tautnn {

template <class Self>
struct Activation;

/// What `forward()` receives and layers return: a stand-in for a batch of samples of shape `S`.
template <class S>
struct Value {
  using Shape = S;
  detail::Tracer* tracer;
  std::size_t id;
  bool channels_last = false;

  template <class Other>
  constexpr Value& operator=(Value<Other>) {
    tracer->template reject<fault::ReshapingAssignment<S, Other>>(tracer->latest_member);
    return *this;
  }
};

}  // namespace tautnn

namespace tautnn::detail {

template <class T>
inline constexpr bool is_value = false;

template <class S>
inline constexpr bool is_value<Value<S>> = true;

template <class Self>
struct BuiltIn;

template <class L>
concept IsBuiltIn = std::is_base_of_v<BuiltIn<L>, L>;

template <class L>
concept IsActivation = std::is_base_of_v<Activation<L>, L>;

template <class L>
concept SlopeFromOutput = IsActivation<L> && requires { L::slope_from_output(0.0); };

template <class L>
concept OnlyMoves = IsBuiltIn<L> && requires { L::only_moves; };

template <class L, class First, class... Rest>
constexpr auto record(std::size_t member, Value<First> x, Value<Rest>... others) {
  using C = Call<L, First, Rest...>;
  using Output = typename C::Output;
  constexpr std::size_t rows = C::template Seen<First>::rows;
  Tracer& tracer = *x.tracer;
  if constexpr (First::size == 0 || Output::size == 0) {
    tracer.reject<fault::ZeroSize<L, First>>(member);
  }
  const Step step{.call = key_of<C>,
                  .member = member,
                  .input_count = 1 + sizeof...(Rest),
                  .inputs = {x.id, others.id...},
                  .output_size = Output::size,
                  .multiply_adds = L::template multiply_adds<First>,
                  .min_samples = rows == 0 ? 1 : divide_up(L::min_training_rows, rows),
                  .carried = C::Carried::template per_sample<1>,
                  .saved = {C::Saved::template per_sample<rows>, C::Saved::per_batch},
                  .temporary = {C::Temporary::template per_sample<rows>, C::Temporary::per_batch},
                  .idle = L::idle,
                  .timed = First::timed,
                  .fuses = L::fuses,
                  .is_activation = IsActivation<L>,
                  .has_slope_from_output = SlopeFromOutput<L>,
                  .only_moves = OnlyMoves<L>};
  const bool channels_last =
      L::order == Order::any ? x.channels_last : L::order == Order::channels_last;
  return Value<Output>{&tracer, tracer.append(step), channels_last};
}

// The engine's own steps, which graph/reorder.hpp defines.
template <bool ToChannelsLast>
struct MoveChannels;
template <bool ToTimeMajor>
struct MoveTime;

/// `x` with its channels last or first, through a further step if that changes anything.
template <class S>
constexpr Value<S> arranged(Value<S> x, bool channels_last) {
  if constexpr (S::extents[0] > 1 && S::extents[0] < S::size) {
    if (channels_last != x.channels_last) {
      x = channels_last ? record<MoveChannels<S::rank != 0>>(none, x)
                        : record<MoveChannels<S::rank == 0>>(none, x);
    }
  }
  return {x.tracer, x.id, channels_last};
}

template <class L, class S>
constexpr Value<S> arranged_for(Value<S> x) {
  return L::order == Order::any ? x : arranged(x, L::order == Order::channels_last);
}

/// Records a layer that joins two branches.
template <class L, class A, class B>
constexpr auto join(Value<A> a, Value<B> b) {
  using Expected = typename L::template SecondFor<A, B>;
  if constexpr (!std::is_same_v<Expected, B>) {
    a.tracer->template reject<fault::UnequalBranches<L, Expected, B>>(a.tracer->latest_member);
  }
  const Value<A> first = arranged_for<L>(a);
  return record<L>(none, first, arranged(b, first.channels_last));
}

}  // namespace tautnn::detail
