// Adam and AdamW.
//
// An optimizer is a struct of settings with `state_slots`, the number of values that it keeps for
// each parameter; `problem()`, which says what is wrong with the settings; `factors`, which works
// out the numbers of a step from its number; and `update`, which gets those, and the parameters,
// gradients and state as rows. On a GPU `factors` runs on the device, and `update` gets each as a
// matrix of one element.
#pragma once

#include <array>
#include <cstddef>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/train/optimizers/settings.hpp"

namespace tautnn {

/// The decay rates of Adam's two running averages: `.betas = {0.9, 0.999}`.
struct Betas {
  double first = 0.9, second = 0.999;
};

namespace detail {

TAUTNN_FN const char* adam_problem(const auto& adam) {
  const auto [beta1, beta2] = adam.betas;
  const bool sound = finite_and_not_negative(adam.lr, adam.eps, adam.weight_decay, beta1, beta2) &&
                     adam.eps > 0 && beta1 < 1 && beta2 < 1;
  return sound ? nullptr
               : "Adam or AdamW needs finite lr and weight_decay of at least 0, eps above 0, and "
                 "betas in "
                 "[0, 1)";
}

/// The last is `decay`, which is the optimizer's own.
TAUTNN_FN std::array<double, 7> adam_factors(const auto& adam, auto step, double decay) {
  const auto [beta1, beta2] = adam.betas;
  // The second correction is moved into two factors, which saves an operation per parameter.
  const double root = math::sqrt(1 - step.power_of(beta2, 1));
  const double size = adam.lr * root / (1 - step.power_of(beta1, 0));
  return {beta1, 1 - beta1, beta2, 1 - beta2, size, adam.eps * root, decay};
}

/// Writes `start` minus the step to `parameter`.
TAUTNN_INLINE void adam_update(const auto& pass, const auto& factors, auto parameter, auto start,
                               auto gradient, auto mean, auto mean_square) {
  const auto& [beta1, intake1, beta2, intake2, size, eps, decay] = factors;
  pass.assign_all(assignment(mean, beta1 * mean + intake1 * gradient),
                  assignment(mean_square, beta2 * mean_square + intake2 * square(gradient)),
                  assignment(parameter, start - size * mean / (sqrt(mean_square) + eps)));
}

}  // namespace detail

/// `torch.optim.Adam`. Weight decay is added to the gradient.
struct Adam {
  double lr = 1e-3;
  Betas betas{};
  double eps = 1e-8;
  double weight_decay = 0;

  static constexpr const char* name = "Adam";
  static constexpr std::size_t state_slots = 2;
  TAUTNN_FN const char* problem() const { return detail::adam_problem(*this); }

  TAUTNN_FN auto factors(auto step) const {
    return detail::adam_factors(*this, step, weight_decay);
  }

  static void update(const auto& pass, const auto& factors, auto parameter, auto gradient,
                     auto... state) {
    detail::adam_update(pass, factors, parameter, parameter, gradient + factors.back() * parameter,
                        state...);
  }
};

/// `torch.optim.AdamW`. Weight decay shrinks the parameters directly.
struct AdamW {
  double lr = 1e-3;
  Betas betas{};
  double eps = 1e-8;
  double weight_decay = 1e-2;

  static constexpr const char* name = "AdamW";
  static constexpr std::size_t state_slots = 2;
  TAUTNN_FN const char* problem() const { return detail::adam_problem(*this); }

  TAUTNN_FN auto factors(auto step) const {
    return detail::adam_factors(*this, step, 1 - lr * weight_decay);
  }

  static void update(const auto& pass, const auto& factors, auto parameter, auto gradient,
                     auto... state) {
    detail::adam_update(pass, factors, parameter, factors.back() * parameter, gradient, state...);
  }
};

}  // namespace tautnn
