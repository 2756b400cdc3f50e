// Which steps the outputs depend on, and which of them a gradient comes back to.
#pragma once

#include <cstddef>

#include "tautnn/graph/step.hpp"

namespace tautnn::detail {

/// The outputs' own steps are marked already.
constexpr void mark_live_steps(Step* steps, std::size_t size) {
  for (std::size_t i = size; i-- > 0;) {
    const Step& step = steps[i];
    if (!step.live) continue;
    const bool composite = step.kind == Kind::composite;
    for (std::size_t k = 0; k < (composite ? 1 : step.operand_count); ++k) {
      Step& read = steps[composite ? step.index : step.operands[k]];
      read.live = true;
      read.differentiated |= step.differentiated && step.differentiates(k);
    }
  }
}

}  // namespace tautnn::detail
