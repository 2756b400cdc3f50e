#include "tautnn/support/file.hpp"

#include <doctest/doctest.h>
#include <sys/resource.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <string>

#include "testing/errors.hpp"
#include "testing/folder.hpp"

using tautnn::detail::write_file;
using namespace testing;
namespace fs = std::filesystem;

TEST_CASE_FIXTURE(OutputFolder, "a file is replaced byte for byte, with its permissions") {
  const std::string bytes("a\0\r\n\xFF", 5);
  const auto rights = fs::perms::owner_all | fs::perms::group_write;
  write_file(file, "something longer");
  fs::permissions(file, rights);
  write_file(file, bytes);
  CHECK(content(file) == bytes);
  CHECK(fs::status(file).permissions() == rights);
  CHECK(entries() == 1);
  write_file(file, {});
  CHECK(fs::file_size(file) == 0);
}

TEST_CASE_FIXTURE(OutputFolder,
                  "a write that runs out of room leaves the previous file and no other") {
  write_file(file, "previous");
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  // The small one fails when it is flushed, and the large one when it is written.
  for (const std::size_t size : {200U, 200'000U}) {
    std::string message;
    ::setrlimit(RLIMIT_FSIZE, &small);
    try {
      write_file(file, std::string(size, 'x'));
    } catch (const tautnn::Error& error) {
      message = error.what();
    }
    ::setrlimit(RLIMIT_FSIZE, &usual);
    CHECK(has(message, "output\": File too large"));
    CHECK(content(file) == "previous");
    CHECK(entries() == 1);
  }
  std::signal(SIGXFSZ, handler);
}

TEST_CASE_FIXTURE(OutputFolder, "links stay, whether or not their target exists") {
  fs::create_symlink("output", folder / "near");
  fs::create_symlink("near", folder / "far");
  for (const char* bytes : {"first", "second"}) {
    write_file(folder / "far", bytes);
    CHECK(content(file) == bytes);
    CHECK(fs::is_symlink(folder / "far"));
    CHECK(fs::is_symlink(folder / "near"));
  }
}

TEST_CASE_FIXTURE(OutputFolder, "a pipe is written to, not replaced") {
  REQUIRE(::mkfifo(file.c_str(), 0600) == 0);
  const int reader = ::open(file.c_str(), O_RDONLY | O_NONBLOCK);
  write_file(file, "abc");
  std::array<char, 8> received{};
  CHECK(::read(reader, received.data(), received.size()) == 3);
  CHECK(fs::is_fifo(file));
  ::close(reader);
}

TEST_CASE_FIXTURE(OutputFolder, "a path that cannot be written gives the cause") {
  fs::create_symlink("loop", folder / "loop");
  check_error([&] { write_file(folder / "missing" / "a.svg", "x"); }, {"a.svg", "No such file"});
  check_error([&] { write_file(folder, "x"); }, {"Is a directory"});
  check_error([&] { write_file(folder / "loop", "x"); }, {"loop", "symbolic links"});
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(OutputFolder, "a read-only file is refused") {
  if (::geteuid() == 0) {
    MESSAGE("skipped: root may write any file");
    return;
  }
  write_file(file, "previous");
  fs::permissions(file, fs::perms::owner_read);
  check_error([&] { write_file(file, "x"); }, {"output", "Permission denied"});
  CHECK(content(file) == "previous");
}
