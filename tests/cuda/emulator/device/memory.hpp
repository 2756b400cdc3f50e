// All memory that kernels can reach through a global address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "cuda/emulator/device/region.hpp"

namespace emulator {

/// `pageable` is any memory that CUDA was not told of.
enum class Origin : std::uint8_t {
  pageable,
  device,
  variable,
  constant,
  managed,
  pinned,
  registered
};

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

inline std::byte* pointer_to(std::uint64_t address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Addresses come from a range that the host can neither read nor write, and are never used again.
class Memory {
 public:
  static constexpr std::size_t capacity = std::size_t{8} << 30;

  Memory();

  std::size_t available() const { return capacity - used_; }
  Region& allocate(std::size_t size, Origin origin);
  void pin(void* host, std::size_t size);
  /// `address` must be the start of a live allocation.
  void release(std::uint64_t address);
  void reset();
  bool was_lost_in_reset(std::uint64_t address) const { return address - start_ < lost_; }

  /// An address a little outside an allocation counts as part of it, so that accesses fail there.
  Origin origin_of(std::uint64_t address);
  /// Fails for pageable memory.
  Region& region_at(std::uint64_t address);

 private:
  struct Allocation {
    Origin origin;
    Region region;
  };

  Allocation* find(std::uint64_t address);

  std::uint64_t start_, next_;
  std::size_t used_ = 0, lost_ = 0;
  std::map<std::uint64_t, Allocation> allocated_, registered_;
};

}  // namespace emulator
