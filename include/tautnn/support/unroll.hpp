// Loops that the compiler must unroll, because each pass names a register or a type.
#pragma once

#include <cstddef>
#include <utility>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail {

/// A number that is a type, and converts to the number in constant expressions.
template <std::size_t N>
struct Index {
  static constexpr std::size_t value = N;
  TAUTNN_FN operator std::size_t() const { return N; }
};

template <class Body, std::size_t... I>
TAUTNN_FN void unroll_over([[maybe_unused]] const Body& body, std::index_sequence<I...>) {
  if constexpr (sizeof...(I) <= 128) {
    (body(Index<I>{}), ...);
  } else {  // clang nests a fold as deep as it is long, and stops at 256.
    [[maybe_unused]] const bool in_order[] = {(body(Index<I>{}), true)...};
  }
}

/// Calls `body(Index<0>{})` to `body(Index<Count - 1>{})`.
template <std::size_t Count, class Body>
TAUTNN_FN void unroll(const Body& body) {
  unroll_over(body, std::make_index_sequence<Count>{});
}

/// Calls `body(i)` for each i below `Count`, unrolled unless that would be long.
template <std::size_t Count, class Body>
TAUTNN_FN void repeat(const Body& body) {
  if constexpr (Count <= 32 && !TAUTNN_SMALL_CODE) {
    unroll<Count>([&](std::size_t i) TAUTNN_LAMBDA { body(i); });
  } else {
    for (std::size_t i = 0; i < Count; ++i) body(i);
  }
}

}  // namespace tautnn::detail
