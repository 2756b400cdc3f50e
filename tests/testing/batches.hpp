// The engine with its xtensor calls, and a fixture's numbers as its inputs.
#pragma once

#include <cstddef>
#include <vector>

#include "tautnn/core.hpp"
#include "tautnn/hosted/batches.hpp"
#include "testing/fixtures.hpp"

namespace testing {

/// `values` as samples of shape `Sample...`.
template <class T, std::size_t... Sample>
auto batch(const Numbers& values, tautnn::Shape<Sample...>) {
  using Batch = tautnn::Tensor<T, 1 + sizeof...(Sample)>;
  Batch tensor(typename Batch::shape_type{values.size() / (Sample * ...), Sample...});
  for (std::size_t i = 0; i < values.size(); ++i) tensor.data()[i] = static_cast<T>(values[i]);
  return tensor;
}

/// Sets each tensor that `tensors` names.
template <class Model>
void load(Model& model, const Fixture& tensors) {
  for (const auto& [key, values] : tensors) {
    model.set(key, std::vector<typename Model::Element>(values.begin(), values.end()));
  }
}

}  // namespace testing
