// The state that all of the stand-in functions share, and the way in to it.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cuda/emulator/api/handles.hpp"
#include "cuda/emulator/device/memory.hpp"
#include "cuda/emulator/device/streams.hpp"
#include "cuda/emulator/fault.hpp"
#include "cuda/emulator/log.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace emulator {

/// A kernel or variable, as nvcc's start-up code registers it.
struct Symbol {
  const void* fatbin;
  std::string_view name;
};

struct Blas {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
};

/// The bytes of `values`, one after the other.
template <class... T>
std::vector<std::byte> bytes_of(const T&... values) {
  std::vector<std::byte> bytes;
  const auto append = [&](std::span<const std::byte> more) {
    for (const std::byte byte : more) bytes.push_back(byte);
  };
  (append(std::as_bytes(std::span{&values, 1})), ...);
  return bytes;
}

struct Context {
  Stream& stream(cudaStream_t handle);
  const Symbol& symbol(const void* host_address) const;
  Module& module_of(const Symbol& symbol);

  /// Logs an operation of the current call, and gives its entry. Null if no test is recording.
  std::shared_ptr<Operation> note(Kind kind, const Stream& on, std::vector<std::byte> arguments);
  /// Queues a launch, or a copy, fill or product, which counts as one thread.
  void enqueue(Stream& on, std::function<void()> work);
  void wait_for(Position position);
  void wait_for(Stream& on);
  void wait_for_all();
  void reset();

  Memory memory;
  Clock clock;
  Streams streams;
  Handles<cudaStream_t, Stream*> stream_handles{"stream"};
  Handles<cudaEvent_t, Position> events{"event"};
  Handles<cublasHandle_t, Blas> blas_handles{"cuBLAS handle"};
  /// By the address of their stand-in on the host.
  std::map<const void*, Symbol> symbols;
  std::map<const void*, Program> programs;
  /// By their fatbin.
  std::map<const void*, Module> modules;

  std::size_t resets = 0;
  bool is_exiting = false;
  /// After a trap no work runs, and every call fails.
  bool has_trapped = false;
  /// The function that is being served.
  const char* call = "";
  std::size_t recordings = 0;
  std::vector<std::shared_ptr<Operation>> log;
};

/// Holds the one Context for a host thread. Meanwhile its use of the heap is not counted.
class Access {
 public:
  explicit Access(const char* call);
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access();

  Context& context() const;
  [[noreturn]] void abort(const Fault& fault) const;

 private:
  std::scoped_lock<std::mutex> lock_;
};

/// Runs `body(context)`. A fault ends the program, so that no caller can swallow it.
template <class Body>
auto with_context(const char* call, const Body& body) {
  const Access access{call};
  try {
    return body(access.context());
  } catch (const Fault& fault) {
    access.abort(fault);
  }
}

/// Keeps an error for cudaGetLastError, and returns it.
cudaError_t remembered(cudaError_t error);

/// For a function of the runtime. A body that returns nothing has succeeded.
template <class Body>
cudaError_t serve(const char* call, const Body& body) {
  return with_context(call, [&](Context& context) {
    cudaError_t status = cudaSuccess;
    if (context.has_trapped) return remembered(cudaErrorLaunchFailure);
    if constexpr (std::is_void_v<decltype(body(context))>) {
      body(context);
    } else {
      status = body(context);
    }
    return context.has_trapped ? remembered(cudaErrorLaunchFailure) : status;
  });
}

/// Sets `is_exiting` when the time comes. Returns 0 on success.
int watch_for_exit();

}  // namespace emulator
