// Writes a file so that it is either the old one or the new one, never a part of either.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include "tautnn/support/error.hpp"
#include "tautnn/support/file/temporaries.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {
namespace file_writing {

/// `file` is null if it has just failed to open.
inline std::error_code write_and_close(File file, std::string_view bytes) {
  const bool written =
      file != nullptr &&
      (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size()) &&
      std::fflush(file.get()) == 0 && reach_disk(file.get()) && std::fclose(file.release()) == 0;
  return written ? std::error_code{} : last_error();
}

inline std::error_code write_beside_and_rename(const std::filesystem::path& path,
                                               std::string_view bytes) {
  namespace fs = std::filesystem;
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  remove_abandoned(folder);
  constexpr int most_tries = 100;
  for (int tries = 1;; ++tries) {
    const fs::path temporary = folder / temporary_name();
    File file = create(temporary, path);
    if (file == nullptr) return last_error();
    std::error_code error = write_and_close(std::move(file), bytes);
    if (!error) error = rename_on_disk(temporary, path);
    if (!error) return error;
    // The file is unlocked for a moment before its rename, and another save may then remove it.
    std::error_code ignored;
    const bool was_taken =
        !fs::remove(temporary, ignored) && error == std::errc::no_such_file_or_directory;
    if (!was_taken || tries == most_tries) return error;
  }
}

inline std::error_code replace(std::filesystem::path path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) return error;
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    return write_and_close(open_in_place(path), bytes);
  }
  // A rename would replace a read-only file without complaint.
  if (fs::exists(status) && !is_writable(path)) return last_error();
  // Unlike `canonical`, this follows a link to a file that does not exist yet.
  while (fs::is_symlink(path, error)) {
    path = path.parent_path() / fs::read_symlink(path, error);
    if (error) return error;
  }
  return write_beside_and_rename(path, bytes);
}

}  // namespace file_writing

/// Makes `bytes` the content of `path`. They go to a temporary file beside it, which is flushed to
/// the disk and then renamed, so a full disk or a crash leaves the previous file whole. On return
/// the new file survives a power cut. Temporary files that killed processes left are removed.
/// A symbolic link stays and its target is replaced. Permissions and ACLs are kept, and a read-only
/// file is refused. A pipe or a device is written to directly. Throws Error with the path and the
/// cause.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  if (const std::error_code error = file_writing::replace(path, bytes)) {
    fail("cannot write \"", path_text(path), "\": ", error.message());
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
