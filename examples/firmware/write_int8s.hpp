// Writes test data as C++, for the device to compare its results with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <span>

/// Defines `name` as an array of rows, each of `width` values.
inline void write_int8s(std::ostream& out, const char* name, std::span<const std::int8_t> values,
                        std::size_t width) {
  out << "inline constexpr std::array<std::array<std::int8_t, " << width << ">, "
      << values.size() / width << "> " << name << "{";
  for (const std::int8_t value : values) out << +value << ", ";
  out << "};\n";
}
