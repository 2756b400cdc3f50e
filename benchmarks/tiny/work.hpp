// The image networks' weights, which peers/images.py draws in the same way.
#pragma once

#include <cmath>
#include <cstddef>
#include <string_view>
#include <tautnn/core.hpp>

#include "harness.hpp"

namespace tiny {

/// Each weight, bias and statistic has the next seed. Values keep their size from layer to layer.
template <class Net, class Backend>
void draw_weights(tautnn::Model<Net, float, Backend>& model) {
  unsigned seed = 0;
  for (const auto& tensor : tautnn::tensor_list<Net>) {
    const std::string_view key = tensor.key;
    if (tensor.role == tautnn::Role::counter) continue;
    const bool is_matrix = tensor.shape.rank > 1;
    const auto fan_in =
        static_cast<float>(tensor.size) / static_cast<float>(tensor.shape.extents[0]);
    auto values =
        harness::random_values(tensor.size, seed++, is_matrix ? std::sqrt(5 / fan_in) : 0.1F);
    if (!is_matrix && (key.ends_with("weight") || key.ends_with("running_var"))) {
      for (float& value : values) value += 1;
    }
    model.set(key, values);
  }
}

void add_images();
void add_batches();

}  // namespace tiny
