// Writes a file so that it is either the old one or the new one, never a part of either.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string_view>
#include <system_error>
#include <utility>

#include "tautnn/support/error.hpp"
#include "tautnn/support/file/temporaries.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Gives a file's bytes to its argument, in pieces. It may be called again, to start over.
using Content = std::function<void(const std::function<void(std::string_view)>&)>;

namespace file_writing {

/// `file` is null if it has just failed to open.
inline std::error_code write_and_close(File file, const Content& content) {
  if (file == nullptr) return last_error();
  std::error_code error;
  content([&](std::string_view bytes) {
    if (error || bytes.empty()) return;
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size())
      error = last_error();
  });
  if (error) return error;
  const bool written =
      std::fflush(file.get()) == 0 && reach_disk(file.get()) && std::fclose(file.release()) == 0;
  return written ? std::error_code{} : last_error();
}

inline std::error_code write_beside_and_rename(const std::filesystem::path& path,
                                               const Content& content) {
  namespace fs = std::filesystem;
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  remove_abandoned(folder);
  constexpr int most_tries = 100;
  for (int tries = 1;; ++tries) {
    const fs::path temporary = folder / temporary_name();
    File file = create(temporary, path);
    if (file == nullptr) return last_error();
    std::error_code error = write_and_close(std::move(file), content);
    if (!error) error = rename_on_disk(temporary, path);
    if (!error) return error;
    // The file is unlocked for a moment before its rename, and another save may then remove it.
    std::error_code ignored;
    const bool was_taken =
        !fs::remove(temporary, ignored) && error == std::errc::no_such_file_or_directory;
    if (!was_taken || tries == most_tries) return error;
  }
}

inline std::error_code replace(std::filesystem::path path, const Content& content) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) return error;
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    return write_and_close(open_in_place(path), content);
  }
  // A rename would replace a read-only file without complaint.
  if (fs::exists(status) && !is_writable(path)) return last_error();
  // Unlike `canonical`, this follows a link to a file that does not exist yet.
  while (fs::is_symlink(path, error)) {
    path = path.parent_path() / fs::read_symlink(path, error);
    if (error) return error;
  }
  return write_beside_and_rename(path, content);
}

}  // namespace file_writing

/// Replaces the content of `path`. It goes to a temporary file beside it, which is flushed to
/// the disk and then renamed, so a full disk or a crash leaves the previous file whole. On return
/// the new file survives a power cut. Temporary files that killed processes left are removed.
/// A symbolic link stays and its target is replaced. Permissions and ACLs are kept, and a read-only
/// file is refused. A pipe or a device is written to directly. Throws Error with the path and the
/// cause.
inline void write_file_in_pieces(const std::filesystem::path& path, const Content& content) {
  if (const std::error_code error = file_writing::replace(path, content)) {
    fail("cannot write \"", path_text(path), "\": ", error.message());
  }
}

inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  write_file_in_pieces(path, [bytes](const auto& put) { put(bytes); });
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
