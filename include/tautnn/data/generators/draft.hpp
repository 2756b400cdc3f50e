// What the generators share: a sequence of random draws, and a data set under construction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "tautnn/data/batches.hpp"
#include "tautnn/data/dataset.hpp"
#include "tautnn/math/random.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::generators {

/// Takes the draws of a `Random` one after another.
class Draws {
 public:
  explicit Draws(Seed seed) : random_(Random{seed}.fork(generator_stream)) {}

  double uniform() { return random_.uniform(position_++); }
  double symmetric(double bound) { return random_.symmetric(position_++, bound); }
  double normal(double deviation = 1) { return random_.normal(position_++, deviation); }
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(random_.below(position_++, count));
  }

  /// 0 to `count - 1`, in random order if `shuffle` is set.
  std::vector<std::size_t> order(std::size_t count, bool shuffle) {
    std::vector<std::size_t> indices(count);
    std::iota(indices.begin(), indices.end(), std::size_t{0});
    if (shuffle) fill_permutation(indices, random_.fork(position_++));
    return indices;
  }

 private:
  Random random_;
  std::uint64_t position_ = 0;
};

/// Zeros at first. It is not a tensor, so that a program pays for compiling only what it calls.
struct Matrix {
  Matrix(std::size_t row_count, std::size_t column_count) : rows(row_count), columns(column_count) {
    if (columns != 0 && rows > values.max_size() / columns) {
      fail("cannot generate a table of ", rows, " by ", columns, " values: it is too large");
    }
    values.resize(rows * columns);
  }

  double& operator()(std::size_t row, std::size_t column) { return values[row * columns + column]; }
  double operator()(std::size_t row, std::size_t column) const {
    return values[row * columns + column];
  }
  std::span<double> row(std::size_t index) { return {values.data() + index * columns, columns}; }

  std::size_t rows;
  std::size_t columns;
  std::vector<double> values;
};

/// Adds `in` times `weights` to `out`.
inline void add_product(std::span<const double> in, const Matrix& weights, std::span<double> out) {
  for (std::size_t i = 0; i < weights.rows; ++i) {
    for (std::size_t j = 0; j < weights.columns; ++j) out[j] += in[i] * weights(i, j);
  }
}

struct Draft {
  Matrix x;
  Matrix y;
  /// The order in which the data set has the rows, and the columns of `x`.
  std::vector<std::size_t> row_order;
  std::vector<std::size_t> feature_order;
};

template <class T>
BasicDataset<T> to_dataset(const Draft& draft) {
  BasicDataset<T> data;
  data.x.resize({draft.x.rows, draft.x.columns});
  data.y.resize({draft.y.rows, draft.y.columns});
  T* x = data.x.data();
  T* y = data.y.data();
  for (const std::size_t row : draft.row_order) {
    for (const std::size_t column : draft.feature_order)
      *x++ = static_cast<T>(draft.x(row, column));
    for (std::size_t column = 0; column < draft.y.columns; ++column) {
      *y++ = static_cast<T>(draft.y(row, column));
    }
  }
  return data;
}

/// Checks the options of one generator.
struct OptionCheck {
  std::string_view generator;

  void positive(std::string_view name, std::size_t count) const {
    if (count == 0) fail(generator, ": expected ", name, " to be at least 1, found 0");
  }

  void finite(std::string_view name, double value) const {
    if (!math::is_finite(value)) fail(generator, ": expected a finite ", name, ", found ", value);
  }

  void not_negative(std::string_view name, double value) const {
    finite(name, value);
    if (value < 0) fail(generator, ": expected ", name, " to be at least 0, found ", value);
  }

  void share(std::string_view name, double value) const {
    not_negative(name, value);
    if (value > 1) fail(generator, ": expected ", name, " to be at most 1, found ", value);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::generators
