// Samples and their targets, held in memory.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tautnn/data/encoding.hpp"
#include "tautnn/data/labels.hpp"
#include "tautnn/data/samples.hpp"
#include "tautnn/support/error.hpp"
#include "tautnn/support/xtensor.hpp"

namespace tautnn {

/// A type with `size()` and an `operator[]` that gives a pair, tuple or struct of an input and a
/// target. Each is a number, a range of numbers or an xtensor expression; a target may be a string.
template <class Source>
concept SampleSource = !Expression<Source> && requires(Source& source, std::size_t index) {
  source.size();
  source[index];
};

/// Inputs `x` and targets `y`, with one sample per first index.
///
/// The type is the same under all SIMD flags, so that it can pass between any two files. That is
/// why its functions are always inlined.
template <class T = float, std::size_t InputRank = 2, std::size_t TargetRank = 2>
struct BasicDataset {
  Tensor<T, InputRank> x;
  /// Has no columns if the samples have no targets.
  Tensor<T, TargetRank> y;
  /// The names of the columns of `x` and `y`; empty if they have none.
  std::vector<std::string> feature_names;
  std::vector<std::string> target_names;
  /// The label that each class index in `y` stands for; empty unless labels were encoded.
  std::vector<std::string> class_names;
  /// How `read_csv` turned the file's columns into `x`.
  Encoding encoding;
  /// How many rows `read_csv` left out, and how many cells it filled in or kept as NaN.
  std::size_t dropped_rows = 0;
  std::size_t filled_values = 0;
  std::size_t missing_values = 0;

  BasicDataset() = default;

  /// Copies two xtensor expressions. One with a single axis becomes one column.
  template <Expression X, Expression Y>
  TAUTNN_INLINE BasicDataset(const X& inputs, const Y& targets)
      : x(detail::evaluate_samples<T, InputRank>(inputs, "x")),
        y(detail::evaluate_samples<T, TargetRank>(targets, "y")) {
    check();
  }

  /// Takes its targets and class names from `encode_labels`.
  template <Expression X>
  TAUTNN_INLINE BasicDataset(const X& inputs, const EncodedLabels& labels)
      : x(detail::evaluate_samples<T, InputRank>(inputs, "x")) {
    set_labels(labels);
    check();
  }

  /// Copies every sample of a user's type, asking for each once, in order.
  template <SampleSource Source>
  TAUTNN_INLINE explicit BasicDataset(Source&& source) {
    const auto count = static_cast<std::size_t>(source.size());
    std::vector<std::string> labels;
    for (std::size_t index = 0; index < count; ++index) {
      const auto& [input, target] = source[index];
      detail::store_sample(input, index, count, x, "x");
      if constexpr (std::is_convertible_v<decltype(target), std::string_view>) {
        labels.emplace_back(target);
      } else {
        detail::store_sample(target, index, count, y, "y");
      }
    }
    if (!labels.empty()) set_labels(encode_labels(labels));
  }

  /// The number of samples.
  TAUTNN_INLINE std::size_t size() const { return x.shape()[0]; }

  /// Throws unless `x` and `y` have the same number of samples.
  TAUTNN_INLINE void check() const {
    if (y.shape()[0] != size()) {
      detail::fail("Dataset: expected as many samples in y as in x, found the shapes ",
                   detail::shape_text(y.shape()), " and ", detail::shape_text(x.shape()));
    }
  }

 private:
  TAUTNN_INLINE void set_labels(const EncodedLabels& labels) {
    y.resize(detail::shape_of_rank<TargetRank>(std::array{labels.indices.size()}, "y"));
    detail::copy_values(labels.indices, y.data());
    class_names = labels.class_names;
  }
};

/// A table of floats: a row of `x` and a row of `y` for each sample.
using Dataset = BasicDataset<>;

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

/// A copy of the samples `rows`, in that order, with the same names.
template <class T, std::size_t InputRank, std::size_t TargetRank>
BasicDataset<T, InputRank, TargetRank> subset(const BasicDataset<T, InputRank, TargetRank>& data,
                                              std::span<const std::size_t> rows) {
  data.check();
  for (const std::size_t row : rows) {
    if (row >= data.size()) {
      detail::fail("subset: expected rows below ", data.size(), ", found ", row);
    }
  }
  BasicDataset<T, InputRank, TargetRank> part;
  part.x.resize(detail::shape_for(rows.size(), data.x));
  part.y.resize(detail::shape_for(rows.size(), data.y));
  detail::gather_samples(data.x, rows, part.x);
  detail::gather_samples(data.y, rows, part.y);
  part.feature_names = data.feature_names;
  part.target_names = data.target_names;
  part.class_names = data.class_names;
  part.encoding = data.encoding;
  part.dropped_rows = data.dropped_rows;  // The gaps that they left may be in this part.
  return part;
}

/// The same for a list: `subset(data, {2, 0})`.
template <class Data>
Data subset(const Data& data, std::initializer_list<std::size_t> rows) {
  return subset(data, std::span{rows.begin(), rows.size()});
}

}  // namespace tautnn::inline TAUTNN_TARGET
