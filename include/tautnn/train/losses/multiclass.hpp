// Losses for one class out of several, given by its index. With class weights, the mean is divided
// by the sum of the targets' weights, as in PyTorch.
#pragma once

#include <cstddef>

#include "tautnn/formulas/jobs.hpp"
#include "tautnn/ops/softmax.hpp"
#include "tautnn/train/loss.hpp"
#include "tautnn/train/losses/class_weights.hpp"

namespace tautnn {
namespace detail {

struct Equals : ops::function::Cheap {
  template <class V>
  TAUTNN_FN V operator()(V a, V b) const {
    return math::select(a == b, V(1), V(0));
  }
};

/// A product that is zero where the share is, even if a class was masked with minus infinity.
struct ShareOf : ops::function::Cheap {
  template <class V>
  TAUTNN_FN V operator()(V share, V x) const {
    return math::select(share == V(0), V(0), share * x);
  }
};

/// Each class's share of the loss in each row, as a formula.
auto class_shares(const auto& pass, auto target, const ClassWeights& weight, double smoothing) {
  const auto weights = pass.per_column(0, weight);
  const auto one_hot =
      ops::map(Equals{}, pass.per_column(1, [](std::size_t c) { return c; }), target);
  pass.total(pass.number(), weights * one_hot);
  pass.assign(pass.number(), 1 / pass.number());
  const auto classes = static_cast<double>(std::size_t{pass.columns});
  return weights * pass.number() * (one_hot * (1 - smoothing) + smoothing / classes);
}

}  // namespace detail

/// For raw scores: LogSoftmax and NLLLoss in one.
struct CrossEntropyLoss {
  static constexpr const char* name = "cross_entropy";
  static constexpr Domain predictions = Domain::class_scores, targets = Domain::class_indices;

  ClassWeights weight{};
  /// The share of each target that is spread over all classes, from 0 to 1.
  double label_smoothing = 0;

  TAUTNN_INLINE constexpr const char* problem(std::size_t classes) const {
    if (classes < 2)
      return "%s needs an output for each class, but there is one; use "
             "binary_cross_entropy_with_logits";
    if (!math::is_finite(label_smoothing) || label_smoothing < 0 || label_smoothing > 1)
      return "%s: label_smoothing must be between 0 and 1";
    return weight.problem(classes);
  }

  void evaluate(const auto& pass, auto scores, auto target, auto loss, auto gradient) const {
    const auto [maximum, log_sum, row_share] = pass.per_row();
    const auto shares = detail::class_shares(pass, target, weight, label_smoothing);
    const auto log_p = detail::log_softmax_of(pass, scores, maximum, log_sum);
    pass.row_sums(row_share, shares);
    pass.at_once(ops::job::total(loss, ops::map(detail::ShareOf{}, shares, -log_p)),
                 ops::job::assign(gradient, exp(log_p) * row_share - shares));
  }
};

/// For log-probabilities, as LogSoftmax gives them.
struct NLLLoss {
  static constexpr const char* name = "nll_loss";
  static constexpr Domain predictions = Domain::class_scores, targets = Domain::class_indices;

  ClassWeights weight{};

  TAUTNN_INLINE constexpr const char* problem(std::size_t classes) const {
    return weight.problem(classes);
  }

  void evaluate(const auto& pass, auto log_p, auto target, auto loss, auto gradient) const {
    const auto shares = detail::class_shares(pass, target, weight, 0);
    pass.at_once(ops::job::total(loss, ops::map(detail::ShareOf{}, shares, -log_p)),
                 ops::job::assign(gradient, -shares));
  }
};

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

// Each is called as `loss(prediction, target)`, with its criterion as an optional third argument.
inline constexpr LossFunction<CrossEntropyLoss> cross_entropy;
inline constexpr LossFunction<NLLLoss> nll_loss;

}  // namespace tautnn::inline TAUTNN_TARGET
