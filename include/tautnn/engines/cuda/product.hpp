// A matrix product in the terms of BLAS.
#pragma once

namespace tautnn::detail {

/// c = op(a) op(b) + beta c, for column-major matrices. op(a) is m by k, and op(b) is k by n.
template <class T>
struct ColumnMajorProduct {
  bool transpose_a, transpose_b;
  int m, n, k;
  const T* a;
  int a_stride;
  const T* b;
  int b_stride;
  T beta;
  T* c;
  int c_stride;
};

}  // namespace tautnn::detail
