// Counts heap allocations. A test program that uses it lists testing/allocations.cpp as a source.
#pragma once

#include <cstddef>

namespace testing {

/// How often operator new has been called, in any of its forms.
std::size_t allocation_count();

template <class Action>
std::size_t allocations_in(const Action& action) {
  const std::size_t before = allocation_count();
  action();
  return allocation_count() - before;
}

}  // namespace testing
