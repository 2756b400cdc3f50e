#include "testing/fixtures.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

namespace testing {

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

void check_numbers(const std::string& what, const Numbers& found, const Numbers& expected,
                   double tolerance) {
  INFO(what);
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double error = std::abs(found[i] - expected[i]) / std::max(1.0, std::abs(expected[i]));
    const bool close = error <= tolerance;
    CHECK_MESSAGE(close,
                  "[" << i << "] is " << found[i] << ", not " << expected[i] << ": " << error);
    if (!close) return;
  }
}

}  // namespace testing
