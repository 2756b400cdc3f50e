// One allocation or variable, and the history of each of its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "cuda/emulator/device/clock.hpp"

namespace emulator {

/// PTX's state spaces. An instruction without one takes a generic address.
enum class Space : std::uint8_t { generic, global, constant, parameter, local, shared };

const char* name_of(Space space);

class Region {
 public:
  struct History {
    Tick written : 31;
    Tick atomically : 1;
    /// Of the reads that a write would race with, the first.
    Tick read;
  };

  /// With `host_bytes`, the host shares the memory. Its writes go unseen, so all bytes count as
  /// initialised.
  Region(Space space, std::uint64_t base, std::size_t size, std::byte* host_bytes = nullptr);

  Space space() const { return space_; }
  std::uint64_t base() const { return base_; }
  std::size_t size() const { return size_; }
  bool is_freed() const { return !history_; }
  bool contains(std::uint64_t address) const { return address - base_ < size_; }

  // These check bounds, initialisation and races, and give the bytes at `address`.
  const std::byte* read(std::uint64_t address, std::size_t count, const Clock& clock);
  std::byte* write(std::uint64_t address, std::size_t count, const Clock& clock);
  std::byte* update_atomically(std::uint64_t address, std::size_t count, const Clock& clock);

  // These check only bounds.
  std::byte* bytes(std::uint64_t address, std::size_t count) {
    return bytes_ + offset_of(address, count);
  }
  History* history(std::uint64_t address, std::size_t count) {
    return history_.get() + offset_of(address, count);
  }

  /// Copies from `source`. What was uninitialised there is so here.
  void copy(std::uint64_t to, Region& source, std::uint64_t from, std::size_t count);
  void forget_history();
  /// From now on, every access fails.
  void free();

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  std::size_t offset_of(std::uint64_t address, std::size_t count) const {
    if (!contains(address) || count > size_ - (address - base_) || is_freed())
      fail_at(is_freed() ? "use of freed memory" : "out of bounds", address, count);
    return address - base_;
  }
  bool is_initialised(const History& byte) const { return byte.written != never || !own_bytes_; }
  [[noreturn]] void fail_at(const char* what, std::uint64_t address, std::size_t count) const;

  Space space_;
  std::uint64_t base_;
  std::size_t size_;
  std::unique_ptr<std::byte, Free> own_bytes_;
  std::byte* bytes_;
  std::unique_ptr<History, Free> history_;
};

}  // namespace emulator
