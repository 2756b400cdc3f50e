// The exception of hosted code.
#pragma once

#include <cstddef>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

#include "tautnn/support/portability.hpp"

namespace tautnn {

/// Thrown by batch calls, data and files. The message says where, what was expected and what was
/// found.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The parts as one string, with numbers spelled the same under every locale.
template <class... Parts>
TAUTNN_COLD std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

template <class... Parts>
[[noreturn]] TAUTNN_COLD void fail(const Parts&... parts) {
  throw Error(text(parts...));
}

/// Sizes as "[768, 8]".
template <class Sizes>
TAUTNN_COLD std::string shape_text(const Sizes& sizes) {
  std::string joined(1, '[');
  for (const auto size : sizes)
    joined.append(joined.size() > 1 ? ", " : "").append(std::to_string(size));
  return joined.append(1, ']');
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
