// The seed of one training pass, from the trainer's seed and its count of passes.
#pragma once

#include <cstdint>

#include "tautnn/math/random.hpp"

namespace tautnn::detail {

enum class DrawnFor : std::uint8_t { network, loss };

TAUTNN_FN Seed seed_of_pass(Random trainers, std::uint64_t passes, DrawnFor use) {
  return {trainers.bits(use == DrawnFor::network ? ~passes : passes)};
}

/// For memory with this kind of pointer. <tautnn/cuda.hpp> defines the device's.
template <class Pointer>
struct PassSeeds {
  using Type = Seed;

  static TAUTNN_INLINE Seed draw(Seed trainers, std::uint64_t passes, DrawnFor use) {
    return seed_of_pass(Random{trainers}, passes, use);
  }
};

}  // namespace tautnn::detail
