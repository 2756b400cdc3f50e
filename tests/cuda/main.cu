// Runs the tests, or reports them as skipped if there is no GPU.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

#include "tautnn/engines/cuda/backend.hpp"

int main(int argc, char** argv) {
  if (tautnn::cuda_available()) return doctest::Context{argc, argv}.run();
  try {
    const tautnn::Cuda::Buffer<float> memory{1};
  } catch (const tautnn::Error& error) {
    std::cout << "SKIPPED: " << error.what() << '\n';
    return 77;
  }
  std::cout << "Without a GPU, asking for its memory must throw tautnn::Error\n";
  return 1;
}
