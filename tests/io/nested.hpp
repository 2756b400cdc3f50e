// What the stored files of the network Nested must give.
#pragma once

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <fstream>
#include <string>

#include "io/files.hpp"
#include "io/networks.hpp"

namespace testing {

inline const tautnn::Metadata sample_names{.feature_names = {"a", "b", "c"},
                                           .target_names = {"kind"},
                                           .class_names = {"say \"\xC3\xBC\"\\", "caf\xE9"}};

template <class T>
void check_against_pytorch(const tautnn::View<stored::Nested, T>& net,
                           const std::string& precision) {
  std::ifstream lines{io_folder / "fixtures" / "outputs.txt"};
  std::string name;
  std::array<double, 2> expected{};
  while (lines >> name >> expected[0] >> expected[1] && name != precision) continue;
  REQUIRE(name == precision);
  const auto found = net(std::array<T, 3>{0.5, -1, 2.25});
  for (const std::size_t i : {0U, 1U}) {
    CHECK(std::abs(found[i] - expected[i]) < (sizeof(T) == 4 ? 1e-5 : 1e-12));
  }
}

}  // namespace testing
