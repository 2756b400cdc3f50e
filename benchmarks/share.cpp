// Who runs the primitives of a training step on the default back end, on five typical networks.
#include <array>
#include <cstdio>
#include <tautnn/tautnn.hpp>
#include <type_traits>

#include "../examples/signals/fashion_network.hpp"
#include "signals/depthwise_network.hpp"

using namespace tautnn;

namespace {

struct Calls {
  int xtensor = 0, kernels = 0, products = 0;
} calls;

/// An engine of Cpu, with a count of its choices.
template <class Engine>
struct Counted {
  static void note(bool tuned_chooses_xtensor) {
    const bool is_tuned = std::is_same_v<Engine, detail::TunedEngine>;
    ++(is_tuned && tuned_chooses_xtensor ? calls.xtensor : calls.kernels);
  }

  template <class First, class... Rest>
  static void map(const First& first, const Rest&... rest) {
    note(detail::xtensor_maps<First, Rest...>), Engine::map(first, rest...);
  }
  template <class A>
  static void gather(const A& a) {
    note(detail::xtensor_gathers<A>), Engine::gather(a);
  }
  static void multiply(const auto& a) { ++calls.products, Engine::multiply(a); }
  static void sum_columns(const auto& a) { note(true), Engine::sum_columns(a); }
  static void reduce_rows(auto join, const auto& a) { note(true), Engine::reduce_rows(join, a); }
  static void total(const auto& a) { note(true), Engine::total(a); }
  static void scatter(const auto&... matrices) { note(false), Engine::scatter(matrices...); }
  static void generate(auto... arguments) { note(false), Engine::generate(arguments...); }
};

struct Counting : detail::HostMemory {
  using Engine = Counted<Cpu::Engine>;
};

}  // namespace

template <>
struct tautnn::detail::BatchEngineOf<Counting> : std::type_identity<Counted<BatchEngine<Cpu>>> {};

namespace {

void print(const char* name, Calls counted) {
  std::printf("| %s | %d | %d | %d | %.0f%% |\n", name, counted.xtensor, counted.kernels,
              counted.products, 100.0 * counted.xtensor / (counted.xtensor + counted.kernels));
}

Calls all;

template <class Net, std::size_t Rank, class Loss>
void count(const char* name, const std::array<std::size_t, Rank>& shape, Loss loss_of) {
  Model<Net, float, Counting> model;
  Trainer trainer{model, Adam{}};
  const Tensor<float, Rank> x = xt::ones<float>(shape);
  calls = {};
  loss_of(trainer.forward(x)).backward();
  trainer.step();
  print(name, calls);
  all = {all.xtensor + calls.xtensor, all.kernels + calls.kernels, all.products + calls.products};
}

}  // namespace

int main() {
  const auto regression = [](const auto& y) { return mse_loss(y, xt::ones<float>(y.shape())); };
  const auto classes = [](const auto& y) {
    return cross_entropy(y, xt::zeros<std::size_t>({y.shape()[0]}));
  };
  std::puts("| A training step | xtensor | Kernels | Products | xtensor, of all but products |");
  std::puts("| --- | --- | --- | --- | --- |");
  count<Sequential<Linear<16, 64>, ReLU, Linear<64, 64>, ReLU, Linear<64, 4>>, 2>(
      "16-64-64-4", {32, 16}, regression);
  count<Sequential<Linear<20, 64>, BatchNorm1d<64>, GELU, Dropout<0.2>, Linear<64, 24>,
                   LayerNorm<24>, Tanh, Linear<24, 5>>,
        2>("A classifier with norms and dropout", {32, 20}, classes);
  count<fashion::Network, 4>("fashion_mnist", {32, 1, 28, 28}, classes);
  count<depthwise::Network, 4>("A depthwise CNN", {32, 3, 64, 64}, classes);
  count<Sequential<LSTM<1, 16>, Linear<16, 1>>, 3>("LSTM 16, 64 steps", {8, 64, 1}, regression);
  print("All five", all);
}
