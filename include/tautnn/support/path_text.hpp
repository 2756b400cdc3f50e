// Paths in messages.
#pragma once

#include <filesystem>
#include <string>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The path as UTF-8. On Windows, `path.string()` throws for a name outside the ANSI code page.
inline std::string path_text(const std::filesystem::path& path) {
  const std::u8string characters = path.u8string();
  return {characters.begin(), characters.end()};
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
