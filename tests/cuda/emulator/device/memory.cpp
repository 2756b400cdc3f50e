#include "cuda/emulator/device/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <iterator>
#include <string_view>

#include "cuda/emulator/fault.hpp"

namespace emulator {
namespace {

constexpr std::size_t reserved_size = std::size_t{1} << 40;
/// The least distance between allocations, and a multiple of the page size.
constexpr std::size_t gap = 1 << 16;

std::uint64_t reserved_start = 0;
struct sigaction previous_handler;

/// Maps fresh pages, at `address` unless that is 0.
std::uint64_t map_pages(std::uint64_t address, std::size_t size, int protection) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address == 0 ? 0 : MAP_FIXED);
  const void* const pages = mmap(pointer_to(address), size, protection, flags, -1, 0);
  if (pages == MAP_FAILED) fail("the host is out of addresses");
  return address_of(pages);
}

/// The access happens again when this returns, and the previous handler then ends the program.
void explain_crash(int, siginfo_t* crash, void*) {
  constexpr std::string_view message =
      "CUDA emulator: the host touched device memory, or memory that CUDA has freed\n";
  if (address_of(crash->si_addr) - reserved_start < reserved_size) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  }
  sigaction(SIGSEGV, &previous_handler, nullptr);
}

/// Once is not enough, since doctest sets its own handler for each test.
void watch_for_crashes(std::uint64_t start) {
  reserved_start = start;
  struct sigaction ours = {}, previous = {};
  ours.sa_sigaction = explain_crash;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &ours, &previous);
  if (previous.sa_sigaction != explain_crash) previous_handler = previous;
}

bool is_shared_with_host(Origin origin) {
  return origin == Origin::managed || origin == Origin::pinned;
}

}  // namespace

Memory::Memory() : start_(map_pages(0, reserved_size, PROT_NONE)), next_(start_ + gap) {}

Region& Memory::allocate(std::size_t size, Origin origin) {
  watch_for_crashes(start_);
  const std::uint64_t base = next_;
  next_ += (size / gap + 2) * gap;
  if (next_ - start_ > reserved_size) fail("the emulator is out of addresses");
  used_ += size;
  std::byte* const host_bytes = is_shared_with_host(origin)
                                    ? pointer_to(map_pages(base, size, PROT_READ | PROT_WRITE))
                                    : nullptr;
  const Space space = origin == Origin::constant ? Space::constant : Space::global;
  return allocated_.emplace(base, Allocation{origin, {space, base, size, host_bytes}})
      .first->second.region;
}

void Memory::pin(void* host, std::size_t size) {
  const std::uint64_t base = address_of(host);
  const auto next = registered_.lower_bound(base);
  if (find(base) != nullptr || (next != registered_.end() && next->first < base + size))
    fail("CUDA already knows the memory at ", hex(base));
  registered_.emplace(
      base, Allocation{Origin::registered, {Space::global, base, size, pointer_to(base)}});
}

void Memory::release(std::uint64_t address) {
  if (registered_.erase(address) > 0) return;
  const auto found = allocated_.find(address);
  if (found == allocated_.end()) fail(hex(address), " is not the start of an allocation");
  auto& [origin, region] = found->second;
  if (region.is_freed()) fail(hex(address), " is freed twice");
  if (is_shared_with_host(origin)) map_pages(address, region.size(), PROT_NONE);
  used_ -= region.size();
  region.free();
}

void Memory::reset() {
  registered_.clear();
  for (const auto& [address, allocation] : allocated_) {
    if (!allocation.region.is_freed()) release(address);
  }
  lost_ = next_ - start_;
}

Memory::Allocation* Memory::find(std::uint64_t address) {
  if (address - start_ < reserved_size) {
    const auto next = allocated_.upper_bound(address + gap / 2);
    return next == allocated_.begin() ? nullptr : &std::prev(next)->second;
  }
  const auto next = registered_.upper_bound(address);
  if (next == registered_.begin()) return nullptr;
  Allocation& before = std::prev(next)->second;
  return before.region.contains(address) ? &before : nullptr;
}

Origin Memory::origin_of(std::uint64_t address) {
  const Allocation* const found = find(address);
  return found == nullptr ? Origin::pageable : found->origin;
}

Region& Memory::region_at(std::uint64_t address) {
  Allocation* const found = find(address);
  if (found == nullptr) fail(hex(address), " is a host pointer, or no pointer at all");
  return found->region;
}

}  // namespace emulator
