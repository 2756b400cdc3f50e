// A C file that closes itself, and the errors of C's calls.
#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::file_writing {

/// Leaves `errno` alone, so that an early return still has its cause.
struct CloseFile {
  void operator()(std::FILE* file) const {
    const int cause = errno;
    std::fclose(file);
    errno = cause;
  }
};

using File = std::unique_ptr<std::FILE, CloseFile>;

inline std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace tautnn::detail::inline TAUTNN_TARGET::file_writing
