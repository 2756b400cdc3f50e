// The numbers that every contender works on.
#pragma once

#include <cstddef>
#include <vector>

#include "tautnn/math/random.hpp"

namespace harness {

/// Numbers in [-scale, scale) that depend on `seed` alone.
inline std::vector<float> random_values(std::size_t count, unsigned seed, float scale = 1) {
  const tautnn::Random random{tautnn::Seed{seed}};
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = static_cast<float>(random.symmetric(i, scale));
  return values;
}

}  // namespace harness
