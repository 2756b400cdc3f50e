// The namespace `native`: the int8 operations of the processor that this file is compiled for.
#pragma once

#include "tautnn/engines/int8/instructions/portable.hpp"

#if defined(TAUTNN_INT8_HELIUM)
#include "tautnn/engines/int8/instructions/helium.hpp"
#elif defined(TAUTNN_INT8_NEON)
#include "tautnn/engines/int8/instructions/neon.hpp"
#elif defined(TAUTNN_INT8_DSP)
#include "tautnn/engines/int8/instructions/dsp.hpp"
#elif defined(TAUTNN_INT8_VNNI)
#include "tautnn/engines/int8/instructions/avx512.hpp"
#elif defined(TAUTNN_INT8_AVX2)
#include "tautnn/engines/int8/instructions/avx2.hpp"
#elif defined(TAUTNN_INT8_SSE2)
#include "tautnn/engines/int8/instructions/sse2.hpp"
#else
namespace tautnn::detail::inline TAUTNN_TARGET::int8 {
namespace native = portable;
}
#endif

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// `to` may overlap `from`, if it starts before it.
TAUTNN_INLINE void copy(Byte* to, const Byte* from, std::size_t size) {
  portable::copy_bytes<native::Lanes>(to, from, size);
}

TAUTNN_INLINE void fill(Byte* to, Byte value, std::size_t size) {
  portable::fill_bytes<native::Lanes>(to, value, size);
}

/// Kernels only saturate. A converter fits a value's range to its ReLU, so that is seldom too
/// little.
TAUTNN_NOINLINE inline void clamp_all(Byte* y, std::size_t size, Clamp clamp) {
  if (clamp.only_saturates()) return;
  const auto low = static_cast<Byte>(clamp.low), high = static_cast<Byte>(clamp.high);
  const auto limit = [&](std::size_t i) TAUTNN_LAMBDA {
    y[i] = y[i] < low ? low : y[i] > high ? high : y[i];
  };
  // Compilers vectorise the loop whose length they know.
  for (constexpr std::size_t run = 32; size >= run; size -= run, y += run) {
    for (std::size_t i = 0; i < run; ++i) limit(i);
  }
  for (std::size_t i = 0; i < size; ++i) limit(i);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
