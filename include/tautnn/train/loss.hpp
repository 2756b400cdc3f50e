// Calling a loss: on a Trainer's prediction, where it can go backward, or on plain numbers.
#pragma once

#include <type_traits>

#include "tautnn/support/probabilities.hpp"
#include "tautnn/train/formula_loss.hpp"
#include "tautnn/train/plain_loss.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// A criterion as a function: `inline constexpr LossFunction<LogCosh> log_cosh;`.
template <class Criterion>
struct LossFunction {
  Criterion criterion{};

  /// `prediction` comes from a Trainer, or is an xtensor expression or one sample's std::array.
  template <class Prediction, class Targets>
  auto operator()(const Prediction& prediction, const Targets& targets) const {
    return (*this)(prediction, targets, criterion);
  }

  /// The same with options: `cross_entropy(scores, y, {.label_smoothing = 0.1})`.
  template <class Prediction, class Targets>
  auto operator()(const Prediction& prediction, const Targets& targets,
                  const Criterion& options) const {
    constexpr Domain domain = detail::prediction_domain<Criterion>;
    if constexpr ((domain == Domain::logits || domain == Domain::class_scores) &&
                  detail::holds_probabilities<Prediction>()) {
      static_cast<void>(&fault::probabilities_as_logits<Criterion>);
    }
    if constexpr (detail::IsPrediction<Prediction>) {
      return detail::formula_loss(detail::origin_of(prediction), options, targets);
    } else if constexpr (detail::Batch<Prediction>) {
      using Hosted = std::conditional_t<true, Cpu, Prediction>;
      return detail::TrainingBatches<Hosted>::loss(options, prediction, targets);
    } else {
      return detail::loss_of_sample(options, prediction, targets);
    }
  }

  /// The function with its options fixed, for `fit`: `huber_loss.with({.delta = 2})`.
  constexpr LossFunction with(const Criterion& options) const { return {options}; }
};

}  // namespace tautnn::inline TAUTNN_TARGET
