// Writes a file so that it is either the old one or the new one, never a part of either.
#pragma once

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#if defined(_WIN32)
#include <io.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {
namespace file_writing {

inline std::error_code last_error() { return {errno, std::generic_category()}; }

// `create` fails if `path` exists, and gives the new file the access rights of `previous`, if any.
#if defined(_WIN32)
inline std::FILE* create(const std::filesystem::path& path, const std::filesystem::path&) {
  return _wfopen(path.c_str(), L"wbx");
}
inline std::FILE* open_in_place(const std::filesystem::path& path) {
  return _wfopen(path.c_str(), L"wb");
}
inline bool is_writable(const std::filesystem::path& path) {
  return _waccess(path.c_str(), 2) == 0;
}
inline bool reach_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }
#else
inline std::FILE* create(const std::filesystem::path& path, const std::filesystem::path& previous) {
  struct stat old = {};
  const bool replaces = ::stat(previous.c_str(), &old) == 0;
  const int descriptor =
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  if (descriptor < 0) return nullptr;
  if (replaces) {
    // Only root may give a file away, and some file systems have no rights. Neither stops a save.
    const bool same_group = ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                            ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
    ::fchmod(descriptor, old.st_mode & (same_group ? 0777U : 0707U));
  }
  return ::fdopen(descriptor, "wb");
}
inline std::FILE* open_in_place(const std::filesystem::path& path) {
  return std::fopen(path.c_str(), "wb");
}
inline bool is_writable(const std::filesystem::path& path) {
  return ::access(path.c_str(), W_OK) == 0;
}
// EINVAL: this kind of file, such as a pipe, has no disk to reach.
inline bool reach_disk(std::FILE* file) { return ::fsync(fileno(file)) == 0 || errno == EINVAL; }
#endif

inline std::error_code write_and_close(std::FILE* file, std::string_view bytes) {
  const bool written =
      (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size()) &&
      std::fflush(file) == 0 && reach_disk(file);
  const std::error_code cause = written ? std::error_code{} : last_error();
  return std::fclose(file) != 0 && written ? last_error() : cause;
}

inline std::error_code replace(std::filesystem::path path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) return error;
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    std::FILE* device = open_in_place(path);
    return device == nullptr ? last_error() : write_and_close(device, bytes);
  }
  // A rename would replace a read-only file without complaint.
  if (fs::exists(status) && !is_writable(path)) return last_error();
  // Unlike `canonical`, this follows a link to a file that does not exist yet.
  while (fs::is_symlink(path, error)) {
    path = path.parent_path() / fs::read_symlink(path, error);
    if (error) return error;
  }

  fs::path temporary;
  std::FILE* file = nullptr;
  for (auto n = std::chrono::steady_clock::now().time_since_epoch().count(); file == nullptr; ++n) {
    temporary = path.parent_path() / (".tautnn-" + std::to_string(n) + ".tmp");
    file = create(temporary, path);
    if (file == nullptr && errno != EEXIST) return last_error();
  }
  error = write_and_close(file, bytes);
  if (!error) fs::rename(temporary, path, error);
  if (std::error_code ignored; error) fs::remove(temporary, ignored);
  return error;
}

}  // namespace file_writing

/// Makes `bytes` the content of `path`. They go to a temporary file beside it, which is flushed to
/// the disk and then renamed, so a full disk or a crash leaves the previous file whole.
/// A symbolic link stays and its target is replaced. Permissions are kept, and a read-only file is
/// refused. A pipe or a device is written to directly. Throws Error with the path and the cause.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  if (const std::error_code error = file_writing::replace(path, bytes)) {
    fail("cannot write \"", path.string(), "\": ", error.message());
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
