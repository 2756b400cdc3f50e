// What an optimizer's `factors` is told about the step.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A power whose exponent usually goes up by one. The result depends on the arguments alone, so a
/// resumed run gets the same bits.
class RisingPower {
 public:
  /// `base` is in [0, 1).
  TAUTNN_FN double operator()(double base, std::uint64_t exponent) {
    const std::uint64_t start = exponent - exponent % stretch;
    if (base != base_ || exponent_ < start || exponent_ > exponent) {
      *this = {};
      base_ = base;
      for (std::uint64_t rest = start; rest > 0; rest /= 2, base *= base)
        power_ *= rest % 2 == 1 ? base : 1;
      exponent_ = start;
    }
    for (; exponent_ < exponent; ++exponent_) power_ *= base_;
    return power_;
  }

 private:
  /// Every so many steps it starts afresh, by squaring.
  static constexpr std::uint64_t stretch = 64;
  double base_ = 0, power_ = 1;
  std::uint64_t exponent_ = 0;
};

/// Converts to the step's number, which counts from 1.
struct StepNumber {
  std::uint64_t number;
  RisingPower* powers;

  TAUTNN_FN operator std::uint64_t() const { return number; }

  /// `rate` to the power of the number. `which` is the state slot that decays at that rate.
  TAUTNN_FN double power_of(double rate, std::size_t which) const {
    return powers[which](rate, number);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
