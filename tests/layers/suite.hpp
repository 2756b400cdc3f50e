// Every layer against PyTorch and finite differences, on any back end:
// `TEST_CASE_TEMPLATE_INVOKE(layer_suite, On<Backend, float>)`.
#pragma once

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <type_traits>

#include "layers/networks.hpp"
#include "testing/batches.hpp"
#include "testing/differences.hpp"

namespace layer_checks {

using namespace networks;
using namespace testing;

/// Where the suite runs, and in which precision. Finite differences are always taken in double.
template <class Device, class Element>
struct On {
  using Backend = Device;
  using T = Element;
  template <class Net>
  using Model = tautnn::Model<Net, T, Backend>;
};

template <class Network>
void check_single_samples(const Network& model, const Numbers& x, const Numbers& expected) {
  using T = typename Network::Element;
  typename Network::Sample sample{};
  Numbers outputs;
  for (std::size_t i = 0; i < x.size(); ++i) {
    sample[i % sample.size()] = static_cast<T>(x[i]);
    if ((i + 1) % sample.size() != 0) continue;
    for (const T output : model(sample)) outputs.push_back(output);
  }
  check_numbers("single samples", outputs, expected, tolerance<T>);
}

/// Inference, one step of training, and inference again.
template <class Net, class Setup, class Frozen = Freeze<>>
void check_network(const std::string& name) {
  const Fixture torch = read_fixture("layers/fixtures/networks.txt", name);
  const auto x = batch<typename Setup::T>(torch.at("x"), input_shape<Net>);
  const auto y = batch<typename Setup::T>(torch.at("y"), output_shape<Net>);
  typename Setup::template Model<Net> model;
  load(model, with_prefix(torch, "start:"));
  check_close("inference", model(x), torch.at("inference"));

  Trainer trainer{model, SGD{.lr = 0.01, .weight_decay = 0.5}, Frozen{}};
  const auto prediction = trainer.forward(x);
  CHECK(prediction.shape() == y.shape());
  check_close("training", prediction, torch.at("training"));
  const auto loss = mse_loss(prediction, y);
  check_close("loss", loss.item(), torch.at("loss"));
  loss.backward();
  check_trainer_gradients<typename Setup::T>(trainer, torch);
  trainer.step();
  for (const auto& [key, values] : torch) {
    if (key.starts_with("end:")) check_close(key, model.get(key.substr(4)), values);
  }
  check_close("inference after a step", model(x), torch.at("stepped"));
  if constexpr (std::is_same_v<typename Setup::Backend, Cpu>) {
    check_single_samples(model, torch.at("x"), torch.at("stepped"));
  }
  check_differences<Net, typename Setup::Backend>();
}

/// With an input of ones, each output counts the masks that kept it.
template <class Setup>
void check_dropout() {
  constexpr std::size_t rows = 2000, size = rows * width;
  typename Setup::template Model<DroppedTwice> model;
  load(model, {{"linear.weight", Numbers(width * width, 0)}, {"linear.bias", Numbers(width, 1)}});
  const auto zeros = batch<typename Setup::T>(Numbers(size, 0), Row{});
  check_close("inference", model(zeros), Numbers(size, 2));

  Trainer trainer{model, SGD{}};
  const auto prediction = trainer.forward(zeros);
  const Numbers outputs = numbers(prediction);
  Numbers whole_counts, gradient(width);
  std::array<double, 3> shares{};
  for (std::size_t i = 0; i < size; ++i) {
    const double kept = std::round(outputs[i] * 0.7);
    shares.at(static_cast<std::size_t>(kept)) += 1.0 / size;
    whole_counts.push_back(kept / 0.7);
    gradient[i % width] += 2 * outputs[i] * outputs[i] / size;
  }
  check_close("the scale", prediction, whole_counts);
  // Two independent masks give a binomial distribution. 0.02 is over four standard errors.
  check_numbers("the shares", numbers(shares), {0.3 * 0.3, 2 * 0.3 * 0.7, 0.7 * 0.7}, 0.02);
  mse_loss(prediction, zeros).backward();
  check_close("the gradient", trainer.grad("linear.bias"), gradient);

  CHECK(numbers(trainer.forward(zeros)) != outputs);
  Trainer same{model, SGD{}}, other{model, SGD{}};
  other.seed(Seed{1});
  CHECK(numbers(same.forward(zeros)) == outputs);
  CHECK(numbers(other.forward(zeros)) != outputs);
  check_differences<DroppedTwice, typename Setup::Backend>();
}

/// The layer's outputs for rows of `width` values.
template <class L, class Setup>
Tensor<typename Setup::T> outputs_of(const Numbers& x) {
  return typename Setup::template Model<Sequential<Row, L>>{}(batch<typename Setup::T>(x, Row{}));
}

template <class Setup, class... Layers>
void check_nan_comes_through() {
  const Numbers x{1, std::numeric_limits<double>::quiet_NaN(), -1, 0, 2, 3};
  for (const auto& y : {outputs_of<Layers, Setup>(x)...}) CHECK(!math::is_finite(y(0, 1)));
}

template <class Setup>
void check_extremes() {
  const Numbers large{1000, 1001, -1000, 0, 0, 0}, far{-1e30, -100, -40, 40, 100, 1e30};
  check_close("Softmax", outputs_of<Softmax, Setup>(large),
              {0.2689414214, 0.7310585786, 0, 0, 0, 0});
  const double log_sum = 1001 + std::log1p(std::exp(-1));
  check_close("LogSoftmax", outputs_of<LogSoftmax, Setup>(large),
              {1000 - log_sum, 1001 - log_sum, -1000 - log_sum, -log_sum, -log_sum, -log_sum});
  check_close("Sigmoid", outputs_of<Sigmoid, Setup>(far), {0, 0, 0, 1, 1, 1});
  check_close("Tanh", outputs_of<Tanh, Setup>(far), {-1, -1, -1, 1, 1, 1});
  check_close("ELU", outputs_of<ELU<0.5>, Setup>(far), {-0.5, -0.5, -0.5, 40, 100, 1e30});
  for (const auto& y : {outputs_of<GELU, Setup>(far), outputs_of<SiLU, Setup>(far),
                        outputs_of<Softplus, Setup>(far)}) {
    check_close("a smooth ReLU", y, {0, 0, 0, 40, 100, 1e30});
  }
  check_nan_comes_through<Setup, ReLU, Sigmoid, Tanh, LeakyReLU<0.2>, ELU<0.5>, GELU, SiLU,
                          Softplus, Softmax, LogSoftmax>();

  // Three values on each side of a large mean, at a distance of 1.
  const double unit = 1 / std::sqrt(1 + 1e-5), low = 1e6 - 1, high = 1e6 + 1;
  check_close("LayerNorm", outputs_of<LayerNorm<width>, Setup>({low, high, low, high, low, high}),
              {-unit, unit, -unit, unit, -unit, unit});
}

TEST_CASE_TEMPLATE_DEFINE("layers", Setup, layer_suite) {
  SUBCASE("activations as types") { check_network<ActivationTypes, Setup>("activation_types"); }
  SUBCASE("activations as functions") {
    check_network<ActivationFunctions, Setup>("activation_functions");
  }
  SUBCASE("normalisation and scaling") { check_network<Normalised, Setup>("normalised"); }
  SUBCASE("gradients pass through frozen layers") {
    check_network<Normalised, Setup, Freeze<"4", "6", "7">>("frozen");
  }
  SUBCASE("a class model") { check_network<Branches, Setup>("branches"); }
  SUBCASE("samples of rank two") { check_network<RankTwo, Setup>("rank_two"); }
  SUBCASE("dropout") { check_dropout<Setup>(); }
  SUBCASE("large values and NaN") { check_extremes<Setup>(); }
}

}  // namespace layer_checks
