#include <array>
#include <cmath>

#include "policy.hpp"

// .ci/importer writes it from PyTorch's results.
#include "sample.hpp"

/// The board's start-up code calls this.
int run() {
  static policy::Workspace workspace;
  const auto [value] = policy::model(std::to_array(input0), std::to_array(input1), workspace);
  return std::abs(value - output2[0]) < 1e-5F ? 0 : 1;
}

#ifndef __arm__
int main() { return run(); }
#endif
