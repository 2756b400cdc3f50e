#include <doctest/doctest.h>

#include <string>

#include "int8_checks.hpp"

TEST_CASE("the int8 kernels give the bits of TFLite's formulas") {
  static std::string failures;
  int8_checks::check_all([](const char* what, std::size_t round) {
    failures += std::string{what} + ", round " + std::to_string(round) + "\n";
  });
  CHECK_MESSAGE(failures.empty(), failures);
}
