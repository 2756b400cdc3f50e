// The size of a window, as a template argument.
#pragma once

#include <cstddef>

namespace tautnn {

/// A kernel's size: `3`, or `Kernel{3, 5}` for its height and width.
struct Kernel {
  std::size_t height, width;

  constexpr Kernel(std::size_t both) : height(both), width(both) {}
  constexpr Kernel(std::size_t rows, std::size_t columns) : height(rows), width(columns) {}
};

}  // namespace tautnn
