// The layers for sequences and images against PyTorch, on any back end:
// `TEST_CASE_TEMPLATE_INVOKE(signal_suite, On<Backend, float>)`.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <limits>
#include <string>

#include "layers/suite.hpp"
#include "signals/networks.hpp"
#include "testing/errors.hpp"

namespace signals {

using namespace testing;
using layer_checks::On;

inline Fixture read_case(const std::string& name) {
  return read_fixture("signals/fixtures/networks.txt", name);
}

/// `values` as one of the fixtures' batches, which all have three sequences.
template <class T, std::size_t N>
Tensor<T, 3> batch(const Numbers& values, TimeSeries<N>) {
  auto tensor = testing::batch<T>(values, Shape<1, N>{});
  tensor.reshape({std::size_t{3}, values.size() / (3 * N), N});
  return tensor;
}

using testing::batch;

template <class Net, class T>
void check_learning(auto& trainer, const Fixture& torch, PassOptions options = {}) {
  const auto y = batch<T>(torch.at("y"), output_shape<Net>);
  const auto prediction = trainer.forward(batch<T>(torch.at("x"), input_shape<Net>), options);
  CHECK(prediction.shape() == y.shape());
  check_close("training", prediction, torch.at("training"));
  mse_loss(prediction, y).backward();
  check_trainer_gradients<T>(trainer, torch);
}

/// Inference, gradients and running statistics.
template <class Net, class Setup, class Frozen = Freeze<>>
void check_signal_network(const Fixture& torch) {
  using T = typename Setup::T;
  typename Setup::template Model<Net> model;
  testing::load(model, with_prefix(torch, "start:"));
  check_close("inference", model(batch<T>(torch.at("x"), input_shape<Net>)), torch.at("inference"));

  Trainer trainer{model, SGD{}, Frozen{}};
  check_learning<Net, T>(trainer, torch);
  trainer.step();
  for (const auto& [key, values] : torch) {
    if (key.starts_with("end:")) check_close(key, model.get(key.substr(4)), values);
  }
}

template <class Setup>
void check_truncation() {
  typename Setup::template Model<Series> model;
  testing::load(model, with_prefix(read_case("series"), "start:"));
  Trainer trainer{model, SGD{}};
  // The second round shows that a pass without carry_state starts from zero again.
  for (const int piece : {0, 1, 2, 0, 1}) {
    CAPTURE(piece);
    check_learning<Series, typename Setup::T>(trainer, read_case("piece_" + std::to_string(piece)),
                                              {.carry_state = piece > 0});
    trainer.zero_grad();
  }
}

template <class Setup>
void check_wrong_indices() {
  typename Setup::template Model<Signal> model;
  Trainer trainer{model, SGD{}};
  for (const double index : {7.0, -1.0, 2.5, 1e30, std::numeric_limits<double>::quiet_NaN()}) {
    const auto x = batch<typename Setup::T>({0, 6, 1, 2, index, 3}, Shape<3>{});
    check_error([&] { model(x); }, {"Embedding", "input 4", "from 0 to 6"});
    check_error([&] { trainer.forward(x); }, {"Embedding", "input 4", "from 0 to 6"});
  }
}

TEST_CASE_TEMPLATE_DEFINE("sequences and images", Setup, signal_suite) {
  SUBCASE("recurrent layers and causal convolution") {
    check_signal_network<Series, Setup>(read_case("series"));
  }
  SUBCASE("truncated backpropagation carries the state") { check_truncation<Setup>(); }
  SUBCASE("gradients pass through frozen recurrent layers to an embedding") {
    check_signal_network<Tokens, Setup, Freeze<"gru", "lstm">>(read_case("tokens"));
  }
  SUBCASE("convolution and pooling along one axis") {
    check_signal_network<Signal, Setup>(read_case("signal"));
  }
  SUBCASE("images, with ties for a maximum") {
    check_signal_network<Image, Setup>(read_case("image"));
  }
  SUBCASE("an index outside an embedding") { check_wrong_indices<Setup>(); }
}

}  // namespace signals
