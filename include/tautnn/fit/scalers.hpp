// Fitting a network's scaling layers to training data.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include "tautnn/data/dataset.hpp"
#include "tautnn/data/rounding.hpp"
#include "tautnn/fit/same_names.hpp"
#include "tautnn/infer/model.hpp"
#include "tautnn/layers/impute.hpp"
#include "tautnn/layers/scaling.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Whole numbers are exact, and are measured as doubles.
template <class T>
inline constexpr double epsilon_of =
    std::numeric_limits<std::conditional_t<std::is_same_v<T, float>, float, double>>::epsilon();

inline constexpr const char* impute_advice = "; for missing inputs, start the network with Impute";

struct ColumnScale {
  double offset = 0, scale = 1;
};

/// The test of scikit-learn's StandardScaler, which allows for the rounding of a sum of `rows`
/// doubles. Its MinMaxScaler has a fixed limit, which would take small numbers for constant.
inline bool is_constant(ColumnScale found, std::size_t rows, Spread spread) {
  return spread == Spread::deviation &&
         found.scale <= static_cast<double>(rows) * math::abs(found.offset) * epsilon_of<double>;
}

/// The mean and deviation, or minimum and range, of one of `width` columns, for a model that
/// computes in `T`. As in scikit-learn, the deviation is the population's, and a constant column
/// gets scale 1.
template <class T, class Data>
ColumnScale measure_column(std::span<const Data> values, std::size_t width, std::size_t column,
                           Spread spread) {
  // Sums are taken about the first value, so those of a constant column are exactly zero.
  const auto first = static_cast<double>(values[column]);
  const std::size_t rows = values.size() / width;
  double low = first, high = first, sum = 0, squares = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const auto value = static_cast<double>(values[row * width + column]);
    if (!math::is_finite(value))
      fail("fit_scalers: row ", row, ", column ", column, " is not finite",
           math::is_nan(value) ? impute_advice : "");
    low = std::min(low, value);
    high = std::max(high, value);
    sum += value - first;
  }
  const double mean = first + sum / static_cast<double>(rows);
  for (std::size_t row = 0; row < rows; ++row)
    squares += math::square(static_cast<double>(values[row * width + column]) - mean);
  const ColumnScale found =
      spread == Spread::range ? ColumnScale{low, high - low}
                              : ColumnScale{mean, math::sqrt(squares / static_cast<double>(rows))};
  constexpr double smallest_scale = double{std::numeric_limits<T>::min()} / epsilon_of<T>;
  if (is_constant(found, rows, spread) || found.scale < smallest_scale) return {found.offset};
  // Values a few roundings apart, in the data's type or the model's, may be one value computed in
  // two ways. Scaling must not magnify that.
  const double rounding = std::max(epsilon_of<Data>, epsilon_of<T>) * math::abs(found.offset);
  return {found.offset, high - low <= 4 * rounding ? std::max(found.scale, 1.0) : found.scale};
}

/// What fills the gaps among `values`, or 0 if there are only gaps. Of the most frequent, it is the
/// least, as in scikit-learn's SimpleImputer.
inline double typical_value(std::vector<double> values, Imputation strategy) {
  if (values.empty()) return 0;
  if (strategy == Imputation::mean) {
    double sum = 0;
    for (const double value : values) sum += value - values[0];
    return values[0] + sum / static_cast<double>(values.size());
  }
  std::sort(values.begin(), values.end());
  if (strategy == Imputation::median)
    return values[(values.size() - 1) / 2] / 2 + values[values.size() / 2] / 2;
  std::size_t best = 0, longest = 0;
  for (std::size_t first = 0, end = 0; first < values.size(); first = end) {
    while (end < values.size() && values[end] == values[first]) ++end;
    if (end - first > longest) best = first;
    longest = std::max(longest, end - first);
  }
  return values[best];
}

/// Which of `width` columns hold indices of categories. They must stay whole numbers.
inline std::vector<bool> index_columns(const Encoding& encoding, std::size_t width) {
  std::vector<bool> holds_indices;
  for (const EncodedColumn& column : encoding.features)
    holds_indices.insert(holds_indices.end(), column.width(), column.kind == ColumnKind::index);
  if (holds_indices.size() > width) holds_indices.clear();
  holds_indices.resize(width);
  return holds_indices;
}

template <class L, class Samples>
void expect_width(const Samples& samples, const char* what) {
  if (samples.size() > 0 && samples.shape().back() == L::Input::size) return;
  fail("fit_scalers: ", L::label().characters, " expects rows of ", L::Input::size,
       " columns, but the ", what, " have shape ", shape_text(samples.shape()));
}

template <class Net, std::size_t Step>
inline constexpr std::size_t first_tensor_of =
    layout<Net>.layers[plan<Net>.steps[Step].member].first_tensor;

