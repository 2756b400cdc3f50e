// Where `fit` gets its batches, and when it learns their results.
#pragma once

#include <utility>

#include "tautnn/data/loader.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// On the host, at once.
template <class Backend, class T, class Data>
struct Feed {
  using Loader = decltype(DataLoader{std::declval<const Data&>()});

  /// Calls `take(loss as a number, predictions, targets)` with host memory, now or in `flush`.
  template <class Value, class Prediction, class Targets, class Take>
  void add(const Value& loss, const Prediction& prediction, const Targets& y, const Take& take) {
    take(loss.item(), prediction, y);
  }

  template <class Take>
  void flush(const Take&) {}
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
