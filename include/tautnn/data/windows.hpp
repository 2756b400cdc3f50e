// Cuts a series into samples for forecasting.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "tautnn/data/dataset.hpp"

namespace tautnn {

/// Options of `sliding_windows`, in steps of the series.
struct WindowOptions {
  /// What a sample sees.
  std::size_t steps = 1;
  /// What it must forecast, straight after those. With 0, the last window ends with the series.
  std::size_t horizon = 1;
  /// From one window's start to the next.
  std::size_t stride = 1;
};

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

/// `series` has a row for each step, in order. A sample's `x` is [steps, features + targets], since
/// the targets' past is known, and its `y` is the targets of the next steps, one step after
/// another. A series without targets forecasts all its features.
template <class T>
BasicDataset<T, 3> sliding_windows(const BasicDataset<T>& series, const WindowOptions& options) {
  series.check();
  const auto [steps, horizon, stride] = options;
  if (steps == 0 || stride == 0)
    detail::fail("sliding_windows: steps and stride must be at least 1");
  if (steps > series.size() || horizon > series.size() - steps) {
    detail::fail("sliding_windows: the series has ", series.size(),
                 " steps, too few for a window of ", steps, " and a horizon of ", horizon);
  }
  if (series.dropped_rows > 0) {
    detail::fail("sliding_windows: read_csv dropped ", series.dropped_rows,
                 " steps of the series; read it with .targets = {} and Missing::keep, or set "
                 "dropped_rows to 0");
  }
  const std::size_t features = series.x.shape()[1], targets = series.y.shape()[1];
  const Tensor<T>& wanted = targets > 0 ? series.y : series.x;
  const std::size_t count = (series.size() - steps - horizon) / stride + 1,
                    outputs = wanted.shape()[1];

  BasicDataset<T, 3> windows;
  windows.x.resize({count, steps, features + targets});
  windows.y.resize({count, horizon * outputs});
  T *x = windows.x.data(), *y = windows.y.data();
  for (std::size_t window = 0; window < count; ++window) {
    const std::size_t end = window * stride + steps;
    for (std::size_t step = end - steps; step < end; ++step) {
      x = std::copy_n(series.x.data() + step * features, features, x);
      x = std::copy_n(series.y.data() + step * targets, targets, x);
    }
    y = std::copy_n(wanted.data() + end * outputs, horizon * outputs, y);
  }

  if (series.feature_names.size() == features && series.target_names.size() == targets) {
    windows.feature_names = series.feature_names;
    for (const std::string& name : series.target_names) windows.feature_names.push_back(name);
    for (std::size_t ahead = 1; ahead <= horizon; ++ahead) {
      for (const std::string& name : targets > 0 ? series.target_names : series.feature_names)
        windows.target_names.push_back(horizon == 1 ? name : detail::text(name, "+", ahead));
    }
  }
  windows.class_names = series.class_names;
  windows.encoding = series.encoding;
  return windows;
}

/// The same for an xtensor expression of [steps] or [steps, features].
template <class T = float, Expression Series>
BasicDataset<T, 3> sliding_windows(const Series& series, const WindowOptions& options) {
  BasicDataset<T> steps;
  steps.x = detail::evaluate_samples<T, 2>(series, "the series");
  steps.y.resize({steps.size(), std::size_t{0}});
  return sliding_windows(steps, options);
}

}  // namespace tautnn::inline TAUTNN_TARGET
