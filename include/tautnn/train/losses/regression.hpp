// Losses on numbers. Each is the mean over all elements, like PyTorch's default reduction.
#pragma once

#include <cstddef>

#include "tautnn/train/loss.hpp"

namespace tautnn {

/// (prediction - target)^2.
struct MSELoss {
  static constexpr const char* name = "mse_loss";

  template <class V>
  TAUTNN_FN V value(V prediction, V target) const {
    return math::square(prediction - target);
  }
};

/// |prediction - target|.
struct L1Loss {
  static constexpr const char* name = "l1_loss";

  template <class V>
  TAUTNN_FN V value(V prediction, V target) const {
    return math::abs(prediction - target);
  }
};

/// Half the squared error within `delta`, and linear beyond it.
struct HuberLoss {
  static constexpr const char* name = "huber_loss";
  double delta = 1;

  TAUTNN_FN const char* problem(std::size_t) const {
    return delta > 0 ? nullptr : "%s: delta must be above 0";
  }

  template <class V>
  TAUTNN_FN V value(V prediction, V target) const {
    const V error = prediction - target, limit = math::constant<V>(delta);
    const V size = math::abs(error);
    return math::select(size < limit, math::square(error) * V(0.5F),
                        limit * (size - limit * V(0.5F)));
  }
};

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

// Each is called as `loss(prediction, target)`, with its criterion as an optional third argument.
inline constexpr LossFunction<MSELoss> mse_loss;
inline constexpr LossFunction<L1Loss> l1_loss;
inline constexpr LossFunction<HuberLoss> huber_loss;

}  // namespace tautnn::inline TAUTNN_TARGET
