// Numbers in arrays, spans and vectors, perhaps in rows, read as one run.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail {

/// How many numbers a number or a nest of arrays holds, and 0 where only run time knows.
template <class X>
inline constexpr std::size_t fixed_count = std::is_arithmetic_v<X> ? 1 : 0;

template <class T, std::size_t N>
inline constexpr std::size_t fixed_count<std::array<T, N>> = N * fixed_count<T>;

template <class T, std::size_t N>
inline constexpr std::size_t fixed_count<T[N]> = N * fixed_count<T>;

template <class X>
TAUTNN_INLINE constexpr auto flat_element(const X& x, [[maybe_unused]] std::size_t i) {
  if constexpr (std::is_arithmetic_v<X>) {
    return x;
  } else {
    constexpr std::size_t width = fixed_count<std::remove_cvref_t<decltype(x[0])>>;
    static_assert(width > 0, "tautnn: rows must be arrays of a fixed size");
    return flat_element(x[i / width], i % width);
  }
}

template <class X>
struct Flattened {
  const X& numbers;
  std::size_t size;

  TAUTNN_INLINE constexpr auto operator()(std::size_t i) const { return flat_element(numbers, i); }
};

template <class X>
TAUTNN_INLINE constexpr Flattened<X> flattened(const X& x) {
  if constexpr (fixed_count<X> > 0) {
    return {x, fixed_count<X>};
  } else {
    return {x, x.size() * fixed_count<std::remove_cvref_t<decltype(x[0])>>};
  }
}

}  // namespace tautnn::detail
