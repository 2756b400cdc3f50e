#include "cuda/emulator/device/launch.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "cuda/emulator/device/thread.hpp"
#include "cuda/emulator/fault.hpp"

namespace emulator {
namespace {

/// The limits of compute capability 7.5.
void check_limits(const Program& program, const Geometry& geometry) {
  const auto check = [&](const char* what, std::size_t value, std::size_t least, std::size_t most) {
    if (value < least || value > most)
      fail("launch limit: ", what, " is ", value, ", not from ", least, " to ", most, "\n  of ",
           program.name);
  };
  const auto& [grid, block, dynamic_shared_bytes] = geometry;
  check("the grid's x", grid.x, 1, 0x7FFFFFFF);
  check("the grid's y", grid.y, 1, 0xFFFF);
  check("the grid's z", grid.z, 1, 0xFFFF);
  check("the block's z", block.z, 1, 64);
  check("the block's size", std::size_t{block.x} * block.y * block.z, 1, program.most_threads);
  check("the size of the parameters", program.parameter_bytes, 0, 32764);
  check("the size of shared memory", program.shared_bytes + dynamic_shared_bytes, 0, 49152);
}

void for_each_index(dim3 size, const auto& action) {
  for (unsigned z = 0; z < size.z; ++z) {
    for (unsigned y = 0; y < size.y; ++y) {
      for (unsigned x = 0; x < size.x; ++x) action(uint3{x, y, z});
    }
  }
}

/// The memory that the threads of a launch have in common.
class Variables {
 public:
  Variables(const Program& program, const std::byte* arguments, std::size_t dynamic_shared_bytes) {
    for (const auto [space, size] : program.variables) {
      const std::uint64_t address = address_of_variable(by_index.size());
      if (space == Space::local) {
        by_index.push_back(nullptr);
        continue;
      }
      Region& region =
          regions_.emplace_back(space, address, size > 0 ? size : dynamic_shared_bytes);
      by_index.push_back(&region);
      if (space != Space::parameter) continue;
      std::copy_n(arguments, size, region.bytes(address, size));
      arguments += size;
    }
  }

  void clear_shared_memory() {
    for (Region& region : regions_) {
      if (region.space() == Space::shared) region.forget_history();
    }
  }

  std::vector<std::byte> used_arguments() {
    std::vector<std::byte> used;
    for (Region& region : regions_) {
      if (region.space() != Space::parameter) continue;
      for (std::uint64_t at = region.base(); region.contains(at); ++at)
        used.push_back(region.history(at, 1)->read == never ? std::byte{} : *region.bytes(at, 1));
    }
    return used;
  }

  std::vector<Region*> by_index;

 private:
  std::deque<Region> regions_;
};

}  // namespace

Launch::Launch(const Program& program, const Geometry& geometry, void* const* arguments)
    : program_(&program), geometry_(geometry) {
  check_limits(program, geometry);
  for (const std::size_t variable : program.functions[0].parameters) {
    const auto* const argument = static_cast<const std::byte*>(*arguments++);
    arguments_.insert(arguments_.end(), argument, argument + program.variables[variable].size);
  }
}

std::vector<std::byte> Launch::run(Memory& memory, Clock& clock) const {
  Variables variables{*program_, arguments_.data(), geometry_.dynamic_shared_bytes};
  // A thread that ends hands its state on to the next, so without barriers one is enough.
  std::deque<Thread> threads;
  std::vector<Thread*> waiting;
  for_each_index(geometry_.grid, [&](uint3 block) {
    clock.next_block();
    variables.clear_shared_memory();
    for_each_index(geometry_.block, [&](uint3 index) {
      if (waiting.size() == threads.size()) {
        threads.emplace_back(*program_, variables.by_index, memory, clock);
        threads.back().set(grid_size, geometry_.grid);
        threads.back().set(block_size, geometry_.block);
      }
      Thread& thread = threads[waiting.size()];
      thread.set(block_index, block);
      thread.set(thread_index, index);
      thread.restart();
      if (!thread.run()) waiting.push_back(&thread);
    });
    while (!waiting.empty()) {
      clock.pass_barrier();
      for (Thread* thread : std::exchange(waiting, {})) {
        if (!thread->run()) waiting.push_back(thread);
      }
    }
  });
  return variables.used_arguments();
}

}  // namespace emulator
