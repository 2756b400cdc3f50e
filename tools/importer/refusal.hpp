// How the importer refuses a file, and the limits beyond which it does.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "tautnn/support/error.hpp"

namespace tautnn::importer {

using detail::fail;
using detail::shape_text;
using detail::text;

namespace limits {

inline constexpr std::size_t file_bytes = std::size_t{1} << 27;
inline constexpr std::size_t file_nodes = 50'000;
/// Of one constant, and of one axis of any value.
inline constexpr std::size_t constant_size = std::size_t{1} << 24;
inline constexpr std::size_t value_size = std::size_t{1} << 28;
inline constexpr std::size_t rank = 12;
/// Of the network that is written. Compilers slow down beyond these.
inline constexpr std::size_t weights = 10'000'000, calls = 1'000, ports = 128,
                             listed_indices = 4'096;
/// For reading and converting. The compiler that lays out the weights is not under them.
inline constexpr std::size_t memory_bytes = std::size_t{1} << 31, seconds = 10;

}  // namespace limits

/// A name from a file, in quotes, as a terminal and a comment can both take it.
inline std::string in_quotes(std::string_view name) {
  constexpr std::size_t most = 80;
  std::string shown{name.substr(0, most)};
  std::replace_if(
      shown.begin(), shown.end(),
      [](char c) { return c < ' ' || c > '~' || c == '\\' || c == '?'; }, '_');
  return text('"', shown, name.size() > most ? "...\"" : "\"");
}

/// The parts, with `separator` between them.
template <class Parts>
std::string joined_text(const Parts& parts, std::string_view separator = ", ") {
  std::string all;
  for (const auto& part : parts) all.append(all.empty() ? "" : separator).append(text(part));
  return all;
}

}  // namespace tautnn::importer
