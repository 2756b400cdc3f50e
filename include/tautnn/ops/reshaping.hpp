// The same elements in another shape. These cost nothing, unless a convolution has left the
// channels last in memory.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/ops/axes.hpp"

namespace tautnn {
namespace detail::named {
// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
template <int... N> struct reshape : Function<reshape<N...>, N...> {};
template <int... N> struct squeeze : Function<squeeze<N...>, N...> {};
template <int... N> struct unsqueeze : Function<unsqueeze<N...>, N...> {};
// clang-format on
// NOLINTEND(readability-identifier-naming)
}  // namespace detail::named

/// All elements of a sample as one row, in PyTorch's order.
struct Flatten : detail::BuiltIn<Flatten> {
  using Input = detail::NeedsShape;
  template <class S>
  using Expects = std::conditional_t<S::timed, Shape<S::size>, S>;
  template <class S>
  using OutputOf = std::conditional_t<S::batched, Shape<S::size>, Unbatched<S::size>>;
  static constexpr Idle idle = Idle::always;
};

template <class S>
constexpr auto flatten(Value<S> x) {
  return Flatten{}(x);
}

namespace detail {

template <std::size_t... Sizes, class S>
constexpr auto record_reshape(Shape<Sizes...>, Value<S> x) {
  return record_composite<named::reshape<static_cast<int>(Sizes)...>>(
      none, [&] { return reshaped_to<typename S::template With<Sizes...>>(x); }, x);
}

}  // namespace detail

/// `x.reshape(batch, Sizes...)`: the sizes of one sample or step, of which one may be -1.
template <int... Sizes, class S>
constexpr auto reshape(Value<S> x) {
  constexpr std::size_t known = (static_cast<std::size_t>(Sizes > 0 ? Sizes : 1) * ... * 1);
  constexpr std::size_t rest = S::size < known ? 1 : S::size / known;
  using Out = typename S::template With<(Sizes > 0 ? static_cast<std::size_t>(Sizes) : rest)...>;
  if constexpr (Out::size == S::size && ((Sizes == -1 ? 1 : Sizes < 1 ? 2 : 0) + ... + 0) < 2) {
    return detail::record_reshape(Out{}, x);
  } else {
    detail::reject<fault::WrongOperand<detail::named::reshape<Sizes...>, Out, S>>(x);
    return Value<Out>{x.tracer, x.id};
  }
}

/// `x.unsqueeze(Axis)`: with a new axis of size 1.
template <int Axis, class S>
constexpr auto unsqueeze(Value<S> x) {
  constexpr std::size_t axis = detail::own_axis<detail::WithAxis<S, 0>>(Axis);
  if constexpr (axis == detail::none)
    return detail::rejected<fault::WrongAxis<detail::named::unsqueeze<Axis>, S>>(x);
  else
    return detail::record_reshape(detail::WithAxis<S, axis>{}, x);
}

/// `x.squeeze(Axis)`: without that axis, whose size must be 1.
template <int Axis, class S>
constexpr auto squeeze(Value<S> x) {
  using Name = detail::named::squeeze<Axis>;
  constexpr std::size_t axis = detail::own_axis<S>(Axis);
  if constexpr (axis == detail::none)
    return detail::rejected<fault::WrongAxis<Name, S>>(x);
  else if constexpr (S::extents[axis] != 1)
    return detail::rejected<fault::WrongOperand<Name, detail::Resized<S, axis, 1>, S>>(x);
  else
    return detail::record_reshape(detail::WithoutAxis<S, axis>{}, x);
}

}  // namespace tautnn
