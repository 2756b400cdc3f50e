// A kernel's printf.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace emulator {

/// Reads a little-endian number of `size` bytes from the thread's memory.
using ReadNumber = std::function<std::uint64_t(std::uint64_t address, std::size_t size)>;

/// The text of PTX's `vprintf(format, arguments)`. The arguments lie as in a struct.
std::string formatted(std::uint64_t format, std::uint64_t arguments, const ReadNumber& read);

}  // namespace emulator
