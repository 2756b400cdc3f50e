// A mistake of the program under test, or something that the emulator does not model.
#pragma once

#include <cstdint>
#include <sstream>
#include <string>

namespace emulator {

/// Gains context on its way up, and ends the program before it leaves the emulator.
struct Fault {
  std::string message;
};

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

inline std::string hex(std::uint64_t value) { return text("0x", std::hex, value); }

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Fault{text(parts...)};
}

}  // namespace emulator
