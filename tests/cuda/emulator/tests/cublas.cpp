// cuBLAS's product, its argument rules and its handles.
#include <cublas_v2.h>

#include <thread>

#include "cuda/emulator/log.hpp"
#include "cuda/emulator/tests/support.hpp"

namespace emulator_checks {
namespace {

using Floats = std::vector<float>;

cublasHandle_t new_handle() {
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  return handle;
}

constexpr float zero = 0, one = 1, two = 2;

/// A correct call, of [1 3 5; 2 4 6] times [1 0; 1 2; 0 -1], for tests to change.
struct Product {
  cublasHandle_t handle = new_handle();
  cublasOperation_t operation_a = CUBLAS_OP_N, operation_b = CUBLAS_OP_N;
  int m = 2, n = 2, k = 3, a_stride = 2, b_stride = 3, c_stride = 2;
  const float *alpha = &one, *beta = &zero;
  float *a = on_device<float>({1, 2, 3, 4, 5, 6}), *b = on_device<float>({1, 1, 0, 0, 2, -1});
  float* c = allocate<float>(4);

  void operator()() const {
    cublasSgemm(handle, operation_a, operation_b, m, n, k, alpha, a, a_stride, b, b_stride, beta, c,
                c_stride);
  }

  Floats result() const {
    (*this)();
    return on_host(c, 4);
  }
};

TEST_CASE("products") {
  Product product;
  CHECK(product.result() == Floats{4, 6, 1, 2});
  product.alpha = &two;
  product.beta = &one;
  CHECK(product.result() == Floats{12, 18, 3, 6});

  CHECK(Product{.operation_a = CUBLAS_OP_T, .a_stride = 3}.result() == Floats{3, 9, 1, 4});
  CHECK(Product{.operation_b = CUBLAS_OP_T, .b_stride = 2}.result() == Floats{11, 14, -4, -4});
  CHECK(Product{.k = 0}.result() == Floats{0, 0, 0, 0});
  CHECK(Product{.m = 1, .c = on_device<float>({9, 9, 9, 9})}.result() == Floats{4, 9, 1, 9});

  // C may lie in the gaps of A.
  Product interleaved{.m = 1};
  interleaved.c = interleaved.a + 1;
  CHECK(interleaved.result() == Floats{4, 3, 1, 5});

  const double factors[] = {1, 0};
  auto* const x = on_device<double>({1 + 0x1p-40, 2, 0});
  cublasDgemm(new_handle(), CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, factors, x, 1, x + 1, 1, factors + 1,
              x + 2, 1);
  CHECK(on_host(x + 2, 1)[0] == 2 + 0x1p-39);
}

TEST_CASE("a product is queued on its handle's stream, and logged with its arguments") {
  Product product{.c = on_device(Floats(4))};
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasSetStream(product.handle, stream);
  CHECK(product.result() == Floats(4));
  cudaStreamSynchronize(stream);
  CHECK(on_host(product.c, 4) == Floats{4, 6, 1, 2});

  const auto first = emulator::operations_in(product);
  CHECK(first.at(0).kind == emulator::Kind::product);
  CHECK((emulator::operations_in(product) == first));
  product.beta = &one;
  CHECK((emulator::operations_in(product) != first));
}

TEST_CASE("the pointer mode") {
  const float* const factors = on_device<float>({2, 0});
  const Product on_the_device{.alpha = factors, .beta = factors + 1}, on_the_host;
  check_fault(on_the_device, {"pointer mode"});
  for (const Product& product : {on_the_device, on_the_host})
    cublasSetPointerMode(product.handle, CUBLAS_POINTER_MODE_DEVICE);
  CHECK(on_the_device.result() == Floats{8, 12, 2, 4});
  check_fault(on_the_host, {"pointer mode"});
}

TEST_CASE("wrong arguments") {
  check_fault(Product{.a_stride = 1}, {"leading dimension of A is 1, for 2 rows", "cublasSgemm"});
  check_fault(Product{.operation_a = CUBLAS_OP_T}, {"leading dimension of A is 2, for 3 rows"});
  check_fault(Product{.k = 0, .b_stride = 0}, {"leading dimension of B"});
  check_fault(Product{.c_stride = 1}, {"leading dimension of C"});
  check_fault(Product{.n = -1}, {"negative size"});
  check_fault(Product{.c_stride = 3}, {"out of bounds", "in C"});
  check_fault(Product{.beta = &one}, {"uninitialised", "in C"});
  check_fault(Product{.b = allocate<float>(6)}, {"uninitialised", "in B"});
  float on_stack[6] = {};
  check_fault(Product{.a = on_stack}, {"host pointer", "in A"});
  Product aliased;
  aliased.c = aliased.b + 2;
  check_fault(aliased, {"C aliases A or B"});
  check_fault([] { cublasSetMathMode(new_handle(), CUBLAS_TF32_TENSOR_OP_MATH); }, {"precision"});
}

struct Owner {
  cublasHandle_t handle = new_handle();
  ~Owner() { cublasDestroy(handle); }
};

void own_for_thread() { thread_local const Owner owner; }

TEST_CASE("a handle's lifetime") {
  const Product product;
  cublasDestroy(product.handle);
  check_fault(product, {"dead cuBLAS handle"});
  check_fault(
      [] {
        const Owner owner;
        cudaDeviceReset();
      },
      {"dead cuBLAS handle", "cublasDestroy"});

  CHECK(in_child([] { std::thread{own_for_thread}.join(); }).succeeded);
  check_fault(own_for_thread, {"while the program exits"});
  check_fault([] { static const Owner owner; }, {"while the program exits"});
}

}  // namespace
}  // namespace emulator_checks
