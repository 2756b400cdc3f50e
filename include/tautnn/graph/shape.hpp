// The shape of one sample, as a type.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

namespace tautnn {

template <std::size_t... Extents>
struct Shape;

namespace detail {

template <class S, std::size_t Last, std::size_t... I>
auto replace_last(std::index_sequence<I...>) -> Shape<S::extents[I]..., Last>;

template <class S>
inline constexpr bool is_shape = false;

template <std::size_t... Extents>
inline constexpr bool is_shape<Shape<Extents...>> = true;

}  // namespace detail

/// The sizes of one sample, without the batch: `Shape<8>` or `Shape<1, 28, 28>`.
template <std::size_t... Extents>
struct Shape {
  static constexpr std::size_t rank = sizeof...(Extents);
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

  template <std::size_t... Others>
  constexpr bool operator==(Shape<Others...>) const {
    return std::is_same_v<Shape, Shape<Others...>>;
  }
};

}  // namespace tautnn
