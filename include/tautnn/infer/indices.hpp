// The check on the inputs of a network that starts with an Embedding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tautnn/graph/plan.hpp"
#include "tautnn/math/lanes.hpp"
#include "tautnn/support/misuse.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Whether these inputs, on the host, can be looked up. Reports the first that cannot, counting
/// from `first`. For any other network it is true, and costs nothing.
template <class Net, class Pointer>
TAUTNN_INLINE constexpr bool check_indices([[maybe_unused]] Pointer inputs,
                                           [[maybe_unused]] std::size_t size,
                                           [[maybe_unused]] MisuseHandler report,
                                           [[maybe_unused]] std::size_t first = 0) {
  if constexpr (constexpr std::size_t limit = plan<Net>.index_limit; limit != none) {
    for (std::size_t i = 0; i < size; ++i) {
      const auto index = inputs[i];
      using T = std::remove_const_t<decltype(index)>;
      if (math::is_finite(index) && index >= 0 && index < static_cast<T>(limit) &&
          static_cast<T>(static_cast<std::int32_t>(index)) == index)
        continue;
      report(misuse("%s: input %.0f is %g, but must be a whole number from 0 to %.0f", "Embedding",
                    first + i, index, limit - 1));
      return false;
    }
  }
  return true;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
