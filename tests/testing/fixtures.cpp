#include "testing/fixtures.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

namespace testing {
namespace {

void check_at_size(const std::string& what, const Numbers& found, const Numbers& expected,
                   double tolerance, double size) {
  INFO(what);
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double error = std::abs(found[i] - expected[i]);
    const double allowed = tolerance * std::max(std::abs(expected[i]), std::min(size, 1.0));
    const bool close = error <= allowed;
    CHECK_MESSAGE(close, "[" << i << "] is " << found[i] << ", not " << expected[i] << ": off by "
                             << error << ", where " << allowed << " is allowed");
    if (!close) return;
  }
}

}  // namespace

Fixture read_fixture(const std::string& file, const std::string& name) {
  std::ifstream in(TAUTNN_SOURCE_DIR "/tests/" + file);
  std::string line;
  while (std::getline(in, line) && line != "case " + name) {
  }
  Fixture fixture;
  while (std::getline(in, line) && !line.starts_with("case ")) {
    std::istringstream words(line);
    std::string key;
    words >> key;
    for (double value = 0; words >> value;) fixture[key].push_back(value);
  }
  REQUIRE_MESSAGE(!fixture.empty(), file << " has no case " << name);
  return fixture;
}

Fixture with_prefix(const Fixture& fixture, const std::string& prefix) {
  Fixture chosen;
  for (const auto& [name, values] : fixture) {
    if (name.starts_with(prefix)) chosen[name.substr(prefix.size())] = values;
  }
  REQUIRE_MESSAGE(!chosen.empty(), "no line starts with " << prefix);
  return chosen;
}

double size_of(const Numbers& values) {
  double size = 0;
  for (const double value : values) size = std::max(size, std::abs(value));
  return size;
}

void check_numbers(const std::string& what, const Numbers& found, const Numbers& expected,
                   double tolerance) {
  check_at_size(what, found, expected, tolerance, size_of(expected));
}

void check_gradients_close(const Fixture& found, const Fixture& expected, double tolerance) {
  // Expected values are computed in double, whose rounding stays far below this.
  constexpr double share_of_rounding = 1e-12;
  constexpr double size_of_terms = 10;
  double largest = 0;
  for (const auto& [key, gradient] : expected) largest = std::max(largest, size_of(gradient));
  for (const auto& [key, gradient] : expected) {
    const double size = size_of(gradient);
    check_at_size("the gradient of " + key, found.at(key), gradient, tolerance,
                  size < share_of_rounding * largest ? largest : size_of_terms * size);
  }
}

}  // namespace testing
