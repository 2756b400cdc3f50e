// Losses for yes-or-no targets, one for each output. Each is the mean over all elements.
#pragma once

#include <cstddef>

#include "tautnn/train/loss.hpp"
#include "tautnn/train/losses/class_weights.hpp"

namespace tautnn {

/// For probabilities. As in PyTorch, logarithms stop at -100 and the slope stays finite.
struct BCELoss {
  static constexpr const char* name = "binary_cross_entropy";
  static constexpr Domain predictions = Domain::probabilities, targets = Domain::probabilities;

  template <class V>
  TAUTNN_FN V value(V p, V target) const {
    const V floor = V(-100);
    const V log_yes = math::select(p <= V(0), floor, math::at_least(math::log(p), floor));
    const V log_no = math::select(p >= V(1), floor, math::log1p(-p));
    return (target - V(1)) * log_no - target * log_yes;
  }

  /// Not quite the slope of `value`, which is 0 where a logarithm has stopped.
  template <class V>
  TAUTNN_FN V slope(V p, V target) const {
    return (p - target) / math::at_least(p * (V(1) - p), V(1e-12F));
  }
};

/// For logits, which is stable where a Sigmoid would saturate.
struct BCEWithLogitsLoss {
  static constexpr const char* name = "binary_cross_entropy_with_logits";
  static constexpr Domain predictions = Domain::logits, targets = Domain::probabilities;

  /// Multiplies the loss of positive targets: one number, or one for each output.
  ClassWeights pos_weight{};

  TAUTNN_INLINE constexpr const char* problem(std::size_t outputs) const {
    return pos_weight.problem(outputs);
  }

  void evaluate(const auto& pass, auto logit, auto target, auto loss, auto gradient) const {
    detail::write_mean(Term{}, pass, loss, gradient, logit, pass.per_column(0, pos_weight) * target,
                       1 - target);
  }

  /// yes * softplus(-logit) + no * softplus(logit), with one exponential. All three choices turn
  /// on one comparison, so that their slopes add up at 0 too.
  struct Term {
    template <class X, class V>
    TAUTNN_FN X value(X logit, V yes, V no) const {
      const auto negative = logit < X(0);
      const X tail = math::log1p(math::exp(math::select(negative, logit, -logit)));
      return yes * (math::select(negative, -logit, X(0)) + tail) +
             no * (math::select(negative, X(0), logit) + tail);
    }
  };
};

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

// Each is called as `loss(prediction, target)`, with its criterion as an optional third argument.
inline constexpr LossFunction<BCELoss> binary_cross_entropy;
inline constexpr LossFunction<BCEWithLogitsLoss> binary_cross_entropy_with_logits;

}  // namespace tautnn::inline TAUTNN_TARGET
