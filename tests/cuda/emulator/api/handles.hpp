// The objects behind CUDA's and cuBLAS's opaque handles.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "cuda/emulator/device/memory.hpp"
#include "cuda/emulator/fault.hpp"

namespace emulator {

/// No handle is given out twice, so each use of a dead one is caught.
template <class Handle, class Object>
class Handles {
 public:
  explicit Handles(const char* name) : name_(name) {}

  Handle add(Object object) {
    const auto handle = reinterpret_cast<Handle>(pointer_to(next_++));
    live_.emplace(handle, std::move(object));
    return handle;
  }

  Object& at(Handle handle) {
    const auto found = live_.find(handle);
    if (found != live_.end()) return found->second;
    fail("dead ", name_, ": it was never created, or destroyed, or lost in cudaDeviceReset");
  }

  void remove(Handle handle) {
    at(handle);
    live_.erase(handle);
  }

  void clear() { live_.clear(); }

 private:
  const char* name_;
  std::uint64_t next_ = 0x100;  // Above cudaStreamLegacy and its kin.
  std::map<Handle, Object> live_;
};

}  // namespace emulator
