// A copy of any xtensor expression as rows of doubles, so that metrics and plots need no templates.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tautnn/math/lanes.hpp"
#include "tautnn/report/spelling.hpp"
#include "tautnn/support/error.hpp"
#include "tautnn/support/xtensor.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A parameter of this type takes any expression of shape [n] or [n, k]; [n] counts as [n, 1].
/// In the checks, `where` names the caller and `role` the argument.
class Samples {
 public:
  template <Expression E>
  Samples(const E& source) : single_precision_(std::is_same_v<typename E::value_type, float>) {
    for (const auto extent : source.shape()) shape_.push_back(static_cast<std::size_t>(extent));
    values_.resize(static_cast<std::size_t>(source.size()));
    if (values_.empty()) return;
    auto next = source.template cbegin<xt::layout_type::row_major>();
    for (double& value : values_) {
      value = static_cast<double>(*next);
      ++next;
    }
  }

  std::size_t rows() const { return shape_[0]; }
  std::size_t columns() const { return shape_.size() == 2 ? shape_[1] : 1; }
  std::string shape() const { return shape_text(shape_); }
  bool single_precision() const { return single_precision_; }
  std::span<const double> all() const { return values_; }
  std::span<const double> row(std::size_t r) const {
    return all().subspan(r * columns(), columns());
  }
  double operator()(std::size_t r, std::size_t c) const { return values_[r * columns() + c]; }

  std::vector<double> column(std::size_t c) const {
    std::vector<double> values(rows());
    for (std::size_t r = 0; r < values.size(); ++r) values[r] = (*this)(r, c);
    return values;
  }

  /// Comes before any other use: there must be one or two axes, some values, and all finite.
  void check(std::string_view where, std::string_view role) const {
    if (shape_.empty() || shape_.size() > 2 || values_.empty()) {
      fail(where, ": expected the ", role, " to have shape [n] or [n, k] and not be empty, found ",
           shape());
    }
    require(where, role, "a finite number", [](const double& x) { return math::is_finite(x); });
  }

  /// Throws for the first value that `accepts` turns down.
  template <class Accepts>
  void require(std::string_view where, std::string_view role, std::string_view expected,
               const Accepts& accepts, std::string_view advice = "") const {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (accepts(values_[i])) continue;
      const Digits found =
          single_precision_ ? Digits(static_cast<float>(values_[i])) : Digits(values_[i]);
      fail(where, ": row ", i / columns(), columns() > 1 ? text(", column ", i % columns()) : "",
           " of the ", role, ": expected ", expected, ", found ", found.view(), advice);
    }
  }

  /// Whether every value is a whole number in [0, classes).
  bool holds_classes(std::size_t classes) const {
    for (const double value : values_) {
      if (!math::is_finite(value) || !is_class(value, classes)) return false;
    }
    return true;
  }

  /// Every value, in row-major order, as a class index below `classes`.
  std::vector<std::size_t> class_indices(std::string_view where, std::string_view role,
                                         std::size_t classes, std::string_view advice = "") const {
    require(
        where, role, classes == 2 ? "0 or 1" : text("a class index from 0 to ", classes - 1),
        [&](double value) { return is_class(value, classes); }, advice);
    std::vector<std::size_t> indices(values_.size());
    for (std::size_t i = 0; i < indices.size(); ++i) {
      indices[i] = static_cast<std::size_t>(values_[i]);
    }
    return indices;
  }

 private:
  static bool is_class(double value, std::size_t classes) {
    return value >= 0 && value < static_cast<double>(classes) && value == std::floor(value);
  }

  std::vector<std::size_t> shape_;
  std::vector<double> values_;
  bool single_precision_;
};

/// Checks a prediction and a target that must agree value for value.
inline void check_same_shape(std::string_view where, const Samples& prediction,
                             const Samples& target) {
  prediction.check(where, "prediction");
  target.check(where, "target");
  if (prediction.rows() != target.rows() || prediction.columns() != target.columns()) {
    fail(where, ": expected a prediction and a target of the same shape, found ",
         prediction.shape(), " and ", target.shape());
  }
}

/// `names` if there is one for each of the `count` things; numbers after `prefix` if there are
/// none.
inline std::vector<std::string> names_or_numbers(std::string_view where,
                                                 std::vector<std::string> names, std::size_t count,
                                                 std::string_view things,
                                                 const std::string& prefix = "") {
  if (!names.empty() && names.size() != count) {
    fail(where, ": expected a name for each of ", count, " ", things, ", found ", names.size());
  }
  for (std::size_t i = names.size(); i < count; ++i) names.push_back(prefix + std::to_string(i));
  return names;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
