// Calling a loss: on a Trainer's prediction, where it can go backward, or on plain numbers.
#pragma once

#include <type_traits>
#include <utility>

#include "tautnn/support/probabilities.hpp"
#include "tautnn/train/plain_loss.hpp"
#include "tautnn/train/traced_loss.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// A criterion as a function: `inline constexpr LossFunction<LogCosh> log_cosh;`.
template <class Criterion>
struct LossFunction {
  Criterion criterion{};

  /// `prediction` comes from a Trainer, or is an xtensor expression or one sample's std::array.
  template <class Prediction, class Targets>
  auto operator()(const Prediction& prediction, const Targets& targets) const {
    return call(criterion, prediction, targets);
  }

  /// The same with options: `cross_entropy(scores, y, {.label_smoothing = 0.1})`.
  template <class Prediction, class Targets>
  auto operator()(const Prediction& prediction, const Targets& targets,
                  const Criterion& options) const {
    return call(options, prediction, targets);
  }

  /// A loss with a `forward()` takes as many arguments as that does. Its options come by `with`.
  template <class Prediction, class... Others>
    requires(detail::IsTraced<Criterion> && sizeof...(Others) != 1 &&
             !(std::is_same_v<Others, Criterion> || ...))
  auto operator()(const Prediction& prediction, const Others&... others) const {
    return call(criterion, prediction, others...);
  }

  /// The function with its options fixed, for `fit`: `huber_loss.with({.delta = 2})`.
  constexpr LossFunction with(const Criterion& options) const { return {options}; }

 private:
  template <class Prediction, class... Others>
  static auto call(const Criterion& options, const Prediction& prediction,
                   const Others&... others) {
    constexpr Domain domain = detail::prediction_domain<Criterion>;
    if constexpr ((domain == Domain::logits || domain == Domain::class_scores) &&
                  detail::holds_probabilities<Prediction>()) {
      static_cast<void>(&fault::probabilities_as_logits<Criterion>);
    }
    using Hosted = detail::TrainingBatches<std::conditional_t<true, Cpu, Prediction>>;
    if constexpr (detail::IsTraced<Criterion>) {
      if constexpr (detail::IsPrediction<Prediction>) {
        using Positions = std::index_sequence_for<Prediction, Others...>;
        return detail::TracedLoss<Criterion, Positions, Prediction, Others...>::call(
            options, prediction, others...);
      } else if constexpr (detail::Batch<Prediction>) {
        return Hosted::traced_loss(options, prediction, others...);
      } else {
        return detail::traced_loss_of_array(options, prediction, others...);
      }
    } else if constexpr (detail::IsPrediction<Prediction>) {
      return detail::formula_loss(detail::pass_output_of(prediction), options, others...);
    } else if constexpr (detail::Batch<Prediction>) {
      return Hosted::loss(options, prediction, others...);
    } else {
      return detail::loss_of_sample(options, prediction, others...);
    }
  }
};

}  // namespace tautnn::inline TAUTNN_TARGET
