#include "cuda/emulator/device/region.hpp"

#include <algorithm>
#include <cstring>

#include "cuda/emulator/fault.hpp"

namespace emulator {
namespace {

/// calloc leaves the pages of a large buffer untouched until they are used.
template <class T>
T* zeroed(std::size_t count) {
  void* const memory = std::calloc(std::max<std::size_t>(count, 1), sizeof(T));
  if (memory == nullptr) fail("the host is out of memory");
  return static_cast<T*>(memory);
}

}  // namespace

const char* name_of(Space space) {
  constexpr const char* names[] = {"generic", "global", "constant", "parameter", "local", "shared"};
  return names[static_cast<std::size_t>(space)];
}

Region::Region(Space space, std::uint64_t base, std::size_t size, std::byte* host_bytes)
    : space_(space),
      base_(base),
      size_(size),
      own_bytes_(host_bytes == nullptr ? zeroed<std::byte>(size) : nullptr),
      bytes_(host_bytes == nullptr ? own_bytes_.get() : host_bytes),
      history_(zeroed<History>(size)) {}

const std::byte* Region::read(std::uint64_t address, std::size_t count, const Clock& clock) {
  History* const first = history(address, count);
  for (std::size_t i = 0; i < count; ++i) {
    History& byte = first[i];
    if (!is_initialised(byte)) fail_at("uninitialised read", address + i, 1);
    if (!clock.follows(byte.written))
      fail_at("race: a read of what another thread writes", address, count);
    if (clock.follows(byte.read)) byte.read = clock.now();
  }
  return bytes_ + (address - base_);
}

std::byte* Region::write(std::uint64_t address, std::size_t count, const Clock& clock) {
  History* const first = history(address, count);
  for (std::size_t i = 0; i < count; ++i) {
    History& byte = first[i];
    if (!clock.follows(byte.written))
      fail_at("race: a write to what another thread writes", address, count);
    if (!clock.follows(byte.read))
      fail_at("race: a write to what another thread reads", address, count);
    byte = {clock.now() & forever, false, byte.read};
  }
  return bytes_ + (address - base_);
}

std::byte* Region::update_atomically(std::uint64_t address, std::size_t count, const Clock& clock) {
  History* const first = history(address, count);
  for (std::size_t i = 0; i < count; ++i) {
    History& byte = first[i];
    if (!is_initialised(byte)) fail_at("uninitialised read", address + i, 1);
    const bool in_order = clock.follows(byte.written);
    if (!clock.follows(byte.read) || (!in_order && byte.atomically == 0))
      fail_at("race: an atomic on what another thread uses without one", address, count);
    if (in_order) byte = {clock.now() & forever, true, byte.read};
  }
  return bytes_ + (address - base_);
}

void Region::copy(std::uint64_t to, Region& source, std::uint64_t from, std::size_t count) {
  std::memcpy(bytes(to, count), source.bytes(from, count), count);
  History* const copied = history(to, count);
  std::copy_n(source.history(from, count), count, copied);
  if (!source.own_bytes_) std::fill_n(copied, count, History{never + 1, false, never});
}

void Region::forget_history() { std::fill_n(history_.get(), size_, History{}); }

void Region::free() {
  own_bytes_.reset();
  history_.reset();
}

void Region::fail_at(const char* what, std::uint64_t address, std::size_t count) const {
  fail(what, ": ", count, " bytes at ", hex(address), ", which is offset ",
       static_cast<std::int64_t>(address - base_), " in ", size_, " bytes of ", name_of(space_),
       " memory");
}

}  // namespace emulator
