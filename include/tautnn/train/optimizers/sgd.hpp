// Stochastic gradient descent.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/train/optimizers/settings.hpp"

namespace tautnn {

/// `torch.optim.SGD`.
struct SGD {
  double lr = 1e-3;
  double momentum = 0;
  double dampening = 0;
  double weight_decay = 0;
  bool nesterov = false;

  static constexpr const char* name = "SGD";
  static constexpr std::size_t state_slots = 1;

  TAUTNN_FN const char* problem() const {
    if (!detail::finite_and_not_negative(lr, momentum, dampening, weight_decay))
      return "SGD needs finite lr, momentum, dampening and weight_decay of at least 0";
    if (nesterov && (momentum == 0 || dampening != 0))
      return "SGD with nesterov needs momentum, and no dampening";
    return nullptr;
  }

  TAUTNN_FN std::array<double, 5> factors(std::uint64_t step) const {
    const double intake = step == 1 || momentum == 0 ? 1 : 1 - dampening;
    return {weight_decay, momentum, intake, nesterov ? lr : 0, nesterov ? lr * momentum : lr};
  }

  static void update(const auto& pass, const auto& factors, auto parameter, auto gradient,
                     auto velocity) {
    const auto& [decay, kept, intake, of_gradient, of_velocity] = factors;
    const auto decayed = gradient + decay * parameter;
    pass.assign_all(
        assignment(velocity, kept * velocity + intake * decayed),
        assignment(parameter, parameter - (of_gradient * decayed + of_velocity * velocity)));
  }
};

}  // namespace tautnn
