// The exception of hosted code.
#pragma once

#include <cstddef>
#include <initializer_list>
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

/// Anything that prints. Messages erase their parts' types, or each would be compiled on its own.
struct Printable {
  const void* object;
  void (*print)(std::ostream&, const void*);

  TAUTNN_INLINE Printable(const char* characters) : object(characters), print(print_characters) {}

  template <class T>
  TAUTNN_INLINE Printable(const T& value) : object(&value), print(print_object<T>) {}

  static void print_characters(std::ostream& out, const void* object) {
    out << static_cast<const char*>(object);
  }

  template <class T>
  static void print_object(std::ostream& out, const void* object) {
    out << *static_cast<const T*>(object);
  }
};

TAUTNN_COLD inline std::string join_parts(std::initializer_list<Printable> parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (const Printable& part : parts) part.print(out, part.object);
  return out.str();
}

[[noreturn]] TAUTNN_COLD inline void throw_joined(std::initializer_list<Printable> parts) {
  throw Error(join_parts(parts));
}

/// The parts as one string, with numbers spelled the same under every locale.
template <class... Parts>
TAUTNN_INLINE std::string text(const Parts&... parts) {
  return join_parts({Printable(parts)...});
}

template <class... Parts>
[[noreturn]] TAUTNN_INLINE void fail(const Parts&... parts) {
  throw_joined({Printable(parts)...});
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
