// Subnormal numbers are a hundred times slower on some processors, and decaying state reaches them.
#pragma once

#include <cstdint>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Treats subnormal numbers as zero on this thread while it lives, then restores the caller's mode.
class FlushSubnormals {
 public:
#ifdef TAUTNN_FLUSH_BITS
  FlushSubnormals() noexcept {
    TAUTNN_GET_FLOAT_MODE(before_);
    if (changes()) TAUTNN_SET_FLOAT_MODE(before_ | TAUTNN_FLUSH_BITS);
  }
  ~FlushSubnormals() {
    if (changes()) TAUTNN_SET_FLOAT_MODE(before_);
  }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  bool changes() const { return (before_ & TAUTNN_FLUSH_BITS) != TAUTNN_FLUSH_BITS; }

  std::uint64_t before_ = 0;
#endif
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
