// Whole-number division that rounds up.
#pragma once

#include <cstddef>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail {

TAUTNN_FN std::size_t divide_up(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit;
}

TAUTNN_FN std::size_t round_up(std::size_t size, std::size_t unit) {
  return divide_up(size, unit) * unit;
}

}  // namespace tautnn::detail
