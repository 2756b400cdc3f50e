// A kernel with its grid and its arguments.
#pragma once

#include <vector_types.h>

#include <cstddef>
#include <vector>

#include "cuda/emulator/device/memory.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace emulator {

struct Geometry {
  dim3 grid, block;
  std::size_t dynamic_shared_bytes = 0;
};

class Launch {
 public:
  /// Checks a GPU's limits, and copies the arguments.
  Launch(const Program& program, const Geometry& geometry, void* const* arguments);

  /// Gives the arguments, with zero in place of each byte that the kernel did not load.
  std::vector<std::byte> run(Memory& memory, Clock& clock) const;

 private:
  const Program* program_;
  Geometry geometry_;
  std::vector<std::byte> arguments_;
};

}  // namespace emulator
