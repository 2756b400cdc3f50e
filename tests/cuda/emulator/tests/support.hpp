// What the emulator's own tests share.
#pragma once

#include <cuda_runtime.h>
#include <doctest/doctest.h>

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

namespace emulator_checks {

struct Outcome {
  bool succeeded;
  std::string output;
};

/// Runs `program` in a child process, which then exits.
Outcome in_child(const std::function<void()>& program);

/// `program` must end in a fault whose message has all of `parts`.
void check_fault(const std::function<void()>& program, std::initializer_list<const char*> parts);

template <class T>
T* allocate(std::size_t count) {
  T* memory = nullptr;
  REQUIRE(cudaMalloc(&memory, count * sizeof(T)) == cudaSuccess);
  return memory;
}

template <class T>
T* on_device(const std::vector<T>& values) {
  T* const memory = allocate<T>(values.size());
  cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return memory;
}

template <class T>
std::vector<T> on_host(const T* memory, std::size_t count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost);
  return values;
}

using Integers = std::vector<int>;

inline int* zeros(std::size_t count) { return on_device(Integers(count)); }

}  // namespace emulator_checks
