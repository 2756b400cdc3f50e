// Sums the batches of one pass over a data set into an epoch's loss and metrics.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tautnn/fit/options.hpp"
#include "tautnn/report/prediction_rule.hpp"
#include "tautnn/report/scores.hpp"
#include "tautnn/train/criterion.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class Criterion>
inline constexpr bool classifies = prediction_domain<Criterion> != Domain::numbers;

class Tally {
 public:
  /// `prefix` starts each name. `metrics` must outlive the tally.
  Tally(const std::string& prefix, bool with_accuracy, const std::vector<Metric>& metrics)
      : metrics_(&metrics), names_{prefix + "loss"}, with_accuracy_(with_accuracy) {
    if (with_accuracy) names_.push_back(prefix + "accuracy");
    for (const Metric& metric : metrics) {
      if (!metric.measure) fail("fit: the metric \"", metric.name, "\" has no function");
      names_.push_back(prefix + metric.name);
    }
  }

  template <class Criterion, class Prediction, class Targets>
  void add(const Criterion& criterion, double loss, const Prediction& prediction,
           const Targets& y) {
    const std::span outputs{prediction.data(), prediction.size()};
    const std::span targets{y.data(), y.size()};
    // A batch counts for what its loss was divided by, so the mean does not depend on the batches.
    auto weight = static_cast<double>(targets.size());
    if constexpr (target_domain<Criterion> == Domain::class_indices &&
                  requires { criterion.weight(0); }) {
      weight = 0;
      for (const auto index : targets) weight += criterion.weight(static_cast<std::size_t>(index));
    }
    loss_sum_ += loss * weight;
    weight_sum_ += weight;
    rows_ += y.shape()[0];
    if constexpr (classifies<Criterion>) {
      const PredictionRule rule = prediction_domain<Criterion> == Domain::probabilities
                                      ? PredictionRule::for_probabilities()
                                      : PredictionRule::for_logits();
      correct_ += rule.count_correct(outputs, targets);
      answers_ += targets.size();
    }
    if (metrics_->empty()) return;
    outputs_.insert(outputs_.end(), outputs.begin(), outputs.end());
    targets_.insert(targets_.end(), targets.begin(), targets.end());
  }

  /// The next batch has more steps of the last sequence.
  void reopen_row() { --rows_; }

  double loss() const { return loss_sum_ / weight_sum_; }

  /// Appends the epoch's values, and starts the next epoch.
  void finish(std::vector<NamedValue>& values) {
    auto name = names_.begin();
    values.push_back({*name++, loss()});
    if (with_accuracy_) values.push_back({*name++, rate(correct_, answers_)});
    for (const Metric& metric : *metrics_)
      values.push_back({*name++, metric.measure(table(outputs_), table(targets_))});
    loss_sum_ = weight_sum_ = 0;
    rows_ = correct_ = answers_ = 0;
    outputs_.clear();
    targets_.clear();
  }

  const std::vector<std::string>& names() const { return names_; }

  /// 1 if the series `name` should fall, -1 if it should rise, and 0 if it is not one of these.
  double direction(const std::string& name) const {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const std::size_t own = names_.size() - metrics_->size();
      if (names_[i] == name)
        return i == 0 || (i >= own && !(*metrics_)[i - own].higher_is_better) ? 1 : -1;
    }
    return 0;
  }

 private:
  Tensor<double> table(const std::vector<double>& values) const {
    Tensor<double> copy(std::array{rows_, values.size() / rows_});
    std::copy(values.begin(), values.end(), copy.data());
    return copy;
  }

  const std::vector<Metric>* metrics_;
  std::vector<std::string> names_;
  bool with_accuracy_;
  double loss_sum_ = 0, weight_sum_ = 0;
  std::size_t rows_ = 0, correct_ = 0, answers_ = 0;
  std::vector<double> outputs_{}, targets_{};
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
