// Every call to the CUDA runtime and to cuBLAS, with its status checked.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system/system_error.h>

#include <cstddef>
#include <string>
#include <type_traits>

#include "tautnn/engines/cuda/product.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// The one stream of all work. It is the legacy default stream, so the user's own Thrust calls and
/// kernels are in order with ours.
inline cudaStream_t stream() { return cudaStreamLegacy; }

inline void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or else Thrust would blame its next launch.
  fail("CUDA: ", what, " failed: ", cudaGetErrorString(status));
}

inline void check(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fail("cuBLAS: ", what, " failed: ", cublasGetStatusString(status));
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

/// `from` may be reused at once: the runtime has staged pageable memory when the call returns.
inline void upload(const void* from, std::size_t bytes, void* to) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()), "a copy to the GPU");
}

/// Waits for all work so far, so it also reports a kernel that failed.
inline void download(const void* from, std::size_t bytes, void* to) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream()), "a copy to the host");
  check(cudaStreamSynchronize(stream()), "work on the GPU");
}

/// A cuBLAS handle. Each thread has its own.
class Blas {
 public:
  static cublasHandle_t handle() {
    thread_local const Blas own;
    return own.handle_;
  }

  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas() { cublasDestroy(handle_); }

 private:
  explicit Blas(std::nullptr_t) { check(cublasCreate(&handle_), "starting"); }

  Blas() : Blas(nullptr) {
    check(cublasSetStream(handle_, stream()), "setting the stream");
    check(cublasSetPointerMode(handle_, CUBLAS_POINTER_MODE_HOST), "setting the pointer mode");
    // Unlike CUBLAS_TF32_TENSOR_OP_MATH, this keeps all bits of the mantissa.
    check(cublasSetMathMode(handle_, CUBLAS_DEFAULT_MATH), "setting the precision");
  }

  cublasHandle_t handle_ = nullptr;
};

template <class T>
void gemm(const ColumnMajorProduct<T>& p) {
  const auto flag = [](bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  const auto call = [&](auto function) {
    const T one = 1;
    check(function(Blas::handle(), flag(p.transpose_a), flag(p.transpose_b), p.m, p.n, p.k, &one,
                   p.a, p.a_stride, p.b, p.b_stride, &p.beta, p.c, p.c_stride),
          "a matrix product");
  };
  if constexpr (std::is_same_v<T, float>) {
    call(cublasSgemm);
  } else {
    call(cublasDgemm);
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
