// The engine with its xtensor calls, and a fixture's numbers as its inputs.
#pragma once

#include <cstddef>
#include <vector>

#include "tautnn/batch/training.hpp"
#include "tautnn/core.hpp"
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

/// Checks a trainer's gradients against the lines "grad:KEY" of a fixture.
template <class T>
void check_trainer_gradients(auto& trainer, const Fixture& fixture) {
  const Fixture expected = with_prefix(fixture, "grad:");
  Fixture found;
  for (const auto& line : expected) found[line.first] = numbers(trainer.grad(line.first));
  check_gradients_close(found, expected, tolerance<T>);
}

}  // namespace testing
