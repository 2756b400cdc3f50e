// How calls on arrays and spans, which never throw, report a mistake.
#pragma once

#include <cstddef>
#include <cstdio>
#include <cstdlib>

#include "tautnn/support/portability.hpp"

namespace tautnn {

/// A mistake found at run time. Its numbers are kept apart from its words, so that firmware need
/// not link a formatter.
struct Misuse {
  /// A printf format that takes `subject` and then up to four of `numbers`.
  const char* format = "%s";
  /// The call, layer or key that the mistake concerns.
  const char* subject = "";
  double numbers[4] = {};

  /// Writes the whole message to `buffer`, as snprintf does.
  TAUTNN_INLINE void describe(char* buffer, std::size_t size) const {
    std::snprintf(buffer, size, format, subject, numbers[0], numbers[1], numbers[2], numbers[3]);
  }
};

using MisuseHandler = void (*)(const Misuse&);

namespace detail {

// One for the whole program, whatever the SIMD flags of its files.
inline constinit MisuseHandler misuse_handler = nullptr;

/// Throws tautnn::Error. It is set when any file of the program includes the hosted header.
inline constinit MisuseHandler throwing_reporter = nullptr;

}  // namespace detail

/// Replaces the handler, and returns the one before. The default, `nullptr`, prints the message
/// where there is an operating system, and aborts. If a handler returns, the call that was misused
/// does nothing. Set it before other threads use the library.
TAUTNN_INLINE MisuseHandler set_misuse_handler(MisuseHandler handler) noexcept {
  const MisuseHandler before = detail::misuse_handler;
  detail::misuse_handler = handler;
  return before;
}

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

TAUTNN_COLD TAUTNN_HOST_DEVICE inline void call_misuse_handler(const Misuse& misuse) noexcept {
#if defined(__CUDA_ARCH__)
  const double* const numbers = misuse.numbers;
  printf(misuse.format, misuse.subject, numbers[0], numbers[1], numbers[2], numbers[3]);
  printf(" (tautnn, in a kernel)\n");
  TAUTNN_TRAP();
#else
  if (misuse_handler != nullptr) return misuse_handler(misuse);
#if TAUTNN_HAS_OPERATING_SYSTEM
  char message[512];
  misuse.describe(message, sizeof message);
  std::fprintf(stderr, "tautnn: %s\n", message);
  std::abort();
#else
  TAUTNN_TRAP();  // newlib's abort() links malloc.
#endif
#endif
}

/// For calls that take neither an xtensor nor a span: they throw in a hosted program.
TAUTNN_INLINE MisuseHandler default_reporter() noexcept {
  return throwing_reporter != nullptr ? throwing_reporter : call_misuse_handler;
}

template <class... Numbers>
TAUTNN_FN Misuse misuse(const char* format, const char* subject, Numbers... numbers) {
  return {format, subject, {static_cast<double>(numbers)...}};
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
