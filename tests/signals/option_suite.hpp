// The options of windows, norms and recurrent layers against PyTorch, on any back end:
// `TEST_CASE_TEMPLATE_INVOKE(option_suite, On<Backend, float>)`.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "signals/option_networks.hpp"
#include "signals/suite.hpp"

namespace signals {

inline Fixture read_option_case(const std::string& name) {
  return read_fixture("signals/fixtures/options.txt", name);
}

template <class Net, class Setup>
void check_options(const std::string& name) {
  const Fixture torch = read_option_case(name);
  check_signal_network<Net, Setup>(torch);

  const typename Setup::template Model<Net> model;
  double parameters = 0;
  for (const auto& [key, shape] : with_prefix(torch, "shape:")) {
    const auto tensor = model.get(key);
    check_numbers("the shape of " + key, numbers(tensor.shape()), shape, 0);
    parameters += static_cast<double>(tensor.size());
  }
  CHECK(parameters == parameter_count<Net>);
}

template <class Setup>
void check_start_gives_way() {
  typename Setup::template Model<Primed> model;
  testing::load(model, with_prefix(read_option_case("primed"), "start:"));
  Trainer trainer{model, SGD{}};
  for (const bool carries : {false, true, false}) {
    CAPTURE(carries);
    check_learning<Primed, typename Setup::T>(
        trainer, read_option_case(carries ? "primed_again" : "primed"), {.carry_state = carries});
    trainer.zero_grad();
  }
}

TEST_CASE_TEMPLATE_DEFINE("the layers' options", Setup, option_suite) {
  SUBCASE("windows along one axis") { check_options<Windows1d, Setup>("windows_1d"); }
  SUBCASE("windows along two axes") { check_options<Windows2d, Setup>("windows_2d"); }
  SUBCASE("norms") { check_options<Norms, Setup>("norms"); }
  SUBCASE("sequences of fixed length") { check_options<FixedLength, Setup>("fixed_length"); }
  SUBCASE("time series in both directions") { check_options<BothWays, Setup>("both_ways"); }
  SUBCASE("a GRU that resets first") { check_options<ResetsBefore, Setup>("resets_before"); }
  SUBCASE("a state that is carried on replaces the given one") { check_start_gives_way<Setup>(); }
}

}  // namespace signals
