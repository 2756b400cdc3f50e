// The shape of one sample, as a type.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace tautnn {
namespace detail {

template <template <std::size_t...> class Kind, class S, std::size_t Last, std::size_t... I>
auto replace_last(std::index_sequence<I...>) -> Kind<S::extents[I]..., Last>;

template <template <std::size_t...> class Kind, class S, std::size_t Last>
using WithLast =
    decltype(replace_last<Kind, S, Last>(std::make_index_sequence<S::rank - (S::rank > 0)>{}));

constexpr std::size_t last_of(std::initializer_list<std::size_t> sizes) {
  return *(sizes.end() - 1);
}

/// Size `Axis` of a shape, or 1 if it has no such axis: shapes with a fault still need an output.
template <class S, std::size_t Axis>
inline constexpr std::size_t extent_of = Axis < S::rank ? S::extents[Axis] : 1;

/// The `Input` of a layer that cannot tell the network's input shape by itself.
struct NeedsShape {};

}  // namespace detail

/// The sizes of one sample, without the batch: `Shape<8>` or `Shape<1, 28, 28>`. `Shape<>` is one
/// number for each sample.
template <std::size_t... Extents>
struct Shape {
  static constexpr std::size_t rank = sizeof...(Extents);
  static constexpr bool batched = true, timed = false;

  static constexpr std::array<std::size_t, rank> extents{Extents...};
  /// The number of elements.
  static constexpr std::size_t size = (Extents * ... * std::size_t{1});
  /// A layer sees a sample as `rows` rows of `columns` elements: the last size, and all before it.
  static constexpr std::size_t columns = detail::last_of({1, Extents...});
  static constexpr std::size_t rows = columns == 0 ? 0 : size / columns;

  /// This shape with other sizes, or with another last size.
  template <std::size_t... Others>
  using With = tautnn::Shape<Others...>;
  template <std::size_t Last>
  using WithColumns = detail::WithLast<tautnn::Shape, Shape, Last>;
};

/// A sequence of any length. A batch of `TimeSeries<N>` is [sequences, steps, N].
template <std::size_t... Extents>
struct TimeSeries : Shape<Extents...> {
  static constexpr bool timed = true;

  template <std::size_t... Others>
  using With = tautnn::TimeSeries<Others...>;
  template <std::size_t Last>
  using WithColumns = detail::WithLast<tautnn::TimeSeries, Shape<Extents...>, Last>;
};

/// The shape of a value that all samples share, such as a Parameter. It has no batch axis.
template <std::size_t... Extents>
struct Unbatched : Shape<Extents...> {
  static constexpr bool batched = false;

  template <std::size_t... Others>
  using With = tautnn::Unbatched<Others...>;
  template <std::size_t Last>
  using WithColumns = detail::WithLast<tautnn::Unbatched, Shape<Extents...>, Last>;
};

/// The `Input` of a network whose forward() takes several: `Inputs<Shape<10, 6>, Shape<3>>`.
template <class... Shapes>
struct Inputs {};

namespace detail {

template <class S>
inline constexpr bool is_shape = false;
template <std::size_t... Extents>
inline constexpr bool is_shape<Shape<Extents...>> = true;
template <std::size_t... Extents>
inline constexpr bool is_shape<TimeSeries<Extents...>> = true;
template <std::size_t... Extents>
inline constexpr bool is_shape<Unbatched<Extents...>> = true;

/// The axes of a batch that come before a shape's own: none, the samples, or those and the steps.
template <class S>
inline constexpr int leading_axes = int{S::batched} + int{S::timed};

/// The sizes of `S` on the leading axes of `Kind`.
template <class Kind, std::size_t... Extents>
auto sizes_on(Shape<Extents...>) -> typename Kind::template With<Extents...>;

template <class Kind, class S>
using SizesOn = decltype(sizes_on<Kind>(S{}));

}  // namespace detail

template <class A, class B>
  requires(detail::is_shape<A> && detail::is_shape<B>)
constexpr bool operator==(A, B) {
  return std::is_same_v<A, B>;
}

}  // namespace tautnn
