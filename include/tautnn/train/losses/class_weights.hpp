// A weight for each class or label, as an option of a loss.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <type_traits>

#include "tautnn/math/lanes.hpp"

namespace tautnn {

/// One number for all classes, a list such as `{1, 4}`, or a container with an element for each. Up
/// to `copied` weights are copied. More stay in the container, which must then outlive the option.
class ClassWeights {
 public:
  static constexpr std::size_t copied = 16;

  TAUTNN_INLINE constexpr ClassWeights(double for_all = 1) : values_{for_all} {}

  TAUTNN_INLINE constexpr ClassWeights(std::initializer_list<double> list)
      : size_(list.size()), each_(true) {
    copy(list.begin());
  }

  template <class Container>
    requires requires(Container weights) {
      static_cast<double>(*weights.data()) + static_cast<double>(weights.size());
    }
  TAUTNN_INLINE constexpr ClassWeights(Container&& weights) : size_(weights.size()), each_(true) {
    using Kept = std::remove_reference_t<Container>;
    copy(weights.begin());
    if constexpr (std::is_lvalue_reference_v<Container>) {
      if (size_ <= copied) return;
      container_ = &weights;
      read_ = [](const void* kept, std::size_t i) {
        return static_cast<double>(
            *(static_cast<const Kept*>(kept)->begin() + static_cast<std::ptrdiff_t>(i)));
      };
    }
  }

  /// The weight of class `index`.
  TAUTNN_INLINE constexpr double operator()(std::size_t index) const {
    return size_ > copied ? read_(container_, index) : values_[each_ ? index : 0];
  }

  /// What is wrong with these weights for `classes` classes, as a Misuse format, or nullptr.
  TAUTNN_INLINE constexpr const char* problem(std::size_t classes) const {
    if (each_ && size_ != classes)
      return "%s: expected %.0f weights, one for each column of the predictions";
    if (size_ > copied && container_ == nullptr)
      return "%s: keep over 16 weights in a named container, not a temporary";
    for (std::size_t i = 0; i < size_; ++i) {
      if (!math::is_finite((*this)(i)) || (*this)(i) < 0)
        return "%s: weights must be finite and not negative";
    }
    return nullptr;
  }

 private:
  template <class Iterator>
  TAUTNN_INLINE constexpr void copy(Iterator from) {
    for (std::size_t i = 0; i < size_ && i < copied; ++i, ++from)
      values_[i] = static_cast<double>(*from);
  }

  double values_[copied] = {};
  std::size_t size_ = 1;
  bool each_ = false;
  const void* container_ = nullptr;
  double (*read_)(const void*, std::size_t) = nullptr;
};

}  // namespace tautnn
