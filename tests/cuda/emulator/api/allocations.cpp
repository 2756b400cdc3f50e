// The runtime's functions that allocate, free and describe memory.
#include <algorithm>
#include <initializer_list>

#include "cuda/emulator/api/context.hpp"

namespace emulator {
namespace {

cudaError_t allocate(const char* call, void** pointer, std::size_t size, Origin origin) {
  return serve(call, [&](Context& context) {
    *pointer = nullptr;
    if (size > context.memory.available()) return remembered(cudaErrorMemoryAllocation);
    context.note(Kind::allocation, context.streams.legacy(), bytes_of(size));
    if (size > 0) *pointer = pointer_to(context.memory.allocate(size, origin).base());
    return cudaSuccess;
  });
}

cudaError_t release(const char* call, void* pointer, std::initializer_list<Origin> origins) {
  if (pointer == nullptr) return cudaSuccess;
  return serve(call, [&](Context& context) {
    const std::uint64_t address = address_of(pointer);
    if (context.memory.was_lost_in_reset(address)) return remembered(cudaErrorInvalidValue);
    if (std::count(origins.begin(), origins.end(), context.memory.origin_of(address)) == 0)
      fail(pointer, " is not memory that this function frees");
    context.wait_for_all();
    context.note(Kind::release, context.streams.legacy(), bytes_of(address));
    context.memory.release(address);
    return cudaSuccess;
  });
}

cudaMemoryType type_of(Memory& memory, std::uint64_t address) {
  const Origin origin = memory.origin_of(address);
  if (origin == Origin::pageable) return cudaMemoryTypeUnregistered;
  const Region& region = memory.region_at(address);
  if (region.is_freed() || !region.contains(address)) return cudaMemoryTypeUnregistered;
  if (origin == Origin::pinned || origin == Origin::registered) return cudaMemoryTypeHost;
  return origin == Origin::managed ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
}

}  // namespace
}  // namespace emulator

using namespace emulator;

cudaError_t cudaMalloc(void** pointer, std::size_t size) {
  return allocate(__func__, pointer, size, Origin::device);
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t size, unsigned) {
  return allocate(__func__, pointer, size, Origin::managed);
}

cudaError_t cudaMallocHost(void** pointer, std::size_t size) {
  return allocate(__func__, pointer, size, Origin::pinned);
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t size, unsigned) {
  return allocate(__func__, pointer, size, Origin::pinned);
}

cudaError_t cudaHostRegister(void* pointer, std::size_t size, unsigned) {
  return serve(__func__, [&](Context& context) { context.memory.pin(pointer, size); });
}

cudaError_t cudaFree(void* pointer) {
  return release(__func__, pointer, {Origin::device, Origin::managed});
}

cudaError_t cudaFreeHost(void* pointer) { return release(__func__, pointer, {Origin::pinned}); }

cudaError_t cudaHostUnregister(void* pointer) {
  return release(__func__, pointer, {Origin::registered});
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return serve(__func__, [&](Context& context) {
    const cudaMemoryType type = type_of(context.memory, address_of(pointer));
    const bool is_known = type != cudaMemoryTypeUnregistered;
    *attributes = {};
    attributes->type = type;
    attributes->device = is_known ? 0 : cudaInvalidDeviceId;
    if (is_known) attributes->devicePointer = const_cast<void*>(pointer);
    if (type != cudaMemoryTypeDevice) attributes->hostPointer = const_cast<void*>(pointer);
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* variable) {
  return serve(__func__, [&](Context& context) {
    const Symbol& symbol = context.symbol(variable);
    *pointer = pointer_to(context.module_of(symbol).address_of(symbol.name));
  });
}
