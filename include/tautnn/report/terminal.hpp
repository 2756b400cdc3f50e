// Asks the platform whether a stream is a terminal, and how wide.
#pragma once

#include <cstddef>
#include <iostream>

#if defined(_WIN32)
#include <io.h>
#else
#include <sys/ioctl.h>
#include <unistd.h>
#endif

#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The width of the terminal behind `out`, or 0 if there is none.
inline std::size_t terminal_columns(const std::ostream& out) {
  constexpr std::size_t usual = 80;
  if (&out != &std::cout && &out != &std::cerr && &out != &std::clog) return 0;
  const int descriptor = &out == &std::cout ? 1 : 2;
#if defined(_WIN32)
  // The true width would bring <windows.h> into every user's program.
  return _isatty(descriptor) != 0 ? usual : 0;
#else
  if (::isatty(descriptor) == 0) return 0;
  winsize size{};
  return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual;
#endif
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
