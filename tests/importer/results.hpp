// Compares an imported model with its case in a file of results in models/.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

#include "tautnn/core.hpp"
#include "testing/fixtures.hpp"

namespace testing {

inline Fixture results_of(const std::string& name, const std::string& file = "results") {
  return read_fixture("importer/models/" + file + ".txt", name);
}

template <class T>
std::vector<T> converted(const Numbers& numbers) {
  std::vector<T> values(numbers.size());
  std::transform(numbers.begin(), numbers.end(), values.begin(),
                 [](double value) { return static_cast<T>(value); });
  return values;
}

/// Calls `visit(array, number)` on an array, or on each of a tuple.
template <class Arrays>
void for_each_array(Arrays& arrays, auto visit) {
  int number = 0;
  if constexpr (requires { arrays.size(); })
    visit(arrays, "0");
  else
    std::apply([&](auto&... each) { (visit(each, std::to_string(number++)), ...); }, arrays);
}

template <class Weights>
void check_sample(const Weights& model, const std::string& name,
                  const std::string& file = "results") {
  INFO(name);
  const Fixture fixture = results_of(name, file);
  typename Weights::Sample x{};
  for_each_array(x, [&](auto& input, const std::string& number) {
    const Numbers& values = fixture.at("input" + number);
    REQUIRE(input.size() == values.size());
    std::transform(values.begin(), values.end(), input.begin(),
                   [](double value) { return static_cast<float>(value); });
  });

  tautnn::Workspace<typename Weights::Network> workspace;
  typename Weights::Prediction y{};
  if constexpr (requires { x.size(); })
    y = model(x, workspace);
  else
    y = std::apply([&](const auto&... each) { return model(each..., workspace); }, x);

  std::size_t count = 0;
  for_each_array(y, [&](const auto& output, const std::string& number) {
    check_close("output " + number, output, fixture.at("output" + number));
    ++count;
  });
  CHECK(count == with_prefix(fixture, "output").size());
}

/// For a model of one channel in and out.
void check_stream(const auto& model, const std::string& name) {
  INFO(name);
  const Fixture fixture = results_of(name);
  tautnn::Stream stream{model};
  std::vector<float> wet;
  for (const double dry : fixture.at("input0"))
    wet.push_back(stream.step({static_cast<float>(dry)})[0]);
  check_close("the signal", wet, fixture.at("output0"));
}

}  // namespace testing
