// Counter-based random numbers: a draw is a function of a key and a position, so it is the same
// with every compiler, standard library and back end, in whatever order the draws are made.
#pragma once

#include <cstdint>

#include "tautnn/math/elementary.hpp"

namespace tautnn {

/// Chooses one sequence of random numbers: `Seed{42}`.
struct Seed {
  std::uint64_t value = 0;
};

/// A source of random numbers that has no state to advance: draws are asked for by position.
class Random {
 public:
  TAUTNN_FN explicit Random(Seed seed) : key_(mix(seed.value + golden)) {}

  /// An independent source for each value of `label`.
  TAUTNN_FN Random fork(std::uint64_t label) const { return Random{Seed{~bits(label)}}; }

  /// SplitMix64's output at `position`.
  TAUTNN_FN std::uint64_t bits(std::uint64_t position) const {
    return mix(key_ + (position + 1) * golden);
  }

  /// Like `bits`, in 32-bit arithmetic, which SIMD units and microcontrollers are fast at.
  TAUTNN_FN std::uint32_t bits32(std::uint32_t position) const {
    std::uint32_t x = (position + static_cast<std::uint32_t>(key_)) * 0x9E3779B1U;
    x = (x ^ (x >> 16) ^ static_cast<std::uint32_t>(key_ >> 32)) * 0x85EBCA6BU;
    x = (x ^ (x >> 13)) * 0xC2B2AE35U;
    return x ^ (x >> 16);
  }

  /// An integer in [0, count). The bias is at most count / 2^64.
  TAUTNN_FN std::uint64_t below(std::uint64_t position, std::uint64_t count) const {
    return bits(position) % count;
  }

  /// Uniform in [0, 1).
  TAUTNN_FN double uniform(std::uint64_t position) const {
    return static_cast<double>(bits(position) >> 11) * 0x1p-53;
  }

  /// Uniform in [-bound, bound), with a single rounding that no compiler can fuse or reorder.
  TAUTNN_FN double symmetric(std::uint64_t position, double bound) const {
    return static_cast<double>(static_cast<std::int64_t>(bits(position)) >> 11) * (bound * 0x1p-52);
  }

  /// Normal with mean zero, by the ratio of uniforms. The logarithm only accepts or rejects, so its
  /// last bits, which vary with fused multiply-adds, do not reach the result.
  TAUTNN_FN double normal(std::uint64_t position, double deviation = 1) const {
    const Random draws = fork(position);
    for (std::uint64_t attempt = 0;; attempt += 2) {
      const auto u = static_cast<double>((draws.bits(attempt) >> 11) + 1);
      const auto v = static_cast<double>(static_cast<std::int64_t>(draws.bits(attempt + 1)) >> 10);
      const double ratio = v / u;
      if (ratio * ratio <= -4 * math::log(u * 0x1p-53)) {
        // The round trip through an integer keeps -ffast-math from merging the two roundings.
        return static_cast<double>(static_cast<std::int64_t>(ratio * 0x1p48)) *
               (deviation * 0x1p-48);
      }
    }
  }

 private:
  static constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;

  static TAUTNN_FN std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }

  std::uint64_t key_;
};

}  // namespace tautnn
