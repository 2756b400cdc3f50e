// Slices whose start only run time knows, for users' layers. One that leaves its matrix goes to the
// misuse handler. Our own layers and kernels take them unchecked, from matrix.hpp.
#pragma once

#include <cstddef>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/support/misuse.hpp"

namespace tautnn::ops {

namespace checks {

/// `first`, if `count` from there on lie within `size`. If a handler returns, the slice starts at 0
/// instead and is cut short. One of a fixed length cannot be, so that stops the program.
template <class Count>
TAUTNN_INLINE constexpr std::size_t start_within(std::size_t first, Count& count,
                                                 std::size_t size) {
  const auto length = static_cast<std::size_t>(count);
  if (first <= size && length <= size - first) return first;
  detail::call_misuse_handler(detail::misuse("%s slices %.0f from %.0f on, but there are only %.0f",
                                             "a layer", length, first, size));
  if (length <= size) return 0;
  if constexpr (Fixed<Count>) {
    TAUTNN_TRAP();
  } else {
    count = static_cast<Count>(size);
  }
  return 0;
}

}  // namespace checks

/// `count` rows from row `first` on. `count` is a `std::size_t` or an `Index<N>`.
template <class P, class R, class C, class S, class Count>
TAUTNN_INLINE constexpr auto rows(const Matrix<P, R, C, S>& m, std::size_t first, Count count) {
  const std::size_t start = checks::start_within(first, count, m.rows);
  return rows_from(m, start, count);
}

/// `Count` columns from column `first` on, of a matrix or a gradient.
template <class M, std::size_t Count>
TAUTNN_INLINE constexpr auto columns(const M& m, std::size_t first, Index<Count> count) {
  if constexpr (requires { m.matrix; }) {
    first = checks::start_within(first, count, m.matrix.columns);
  } else if constexpr (is_wanted<M>) {
    first = checks::start_within(first, count, m.columns);
  }
  return columns_from(m, first, count);
}

}  // namespace tautnn::ops
