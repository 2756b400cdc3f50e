// Keeps non-finite numbers away from the weights, and says where they probably came from.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/graph/plan.hpp"
#include "tautnn/math/lanes.hpp"
#include "tautnn/support/misuse.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The position of the first value that is NaN or infinite, or `none`.
template <class Backend, class Pointer>
std::size_t find_non_finite(Pointer values, std::size_t size) {
  return Backend::read(values, size, [&](const auto* host) {
    for (std::size_t i = 0; i < size; ++i) {
      if (!math::is_finite(host[i])) return i;
    }
    return none;
  });
}

/// `what` became non-finite at `step`. A bad row is `none` if there is none.
TAUTNN_INLINE Misuse non_finite(const char* what, std::uint64_t step, std::size_t bad_input_row,
                                std::size_t bad_target_row) {
  if (bad_input_row != none) {
    return misuse(
        "%s is not finite at step %.0f, and the weights were left as they were. Likely cause: "
        "row %.0f of the batch has a NaN or infinite input",
        what, step, bad_input_row);
  }
  if (bad_target_row != none) {
    return misuse(
        "%s is not finite at step %.0f, and the weights were left as they were. Likely cause: "
        "row %.0f of the batch has a NaN or infinite target",
        what, step, bad_target_row);
  }
  return misuse(
      "%s is not finite at step %.0f, and the weights were left as they were. Likely cause: "
      "the learning rate is too high, or the inputs or targets need scaling",
      what, step);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
