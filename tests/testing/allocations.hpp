// Counts heap allocations. A test program that uses it is added with ALLOCATIONS.
#pragma once

#include <cstddef>

namespace testing {

/// Off while a thread is inside the CUDA emulator, whose use of the heap is not the library's.
inline thread_local bool counts_allocations = true;

/// How often operator new has been called, in any of its forms.
std::size_t allocation_count();
/// The bytes of all those calls.
std::size_t allocated_bytes();

template <class Action>
std::size_t allocations_in(const Action& action) {
  const std::size_t before = allocation_count();
  action();
  return allocation_count() - before;
}

template <class Action>
std::size_t bytes_allocated_in(const Action& action) {
  const std::size_t before = allocated_bytes();
  action();
  return allocated_bytes() - before;
}

}  // namespace testing
