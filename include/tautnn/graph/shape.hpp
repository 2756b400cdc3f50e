// The shape of one sample, as a type.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace tautnn {

template <std::size_t... Extents>
struct Shape;

template <std::size_t N>
struct TimeSeries;

namespace detail {

template <class S, std::size_t Last, std::size_t... I>
auto replace_last(std::index_sequence<I...>) -> Shape<S::extents[I]..., Last>;

template <class S>
inline constexpr bool is_shape = false;

template <std::size_t... Extents>
inline constexpr bool is_shape<Shape<Extents...>> = true;

template <std::size_t N>
inline constexpr bool is_shape<TimeSeries<N>> = true;

/// Size `Axis` of a shape, or 1 if it has no such axis: shapes with a fault still need an output.
template <class S, std::size_t Axis>
inline constexpr std::size_t extent_of = Axis < S::rank ? S::extents[Axis % S::rank] : 1;

/// The `Input` of a layer that cannot tell the network's input shape by itself.
struct NeedsShape {};

}  // namespace detail

/// The sizes of one sample, without the batch: `Shape<8>` or `Shape<1, 28, 28>`.
template <std::size_t... Extents>
struct Shape {
  static constexpr std::size_t rank = sizeof...(Extents);
  static constexpr bool timed = false;
  static_assert(rank > 0, "tautnn: a Shape needs at least one size");

  static constexpr std::array<std::size_t, rank> extents{Extents...};
  /// The number of elements.
  static constexpr std::size_t size = (Extents * ...);
  /// A layer sees a sample as `rows` rows of `columns` elements: the last size, and all before it.
  static constexpr std::size_t columns = extents[rank - 1];
  static constexpr std::size_t rows = columns == 0 ? 0 : size / columns;

  /// This shape with another last size.
  template <std::size_t Last>
  using WithColumns =
      decltype(detail::replace_last<Shape, Last>(std::make_index_sequence<rank - 1>{}));
};

/// A sequence of any length, with `N` features at each step. A batch is [sequences, steps, N].
template <std::size_t N>
struct TimeSeries : Shape<N> {
  static constexpr bool timed = true;

  template <std::size_t Last>
  using WithColumns = TimeSeries<Last>;
};

template <class A, class B>
  requires(detail::is_shape<A> && detail::is_shape<B>)
constexpr bool operator==(A, B) {
  return std::is_same_v<A, B>;
}

}  // namespace tautnn
