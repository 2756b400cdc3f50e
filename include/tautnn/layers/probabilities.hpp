// Whether a network's outputs are probabilities, so that they are never taken for logits.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/graph/plan.hpp"
#include "tautnn/ops/activations.hpp"
#include "tautnn/ops/softmax.hpp"

namespace tautnn::detail {

/// Whether the network ends in Sigmoid or Softmax, apart from steps such as Flatten and Dropout.
template <class Net>
constexpr bool gives_probabilities() {
  if constexpr (is_sound<Net>) {
    constexpr std::size_t last = [] {
      std::size_t step = plan<Net>.output - 1;
      const auto& steps = plan<Net>.steps;
      while ((steps[step].idle != Idle::never || steps[step].only_moves) &&
             steps[step].inputs[0] > 0) {
        step = steps[step].inputs[0] - 1;
      }
      return step;
    }();
    using Last = typename CallAt<Net, last>::Layer;
    return std::is_same_v<Last, Sigmoid> || std::is_same_v<Last, Softmax>;
  }
  return false;
}

}  // namespace tautnn::detail
