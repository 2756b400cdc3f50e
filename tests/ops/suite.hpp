// The functions of a forward() against PyTorch, on any back end:
// `TEST_CASE_TEMPLATE_INVOKE(op_suite, On<Backend, float>)`.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <type_traits>

#include "ops/networks.hpp"
#include "signals/suite.hpp"

namespace op_networks {

using namespace testing;
using layer_checks::On;

inline Fixture read_case(const std::string& name) {
  return read_fixture("ops/fixtures/networks.txt", name);
}

template <class Net, class Setup>
void check_ops(const std::string& name) {
  using T = typename Setup::T;
  const Fixture torch = read_case(name);
  const auto x = signals::batch<T>(torch.at("x"), input_shape<Net>);
  typename Setup::template Model<Net> model;
  testing::load(model, with_prefix(torch, "start:"));
  check_close("inference", model(x), torch.at("output"));

  Trainer trainer{model, SGD{}};
  const auto y = signals::batch<T>(torch.at("y"), output_shape<Net>);
  // The second round finds the first one's gradients in memory, and the third adds to the second's.
  for (const double share : {7.0, 0.25, 0.75}) {
    const auto prediction = trainer.forward(x);
    check_close("training", prediction, torch.at("output"));
    (share * mse_loss(prediction, y)).backward();
    if (share > 1) trainer.zero_grad();
  }
  check_trainer_gradients<T>(trainer, torch);
}

TEST_CASE_TEMPLATE_DEFINE("the functions of a forward()", Setup, op_suite) {
  SUBCASE("element-wise functions and broadcasting") {
    check_ops<Elementwise, Setup>("elementwise");
  }
  SUBCASE("slices, joins, orders and padding") { check_ops<Shapes, Setup>("shapes"); }
  SUBCASE("reductions and products") { check_ops<Reductions, Setup>("reductions"); }
  SUBCASE("listed positions, repeats and rounding") { check_ops<Picks, Setup>("picks"); }
  SUBCASE("attention") { check_ops<Attention, Setup>("attention"); }
  SUBCASE("time series") { check_ops<Pooled, Setup>("pooled"); }
}

}  // namespace op_networks
