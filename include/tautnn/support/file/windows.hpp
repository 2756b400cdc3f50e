// What support/file.hpp needs from Windows. posix.hpp has the same functions, and describes them.
#pragma once
#if defined(_WIN32)

#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <share.h>
#include <sys/stat.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "tautnn/support/file/handle.hpp"

// As <windows.h> declares them. Including it would put its macros into every user's program.
extern "C" {
__declspec(dllimport) unsigned long __stdcall GetLastError();
__declspec(dllimport) int __stdcall MoveFileExW(const wchar_t*, const wchar_t*, unsigned long);
__declspec(dllimport) int __stdcall GetFileSecurityW(const wchar_t*, unsigned long, void*,
                                                     unsigned long, unsigned long*);
__declspec(dllimport) int __stdcall SetFileSecurityW(const wchar_t*, unsigned long, void*);
}
#if defined(_MSC_VER)
#pragma comment(lib, "advapi32")
#endif

namespace tautnn::detail::inline TAUTNN_TARGET::file_writing {

inline long process_id() { return _getpid(); }

/// A file server enforces locks for all machines.
inline std::string lock_scope() { return {}; }

/// A file system without ACLs has none to copy, which does not stop a save.
inline void copy_rights(const std::filesystem::path& previous, const std::filesystem::path& path) {
  constexpr unsigned long access_list = 4;  // DACL_SECURITY_INFORMATION
  unsigned long size = 0;
  ::GetFileSecurityW(previous.c_str(), access_list, nullptr, 0, &size);
  std::vector<char> rights(size);
  if (size > 0 && ::GetFileSecurityW(previous.c_str(), access_list, rights.data(), size, &size)) {
    ::SetFileSecurityW(path.c_str(), access_list, rights.data());
  }
}

/// Nobody else can open or remove the file while it is open, so nobody gets in before its ACL does.
inline File create(const std::filesystem::path& path, const std::filesystem::path& previous) {
  int descriptor = -1;
  if (_wsopen_s(&descriptor, path.c_str(),
                _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT, _SH_DENYRW,
                _S_IREAD | _S_IWRITE) != 0) {
    return nullptr;
  }
  copy_rights(previous, path);
  return File{_fdopen(descriptor, "wb")};
}

inline void remove_unless_locked(const std::filesystem::path& path) { _wunlink(path.c_str()); }

inline File open_in_place(const std::filesystem::path& path) {
  return File{_wfsopen(path.c_str(), L"wb", _SH_DENYNO)};
}

inline bool is_writable(const std::filesystem::path& path) {
  return _waccess(path.c_str(), 2) == 0;
}

inline bool reach_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }

/// Waits a second for whoever has either file open, such as another save or a virus scanner.
inline std::error_code rename_on_disk(const std::filesystem::path& from,
                                      const std::filesystem::path& to) {
  constexpr unsigned long replace_existing = 1, write_through = 8;
  constexpr unsigned long access_denied = 5, sharing_violation = 32;
  for (int tries = 1;; ++tries) {
    if (::MoveFileExW(from.c_str(), to.c_str(), replace_existing | write_through) != 0) return {};
    const unsigned long cause = ::GetLastError();
    if ((cause != access_denied && cause != sharing_violation) || tries == 100) {
      return {static_cast<int>(cause), std::system_category()};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::file_writing

#endif
