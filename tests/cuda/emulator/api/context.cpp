#include "cuda/emulator/api/context.hpp"

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "cuda/emulator/device/thread.hpp"
#include "cuda/emulator/ptx/fatbin.hpp"
#include "testing/allocations.hpp"

namespace emulator {
namespace {

std::mutex context_mutex;

}  // namespace

Access::Access(const char* call) : lock_(context_mutex) {
  testing::counts_allocations = false;
  context().call = call;
}

Access::~Access() { testing::counts_allocations = true; }

Context& Access::context() const {
  static Context& only = *new Context;  // Never destroyed, since destructors call CUDA.
  return only;
}

void Access::abort(const Fault& fault) const {
  std::fprintf(stderr, "CUDA emulator: %s\n  during %s\n", fault.message.c_str(), context().call);
  std::abort();
}

Stream& Context::stream(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy) return streams.legacy();
  if (handle != cudaStreamPerThread) return *stream_handles.at(handle);
  thread_local Stream* const own = &streams.add(true);
  return *own;
}

const Symbol& Context::symbol(const void* host_address) const {
  const auto found = symbols.find(host_address);
  if (found == symbols.end()) fail(host_address, " is no kernel or device variable");
  return found->second;
}

Module& Context::module_of(const Symbol& symbol) {
  return modules.try_emplace(symbol.fatbin, ptx_in(symbol.fatbin), memory).first->second;
}

std::shared_ptr<Operation> Context::note(Kind kind, const Stream& on,
                                         std::vector<std::byte> arguments) {
  if (recordings == 0) return nullptr;
  return log.emplace_back(
      std::make_shared<Operation>(Operation{kind, call, on.id, std::move(arguments)}));
}

void Context::enqueue(Stream& on, std::function<void()> work) {
  streams.enqueue(on, [this, queued_by = call, work = std::move(work)] {
    if (has_trapped) return;
    clock.next_launch();
    try {
      work();
    } catch (const Fault& fault) {
      fail(fault.message, "\n  in the work of ", queued_by);
    } catch (const Trap&) {
      if (is_exiting) fail("a kernel that nothing waited for traps");
      has_trapped = true;
    }
  });
}

void Context::wait_for(Position position) {
  note(Kind::wait, *position.stream, {});
  streams.run_until(position);
}

void Context::wait_for(Stream& on) {
  // Like all else in the legacy stream, a wait comes after the work of the blocking streams.
  if (&on == &streams.legacy()) streams.enqueue(on, nullptr);
  wait_for(on.end());
}

void Context::wait_for_all() {
  note(Kind::wait, streams.legacy(), {});
  streams.run_all();
}

void Context::reset() {
  wait_for_all();
  memory.reset();
  stream_handles.clear();
  events.clear();
  blas_handles.clear();
  programs.clear();
  modules.clear();
  ++resets;
}

}  // namespace emulator
