// The runtime's copies and fills. They wait only where "API synchronization behavior" in its
// manual promises that.
#include <algorithm>
#include <cstring>

#include "cuda/emulator/api/context.hpp"

namespace emulator {
namespace {

/// The destination or source of a copy.
struct Side {
  Side(Memory& memory, const void* pointer)
      : address(address_of(pointer)), origin(memory.origin_of(address)) {}

  bool is_pageable() const { return origin == Origin::pageable; }
  bool is_on_host() const {
    return is_pageable() || origin == Origin::pinned || origin == Origin::registered;
  }
  /// A pageable address says nothing about the device's work.
  std::uint64_t logged() const { return is_pageable() ? 0 : address; }

  std::uint64_t address;
  Origin origin;
};

void check_direction(const Side& to, const Side& from, cudaMemcpyKind kind) {
  if (kind == cudaMemcpyDefault) return;
  const auto check = [](const char* role, const Side& side, bool on_host) {
    if (side.origin != Origin::managed && side.is_on_host() != on_host)
      fail("wrong direction: the ", role, " ", hex(side.address), " is ", on_host ? "not " : "",
           "host memory");
  };
  check("destination", to, kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost);
  check("source", from, kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice);
}

void transfer(Context& context, const Side& to, const Side& from, const std::byte* staged,
              std::size_t size) {
  Memory& memory = context.memory;
  if (!to.is_on_host() && to.origin != Origin::managed && !from.is_pageable())
    return memory.region_at(to.address)
        .copy(to.address, memory.region_at(from.address), from.address, size);
  const std::byte* const source =
      from.is_pageable() ? staged
                         : memory.region_at(from.address).read(from.address, size, context.clock);
  std::byte* const target =
      to.is_pageable() ? pointer_to(to.address)
                       : memory.region_at(to.address).write(to.address, size, context.clock);
  std::memcpy(target, source, size);
}

enum class Timing : bool { asynchronous, synchronous };

cudaError_t copy(const char* call, void* target, const void* source, std::size_t size,
                 cudaMemcpyKind direction, cudaStream_t handle, Timing timing) {
  return serve(call, [&](Context& context) {
    Stream& stream = context.stream(handle);
    if (size == 0) return;
    const Side to{context.memory, target}, from{context.memory, source};
    check_direction(to, from, direction);
    if (std::max(to.address, from.address) - std::min(to.address, from.address) < size)
      fail("the destination and the source overlap");
    const Kind kind = to.is_on_host() == from.is_on_host() ? Kind::copy
                      : to.is_on_host()                    ? Kind::download
                                                           : Kind::upload;
    const bool is_synchronous = timing == Timing::synchronous;
    const bool is_staged = from.is_pageable() && !to.is_on_host();
    if (is_synchronous && is_staged) context.wait_for(stream);

    context.note(kind, stream, bytes_of(to.logged(), from.logged(), size));
    const auto* const first = static_cast<const std::byte*>(source);
    std::vector<std::byte> staged(first, first + (from.is_pageable() ? size : 0));
    context.enqueue(stream, [&context, to, from, size, staged = std::move(staged)] {
      transfer(context, to, from, staged.data(), size);
    });

    const bool within_host = to.is_on_host() && from.is_on_host();
    const bool host_sees_it = to.is_on_host() || (from.is_on_host() && !is_staged) ||
                              to.origin == Origin::managed || from.origin == Origin::managed;
    if (to.is_pageable() || within_host || (is_synchronous && host_sees_it))
      context.wait_for(stream);
  });
}

std::byte* address_in_symbol(const void* variable, std::size_t offset) {
  void* start = nullptr;
  cudaGetSymbolAddress(&start, variable);
  return static_cast<std::byte*>(start) + offset;
}

}  // namespace
}  // namespace emulator

using namespace emulator;

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return copy(__func__, to, from, size, kind, nullptr, Timing::synchronous);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(__func__, to, from, size, kind, stream, Timing::asynchronous);
}

cudaError_t cudaMemcpyToSymbol(const void* variable, const void* from, std::size_t size,
                               std::size_t offset, cudaMemcpyKind kind) {
  return cudaMemcpy(address_in_symbol(variable, offset), from, size, kind);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* variable, std::size_t size,
                                 std::size_t offset, cudaMemcpyKind kind) {
  return cudaMemcpy(to, address_in_symbol(variable, offset), size, kind);
}

cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t size, cudaStream_t handle) {
  return serve(__func__, [&](Context& context) {
    Stream& stream = context.stream(handle);
    if (size == 0) return;
    const std::uint64_t address = address_of(pointer);
    context.note(Kind::fill, stream, bytes_of(address, value, size));
    context.enqueue(stream, [&context, address, value, size] {
      std::memset(context.memory.region_at(address).write(address, size, context.clock), value,
                  size);
    });
  });
}

cudaError_t cudaMemset(void* pointer, int value, std::size_t size) {
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, pointer);
  cudaMemsetAsync(pointer, value, size, nullptr);
  return attributes.type == cudaMemoryTypeDevice ? cudaSuccess : cudaStreamSynchronize(nullptr);
}
