// Notices that the program is exiting, before any of its destructors runs.
//
// exit() first destroys the main thread's thread_local objects, the latest first, and then the
// static ones. So each thread_local object of that thread gets a later one that takes note.
#include <cxxabi.h>
#include <unistd.h>

#include "cuda/emulator/api/context.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): names of the C++ ABI.
extern "C" int __cxa_thread_atexit_impl(void (*destructor)(void*), void* object, void* library);

namespace emulator {
namespace {

void note_exit(void*) {
  with_context("the program's exit", [](Context& context) {
    context.is_exiting = true;
    context.streams.run_all();  // Work that nobody waited for may have faults too.
  });
}

}  // namespace

int watch_for_exit() {
  static char in_this_library;
  if (gettid() != getpid()) return 0;
  return __cxa_thread_atexit_impl(note_exit, nullptr, &in_this_library);
}

}  // namespace emulator

extern "C" int __cxxabiv1::__cxa_thread_atexit(void (*destructor)(void*), void* object,
                                               void* library) noexcept {
  const int status = __cxa_thread_atexit_impl(destructor, object, library);
  return status != 0 ? status : emulator::watch_for_exit();
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
