// Plants each mistake that a kernel can make, beside the nearest correct program.
#undef NDEBUG
#include <cassert>
#include <cstdio>

#include "cuda/emulator/tests/support.hpp"

namespace emulator_checks {

__global__ void copy_at(int* to, int to_step, const int* from, int from_step) {
  const auto i = static_cast<std::ptrdiff_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  to[i * to_step] = from[i * from_step];
}

TEST_CASE("global memory: bounds, lifetime, alignment, and whose it is") {
  int *const to = zeros(4), *const from = on_device<int>({1, 2, 3, 4});
  copy_at<<<2, 2>>>(to, 1, from, 1);
  CHECK(on_host(to, 4) == Integers{1, 2, 3, 4});

  check_fault([&] { copy_at<<<2, 3>>>(zeros(6), 1, from, 1); },
              {"out of bounds: 4 bytes at 0x", "offset 16 in 16 bytes of global", "`ld.global.u32",
               "thread (1, 0, 0) of block (1, 0, 0)", "emulator_checks::copy_at(int*"});
  check_fault([&] { copy_at<<<1, 2>>>(to, -1, from, 1); }, {"offset -4 ", "st.global"});
  check_fault(
      [&] {
        cudaFree(from);
        copy_at<<<1, 1>>>(to, 1, from, 1);
      },
      {"use of freed memory"});
  int* const askew = reinterpret_cast<int*>(reinterpret_cast<char*>(to) + 2);
  check_fault([&] { copy_at<<<1, 1>>>(askew, 1, from, 1); }, {"misaligned"});
  const int on_stack = 1;
  check_fault([&] { copy_at<<<1, 1>>>(to, 1, &on_stack, 1); }, {"host pointer"});
  check_fault([&] { copy_at<<<1, 1>>>(nullptr, 1, from, 1); }, {"0x0 is a host pointer, or no"});
  check_fault([] { *static_cast<volatile int*>(zeros(1)) = 1; }, {"host touched device memory"});
}

TEST_CASE("global memory is initialised byte by byte, also through copies") {
  int *const partly = allocate<int>(1), *const copied = allocate<int>(1);
  cudaMemset(partly, 0, 3);
  cudaMemcpy(copied, partly, sizeof(int), cudaMemcpyDeviceToDevice);
  CHECK(on_host(reinterpret_cast<char*>(copied), 3) == std::vector<char>(3));
  check_fault([&] { copy_at<<<1, 1>>>(zeros(1), 1, partly, 1); }, {"uninitialised", "offset 3 "});
  check_fault([&] { on_host(copied, 1); }, {"uninitialised", "offset 3 ", "cudaMemcpy"});
}

__global__ void set_own_byte(char* bytes) { bytes[threadIdx.x] = 1; }

__global__ void count(int* total, bool peeks) {
  atomicAdd(total, 1);
  if (peeks) total[1 + threadIdx.x] = *total;
}

TEST_CASE("races") {
  int* const values = zeros(8);
  copy_at<<<1, 4>>>(values, 1, values, 1);
  copy_at<<<1, 4>>>(values, 1, values + 7, 0);
  set_own_byte<<<1, 4>>>(reinterpret_cast<char*>(values + 1));
  count<<<3, 5>>>(values, false);
  CHECK(on_host(values, 2) == Integers{15, 0x01010101});

  check_fault([&] { copy_at<<<1, 2>>>(values, 0, zeros(2), 1); },
              {"race: a write to what another thread writes"});
  check_fault([&] { copy_at<<<2, 1>>>(values + 1, 1, values, 1); },
              {"race: a read of what another thread writes"});
  check_fault([&] { copy_at<<<1, 2>>>(values + 1, -1, values, 2); },
              {"race: a write to what another thread reads"});
  // The last thread is itself one of the readers.
  check_fault([&] { copy_at<<<1, 3>>>(values, 1, values + 2, 0); }, {"race: a write"});
  check_fault([&] { count<<<1, 2>>>(values, true); }, {"race: an atomic"});
}

__global__ void local_array(int* result, int filled, int index, int use) {
  int values[16];
  for (int i = 0; i < filled; ++i) values[i] = i * i;
  const int value = static_cast<volatile int*>(values)[index];
  if (use == 0) *result = value + 1;
  if (use == 1) result[value] = 0;
  if (use == 2) {
    for (int i = 0; i < value; ++i) atomicAdd(result, 1);
  }
}

__global__ void maybe_set(int* result, unsigned setters) {
  asm volatile(
      "{ .reg .b32 value; .reg .pred sets; setp.lt.u32 sets, %1, %2; @sets mov.b32 value, 7;"
      "st.u32 [%0], value; }" ::"l"(result + threadIdx.x),
      "r"(threadIdx.x), "r"(setters));
}

TEST_CASE("local memory and registers") {
  int* const result = zeros(2);
  maybe_set<<<1, 2>>>(result, 2);
  local_array<<<1, 1>>>(result, 16, 15, 0);
  local_array<<<1, 1>>>(result, 3, 15, 3);  // Reads, but does not use.
  CHECK(on_host(result, 2) == Integers{226, 7});

  check_fault([&] { local_array<<<1, 1>>>(result, 16, 16, 0); }, {"64 in 64 bytes of local"});
  check_fault([&] { local_array<<<1, 1>>>(result, 17, 0, 0); }, {"out of bounds", "st.local"});
  check_fault([&] { local_array<<<1, 1>>>(result, 3, 3, 0); }, {"stored value depends on an unin"});
  check_fault([&] { local_array<<<1, 1>>>(result, 3, 3, 1); }, {"an address depends on an unin"});
  check_fault([&] { local_array<<<1, 1>>>(result, 3, 3, 2); }, {"a condition depends on an unin"});
  check_fault([&] { maybe_set<<<1, 2>>>(result, 1); }, {"uninitialised register", "(1, 0, 0) of"});
}

__global__ void reverse(int* values, bool waits, unsigned last) {
  __shared__ int staged[4];
  int* const own = &values[std::size_t{blockIdx.x} * blockDim.x];
  if (own[threadIdx.x] >= 0) staged[threadIdx.x] = own[threadIdx.x];
  if (waits) __syncthreads();
  own[threadIdx.x] = staged[waits ? last - threadIdx.x : 0];
}

TEST_CASE("shared memory and barriers") {
  int* const values = on_device<int>({1, 2, 3, 4, 5, 6, 7, 8});
  reverse<<<2, 4>>>(values, true, 3);
  CHECK(on_host(values, 8) == Integers{4, 3, 2, 1, 8, 7, 6, 5});

  check_fault([&] { reverse<<<1, 4>>>(values, false, 3); }, {"race", "shared"});
  check_fault([&] { reverse<<<1, 4>>>(values, true, 4); }, {"16 in 16 bytes of shared"});
  check_fault([] { reverse<<<2, 2>>>(on_device<int>({1, 2, 3, -1}), true, 1); },
              {"uninitialised", "shared", "block (1, 0, 0)"});
}

struct List {
  int values[100];
};

__global__ void look_up(const __grid_constant__ List list, int index, int* result) {
  *result = list.values[index];
}

__constant__ int constants[2] = {3, 4};

__global__ void write_constant(int index) {
  asm volatile("st.u32 [%0], 1;" ::"l"(constants + index));
}

TEST_CASE("parameters and constants") {
  List list{};
  list.values[99] = 5;
  int* const result = zeros(1);
  look_up<<<1, 1>>>(list, 99, result);
  CHECK(on_host(result, 1)[0] == 5);
  check_fault([&] { look_up<<<1, 1>>>(list, 100, result); }, {"400 in 400 bytes of parameter"});
  check_fault([] { write_constant<<<1, 1>>>(1); }, {"a write to constant memory"});
}

__global__ void __launch_bounds__(64) bounded() {}

TEST_CASE("launch limits") {
  bounded<<<dim3{1, 65535}, 1>>>();
  bounded<<<1, dim3{8, 8}, 49152>>>();
  set_own_byte<<<1, 1024>>>(allocate<char>(1024));
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  check_fault([] { set_own_byte<<<1, 1025>>>(nullptr); }, {"block's size is 1025", "set_own_byte"});
  check_fault([] { bounded<<<1, dim3{8, 9}>>>(); }, {"block's size is 72, not from 1 to 64"});
  check_fault([] { bounded<<<0, 1>>>(); }, {"grid's x is 0"});
  check_fault([] { bounded<<<dim3{1, 65536}, 1>>>(); }, {"grid's y"});
  check_fault([] { bounded<<<1, 1, 49153>>>(); }, {"shared memory"});
}

__global__ void divide(int* values) { values[0] /= values[1]; }
__global__ void asserts([[maybe_unused]] int value) { assert(value > 0); }
__global__ void shuffles(int* values) { *values = __shfl_xor_sync(~0U, *values, 1); }

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__global__ void recurses(int* n) { *n = fibonacci(*n); }

TEST_CASE("other mistakes, and what is not modelled") {
  check_fault([] { divide<<<1, 1>>>(zeros(2)); }, {"division by zero"});
  check_fault([] { asserts<<<1, 1>>>(0); }, {"an assertion fails"});
  check_fault([] { shuffles<<<1, 1>>>(zeros(1)); }, {"unknown instruction `shfl", "shuffles"});
  check_fault([] { recurses<<<1, 1>>>(on_device<int>({5})); }, {"recursion"});
}

__global__ void gives_up(int code) {
  printf("%s: %d%% of %lld, %.2f\n", "trouble", code, 1LL << 40, 0.5);
  __trap();
}

TEST_CASE("a trap is an error of every later call, and a fault if there is none") {
  const Outcome outcome = in_child([] {
    gives_up<<<1, 2>>>(-3);
    std::puts(cudaGetErrorName(cudaGetLastError()));
    std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
    void* memory = nullptr;
    std::puts(cudaGetErrorName(cudaMalloc(&memory, 1)));
  });
  CHECK(outcome.succeeded);
  CHECK(outcome.output ==
        "cudaSuccess\ntrouble: -3% of 1099511627776, 0.50\n"
        "cudaErrorLaunchFailure\ncudaErrorLaunchFailure\n");
  CHECK(!in_child([] { gives_up<<<1, 1>>>(1); }).succeeded);
}

}  // namespace emulator_checks
