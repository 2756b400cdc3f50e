// Lets a test see what it asks of the emulated GPU.
//
//   TEST_CASE("a step is one kernel" * doctest::skip(!emulator::is_linked())) {
//     CHECK(emulator::operations_in(step).size() == 1);
//   }
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace emulator {

enum class Kind : std::uint8_t {
  kernel,
  product,
  upload,
  download,
  copy,
  fill,
  allocation,
  release,
  /// The host blocks. A call such as cudaFree does that too, besides its own operation.
  wait
};

struct Operation {
  Kind kind = Kind::kernel;
  /// A kernel's demangled name, or else the function that was called.
  std::string name{};
  /// 0 is the legacy stream.
  std::size_t stream = 0;
  /// A kernel has its grid, its block and its parameters, where bytes that it does not load are
  /// zero, so that padding does not count. A copy has its size and addresses, but no pageable ones.
  std::vector<std::byte> arguments{};
  /// The local memory of each thread of a kernel, before ptxas spills any register.
  std::size_t local_bytes = 0;

  bool operator==(const Operation&) const = default;
};

/// Weak, so that the same object files also link with the real runtime.
[[gnu::weak]] std::vector<Operation> record(const std::function<void()>& work);

inline bool is_linked() { return &record != nullptr; }

/// What `work` queues or does, in order. Needs `is_linked()`. All queues have run when it returns.
template <class F>
std::vector<Operation> operations_in(F work) {
  return record([&] { work(); });
}

}  // namespace emulator
