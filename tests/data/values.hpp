// Tensors as vectors, which are easy to compare with what a test expects.
#pragma once

#include <string>
#include <vector>

namespace testing {

using Floats = std::vector<float>;
using Names = std::vector<std::string>;

template <class Contiguous>
Floats values(const Contiguous& tensor) {
  return {tensor.data(), tensor.data() + tensor.size()};
}

}  // namespace testing
