// Every loss against PyTorch, on any back end: `TEST_CASE_TEMPLATE_INVOKE(loss_suite, Backend)`.
#pragma once

#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "testing/batches.hpp"
#include "testing/errors.hpp"

namespace training_checks {

using namespace tautnn;
using namespace testing;

/// A Trainer that predicts what it is told to. Its input is the identity matrix, so its weight is
/// the transposed prediction, and the same holds for their gradients.
template <class T, class Backend>
class Puppet {
 public:
  static constexpr std::size_t rows = 5, columns = 3;

  auto predict(const Numbers& values) {
    load(model_, {{"0.weight", transposed(values, columns)}});
    Numbers identity(rows * rows);
    for (std::size_t i = 0; i < rows; ++i) identity[i * rows + i] = 1;
    trainer_.recover();
    return trainer_.forward(batch<T>(identity, Shape<rows>{}));
  }

  Numbers gradient() { return transposed(numbers(trainer_.grad("0.weight")), rows); }

 private:
  static Numbers transposed(const Numbers& values, std::size_t width) {
    Numbers result(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      result[i % width * (values.size() / width) + i / width] = values[i];
    }
    return result;
  }

  using Network = Model<Sequential<Linear<rows, columns, NoBias>>, T, Backend>;
  Network model_;
  Trainer<Network, SGD> trainer_{model_, SGD{}};
};

template <class T, class Backend, class Criterion>
void check_loss(const std::string& name, const LossFunction<Criterion>& function) {
  INFO(name);
  constexpr bool classes = requires { requires Criterion::targets == Domain::class_indices; };
  constexpr std::size_t width = classes ? 1 : 3;
  const Fixture torch = read_fixture("train/fixtures/losses.txt", name);
  const auto targets = batch<T>(torch.at("target"), Shape<width>{});

  Puppet<T, Backend> puppet;
  const auto loss = function(puppet.predict(torch.at("prediction")), targets);
  check_close("value", loss.item(), torch.at("loss"));
  loss.backward();
  check_numbers("gradient", puppet.gradient(), torch.at("gradient"), tolerance<T>);

  // Plain predictions are on the host, whichever back end made them.
  if constexpr (std::is_same_v<Backend, Cpu>) {
    const auto plain = batch<T>(torch.at("prediction"), Shape<3>{});
    check_close("plain", function(plain, targets).item(), torch.at("loss"));
    std::array<T, width> first{};
    for (std::size_t i = 0; i < width; ++i) first[i] = targets(0, i);
    const std::array sample{plain(0, 0), plain(0, 1), plain(0, 2)};
    check_close("one sample", function(sample, first).item(), torch.at("first"));
  }
}

template <class T, class Backend>
void check_losses() {
  const auto check = [](const char* name, const auto& function) {
    check_loss<T, Backend>(name, function);
  };
  const auto& with_logits = binary_cross_entropy_with_logits;
  const std::vector<float> weight{0.5F, 2, 3};
  check("mse", mse_loss);
  check("l1", l1_loss);
  check("huber", huber_loss);
  check("huber_delta", huber_loss.with({.delta = 2.5}));
  check("bce", binary_cross_entropy);
  check("bce_saturated", binary_cross_entropy);
  check("logits", with_logits);
  check("logits_extreme", with_logits);
  check("logits_one_weight", with_logits.with({.pos_weight = 4}));
  check("logits_weights", with_logits.with({.pos_weight = {0.5, 2, 3}}));
  check("entropy", cross_entropy);
  check("entropy_extreme", cross_entropy);
  check("entropy_weights", cross_entropy.with({.weight = weight}));
  check("entropy_smoothing", cross_entropy.with({.label_smoothing = 0.2}));
  check("entropy_both", cross_entropy.with({.weight = weight, .label_smoothing = 0.2}));
  check("nll", nll_loss);
  check("nll_weights", nll_loss.with({.weight = weight}));
}

template <class Backend>
void check_bad_arguments() {
  Puppet<float, Backend> puppet;
  const auto halves = puppet.predict(Numbers(15, 0.5));
  const auto classes = [](double fourth) { return batch<float>({0, 1, 2, fourth, 0}, Shape<1>{}); };
  const auto chances = [](double in_third_row) {
    Numbers values(15, 1);
    values[7] = in_third_row;
    return batch<float>(values, Shape<3>{});
  };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  check_error([&] { cross_entropy(halves, classes(3)); }, {"row 3 is 3", "3 classes"});
  check_error([&] { nll_loss(halves, classes(-1)); }, {"nll_loss", "row 3 is -1", "3 classes"});
  check_error([&] { cross_entropy(halves, classes(1.5)); }, {"row 3 is 1.5", "whole number"});
  check_error([&] { cross_entropy(halves, classes(nan)); }, {"row 3 is nan"});
  check_error([&] { cross_entropy(halves, chances(1)); }, {"[5, 3]", "one class index"});
  check_error([&] { cross_entropy(halves, classes(0), {.weight = {1, 2}}); }, {"3 weights"});
  check_error([&] { nll_loss(halves, classes(0), {.weight = {1, -2, 1}}); }, {"not negative"});
  check_error([&] { cross_entropy(halves, classes(0), {.label_smoothing = 2}); }, {"smoothing"});
  check_error([&] { nll_loss(halves, Tensor<>({5, 1}, 1.F), {.weight = {1, 0, 1}}); },
              {"weight of 0"});
  check_error([&] { huber_loss(halves, chances(1), {.delta = 0}); }, {"delta"});
  check_error([&] { binary_cross_entropy(halves, chances(2)); }, {"target in row 2 is 2"});
  check_error([&] { binary_cross_entropy_with_logits(halves, chances(-1)); }, {"row 2 is -1"});
  check_error([&] { mse_loss(halves, classes(0)); }, {"mse_loss", "[5, 3]", "[5, 1]"});
  check_error([&] { l1_loss(halves, chances(nan)); }, {"row 2", "infinite target"});
  check_error([&] { binary_cross_entropy(puppet.predict(numbers(chances(1.5))), chances(1)); },
              {"prediction in row 2 is 1.5", "Sigmoid"});
}

TEST_CASE_TEMPLATE_DEFINE("losses", Backend, loss_suite) {
  SUBCASE("values and gradients equal PyTorch's") { check_losses<float, Backend>(); }
  SUBCASE("bad targets and options are errors") { check_bad_arguments<Backend>(); }
}

}  // namespace training_checks
