// Regression metrics. The prediction and the target are [n], [n, 1] or [n, k].
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tautnn/report/samples.hpp"

namespace tautnn {

/// The errors of one output, or their means over several.
struct ErrorScores {
  double mse = 0;
  double rmse = 0;
  double mae = 0;
  /// Empty for a single row. A constant target gives 1 if it is met exactly, and 0 otherwise.
  std::optional<double> r2{};
};

/// The means over the outputs, and each output's own errors.
struct RegressionScores : ErrorScores {
  std::vector<ErrorScores> outputs{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Summed as differences from the first value, so that equal values give exactly that value.
inline double mean_of_column(const Samples& values, std::size_t c) {
  double sum = 0;
  for (std::size_t r = 0; r < values.rows(); ++r) sum += values(r, c) - values(0, c);
  return values(0, c) + sum / static_cast<double>(values.rows());
}

/// Without a prediction, scores the mean of each of the target's columns.
inline RegressionScores score_regression(const Samples* prediction, const Samples& target) {
  const auto rows = static_cast<double>(target.rows());
  const auto columns = static_cast<double>(target.columns());
  RegressionScores all;
  for (std::size_t c = 0; c < target.columns(); ++c) {
    const double mean = mean_of_column(target, c);
    double squares = 0;
    double distances = 0;
    double spread = 0;
    for (std::size_t r = 0; r < target.rows(); ++r) {
      const double error = (prediction != nullptr ? (*prediction)(r, c) : mean) - target(r, c);
      squares += error * error;
      distances += std::abs(error);
      spread += (mean - target(r, c)) * (mean - target(r, c));
    }
    ErrorScores one{
        .mse = squares / rows, .rmse = std::sqrt(squares / rows), .mae = distances / rows};
    all.mse += one.mse / columns;
    all.rmse += one.rmse / columns;
    all.mae += one.mae / columns;
    if (target.rows() > 1) {
      const double explained = squares == 0 ? 1 : spread == 0 ? 0 : (spread - squares) / spread;
      one.r2 = explained;
      all.r2 = all.r2.value_or(0) + explained / columns;
    }
    all.outputs.push_back(one);
  }
  return all;
}

inline RegressionScores checked_regression(std::string_view where, const Samples& prediction,
                                           const Samples& target) {
  check_same_shape(where, prediction, target);
  return score_regression(&prediction, target);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// The mean squared error.
inline double mse(const detail::Samples& prediction, const detail::Samples& target) {
  return detail::checked_regression("mse", prediction, target).mse;
}

/// The mean absolute error.
inline double mae(const detail::Samples& prediction, const detail::Samples& target) {
  return detail::checked_regression("mae", prediction, target).mae;
}

/// The coefficient of determination, averaged over the outputs. The order of the arguments matters,
/// and is the reverse of scikit-learn's. Throws Error for a single row.
inline double r2(const detail::Samples& prediction, const detail::Samples& target) {
  const std::optional<double> value = detail::checked_regression("r2", prediction, target).r2;
  if (!value) detail::fail("r2: expected at least two rows, found one");
  return *value;
}

}  // namespace tautnn::inline TAUTNN_TARGET
