// Matrix products in cuBLAS.
#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <limits>
#include <type_traits>

#include "tautnn/engines/cuda/per_thread.hpp"
#include "tautnn/engines/cuda/system.hpp"
#include "tautnn/formulas/destination.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

inline void check(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fail("cuBLAS: ", what, " failed: ", cublasGetStatusString(status));
}

struct Blas {
  cublasHandle_t handle = nullptr;

  Blas() {
    check(cublasCreate(&handle), "starting");
    check(cublasSetStream(handle, stream()), "setting the stream");
    check(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST), "setting the pointer mode");
    // Unlike CUBLAS_TF32_TENSOR_OP_MATH, this keeps all bits of the mantissa.
    check(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH), "setting the precision");
  }
};

inline int blas_size(std::size_t size) {
  if (size > static_cast<std::size_t>(std::numeric_limits<int>::max()))
    fail("cuBLAS: a matrix has ", size, " rows or columns, but the limit is 2^31 - 1");
  return static_cast<int>(size);
}

/// Stores, or adds, the bare product of assignment `a` in its destination.
template <class A>
void gemm(const A& a) {
  using T = typename A::Element;
  const auto product = ops::product_in(a.formula);
  const auto& left = product.left.matrix;
  const auto& right = product.right.matrix;
  const auto flag = [](bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  const auto call = [&](auto function) {
    const T one = 1, kept = a.adding() ? 1 : 0;
    // To cuBLAS a row-major matrix is its transpose, so it is asked for right' left'.
    check(function(of_this_thread<Blas>().handle, flag(product.right.transposed),
                   flag(product.left.transposed), blas_size(a.matrix.columns),
                   blas_size(a.matrix.rows), blas_size(product.left.columns()), &one,
                   right.data.get(), blas_size(right.stride), left.data.get(),
                   blas_size(left.stride), &kept, a.matrix.data.get(), blas_size(a.matrix.stride)),
          "a matrix product");
  };
  if constexpr (std::is_same_v<T, float>)
    call(cublasSgemm);
  else
    call(cublasDgemm);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
