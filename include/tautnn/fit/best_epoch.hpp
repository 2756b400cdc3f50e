// Follows one series: which epoch is best, and how long ago it last improved by enough.
#pragma once

#include <cstddef>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

struct BestEpoch {
  std::size_t index = 0;
  /// Epochs since the series last beat its record by more than `min_delta`.
  std::size_t waited = 0;
  double best = 0, record = 0;

  /// Takes epoch `epoch`'s value, of a series that should fall. Returns whether it is the best yet.
  bool add(std::size_t epoch, double value, double min_delta) {
    const bool is_record = epoch == 0 || value < record - min_delta;
    waited = is_record ? 0 : waited + 1;
    if (is_record) record = value;
    if (epoch > 0 && !(value < best)) return false;
    best = value;
    index = epoch;
    return true;
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
