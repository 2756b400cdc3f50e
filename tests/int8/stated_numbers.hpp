// The weights of stored::Stated, by a formula.
#pragma once

#include <cstdint>
#include <string>
#include <tautnn/tautnn.hpp>
#include <vector>

#include "stated.hpp"

namespace stored {

/// Element `i` of a run of numbers from -127 to 127.
inline int drawn(std::size_t run, std::size_t i) {
  return static_cast<int>((i * i * 31 + i * 97 + run * 53) % 255) - 127;
}

struct Filter {
  const char* key;
  std::size_t run, outputs, depth;
  /// One scale serves all outputs if `growth` is 0.
  float first_scale, growth;

  float scale(std::size_t o) const { return first_scale * (1 + growth * static_cast<float>(o)); }
  /// In PyTorch's order.
  int weight(std::size_t o, std::size_t i) const { return drawn(run, o * depth + i); }
  int bias(std::size_t o) const { return 20 * drawn(run + 1, o); }
};

inline constexpr Filter stem{"stem", 1, 8, 27, 0x1p-8F, 0.125F},
    depthwise{"depthwise", 3, 8, 9, 0x1p-8F, 0.0625F}, mix{"mix", 5, 8, 8, 0x1p-9F, 0.25F},
    head{"head", 7, 5, 32, 0x1p-8F, 0};

inline tautnn::Model<Stated, std::int8_t> stated_model() {
  tautnn::Model<Stated> model;
  tautnn::detail::int8::GivenFilters given;
  for (const Filter& filter : {stem, depthwise, mix, head}) {
    std::vector<float> weights;
    auto& [scales, bias] = given[filter.key];
    for (std::size_t o = 0; o < filter.outputs; ++o) {
      if (o == 0 || filter.growth > 0) scales.push_back(filter.scale(o));
      bias.push_back(filter.bias(o));
      for (std::size_t i = 0; i < filter.depth; ++i)
        weights.push_back(static_cast<float>(filter.weight(o, i)) * filter.scale(o));
    }
    model.set(std::string{filter.key} + ".weight", weights);
  }
  model.set("gain", {1.27F, -0.5F, 0.33F, 1, 0.9F, -1.28F, 0.75F, 1.1F});
  model.set("norm.bias", {0.5F, 0, 0, 0, 0, 0, 0, -0.5F});
  return tautnn::detail::int8::as_stated(model, given);
}

}  // namespace stored
