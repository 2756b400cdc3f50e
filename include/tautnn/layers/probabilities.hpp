// Whether a network's outputs are probabilities, so that they are never taken for logits.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/graph/plan.hpp"
#include "tautnn/ops/activations.hpp"
#include "tautnn/ops/softmax.hpp"

namespace tautnn::detail {

/// Whether output `K` comes from Sigmoid or Softmax, apart from steps such as Flatten and Dropout.
template <class Net, std::size_t K = 0>
constexpr bool gives_probabilities() {
  if constexpr (is_sound<Net>) {
    constexpr std::size_t last = [] {
      std::size_t id = plan<Net>.returned[K];
      for (;;) {
        const Step& step = plan<Net>.steps[id];
        if (step.kind == Kind::composite)
          id = step.index;
        else if (step.idle != Idle::never || step.only_moves || step.slicing.stride != 0)
          id = step.operands[0];
        else
          return id;
      }
    }();
    using Last = typename CallAt<Net, last>::Layer;
    return std::is_same_v<Last, Sigmoid> || std::is_same_v<Last, Softmax>;
  }
  return false;
}

}  // namespace tautnn::detail
