// cuBLAS's handles and its matrix product.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "cuda/emulator/api/context.hpp"

namespace emulator {
namespace {

template <class Body>
cublasStatus_t serve_blas(const char* call, const Body& body) {
  return with_context(call, [&](Context& context) {
    if (context.is_exiting) fail("cuBLAS is called while the program exits");
    body(context);
    return context.has_trapped ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
  });
}

/// A column-major matrix in device memory, of `rows` and `columns` once it is transposed.
template <class T>
class Matrix {
 public:
  Matrix(const char* name, const T* data, int stride, int rows, int columns,
         cublasOperation_t operation = CUBLAS_OP_N)
      : name_(name),
        address_(address_of(data)),
        transposed_(operation != CUBLAS_OP_N),
        stride_(static_cast<std::size_t>(stride)),
        height_(static_cast<std::size_t>(transposed_ ? columns : rows)),
        width_(static_cast<std::size_t>(transposed_ ? rows : columns)) {
    if (transposed_ && operation != CUBLAS_OP_T && operation != CUBLAS_OP_C)
      fail("unknown operation for ", name);
    if (rows < 0 || columns < 0) fail(name, " has a negative size: ", rows, " by ", columns);
    if (stride < 1 || stride_ < height_)
      fail("the leading dimension of ", name, " is ", stride, ", for ", height_, " rows");
    if (address_ % sizeof(T) != 0) fail(name, " is misaligned at ", hex(address_));
  }

  /// The elements, with the transposition applied and no gaps.
  std::vector<T> read(Context& context) const {
    std::vector<T> values(height_ * width_);
    for_each_column(context, [&](Region& region, std::uint64_t address, std::size_t j) {
      const auto* const column =
          reinterpret_cast<const T*>(region.read(address, height_ * sizeof(T), context.clock));
      for (std::size_t i = 0; i < height_; ++i)
        values[transposed_ ? i * width_ + j : j * height_ + i] = column[i];
    });
    return values;
  }

  void write(Context& context, const std::vector<T>& values) const {
    for_each_column(context, [&](Region& region, std::uint64_t address, std::size_t j) {
      std::copy_n(&values[j * height_], height_,
                  reinterpret_cast<T*>(region.write(address, height_ * sizeof(T), context.clock)));
    });
  }

  bool was_read_by_another_thread(Context& context) const {
    bool found = false;
    for_each_column(context, [&](Region& region, std::uint64_t address, std::size_t) {
      const Region::History* const column = region.history(address, height_ * sizeof(T));
      for (std::size_t i = 0; i < height_; ++i)
        found = found || !context.clock.follows(column[i * sizeof(T)].read);
    });
    return found;
  }

 private:
  void for_each_column(Context& context, const auto& action) const {
    try {
      for (std::size_t j = 0; j < width_ && height_ > 0; ++j)
        action(context.memory.region_at(address_), address_ + j * stride_ * sizeof(T), j);
    } catch (const Fault& fault) {
      fail(fault.message, "\n  in ", name_);
    }
  }

  const char* name_;
  std::uint64_t address_;
  bool transposed_;
  std::size_t stride_, height_, width_;
};

/// alpha or beta. On the host it is read at the call, and on the device when the product runs.
template <class T>
class Factor {
 public:
  Factor(Context& context, const Blas& blas, const T* pointer) {
    const Origin origin = context.memory.origin_of(address_of(pointer));
    const bool on_device = blas.pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
    const bool only_on_device =
        origin == Origin::device || origin == Origin::variable || origin == Origin::constant;
    if (pointer == nullptr || (on_device ? origin == Origin::pageable : only_on_device))
      fail("alpha or beta at ", pointer, " does not match the pointer mode");
    if (on_device) {
      pointer_ = pointer;
    } else {
      value_ = *pointer;
    }
  }

  T read(Context& context) const {
    if (pointer_ == nullptr) return value_;
    return Matrix<T>{"alpha or beta", pointer_, 1, 1, 1}.read(context)[0];
  }

  std::pair<const T*, double> logged() const { return {pointer_, value_}; }

