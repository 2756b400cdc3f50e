// What support/file.hpp needs from Linux, macOS and their like. windows.hpp has the same functions.
#pragma once
#if !defined(_WIN32)

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>

#include "tautnn/support/file/handle.hpp"
#include "tautnn/support/file/posix_rights.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::file_writing {

inline long process_id() { return ::getpid(); }

/// The same for all processes that see each other's locks. On a shared disk, other machines may
/// not.
inline std::string lock_scope() {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  return host.data();
}

/// Fails if `path` exists. The new file has the access rights of `previous`, if there is one, and
/// is locked until it is closed or its process dies.
inline File create(const std::filesystem::path& path, const std::filesystem::path& previous) {
  struct stat old = {};
  const bool replaces = ::stat(previous.c_str(), &old) == 0;
  const int descriptor =
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  if (descriptor < 0) return nullptr;
  ::flock(descriptor, LOCK_EX | LOCK_NB);
  if (replaces) copy_rights(previous.c_str(), old, descriptor);
  return File{::fdopen(descriptor, "wb")};
}

inline void remove_unless_locked(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  if (::flock(descriptor, LOCK_SH | LOCK_NB) == 0) ::unlink(path.c_str());
  ::close(descriptor);
}

inline File open_in_place(const std::filesystem::path& path) {
  return File{std::fopen(path.c_str(), "wb")};
}

inline bool is_writable(const std::filesystem::path& path) {
  return ::access(path.c_str(), W_OK) == 0;
}

inline bool reach_disk(int descriptor) {
#if defined(F_FULLFSYNC)
  // On macOS, fsync stops at the drive's own cache. Not every file system has this call.
  if (::fcntl(descriptor, F_FULLFSYNC) == 0) return true;
#endif
  // A pipe has no disk to reach, and some file systems cannot sync a folder.
  return ::fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP || errno == EBADF;
}

inline bool reach_disk(std::FILE* file) { return reach_disk(fileno(file)); }

/// The new name is part of the folder, so it survives a power cut only once that is synced.
inline std::error_code rename_on_disk(const std::filesystem::path& from,
                                      const std::filesystem::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) return last_error();
  const int folder = ::open(from.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // A drop box can be written to, but not opened.
  if (folder < 0) return errno == EACCES ? std::error_code{} : last_error();
  const std::error_code error = reach_disk(folder) ? std::error_code{} : last_error();
  ::close(folder);
  return error;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::file_writing

#endif
