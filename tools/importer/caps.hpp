// Limits on memory and time, for whatever a file does that no check foresees.
#pragma once

#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <string_view>

#include "importer/refusal.hpp"

namespace tautnn::importer {

/// While one exists, too much memory is a `std::bad_alloc`, and too much time ends the program.
class Caps {
 public:
  Caps() {
    getrlimit(RLIMIT_AS, &usual_);
#ifndef TAUTNN_IMPORT_NO_MEMORY_CAP  // AddressSanitizer maps terabytes.
    const rlimit lower{std::min<rlim_t>(usual_.rlim_cur, limits::memory_bytes), usual_.rlim_max};
    setrlimit(RLIMIT_AS, &lower);
#endif
    std::signal(SIGPROF, give_up);
    set_timer(limits::seconds);
  }

  Caps(const Caps&) = delete;
  Caps& operator=(const Caps&) = delete;

  ~Caps() {
    set_timer(0);
    setrlimit(RLIMIT_AS, &usual_);
  }

 private:
  /// It counts the processor's time, so a busy machine does not change the result.
  static void set_timer(time_t seconds) {
    const itimerval timer{.it_interval = {}, .it_value = {seconds, 0}};
    setitimer(ITIMER_PROF, &timer, nullptr);
  }

  static void give_up(int) {
    constexpr std::string_view message = "tautnn-import: converting the model takes too long\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
  }

  rlimit usual_{};
};

}  // namespace tautnn::importer