 private:
  const T* pointer_ = nullptr;
  T value_ = 0;
};

/// c = alpha a b + beta c, where c has m rows. With a beta of 0, c need not be initialised.
template <class T>
void multiply(Context& context, T alpha, const Matrix<T>& a, const Matrix<T>& b, T beta,
              const Matrix<T>& c, std::size_t m, std::size_t n, std::size_t k) {
  std::vector<T> sums(m * n);
  if (alpha != 0) {
    const std::vector<T> left = a.read(context), right = b.read(context);
    for (std::size_t j = 0; j < n; ++j) {
      T* const column = &sums[j * m];
      for (std::size_t l = 0; l < k; ++l) {
        for (std::size_t i = 0; i < m; ++i)
          column[i] = std::fma(left[l * m + i], right[j * k + l], column[i]);
      }
    }
  }
  context.clock.next_thread();
  if (c.was_read_by_another_thread(context)) fail("C aliases A or B");
  const std::vector<T> old = beta == 0 ? std::vector<T>(m * n) : c.read(context);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = std::fma(alpha, sums[i], beta * old[i]);
  c.write(context, sums);
}

template <class T>
cublasStatus_t gemm(const char* call, cublasHandle_t handle, cublasOperation_t operation_a,
                    cublasOperation_t operation_b, int m, int n, int k, const T* alpha_at,
                    const T* a_at, int a_stride, const T* b_at, int b_stride, const T* beta_at,
                    T* c_at, int c_stride) {
  return serve_blas(call, [&](Context& context) {
    const Blas& blas = context.blas_handles.at(handle);
    Stream& stream = context.stream(blas.stream);
    const Matrix<T> a{"A", a_at, a_stride, m, k, operation_a};
    const Matrix<T> b{"B", b_at, b_stride, k, n, operation_b};
    const Matrix<T> c{"C", c_at, c_stride, m, n};
    const Factor<T> alpha{context, blas, alpha_at}, beta{context, blas, beta_at};
    if (m == 0 || n == 0) return;
    context.note(Kind::product, stream,
                 bytes_of(operation_a, operation_b, m, n, k, alpha.logged(), a_at, a_stride, b_at,
                          b_stride, beta.logged(), c_at, c_stride));
    context.enqueue(stream, [=, &context] {
      multiply(context, alpha.read(context), a, b, beta.read(context), c,
               static_cast<std::size_t>(m), static_cast<std::size_t>(n),
               static_cast<std::size_t>(k));
    });
  });
}

}  // namespace
}  // namespace emulator

using namespace emulator;

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return serve_blas(__func__, [&](Context& context) { *handle = context.blas_handles.add({}); });
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return serve_blas(__func__, [&](Context& context) {
    context.blas_handles.remove(handle);
    context.wait_for_all();
  });
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return serve_blas(__func__, [&](Context& context) {
    context.stream(stream);
    context.blas_handles.at(handle).stream = stream;
  });
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return serve_blas(__func__,
                    [&](Context& context) { context.blas_handles.at(handle).pointer_mode = mode; });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return serve_blas(__func__, [&](Context& context) {
    context.blas_handles.at(handle);
    if (mode != CUBLAS_DEFAULT_MATH && mode != CUBLAS_PEDANTIC_MATH)
      fail("products in reduced precision are not modelled");
  });
}

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_SUCCESS ? "success" : "a kernel has failed";
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t operation_a,
                           cublasOperation_t operation_b, int m, int n, int k, const float* alpha,
                           const float* a, int a_stride, const float* b, int b_stride,
                           const float* beta, float* c, int c_stride) {
  return gemm(__func__, handle, operation_a, operation_b, m, n, k, alpha, a, a_stride, b, b_stride,
              beta, c, c_stride);
}

cublasStatus_t cublasDgemm(cublasHandle_t handle, cublasOperation_t operation_a,
                           cublasOperation_t operation_b, int m, int n, int k, const double* alpha,
                           const double* a, int a_stride, const double* b, int b_stride,
                           const double* beta, double* c, int c_stride) {
  return gemm(__func__, handle, operation_a, operation_b, m, n, k, alpha, a, a_stride, b, b_stride,
              beta, c, c_stride);
}
