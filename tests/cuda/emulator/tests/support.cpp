#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "cuda/emulator/tests/support.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace emulator_checks {

Outcome in_child(const std::function<void()>& program) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  std::fflush(stdout);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, SIG_DFL);
    for (const int file : {STDOUT_FILENO, STDERR_FILENO}) dup2(ends[1], file);
    program();
    std::exit(0);
  }
  close(ends[1]);
  std::string output;
  for (char letter = 0; read(ends[0], &letter, 1) == 1;) output += letter;
  close(ends[0]);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return {status == 0, output};
}

void check_fault(const std::function<void()>& program, std::initializer_list<const char*> parts) {
  const Outcome outcome = in_child(program);
  INFO(outcome.output);
  CHECK(!outcome.succeeded);
  CHECK(outcome.output.starts_with("CUDA emulator: "));
  for (const std::string part : parts)
    CHECK_MESSAGE(outcome.output.find(part) != std::string::npos, part);
}

}  // namespace emulator_checks
