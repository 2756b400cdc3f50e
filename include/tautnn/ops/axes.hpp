// PyTorch's axis numbers, the shapes that functions of one axis give, and those functions' names.
#pragma once

#include <cstddef>
#include <utility>

#include "tautnn/graph/layer.hpp"

namespace tautnn::detail {

/// The base of the types in `named`. Each stands for a call such as `narrow<1, 0, 2>(x)` in
/// summaries, signatures and compile errors, and so is spelled like its function.
template <class Self, int... Arguments>
struct Function : BuiltIn<Self> {
  static constexpr auto label() { return layer_label(type_name<Self>, Arguments...); }
};

/// The place of `axis` among the sizes of `S`, or `none`. Axis 0 is the batch, if `S` has one.
template <class S>
constexpr std::size_t own_axis(int axis) {
  constexpr int rank = static_cast<int>(S::rank);
  const int own = axis < 0 ? axis + rank : axis - leading_axes<S>;
  return own >= 0 && own < rank ? static_cast<std::size_t>(own) : none;
}

/// The same axis counted from the front, so that two spellings of it have one signature.
template <class S>
constexpr int from_front(int axis) {
  return axis < 0 ? axis + static_cast<int>(S::rank) + leading_axes<S> : axis;
}

template <class S>
constexpr bool is_time_axis(int axis) {
  return S::timed && from_front<S>(axis) == 1;
}

template <class S, std::size_t Axis, std::size_t Size, std::size_t... I>
auto resize_axis(std::index_sequence<I...>) ->
    typename S::template With<(I == Axis ? Size : S::extents[I])...>;

template <class S, std::size_t Axis, std::size_t... I>
auto remove_axis(std::index_sequence<I...>) ->
    typename S::template With<S::extents[I + (I >= Axis)]...>;

template <class S, std::size_t Axis, std::size_t... I>
auto insert_axis(std::index_sequence<I...>) ->
    typename S::template With<(I == Axis ? 1 : extent_of<S, I - (I > Axis)>)...>;

template <class S, std::size_t Axis, std::size_t Size>
using Resized = decltype(resize_axis<S, Axis, Size>(std::make_index_sequence<S::rank>{}));

template <class S, std::size_t Axis>
using WithoutAxis = decltype(remove_axis<S, Axis>(std::make_index_sequence<S::rank - 1>{}));

/// With a new axis of size 1.
template <class S, std::size_t Axis>
using WithAxis = decltype(insert_axis<S, Axis>(std::make_index_sequence<S::rank + 1>{}));

/// The elements from one position along `axis` to the next, in memory.
template <class S>
constexpr std::size_t stride_of(std::size_t axis, bool channels_last) {
  if (channels_last && axis == 0) return 1;
  std::size_t stride = channels_last ? extent_of<S, 0> : 1;
  for (std::size_t later = axis + 1; later < S::rank; ++later) stride *= S::extents[later];
  return stride;
}

/// Gives `body` the stride of `Axis` as an Index. So an op works in either order, and moves
/// nothing.
template <std::size_t Axis, class S, class Body>
constexpr auto with_stride(Value<S> x, const Body& body) {
  if (x.channels_last) return body(Index<stride_of<S>(Axis, true)>{});
  return body(Index<stride_of<S>(Axis, false)>{});
}

/// The base of an op that gives shape `Out`, and sees its operands in whichever order they lie.
template <class Self, class Out>
struct AxisOp : BuiltIn<Self> {
  template <class...>
  using OutputOf = Out;
  static constexpr Order order = Order::any;
};

template <class Out>
struct Reshape : AxisOp<Reshape<Out>, Out> {
  static constexpr Idle idle = Idle::always;
  static constexpr bool only_moves = true;
};

/// The same memory under another shape.
template <class Out, class S>
constexpr Value<Out> renamed(Value<S> x, bool channels_last) {
  return {x.tracer, record<Reshape<Out>>(none, x).id, channels_last, x.member};
}

template <class Out, class S>
constexpr Value<Out> reshaped_to(Value<S> x) {
  return renamed<Out>(arranged(x, false), false);
}

/// `x` without an axis of size 1.
template <std::size_t Axis, class S>
constexpr auto squeezed(Value<S> x) {
  return renamed<WithoutAxis<S, Axis>>(x, Axis > 0 && x.channels_last);
}

/// Notes a mistake, and gives a value with which tracing can go on.
template <class Reason, class S>
constexpr Value<S> rejected(Value<S> x) {
  reject<Reason>(x);
  return x;
}

}  // namespace tautnn::detail
