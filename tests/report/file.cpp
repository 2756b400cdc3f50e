#include "tautnn/support/file.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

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

TEST_CASE_FIXTURE(OutputFolder, "temporary files of killed processes do not pile up") {
  write_file(file, "previous");
  for (int round = 0; round < 5; ++round) {
    if (::fork() == 0) {
      const rlimit small{100, 100};
      ::setrlimit(RLIMIT_FSIZE, &small);
      std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
      write_file(folder / std::to_string(round), std::string(200, 'x'));
      ::_exit(0);
    }
    ::wait(nullptr);
    CHECK(entries() == 2);
  }
  write_file(file, "next");
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(OutputFolder,
                  "another machine's temporary file stays until it has long been idle") {
  const auto leave = [&](const char* name, int idle_minutes) {
    std::ofstream{folder / name} << "x";
    fs::last_write_time(folder / name,
                        fs::file_time_type::clock::now() - std::chrono::minutes(idle_minutes));
  };
  leave(".tautnn-1.tmp", 50);
  leave(".tautnn-2.tmp", 70);
  leave(".tautnn-notes", 70);
  leave("mine.tmp", 70);
  write_file(file, "x");
  CHECK(!fs::exists(folder / ".tautnn-2.tmp"));
  CHECK(entries() == 4);
}

TEST_CASE_FIXTURE(OutputFolder, "threads save to one file at once, and it is always whole") {
  constexpr std::size_t size = 20'000;
  std::atomic<int> whole{0};
  std::vector<std::thread> threads;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    threads.emplace_back([&, letter] {
      for (int round = 0; round < 25; ++round) {
        write_file(file, std::string(size, letter));
        const std::string found = content(file);
        if (found == std::string(size, found[0])) ++whole;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(whole == 100);
  CHECK(entries() == 1);
}
