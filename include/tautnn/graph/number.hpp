// A decimal number as a template argument, for compilers that do not take a double there.
#pragma once

#include <cstdint>

#include "tautnn/support/portability.hpp"

namespace tautnn {

/// What `Dropout<0.3>` holds its argument in.
struct Number {
  enum class Bits : std::uint64_t {};
  Bits bits;

  TAUTNN_FN Number(double number) : bits(TAUTNN_BIT_CAST(Bits, number)) {}
  // nvcc spells the argument this way in the host code that it generates.
  TAUTNN_FN Number(Bits number) : bits(number) {}

  TAUTNN_FN double value() const { return TAUTNN_BIT_CAST(double, Bits{bits}); }
};

}  // namespace tautnn