/// Gives the samples with their gaps filled.
template <std::size_t Step, class Net, class T, class Backend, class Samples>
Samples fit_imputer(Model<Net, T, Backend>& model, Samples samples, const Encoding& encoding) {
  using L = typename CallAt<Net, Step>::Layer;
  constexpr std::size_t width = L::Input::size;
  expect_width<L>(samples, "inputs");
  const std::vector<bool> holds_indices = index_columns(encoding, width);
  std::vector<std::vector<double>> present(width);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto value = static_cast<double>(samples.data()[i]);
    if (math::is_finite(value)) {
      present[i % width].push_back(value);
    } else if (!math::is_nan(value)) {
      fail("fit_scalers: row ", i / width, ", column ", i % width, " is not finite");
    }
  }
  std::vector<T> fill(width);
  for (std::size_t column = 0; column < width; ++column) {
    const Imputation strategy = holds_indices[column] ? Imputation::most_frequent : L::strategy;
    fill[column] = static_cast<T>(typical_value(std::move(present[column]), strategy));
  }
  model.set(tensor_keys<Net>[first_tensor_of<Net, Step>].view(), std::span<const T>{fill});
  for (std::size_t i = 0; i < samples.size(); ++i) {
    auto& value = samples.data()[i];
    if (math::is_nan(static_cast<double>(value)))
      value = static_cast<typename Samples::value_type>(fill[i % width]);
  }
  return samples;
}

template <std::size_t Step, class Net, class T, class Backend, class Samples>
void fit_scaler(Model<Net, T, Backend>& model, const Samples& samples, const Encoding& encoding,
                const char* what) {
  using L = typename CallAt<Net, Step>::Layer;
  constexpr std::size_t width = L::Input::size, first = first_tensor_of<Net, Step>;
  expect_width<L>(samples, what);
  expect_room_in<T>(samples, width, "fit_scalers", what);
  const std::vector<bool> holds_indices = index_columns(encoding, width);
  std::vector<T> offsets(width), scales(width);
  for (std::size_t column = 0; column < width; ++column) {
    ColumnScale found =
        measure_column<T>(std::span{samples.data(), samples.size()}, width, column, L::spread);
    if (holds_indices[column]) found = {};
    offsets[column] = static_cast<T>(found.offset);
    scales[column] = static_cast<T>(found.scale);
    if (!math::is_finite(offsets[column]) || !math::is_finite(scales[column]))
      fail("fit_scalers: the values of column ", column, " are too large");
  }
  model.set(tensor_keys<Net>[first].view(), std::span<const T>{offsets});
  model.set(tensor_keys<Net>[first + 1].view(), std::span<const T>{scales});
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Fits `Impute`, `Standardize` and `MinMax` to the inputs of `training`, and the inverse scalers
/// to its targets. Pass the training split only, so that nothing of the test data leaks into the
/// model.
template <class Net, class T, class Backend, class U, std::size_t InputRank, std::size_t TargetRank>
void fit_scalers(Model<Net, T, Backend>& model,
                 const BasicDataset<U, InputRank, TargetRank>& training) {
  const Metadata kept = detail::io::names_kept_by(model);
  detail::expect_model_names("fit_scalers", "data", kept, detail::names_of(training));
  Model<Net, T, Backend> fitted = model;  // An error leaves `model` as it was.
  Tensor<U, InputRank> imputed;
  detail::unroll<detail::is_sound<Net> ? detail::plan<Net>.size : 0>([&](auto i) {
    using L = typename detail::CallAt<Net, i>::Layer;
    constexpr std::size_t operand = detail::plan<Net>.steps[i].operands[0];
    constexpr bool is_first = operand == detail::plan<Net>.taken[0];
    if constexpr (detail::IsImputer<L>) {
      static_assert(is_first, "tautnn: Impute must come first");
      imputed = detail::fit_imputer<i>(fitted, training.x, training.encoding);
    } else if constexpr (detail::IsScaler<L> && !detail::plan<Net>.steps[i].inner) {
      if constexpr (L::inverse) {
        static_assert(detail::plan<Net>.returned[0] == i,
                      "tautnn: an inverse scaling layer must come last");
        detail::fit_scaler<i>(fitted, training.y, {}, "targets");
      } else {
        static_assert(is_first || detail::IsImputer<typename detail::CallAt<Net, operand>::Layer>,
                      "tautnn: a scaling layer must come first, or straight after Impute");
        detail::fit_scaler<i>(fitted, is_first ? training.x : imputed, training.encoding, "inputs");
      }
    }
  });
  model = fitted;
  detail::io::keep_names_in(model, detail::io::names_after_fitting(training, kept));
}

}  // namespace tautnn::inline TAUTNN_TARGET
