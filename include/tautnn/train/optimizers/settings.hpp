// What an optimizer's settings must be.
#pragma once

#include "tautnn/math/lanes.hpp"

namespace tautnn::detail {

/// An infinite or NaN setting would reach the weights, past the guard on the gradients.
template <class... Settings>
TAUTNN_FN bool finite_and_not_negative(Settings... settings) {
  return ((math::is_finite(settings) && settings >= 0) && ...);
}

}  // namespace tautnn::detail
