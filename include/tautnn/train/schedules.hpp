// Learning-rate schedules. Each is stepped once after an epoch, and changes `optimizer.lr` as its
// PyTorch namesake does: `schedule.step(trainer.optimizer)`. `fit` does this for you.
#pragma once

#include <cmath>
#include <cstddef>

#include <numbers>

#include "tautnn/math/lanes.hpp"
#include "tautnn/support/misuse.hpp"

namespace tautnn {

/// What a schedule remembers between epochs. A checkpoint holds it.
struct ScheduleState {
  std::size_t epoch = 0, bad_epochs = 0, cooldown_left = 0;
  double first_lr = 0, best = math::largest<double>;
};

namespace detail {

/// Whether a schedule's settings are `sound`. Reports `requirement` if not.
TAUTNN_INLINE bool require(bool sound, const char* requirement) {
  if (!sound) default_reporter()(misuse("%s", requirement));
  return sound;
}

}  // namespace detail

/// Multiplies the rate by `gamma` every `step_size` epochs.
struct StepLR {
  std::size_t step_size = 0;
  double gamma = 0.1;
  ScheduleState state{};

  TAUTNN_INLINE void step(auto& optimizer) {
    if (!detail::require(step_size > 0 && gamma >= 0,
                         "StepLR needs a step_size above 0, and a gamma of at least 0"))
      return;
    if (++state.epoch % step_size == 0) optimizer.lr *= gamma;
  }
};

/// Follows half a cosine from the first rate down to `eta_min`, over `T_max` epochs.
struct CosineAnnealingLR {
  std::size_t T_max = 0;  // NOLINT(readability-identifier-naming): PyTorch's name.
  double eta_min = 0;
  ScheduleState state{};

  TAUTNN_INLINE void step(auto& optimizer) {
    if (!detail::require(T_max > 0, "CosineAnnealingLR needs a T_max above 0")) return;
    if (state.epoch++ == 0) state.first_lr = optimizer.lr;
    const auto height = [&](std::size_t epoch) TAUTNN_LAMBDA {
      return (1 + std::cos(std::numbers::pi * static_cast<double>(epoch) /
                           static_cast<double>(T_max))) /
             2;
    };
    // Each rate follows from the one before, so a change by hand or by another schedule lasts.
    const std::size_t last = state.epoch - 1;
    if (last % (2 * T_max) == T_max) {
      optimizer.lr += (state.first_lr - eta_min) * height(state.epoch);
    } else {
      optimizer.lr = eta_min + (optimizer.lr - eta_min) * height(state.epoch) / height(last);
    }
  }
};

/// Multiplies the rate by `factor` once a loss has failed to fall, by the fraction `threshold`, for
/// more than `patience` epochs. To follow a score that should rise, pass 1 - score.
struct ReduceLROnPlateau {
  double factor = 0.1;
  std::size_t patience = 10;
  double threshold = 1e-4;
  std::size_t cooldown = 0;
  double min_lr = 0;
  double eps = 1e-8;
  ScheduleState state{};

  TAUTNN_INLINE void step(auto& optimizer, double loss) {
    if (!detail::require(factor >= 0 && factor < 1, "ReduceLROnPlateau needs a factor in [0, 1)"))
      return;
    ++state.epoch;
    const bool better = loss < state.best * (1 - threshold);
    if (better) state.best = loss;
    state.bad_epochs = better || state.cooldown_left > 0 ? 0 : state.bad_epochs + 1;
    if (state.cooldown_left > 0) --state.cooldown_left;
    if (state.bad_epochs <= patience) return;
    const double reduced = optimizer.lr * factor > min_lr ? optimizer.lr * factor : min_lr;
    if (optimizer.lr - reduced > eps) optimizer.lr = reduced;
    state.cooldown_left = cooldown;
    state.bad_epochs = 0;
  }
};

}  // namespace tautnn
