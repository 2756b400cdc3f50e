// Every call to the CUDA runtime, with its status checked.
#pragma once

#ifndef __CUDACC__
#error "tautnn: compile files that include <tautnn/cuda.hpp> with nvcc"
#endif

#include <cuda_runtime.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system/system_error.h>

#include <cstddef>
#include <string>

#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

inline void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or else Thrust would blame its next launch.
  fail("CUDA: ", what, " failed: ", cudaGetErrorString(status));
}

/// Why no GPU can be used, or nothing if one can.
inline std::string obstacle() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return {};
  cudaGetLastError();
  if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    return text("there is no NVIDIA driver, or it is too old for CUDA ", CUDART_VERSION / 1000);
  }
  if (status == cudaSuccess || status == cudaErrorNoDevice) return "there is no NVIDIA GPU";
  return cudaGetErrorString(status);
}

inline void expect_gpu() {
  if (const std::string why = obstacle(); !why.empty()) fail("CUDA is not available: ", why);
}

/// The one stream of all work, which lasts as long as the program. It is a blocking stream, so work
/// on the legacy default stream, such as the user's own Thrust calls, stays in order with it.
inline cudaStream_t stream() {
  static CUstream_st* const own = [] {
    expect_gpu();
    cudaStream_t made = nullptr;
    check(cudaStreamCreate(&made), "making a stream");
    return made;
  }();
  return own;
}

/// Waits for all work so far, so it also reports a kernel that failed.
inline void wait() { check(cudaStreamSynchronize(stream()), "work on the GPU"); }

/// Frees what Thrust allocated. It fails only after an error that every later call repeats.
inline void release(void* memory) noexcept { cudaFree(memory); }

/// Queues `body(i)` for each i below `count`, in any order, and does not wait.
template <class Body>
void for_each_index(std::size_t count, const Body& body) {
  try {
    thrust::for_each_n(thrust::cuda::par_nosync.on(stream()),
                       thrust::counting_iterator<std::size_t>{0}, count, body);
  } catch (const thrust::system_error& error) {
    fail("CUDA: a kernel launch failed: ", error.what());
  }
}

/// Waits, since the caller may then refill `from`. A copy from pinned memory would still be under
/// way.
inline void upload(const void* from, std::size_t bytes, void* to) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()), "a copy to the GPU");
  wait();
}

inline void download(const void* from, std::size_t bytes, void* to) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream()), "a copy to the host");
  wait();
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
