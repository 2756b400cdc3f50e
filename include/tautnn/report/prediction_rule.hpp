// How a network's outputs become classes. Nothing here allocates.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "tautnn/engines/kernels/registers.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

struct PredictionRule {
  /// An output above this means yes.
  double cutoff = 0;

  /// `threshold` is a probability, strictly between 0 and 1, for both kinds of output.
  static PredictionRule for_probabilities(double threshold = 0.5) { return {threshold}; }
  static PredictionRule for_logits(double threshold = 0.5) {
    return {std::log(threshold / (1 - threshold))};
  }

  template <class T>
  bool is_positive(T output) const {
    return output > static_cast<T>(cutoff);
  }

  /// A lone output is compared with the cutoff. Of several, the first of the largest wins.
  template <class T>
  std::size_t predicted_class(std::span<const T> outputs) const {
    if (outputs.size() == 1) return is_positive(outputs[0]) ? 1 : 0;
    std::size_t best = 0;
    for (std::size_t c = 1; c < outputs.size(); ++c) best = outputs[c] > outputs[best] ? c : best;
    return best;
  }

  /// The right answers in a row-major batch whose shapes and targets a loss has already checked.
  /// With a target for each output, each is a yes or a no, and a soft target means yes above one
  /// half. With fewer targets, each is the class index of a row.
  template <class T, class Target>
  std::size_t count_correct(std::span<const T> outputs, std::span<const Target> targets) const {
    std::size_t correct = 0;
    const std::size_t width = outputs.size() / targets.size();
    if (width == 1) {
      for (std::size_t i = 0; i < targets.size(); ++i)
        correct += is_positive(outputs[i]) == (static_cast<double>(targets[i]) > 0.5);
    } else {
      for (std::size_t i = 0; i < targets.size(); ++i)
        correct += wins(&outputs[i * width], width, static_cast<std::size_t>(targets[i]));
    }
    return correct;
  }

 private:
  /// Whether `predicted_class` would give `own`. Counting its rivals needs no branch. A NaN is a
  /// rival.
  template <class T>
  static TAUTNN_INLINE bool wins(const T* outputs, std::size_t width, std::size_t own) {
    using V = kernels::VectorFor<T, true, std::size_t>;
    const V score(outputs[own]), zero(T{0}), one(T{1});
    V rivals = zero;
    kernels::for_each_vector<V>(width, [&](std::size_t first, auto count) TAUTNN_LAMBDA {
      const V scores = kernels::load<V>(outputs + first, count);
      const V larger = math::select(scores <= score, zero, one),
              equal = math::select(scores == score, one, zero);
      rivals = rivals + kernels::keep_first(larger, count, 0) +
               kernels::keep_first(equal, own - std::min(first, own), 0);
    });
    return math::sum_of_lanes(rivals) == 0;
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
