// Records a map over operands of different shapes, by PyTorch's rules of broadcasting.
//
// A formula is a matrix, and broadcasts a single row, column or element for free. So the axes are
// divided into rows and columns at a place that suits every operand. If there is no such place, the
// operands are expanded first.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/graph/map.hpp"
#include "tautnn/graph/sources.hpp"
#include "tautnn/ops/resample.hpp"

namespace tautnn::detail {

/// Size `axis` of `S` once it is aligned with the end of a shape of `rank` sizes.
template <class S>
constexpr std::size_t aligned_extent(std::size_t axis, std::size_t rank) {
  return axis + S::rank < rank ? 1 : S::extents[axis + S::rank - rank];
}

template <class Kind, class A, class B, std::size_t... I>
auto larger_sizes(std::index_sequence<I...>) ->
    typename Kind::template With<std::max(aligned_extent<A>(I, sizeof...(I)),
                                          aligned_extent<B>(I, sizeof...(I)))...>;

/// Batch axes must line up. An operand without any may have sizes of 1 in their place.
template <class A, class B>
using Leading =
    std::conditional_t<A::batched != B::batched ? A::batched : A::rank >= B::rank, A, B>;

template <class A, class B>
using Broadcast =
    decltype(larger_sizes<Leading<A, B>, A, B>(std::make_index_sequence<Leading<A, B>::rank>{}));

template <class S, class Out>
constexpr bool broadcasts_to() {
  if (S::batched && (S::timed != Out::timed || S::rank != Out::rank)) return false;
  if (S::rank > Out::rank + static_cast<std::size_t>(leading_axes<Out>)) return false;
  std::size_t size = 1;
  for (std::size_t axis = 0; axis != Out::rank; ++axis) {
    const std::size_t extent = aligned_extent<S>(axis, Out::rank);
    if (extent != 1 && extent != Out::extents[axis]) return false;
    size *= extent;
  }
  return size == S::size;
}

template <class First, class... Rest>
struct BroadcastOf {
  using type = First;
};

template <class First, class Second, class... Rest>
struct BroadcastOf<First, Second, Rest...> : BroadcastOf<Broadcast<First, Second>, Rest...> {};

/// How an operand lies in the matrix of a result, or that it does not.
struct Fit {
  Spans spans = Spans::all;
  bool fits = true;
};

/// `columns` is how many of the result's last axes, in memory, make up a row.
template <class S, class Out>
constexpr Fit fit_of(std::size_t columns, bool channels_last) {
  if (S::batched == Out::batched && S::size == Out::size) return {};
  if (!S::batched && S::size == 1) return {Spans::one_element};
  std::size_t own = 1, whole = 1;
  for (std::size_t i = Out::rank - columns; i != Out::rank; ++i) {
    const std::size_t axis = channels_last ? (i + 1 == Out::rank ? 0 : i + 1) : i;
    own *= aligned_extent<S>(axis, Out::rank);
    whole *= Out::extents[axis];
  }
  if (!S::batched && own == whole && S::size == own) return {Spans::one_row};
  return {Spans::one_column,
          S::batched == Out::batched && own == 1 && S::size * whole == Out::size};
}

/// Gives `step` the widest rows that suit all operands, if there are any.
template <class Out, class... S>
constexpr bool divide_axes(Step& step, bool channels_last) {
  step.columns = Out::size;
  for (std::size_t columns = Out::rank + 1; columns-- > 0;) {
    if ((fit_of<S, Out>(columns, channels_last).fits && ...)) {
      std::size_t k = 0;
      ((step.map.operands[k++] = fit_of<S, Out>(columns, channels_last).spans), ...);
      return true;
    }
    if constexpr (Out::rank > 0) {
      const std::size_t first = Out::rank - columns;
      step.columns /= Out::extents[(channels_last ? first + 1 : first) % Out::rank];
    }
  }
  return false;
}

template <class S, std::size_t... I>
auto align_to(std::index_sequence<I...>) ->
    typename S::template With<aligned_extent<S>(I, sizeof...(I))...>;

/// `x` with `Rank` sizes, by adding or dropping sizes of 1 in front.
template <std::size_t Rank, class S>
constexpr auto with_rank(Value<S> x) {
  if constexpr (S::rank == Rank)
    return x;
  else
    return reshaped_to<decltype(align_to<S>(std::make_index_sequence<Rank>{}))>(x);
}

/// `x` repeated along each axis, up to `End`, where it has size 1 and `Out` has more.
template <class Out, std::size_t End = Out::rank, class S>
constexpr auto expanded(Value<S> x) {
  if constexpr (End == 0) {
    return x;
  } else if constexpr (S::extents[End - 1] == Out::extents[End - 1]) {
    return expanded<Out, End - 1>(x);
  } else {
    return expanded<Out, End - 1>(resampled<End - 1, EveryNth<1, Out::extents[End - 1], 0, 0>>(x));
  }
}

/// `x` for each sample of `Kind`, for an op that does not broadcast.
template <class Kind, class S>
constexpr auto batched_like(Value<S> x) {
  if constexpr (S::batched || !Kind::batched) {
    return x;
  } else {
    Step step = step_of<Copy, SizesOn<Kind, S>>;
    step.columns = S::size;
    step.map.operands[0] = Spans::one_row;
    return Value<SizesOn<Kind, S>>{x.tracer, x.tracer->append(step, none, x.id), x.channels_last};
  }
}

/// An operand with the result's rank and order. A single number needs neither.
template <class Out, bool Expands, class S>
constexpr auto prepared(Value<S> x, [[maybe_unused]] bool channels_last) {
  if constexpr (!S::batched && S::size == 1)
    return x;
  else if constexpr (Expands)
    return expanded<Out>(x);
  else
    return arranged(with_rank<Out::rank>(x), channels_last);
}

template <class M, class Out, class... S, std::size_t... K>
constexpr Value<Out> record_map(std::index_sequence<K...>, Value<S>... operands) {
  // The first operand of the result's own shape sets the order in memory.
  bool channels_last = false, found = false;
  ((channels_last = found ? channels_last : S::batched == Out::batched && operands.channels_last,
    found = found || std::is_same_v<S, Out>),
   ...);
  // Braces keep the order of evaluation, and so of the steps.
  const Pack<decltype(prepared<Out, false>(operands, false))...> ready{
      {prepared<Out, false>(operands, channels_last)}...};
  Step step = step_of<M, Out>;
  std::size_t ids[] = {get<K>(ready).id...};
  if constexpr (!((S::size == Out::size && S::batched == Out::batched) && ...)) {
    if (!divide_axes<Out, S...>(step, channels_last)) {
      ((ids[K] = prepared<Out, true>(get<K>(ready), channels_last).id), ...);
      divide_axes<Out, typename decltype(prepared<Out, true>(get<K>(ready), false))::Shape...>(
          step, channels_last);
    }
  }
  if (!(needs_width(step.map.operands[K]) || ...))
    step.columns = channels_last ? extent_of<Out, 0> : Out::columns;
  Tracer& tracer = *get<0>(ready).tracer;
  return {&tracer, tracer.append(step, none, ids[K]...), channels_last};
}

template <class X>
concept IsOperand = IsValue<X> || std::is_arithmetic_v<X>;

/// Values and plain numbers, with at least one value.
template <class... X>
concept MapOperands = (IsOperand<X> && ...) && (IsValue<X> || ...);

template <class X>
constexpr auto as_operand([[maybe_unused]] Tracer& tracer, const X& x) {
  if constexpr (IsValue<X>)
    return as_value(x);
  else
    return constant(tracer, static_cast<double>(x));
}

/// Notes the first operand that does not fit those before it.
template <class M, class SoFar, class S, class... Rest>
constexpr void check_broadcast(Value<SoFar> so_far, Value<S> x, Value<Rest>... rest) {
  using Out = Broadcast<SoFar, S>;
  if constexpr (!broadcasts_to<SoFar, Out>() || !broadcasts_to<S, Out>()) {
    reject<fault::UnequalBranches<M, SoFar, S>>(
        Value<S>{x.tracer, 0, false, so_far.member != none ? so_far.member : x.member});
  } else if constexpr (sizeof...(rest) > 0) {
    check_broadcast<M>(Value<Out>{x.tracer}, rest...);
  }
}

template <class M, class... S>
constexpr auto broadcast_map(Value<S>... operands) {
  using Out = typename BroadcastOf<S...>::type;
  if constexpr (Out::size > 0 && (broadcasts_to<S, Out>() && ...)) {
    return record_map<M, Out>(std::index_sequence_for<S...>{}, operands...);
  } else {
    check_broadcast<M>(operands...);
    return Value<Out>{get<0>(pack(operands...)).tracer};
  }
}

/// Map `M` of values and plain numbers.
template <class M, class... X>
constexpr auto apply_map(const X&... operands) {
  Tracer* tracer = nullptr;
  (
      [&] {
        if constexpr (IsValue<X>) tracer = operands.tracer;
      }(),
      ...);
  return broadcast_map<M>(as_operand(*tracer, operands)...);
}

}  // namespace tautnn::detail
