// RMSprop.
#pragma once

#include <array>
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

  TAUTNN_FN std::array<double, 7> factors(std::uint64_t /*step*/) const {
    return {weight_decay, alpha, 1 - alpha, centered ? 1 - alpha : 0, momentum, eps, lr};
  }

  static void update(const auto& pass, const auto& factors, auto parameter, auto gradient,
                     auto mean_square, auto mean, auto velocity) {
    const auto& [decay, kept, intake, mean_intake, speed_kept, floor, size] = factors;
    const auto decayed = gradient + decay * parameter;
    const auto deviation = ops::map(detail::RootOfVariance{}, mean_square - square(mean));
    pass.assign_all(assignment(mean_square, kept * mean_square + intake * square(decayed)),
                    assignment(mean, kept * mean + mean_intake * decayed),
                    assignment(velocity, speed_kept * velocity + decayed / (deviation + floor)),
                    assignment(parameter, parameter - size * velocity));
  }
};

}  // namespace tautnn
