// Correct programs: what nvcc makes of a function must give what the host's compiler makes of it.
#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>
#include <thread>

#include "cuda/emulator/log.hpp"
#include "cuda/emulator/tests/support.hpp"

namespace emulator_checks {

template <class Function, class T>
__global__ void map(T* values) {
  const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
  const unsigned i = (block * blockDim.z + threadIdx.z) * blockDim.x + threadIdx.x;
  values[i] = Function{}(values[i]);
}

template <class Function, class Distribution>
void check_function(Distribution inputs, [[maybe_unused]] int ulps = 0) {
  using T = typename Distribution::result_type;
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
  std::vector<T> x(480);
  for (T& value : x) value = inputs(random);
  T* const values = on_device(x);
  map<Function><<<dim3{2, 3}, dim3{16, 1, 5}>>>(values);
  const std::vector<T> y = on_host(values, x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    const T expected = Function{}(x[i]);
    if constexpr (std::is_integral_v<T>) {
      CHECK(y[i] == expected);
    } else {
      CHECK(std::abs(y[i] - expected) <=
            static_cast<T>(ulps) * std::abs(expected - std::nextafter(expected, T{0})));
    }
  }
}

struct Mixed {
  signed char small;
  double wide;
  short list[5];
};

__host__ __device__ __noinline__ Mixed changed(Mixed mixed, const int* index) {
  mixed.list[*index] = short{mixed.small};
  mixed.wide += mixed.list[4 - *index];
  return mixed;
}

struct Scramble {
  __host__ __device__ std::uint64_t operator()(std::uint64_t x) const {
    const auto low = static_cast<std::int32_t>(x);
    const auto high = static_cast<std::uint32_t>(x >> 32);
    const auto index = static_cast<int>(high % 5);
    const Mixed mixed = changed({static_cast<signed char>(x), 0.5, {1, -2, 3, -4, 5}}, &index);
    const std::int64_t sum =
        std::int64_t{low} * -77 + low / 7 + low % (index - 9) + (low >> index) + mixed.list[index] +
        static_cast<std::int64_t>(x) / 1000003 + static_cast<int>(mixed.wide * 3);
    return static_cast<std::uint64_t>(sum) ^ x / (high | 1) ^ (high << 7 | high >> 25) ^
           x * 0x9E3779B97F4A7C15 >> (high & 63);
  }
};

TEST_CASE("integers, local arrays, and a call with a struct") {
  check_function<Scramble>(std::uniform_int_distribution<std::uint64_t>{});
}

template <int Which>
struct Library {
  template <class T>
  __host__ __device__ T operator()(T x) const {
    if (Which == 0) return std::exp(x);
    if (Which == 1) return std::log(std::abs(x));
    if (Which == 2) return std::tanh(x);
    if (Which == 3) return std::erf(x);
    if (Which == 4) return std::sin(x * T{0x1p40});
    return std::pow(std::abs(x), x);
  }
};

// These use directed rounding, saturation, carries and tables. Both sides err by a few ulps.
TEST_CASE_TEMPLATE("CUDA's mathematical functions", T, float, double) {
  [&]<int... Which>(std::integer_sequence<int, Which...>) {
    (check_function<Library<Which>>(std::uniform_real_distribution<T>{-8, 8}, 5), ...);
  }(std::make_integer_sequence<int, 6>{});
}

__device__ int primes[4] = {2, 3, -5};
__device__ int* second_prime = primes + 1;
__constant__ float factors[2] = {1.5F, 4};

__global__ void use_variables(int* result, int i) {
  *result = static_cast<int>(factors[i] * static_cast<float>(primes[i + 1])) + *second_prime;
  primes[3] += 10;
}

TEST_CASE("__device__ and __constant__ variables") {
  int* const results = zeros(2);
  use_variables<<<1, 1>>>(results, 1);
  const float factor = 2;
  cudaMemcpyToSymbol(factors, &factor, sizeof factor, sizeof factor);
  use_variables<<<1, 1>>>(results + 1, 1);
  CHECK(on_host(results, 2) == Integers{-17, -7});
  Integers now(4);
  cudaMemcpyFromSymbol(now.data(), primes, sizeof primes);
  CHECK(now == Integers{2, 3, -5, 20});
}

struct Padded {
  char step;
  int* to;
  int unused;
};

__global__ void advance(Padded padded) { *padded.to += padded.step; }

TEST_CASE("host threads share the device") {
  int* const counts = zeros(4);
  const auto work = [&](int i) {
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    for (int round = 0; round < 500; ++round) {
      advance<<<1, 1, 0, stream>>>({static_cast<char>(i), counts + i, 0});
      if (round % 7 == 0) cudaStreamSynchronize(stream);
    }
    cudaStreamDestroy(stream);
  };
  std::thread threads[] = {std::thread{work, 1}, std::thread{work, 2}, std::thread{work, 3}};
  for (std::thread& thread : threads) thread.join();
  CHECK(on_host(counts, 4) == Integers{0, 500, 1000, 1500});
}

TEST_CASE("the log of a launch has what matters to it, and nothing else") {
  int* const total = zeros(1);
  const auto launch = [&](char step, int garbage) {
    Padded padded;
    std::memset(&padded, garbage, sizeof padded);
    padded.step = step;
    padded.to = total;
    return emulator::operations_in([&] { advance<<<1, 1>>>(padded); }).at(0);
  };
  CHECK((launch(1, 0x11) == launch(1, 0x22)));
  CHECK((launch(1, 0x11) != launch(2, 0x11)));
  CHECK(launch(1, 0).name == "emulator_checks::advance(emulator_checks::Padded)");
  CHECK(launch(1, 0).local_bytes == 0);

  auto* const values = on_device<std::uint64_t>({1, 2});
  const auto scramble = [&](unsigned threads) {
    return emulator::operations_in([&] { map<Scramble><<<1, threads>>>(values); }).at(0);
  };
  CHECK((scramble(1) != scramble(2)));
  CHECK(scramble(1).local_bytes >= sizeof(Mixed::list));
}

}  // namespace emulator_checks
