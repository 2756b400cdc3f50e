// Follows one series: which epoch is best, and how long ago it last improved by enough.
#pragma once

#include <cstddef>

#include "tautnn/math/lanes.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

struct BestEpoch {
  std::size_t index = 0;
  /// Epochs since the series last beat its record by more than `min_delta`.
  std::size_t waited = 0;
  double best = 0, record = 0;

  /// Takes epoch `epoch`'s value, of a series that should fall. Returns whether it is the best yet.
  /// A value that is not finite, such as a metric's 0 / 0, loses to any that is.
  bool add(std::size_t epoch, double value, double min_delta) {
    const auto beats = [&](double earlier, double margin) {
      return epoch == 0 ||
             (math::is_finite(value) && (!math::is_finite(earlier) || value < earlier - margin));
    };
    const bool is_record = beats(record, min_delta);
    waited = is_record ? 0 : waited + 1;
    if (is_record) record = value;
    if (!beats(best, 0)) return false;
    best = value;
    index = epoch;
    return true;
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
