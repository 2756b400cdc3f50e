// ACLs, and the calls that reach the disk. The linker sends fsync and fcntl through this file.
#include <doctest/doctest.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "tautnn/support/file.hpp"
#include "testing/errors.hpp"
#include "testing/folder.hpp"

using tautnn::detail::write_file;
using namespace testing;
namespace fs = std::filesystem;

namespace {

/// Stands in for a call if it is set, and returns the call's errno.
using Sync = std::function<int(int descriptor)>;
Sync on_fsync, on_full_sync;

struct SyncedFolder : OutputFolder {
  ~SyncedFolder() { on_fsync = on_full_sync = nullptr; }
};

bool is_folder(int descriptor) {
  return fs::is_directory("/proc/self/fd/" + std::to_string(descriptor));
}

constexpr const char* access_list = "system.posix_acl_access";
constexpr unsigned stranger = 12345;

/// Lets the owner and `user` read and write, and the group and others do nothing.
bool share(const fs::path& path, const char* list, unsigned user) {
  struct {
    posix_acl_xattr_header header;
    std::array<posix_acl_xattr_entry, 5> entries;
  } const value{{POSIX_ACL_XATTR_VERSION},
                {{{ACL_USER_OBJ, 6, 0},
                  {ACL_USER, 6, user},
                  {ACL_GROUP_OBJ, 0, 0},
                  {ACL_MASK, 6, 0},
                  {ACL_OTHER, 0, 0}}}};
  if (::setxattr(path.c_str(), list, &value, sizeof value, 0) == 0) return true;
  MESSAGE("skipped: this file system has no ACLs");
  return false;
}

/// The mode, and the ACL if there is one.
std::pair<fs::perms, std::string> rights(const fs::path& path) {
  std::string list(256, '\0');
  const ssize_t size = ::getxattr(path.c_str(), access_list, list.data(), list.size());
  list.resize(size < 0 ? 0 : static_cast<std::size_t>(size));
  return {fs::status(path).permissions(), list};
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" int __real_fsync(int descriptor);
extern "C" int __wrap_fsync(int descriptor) {
  if (!on_fsync) return __real_fsync(descriptor);
  errno = on_fsync(descriptor);
  return errno == 0 ? 0 : -1;
}
extern "C" int __wrap_fcntl(int descriptor, int command) {
  errno = command == F_FULLFSYNC && on_full_sync ? on_full_sync(descriptor) : EINVAL;
  return errno == 0 ? 0 : -1;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

TEST_CASE_FIXTURE(SyncedFolder, "the file is synced before the rename, and the folder after it") {
  write_file(file, "old");
  std::vector<std::string> calls;
  const auto record = [&](const std::string& call) {
    return [&calls, call, this](int descriptor) {
      calls.push_back(call + (is_folder(descriptor) ? " folder " : " file ") + content(file));
      return 0;
    };
  };
  on_fsync = record("fsync");
  write_file(file, "new");
  on_full_sync = record("full");
  write_file(file, "newer");
  CHECK(calls == std::vector<std::string>{"fsync file old", "fsync folder new", "full file new",
                                          "full folder newer"});
}

TEST_CASE_FIXTURE(SyncedFolder, "a folder that fails to sync is an error, unless it never can") {
  on_fsync = [](int descriptor) { return is_folder(descriptor) ? EIO : 0; };
  check_error([&] { write_file(file, "x"); }, {"output", "Input/output error"});
  on_fsync = [](int descriptor) { return is_folder(descriptor) ? EINVAL : 0; };
  CHECK_NOTHROW(write_file(file, "x"));
}

TEST_CASE_FIXTURE(SyncedFolder, "a save leaves alone the temporary file of one that is under way") {
  int syncs = 0;
  on_fsync = [&](int) {
    if (syncs++ == 0) write_file(folder / "other", "x");
    return 0;
  };
  write_file(file, "x");
  CHECK(syncs == 4);
  CHECK(entries() == 2);
}

TEST_CASE_FIXTURE(SyncedFolder, "a save starts again if its temporary file is removed") {
  on_fsync = [&, first = true](int) mutable {
    if (std::exchange(first, false)) fs::remove(*fs::directory_iterator(folder));
    return 0;
  };
  write_file(file, "whole");
  CHECK(content(file) == "whole");
}

TEST_CASE_FIXTURE(OutputFolder, "a file keeps its ACL") {
  write_file(file, "old");
  if (!share(file, access_list, stranger)) return;
  const auto before = rights(file);
  write_file(file, "new");
  CHECK(rights(file) == before);
}

TEST_CASE_FIXTURE(OutputFolder, "a folder's default ACL reaches new files only") {
  write_file(file, "old");
  fs::permissions(file, fs::perms{0640});
  if (!share(folder, "system.posix_acl_default", stranger)) return;
  write_file(file, "new");
  CHECK(rights(file) == std::pair{fs::perms{0640}, std::string{}});
  write_file(folder / "fresh", "x");
  CHECK(!rights(folder / "fresh").second.empty());
}

TEST_CASE_FIXTURE(OutputFolder, "nobody gains access when a user outside the file's group saves") {
  if (::geteuid() != 0) {
    MESSAGE("skipped: only root can act as another user");
    return;
  }
  fs::permissions(folder, fs::perms::all);
  const auto save_as_stranger = [&] {
    if (::fork() == 0) {
      if (::setgid(stranger) == 0 && ::setuid(stranger) == 0) write_file(file, "new");
      ::_exit(0);
    }
    ::wait(nullptr);
    CHECK(content(file) == "new");
  };
  // The old group may not read, and its members now count as others.
  write_file(file, "old");
  REQUIRE(::chown(file.c_str(), 0, stranger + 1) == 0);
  fs::permissions(file, fs::perms{0626});
  save_as_stranger();
  CHECK(rights(file).first == fs::perms{0622});

  write_file(file, "old");
  REQUIRE(::chown(file.c_str(), 0, stranger + 1) == 0);
  if (!share(file, access_list, stranger)) return;
  save_as_stranger();
  CHECK(rights(file) == std::pair{fs::perms{0600}, std::string{}});
}
