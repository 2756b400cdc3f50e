// std::from_chars for a double, which libc++, and so Xcode, does not have.
#pragma once

#include <cerrno>
#include <charconv>
#include <clocale>
#include <cstdlib>
#include <locale>
#include <string>
#include <system_error>

#if defined(_LIBCPP_VERSION) && __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

#if defined(_LIBCPP_VERSION)
/// libc++'s own streams are built on `strtod_l`, so it is there wherever libc++ is.
inline std::from_chars_result double_from_chars(const char* first, const char* last,
                                                double& value) {
  static const auto c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string text(first, last);
  // Unlike from_chars, strtod takes leading spaces, a plus sign and hexadecimal numbers.
  if (text[0] <= ' ' || text[0] == '+' || text.find_first_of("xX") != std::string::npos) {
    return {first, std::errc::invalid_argument};
  }
  char* end = nullptr;
  errno = 0;
  value = strtod_l(text.c_str(), &end, c_locale);
  if (end == text.c_str()) return {first, std::errc::invalid_argument};
  // It also counts subnormal numbers as out of range.
  const bool lost = errno == ERANGE && (value == 0 || value > 1 || value < -1);
  return {first + (end - text.c_str()), lost ? std::errc::result_out_of_range : std::errc{}};
}
#else
TAUTNN_INLINE std::from_chars_result double_from_chars(const char* first, const char* last,
                                                       double& value) {
  return std::from_chars(first, last, value);
}
#endif

}  // namespace tautnn::detail::inline TAUTNN_TARGET
