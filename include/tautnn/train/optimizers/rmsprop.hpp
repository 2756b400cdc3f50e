// RMSprop.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/train/optimizers/settings.hpp"

namespace tautnn {
namespace detail {

/// Rounding can take a centred variance just below zero.
struct RootOfVariance {
  template <class V>
  TAUTNN_FN V operator()(V variance) const {
    return math::sqrt(math::at_least(variance, V(0)));
  }
};

}  // namespace detail

/// `torch.optim.RMSprop`.
struct RMSprop {
  double lr = 1e-2;
  double alpha = 0.99;
  double eps = 1e-8;
  double weight_decay = 0;
  double momentum = 0;
  bool centered = false;

  static constexpr const char* name = "RMSprop";
  static constexpr std::size_t state_slots = 3;

  TAUTNN_FN const char* problem() const {
    const bool sound = detail::finite_and_not_negative(lr, alpha, eps, weight_decay, momentum) &&
                       alpha <= 1 && eps > 0;
    return sound ? nullptr
                 : "RMSprop needs finite lr, weight_decay and momentum of at least 0, eps above 0, "
                   "and alpha in [0, 1]";
  }

  void update(const auto& pass, std::uint64_t /*step*/, auto parameter, auto gradient,
              auto mean_square, auto mean, auto velocity) const {
    const auto decayed = gradient + weight_decay * parameter;
    const auto deviation = ops::map(detail::RootOfVariance{}, mean_square - square(mean));
    pass.assign_all(assignment(mean_square, alpha * mean_square + (1 - alpha) * square(decayed)),
                    assignment(mean, alpha * mean + (centered ? 1 - alpha : 0) * decayed),
                    assignment(velocity, momentum * velocity + decayed / (deviation + eps)),
                    assignment(parameter, parameter - lr * velocity));
  }
};

}  // namespace tautnn
