// Joining values along an axis.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/ops/broadcast.hpp"
#include "tautnn/ops/reshaping.hpp"

namespace tautnn {
namespace detail::named {
// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
template <int... N> struct cat : Function<cat<N...>, N...> {};
// clang-format on
// NOLINTEND(readability-identifier-naming)
}  // namespace detail::named

namespace detail {

/// Rows of `First` and of `Second` elements, side by side.
template <class Out, std::size_t First, std::size_t Second>
struct Concatenate : AxisOp<Concatenate<Out, First, Second>, Out> {
  static constexpr std::size_t seen_columns[3] = {First, Second, First + Second};
  static constexpr bool takes_views = true, in_lanes = true;

  static constexpr void forward(auto pass, auto a, auto b, auto y) {
    pass.assign(ops::columns<0, First>(y), a);
    pass.assign(ops::columns<First, Second>(y), b);
  }

  static constexpr void backward(auto pass, auto a, auto b, auto y) {
    pass.assign(a.grad(), ops::columns<0, First>(y.grad()));
    pass.assign(b.grad(), ops::columns<First, Second>(y.grad()));
  }
};

template <std::size_t Axis, class A, class B>
constexpr auto side_by_side(Value<A> a, Value<B> b) {
  constexpr std::size_t first = A::extents[Axis], second = B::extents[Axis];
  const Value<B> beside = arranged(b, a.channels_last);
  return with_stride<Axis>(a, [&](auto stride) {
    return record<Concatenate<Resized<A, Axis, first + second>, first * stride, second * stride>>(
        none, a, beside);
  });
}

/// A tensor beside a batch, such as a class token, goes to each sample.
template <class Other, class S>
constexpr auto beside(Value<S> x) {
  if constexpr (!S::batched && Other::batched &&
                broadcasts_to<S, SizesOn<Other, decltype(align_to<S>(
                                                    std::make_index_sequence<Other::rank>{}))>>())
    return batched_like<Other>(with_rank<Other::rank>(x));
  else
    return x;
}

/// Or the last, if none has a batch axis.
template <class First, class... Rest>
struct FirstBatched {
  using type = First;
};

template <class First, class Second, class... Rest>
  requires(!First::batched)
struct FirstBatched<First, Second, Rest...> : FirstBatched<Second, Rest...> {};

/// Whether two tensors can be joined before they go to the samples of `Kind`. They must agree with
/// it on which axis `Axis` is.
template <int Axis, class A, class B, class Kind>
inline constexpr bool join_first = A::rank == B::rank && (Axis<0 || A::rank> Kind::rank);

template <int Axis, class A, class B>
constexpr auto concatenated(Value<A> a, Value<B> b) {
  using Name = named::cat<from_front<A>(Axis)>;
  constexpr std::size_t axis = own_axis<A>(Axis);
  using Expected = Resized<A, axis, extent_of<B, axis>>;
  if constexpr (axis == none) {
    return rejected<fault::WrongAxis<named::cat<Axis>, A>>(a);
  } else if constexpr (!std::is_same_v<Expected, B>) {
    return rejected<fault::UnequalBranches<Name, Expected, B>>(a);
  } else if constexpr (axis + 1 == A::rank) {
    // Stored signatures and dropout masks count on this one step, in PyTorch's order.
    return side_by_side<axis>(arranged(a, false), b);
  } else {
    return record_composite<Name>(none, [&] { return side_by_side<axis>(a, b); }, a, b);
  }
}

}  // namespace detail

/// `torch.cat((a, b, ...), dim=Axis)`. By default the values are joined along their last axis.
template <int Axis = -1, class A, class B, class... More>
constexpr auto cat(Value<A> a, Value<B> b, Value<More>... more) {
  using Kind = typename detail::FirstBatched<A, B, More...>::type;
  using Like =
      std::conditional_t<!A::batched && !B::batched && detail::join_first<Axis, A, B, Kind>, A,
                         Kind>;
  const auto joined = detail::concatenated<Axis>(detail::beside<Like>(a), detail::beside<Like>(b));
  if constexpr (sizeof...(more) == 0) {
    return joined;
  } else {
    return cat<Axis>(joined, more...);
  }
}

template <int Axis = -1, class S>
constexpr Value<S> cat(Value<S> alone) {
  return alone;
}

/// `torch.stack((a, b, ...), dim=Axis)`: values of one shape along a new axis.
template <int Axis, class... S>
constexpr auto stack(Value<S>... values) {
  return cat<Axis>(unsqueeze<Axis>(values)...);
}

}  // namespace tautnn
