// Adam and AdamW.
//
// An optimizer is a struct of settings with `state_slots`, the number of values that it keeps for
// each parameter; `problem()`, which says what is wrong with the settings; and `update`, which gets
// the step's number from 1, and the parameters, gradients and state as rows.
#pragma once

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

/// Writes `start` minus the step to `parameter`.
TAUTNN_INLINE void adam_update(const auto& adam, const auto& pass, auto step, auto parameter,
                               auto start, auto gradient, auto mean, auto mean_square) {
  const auto [beta1, beta2] = adam.betas;
  // The second correction is moved into the two constants, which saves an operation per parameter.
  const double root = math::sqrt(1 - step.power_of(beta2, 1));
  const double size = adam.lr * root / (1 - step.power_of(beta1, 0));
  pass.assign_all(
      assignment(mean, beta1 * mean + (1 - beta1) * gradient),
      assignment(mean_square, beta2 * mean_square + (1 - beta2) * square(gradient)),
      assignment(parameter, start - size * mean / (sqrt(mean_square) + adam.eps * root)));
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

  void update(const auto& pass, auto step, auto parameter, auto gradient, auto... state) const {
    detail::adam_update(*this, pass, step, parameter, parameter,
                        gradient + weight_decay * parameter, state...);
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

  void update(const auto& pass, auto step, auto parameter, auto gradient, auto... state) const {
    detail::adam_update(*this, pass, step, parameter, (1 - lr * weight_decay) * parameter, gradient,
                        state...);
  }
};

}  // namespace tautnn
