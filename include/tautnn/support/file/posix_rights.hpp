// Gives a new file the access rights of the one that it replaces, and never more.
#pragma once
#if !defined(_WIN32)

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <initializer_list>
#include <string>

#if defined(__linux__)
#include <sys/xattr.h>
#elif defined(__APPLE__)
#include <sys/acl.h>
#endif

#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::file_writing {

// `copy_access_list` replaces the ACL that a new file took from its folder by that of `previous`,
// which may be none. It returns whether it could.
#if defined(__linux__)
inline bool copy_access_list(const char* previous, int descriptor, bool same_group) {
  const auto has_none = [] { return errno == ENODATA || errno == ENOTSUP; };
  constexpr const char* posix_list = "system.posix_acl_access";
  if (::fremovexattr(descriptor, posix_list) != 0 && !has_none()) return false;
  constexpr std::size_t largest_attribute = 65536;
  std::string list(largest_attribute, '\0');
  for (const char* name : {posix_list, "system.nfs4_acl"}) {
    const ssize_t size = ::getxattr(previous, name, list.data(), list.size());
    if (size < 0 && has_none()) continue;
    // The list's entry for the owning group would go to other people if the group has changed.
    return size >= 0 && same_group &&
           ::fsetxattr(descriptor, name, list.data(), static_cast<std::size_t>(size), 0) == 0;
  }
  return true;
}
#elif defined(__APPLE__)
inline bool copy_access_list(const char* previous, int descriptor, bool) {
  acl_t list = ::acl_get_file(previous, ACL_TYPE_EXTENDED);
  if (list == nullptr) list = ::acl_init(0);
  const bool copied = ::acl_set_fd_np(descriptor, list, ACL_TYPE_EXTENDED) == 0 || errno == ENOTSUP;
  ::acl_free(list);
  return copied;
}
#else
inline bool copy_access_list(const char*, int, bool) { return true; }
#endif

/// The new file starts as its owner's alone, and stays so if its rights cannot be set. That does
/// not stop a save: only root may give a file away, and some file systems have no rights.
inline void copy_rights(const char* previous, const struct stat& old, int descriptor) {
  const bool same_group = ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                          ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  if (!copy_access_list(previous, descriptor, same_group)) return;

  // With another group, people move between "group" and "others", so each gets what both had.
  const unsigned shared = old.st_mode & old.st_mode >> 3 & 07U;
  const unsigned mode = same_group ? old.st_mode & 0777U : (old.st_mode & 0700U) | shared * 011U;
  // A copied ACL has set the mode, and some file servers drop the ACL if it is set again.
  struct stat now = {};
  if (::fstat(descriptor, &now) != 0 || (now.st_mode & 0777U) != mode) {
    ::fchmod(descriptor, static_cast<mode_t>(mode));
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::file_writing

#endif
