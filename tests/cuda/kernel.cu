// A View in a user's own kernel, with core.hpp alone.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>

#include "cuda/emulator/log.hpp"
#include "io/networks.hpp"
#include "io/samples/nested_v1.hpp"
#include "tautnn/core.hpp"
#include "testing/fixtures.hpp"

namespace kernel_checks {

using namespace tautnn;
using namespace testing;

constexpr unsigned samples = 5;

/// Memory that both sides can use.
template <class T>
auto shared(std::size_t size) {
  T* values = nullptr;
  REQUIRE(cudaMallocManaged(&values, size * sizeof(T)) == cudaSuccess);
  return std::unique_ptr<T[], decltype(&cudaFree)>{values, cudaFree};
}

template <class V>
__global__ void on_arrays(V net, const typename V::Sample* x, typename V::Prediction* y) {
  const typename V::Sample own = x[threadIdx.x];
  y[threadIdx.x] = net(own);
}

template <class Net>
__global__ void on_spans(View<Net> net, const float* x, float* y, Workspace<Net>* rooms) {
  constexpr std::size_t in = std::tuple_size_v<typename View<Net>::Sample>;
  constexpr std::size_t out = std::tuple_size_v<typename View<Net>::Prediction>;
  net(std::span{x + threadIdx.x * in, in}, std::span{y + threadIdx.x * out, out},
      rooms[threadIdx.x]);
}

/// Has `launch(view, x, y)` run some samples, and compares them with the CPU's.
template <class Net, class T = float>
void check_against_host(const auto& launch) {
  using V = View<Net, T>;
  const Model<Net, T> model{Seed{1}};
  const auto weights = shared<T>(weight_count<Net>);
  std::copy_n(model.data(), weight_count<Net>, weights.get());
  const auto x = shared<typename V::Sample>(samples);
  const auto y = shared<typename V::Prediction>(samples);
  for (std::size_t i = 0; i < samples; ++i) {
    for (std::size_t k = 0; k < x[i].size(); ++k)
      x[i][k] = static_cast<T>(Random{Seed{i}}.symmetric(k, 2));
  }
  launch(V{std::span<const T>{weights.get(), weight_count<Net>}}, x.get(), y.get());
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  for (std::size_t i = 0; i < samples; ++i)
    check_numbers("outputs", numbers(y[i]), numbers(model(x[i])), tolerance<T>);
}

template <class Net, class T = float>
void check_in_registers() {
  check_against_host<Net, T>([](View<Net, T> net, const auto* x, auto* y) {
    const auto launch = [&] { on_arrays<<<1, samples>>>(net, x, y); };
    if (!emulator::is_linked()) return launch();
    CHECK(emulator::operations_in(launch).at(0).local_bytes == 0);
  });
}

struct Softsign : Activation<Softsign> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return x / (V(1) + math::abs(x));
  }
};

struct Gated {
  using Input = Shape<5>;
  Linear<5, 12> up;
  LayerNorm<6> norm;
  Softsign softsign;
  Linear<6, 3> head;

  constexpr auto forward(auto x) const {
    auto [a, b] = chunk<2, -1>(up(x));
    return softmax(head(softsign(norm(a * sigmoid(b)))));
  }
};

TEST_CASE("a thread runs a small network in registers") {
  check_in_registers<Sequential<Linear<4, 32>, Tanh, Linear<32, 32>, ReLU, Linear<32, 3>>>();
  check_in_registers<Gated>();
  check_in_registers<Gated, double>();
}

struct Gain : Layer<Gain> {
  using Input = Shape<3>;
  static constexpr std::array state{State{"gain", {3}, Init::uniform(1)}};

  static constexpr void forward(auto pass, auto x, auto y, auto gain) {
    pass.assign(y, x * gain);
    pass.assign(y, y + square(y));
  }
};

TEST_CASE("a thread runs a user's layer") {
  check_against_host<Sequential<Linear<2, 3>, Gain>>(
      [](auto net, const auto* x, auto* y) { on_arrays<<<1, samples>>>(net, x, y); });
}

TEST_CASE("a thread runs a CNN whose results overlap their inputs, in a Workspace") {
  using Net =
      Sequential<Shape<2, 9, 8>, Conv2d<2, 6, 3, Padding<1>>, ReLU,
                 Conv2d<6, 6, 3, Padding<1>, Groups<3>>, MaxPool2d<2>, Conv2d<6, 70, 1>,
                 Conv2d<70, 66, 2>, ConvTranspose2d<66, 2, 2, Stride<2>>, Flatten, Linear<72, 3>>;
  const auto rooms = shared<Workspace<Net>>(samples);
  check_against_host<Net>([&](View<Net> net, const auto* x, auto* y) {
    on_spans<<<1, samples>>>(net, x->data(), y->data(), rooms.get());
  });
}

TEST_CASE("the host still runs spans in a file that nvcc compiles") {
  static constexpr std::array<float, 2> weights{2, 1};
  const std::array<float, 2> x{1, 3};
  std::array<float, 2> y{};
  View<Sequential<Linear<1, 1>, ReLU>>{weights}(std::span{x}, std::span{y});
  CHECK(y == std::array<float, 2>{3, 7});
}

__device__ constexpr auto nested_on_device = nested_v1;

__global__ void on_exported(std::array<float, 3> x, std::array<float, 2>* y) {
  *y = View<stored::Nested>{nested_on_device}(x);
}

TEST_CASE("a thread runs the weights of an exported header") {
  const std::array<float, 3> x{0.5F, -1, 2};
  const auto y = shared<std::array<float, 2>>(1);
  on_exported<<<1, 1>>>(x, y.get());
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  check_close("outputs", y[0], numbers(View<stored::Nested>{nested_v1}(x)));
}

// A trap ends all use of the device, so this runs in a process of its own.

TEST_CASE("alone: a wrong index stops the kernel" * doctest::skip()) {
  using Net = Sequential<Shape<1>, Embedding<4, 2>>;
  const auto weights = shared<float>(weight_count<Net>);
  std::fill_n(weights.get(), weight_count<Net>, 1.F);
  const auto x = shared<std::array<float, 1>>(1);
  const auto y = shared<std::array<float, 2>>(1);
  const View<Net> net{std::span<const float>{weights.get(), weight_count<Net>}};
  for (const float index : {3.F, 4.F}) {
    x[0] = {index};
    on_arrays<<<1, 1>>>(net, x.get(), y.get());
    CHECK((cudaDeviceSynchronize() == cudaSuccess) == (index < 4));
  }
}

}  // namespace kernel_checks
