// Trains the same network on Cuda and on the CPU, and compares them.
#pragma once

#include <doctest/doctest.h>

#include <array>
#include <cstddef>

#include "tautnn/cuda.hpp"
#include "testing/batches.hpp"

namespace cuda_checks {

using namespace tautnn;
using namespace testing;

/// The CPU's kernels at every size, since a GPU machine need not have OpenBLAS.
struct Kernels : Cpu {};

template <std::size_t Rank>
Tensor<float, Rank> noise(const std::array<std::size_t, Rank>& shape, std::uint64_t seed) {
  Tensor<float, Rank> values(shape);
  for (std::size_t i = 0; i < values.size(); ++i)
    values.data()[i] = static_cast<float>(Random{Seed{seed}}.symmetric(i, 1));
  return values;
}

template <class Net, class Backend>
Numbers weights_of(const Model<Net, float, Backend>& model) {
  return Backend::read(model.data(), weight_count<Net>,
                       [](const float* host) { return Numbers(host, host + weight_count<Net>); });
}

/// Start weights, outputs, the gradient of tensor `key`, and some steps.
template <class Net, class X>
void check_against_cpu(const X& x, const char* key, int steps = 50) {
  Model<Net, float, Kernels> cpu{Seed{3}};
  Model<Net, float, Cuda> gpu{Seed{3}};
  check_numbers("start weights", weights_of(gpu), weights_of(cpu), 1e-7);
  const auto expected = cpu(x);
  check_close("inference", gpu(x), numbers(expected));

  const auto y = noise(expected.shape(), 2);
  const SGD optimizer{.lr = 0.02, .momentum = 0.5};
  Trainer on_cpu{cpu, optimizer};
  Trainer on_gpu{gpu, optimizer};
  for (int step = 0; step < steps; ++step) {
    const auto cpu_loss = mse_loss(on_cpu.forward(x), y);
    const auto gpu_loss = mse_loss(on_gpu.forward(x), y);
    cpu_loss.backward();
    gpu_loss.backward();
    if (step == 0) check_close(key, on_gpu.grad(key), numbers(on_cpu.grad(key)));
    on_cpu.step();
    on_gpu.step();
    check_close("loss", gpu_loss.item(), {cpu_loss.item()});
  }
  check_numbers("trained weights", weights_of(gpu), weights_of(cpu), tolerance<float>);
}

}  // namespace cuda_checks
