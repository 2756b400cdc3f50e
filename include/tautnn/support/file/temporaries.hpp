// Names temporary files, and removes those that killed processes left behind.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>

#include "tautnn/support/error.hpp"
#include "tautnn/support/file/posix.hpp"
#include "tautnn/support/file/windows.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::file_writing {

inline constexpr std::string_view temporary_prefix = ".tautnn-", temporary_suffix = ".tmp";

/// Keeps names short, since a path on Windows has at most 260 characters.
inline constexpr std::uint32_t nine_digits = 1'000'000'000;

/// How the names start of those temporary files whose locks this process can see.
inline std::string local_prefix() {
  return text(temporary_prefix, std::hash<std::string>{}(lock_scope()) % nine_digits, "-");
}

/// No name is used twice, so no save can put another's half-written file in place.
inline std::string temporary_name() {
  static std::atomic<std::size_t> count{0};
  const auto ticks = std::chrono::system_clock::now().time_since_epoch().count() % nine_digits;
  return text(local_prefix(), process_id(), "-", count++, "-", ticks, temporary_suffix);
}

/// A file from this machine is abandoned if it is not locked, and any file after an idle hour.
inline void remove_if_abandoned(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  const std::string name = path_text(path.filename());
  if (name.starts_with(local_prefix())) remove_unless_locked(path);
  std::error_code error;
  const fs::file_time_type written = fs::last_write_time(path, error);
  if (!error && written < fs::file_time_type::clock::now() - std::chrono::hours(1)) {
    fs::remove(path, error);
  }
}

inline void remove_abandoned(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  // Listing a large folder at every save would make filling it quadratic. So a folder of 5,000
  // files is listed at every sixth save.
  constexpr std::size_t entries_per_save = 1000;
  thread_local std::size_t latest_folder = 0, saves_to_skip = 0;
  if (saves_to_skip > 0 && fs::hash_value(folder) == latest_folder) {
    --saves_to_skip;
    return;
  }

  const fs::path prefix = temporary_prefix, suffix = temporary_suffix;
  std::size_t entries = 0;
  std::error_code error;
  for (fs::directory_iterator entry{folder, error}; !error && entry != fs::directory_iterator{};
       entry.increment(error), ++entries) {
    const fs::path name = entry->path().filename();
    if (name.native().starts_with(prefix.native()) && name.native().ends_with(suffix.native())) {
      remove_if_abandoned(entry->path());
    }
  }
  latest_folder = fs::hash_value(folder);
  saves_to_skip = entries / entries_per_save;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::file_writing
