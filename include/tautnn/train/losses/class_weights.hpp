// A weight for each class or label, as an option of a loss.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

#include "tautnn/math/lanes.hpp"

namespace tautnn {

/// One number for all classes, a list such as `{1, 4}`, or a container with an element for each.
/// It keeps a copy: of up to `in_place` weights in itself, and of more on the heap.
///
/// Code without a heap gives a longer list as a `std::span`, which is only viewed. Where there is
/// an operating system, a copy of the option, as `with` makes, has the values again.
class ClassWeights {
  // These come first, because clang evaluates a member template only if it is defined above its
  // use.
  template <class T>
  TAUTNN_INLINE constexpr void view(const T* values, std::size_t size) {
    size_ = size;
    many_ = values;
    read_ = [](const void* many, std::size_t i) {
      return static_cast<double>(static_cast<const T*>(many)[i]);
    };
  }

  /// Takes `weight(0)` to `weight(size - 1)`, in that order.
  template <class Weight>
  TAUTNN_INLINE constexpr void copy(std::size_t size, const Weight& weight) {
    if (size <= in_place) {
      for (std::size_t i = 0; i < size; ++i) few_[i] = weight(i);
    } else {
#if TAUTNN_HAS_OPERATING_SYSTEM
      auto* const values = new double[size];
      for (std::size_t i = 0; i < size; ++i) values[i] = weight(i);
      delete[] std::exchange(owned_, values);
      view(values, size);
#endif
    }
    size_ = size;
  }

  template <class Iterator>
  TAUTNN_INLINE constexpr void copy_from(Iterator next, std::size_t size) {
    copy(size, [&](std::size_t) TAUTNN_LAMBDA { return static_cast<double>(*next++); });
  }

 public:
  static constexpr std::size_t in_place = 16;

  TAUTNN_INLINE constexpr ClassWeights(double for_all = 1) : few_{for_all} {}

  TAUTNN_INLINE constexpr ClassWeights(std::initializer_list<double> list) : each_(true) {
    copy_from(list.begin(), list.size());
  }

  template <class Container>
    requires requires(const Container& weights) {
      static_cast<double>(*weights.data()) + static_cast<double>(weights.size());
    }
  TAUTNN_INLINE constexpr ClassWeights(const Container& weights) : each_(true) {
    // A constant cannot keep heap memory, and compilers do not let its pointers dangle.
    if (TAUTNN_IS_CONSTANT_EVALUATED() && weights.size() > in_place) {
      view(weights.data(), weights.size());
    } else {
      copy_from(weights.begin(), weights.size());
    }
  }

  template <class T, std::size_t Extent>
  TAUTNN_INLINE constexpr ClassWeights(std::span<T, Extent> weights) : each_(true) {
    if (weights.size() <= in_place) {
      copy_from(weights.begin(), weights.size());
    } else {
      view(weights.data(), weights.size());
    }
  }

#if TAUTNN_HAS_OPERATING_SYSTEM
  // Firmware does without these: a destructor would make every static loss register itself.
  TAUTNN_INLINE constexpr ClassWeights(const ClassWeights& other) { *this = other; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): `copy` reads all before it frees any.
  TAUTNN_INLINE constexpr ClassWeights& operator=(const ClassWeights& other) {
    each_ = other.each_;
    if (TAUTNN_IS_CONSTANT_EVALUATED() && other.size_ > in_place) {
      size_ = other.size_;
      many_ = other.many_;
      read_ = other.read_;
    } else {
      copy(other.size_, other);
    }
    return *this;
  }
  TAUTNN_INLINE constexpr ~ClassWeights() { delete[] owned_; }
#endif

  /// The weight of class `index`.
  TAUTNN_INLINE constexpr double operator()(std::size_t index) const {
    return size_ > in_place ? read_(many_, index) : few_[each_ ? index : 0];
  }

  /// What is wrong with these weights for `classes` classes, as a Misuse format, or nullptr.
  TAUTNN_INLINE constexpr const char* problem(std::size_t classes) const {
    if (each_ && size_ != classes)
      return "%s: expected %.0f weights, one for each column of the predictions";
    if (size_ > in_place && many_ == nullptr)
      return "%s: without an operating system, give over 16 weights as a std::span";
    for (std::size_t i = 0; i < size_; ++i) {
      if (!math::is_finite((*this)(i)) || (*this)(i) < 0)
        return "%s: weights must be finite and not negative";
    }
    return nullptr;
  }

 private:
  double few_[in_place] = {};
  std::size_t size_ = 1;
  bool each_ = false;
  const void* many_ = nullptr;
  double (*read_)(const void*, std::size_t) = nullptr;
#if TAUTNN_HAS_OPERATING_SYSTEM
  double* owned_ = nullptr;
#endif
};

}  // namespace tautnn
