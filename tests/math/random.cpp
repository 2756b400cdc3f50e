#include "tautnn/math/random.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <initializer_list>

namespace random_tests {

using tautnn::Random;
using tautnn::Seed;

namespace {

constexpr std::uint32_t draws = 100'000;

template <class Draw>
double mean_of(const Draw& draw) {
  double sum = 0;
  for (std::uint32_t i = 0; i < draws; ++i) sum += static_cast<double>(draw(i));
  return sum / draws;
}

/// Whether `mean` is within four standard errors of `expected`.
bool near(double mean, double expected, double variance) {
  return std::abs(mean - expected) < 4 * std::sqrt(variance / draws);
}

}  // namespace

TEST_CASE("draws have the moments of their distributions") {
  const Random random{Seed{1}};
  CHECK(near(mean_of([&](auto i) { return random.uniform(i); }), 0.5, 1.0 / 12));
  CHECK(near(mean_of([&](auto i) { return random.symmetric(i, 2); }), 0, 4.0 / 3));
  CHECK(near(mean_of([&](auto i) { return std::abs(random.symmetric(i, 2)); }), 1, 1.0 / 3));
  CHECK(near(mean_of([&](auto i) { return random.below(i, 3) == 2; }), 1.0 / 3, 2.0 / 9));
  CHECK(near(mean_of([&](auto i) { return random.normal(i); }), 0, 1));
  CHECK(near(mean_of([&](auto i) { return std::pow(random.normal(i, 3), 2); }), 9, 2 * 81));
  CHECK(near(mean_of([&](auto i) { return std::pow(random.normal(i), 4); }), 3, 96));
}

TEST_CASE("neighbouring positions, forks and seeds are uncorrelated") {
  const Random random{Seed{1}};
  for (const Random other : {random.fork(0), random.fork(1), Random{Seed{2}}}) {
    CHECK(near(mean_of([&](auto i) { return (random.bits(i) ^ other.bits(i)) >> 63; }), 0.5, 0.25));
    CHECK(near(mean_of([&](auto i) { return (random.bits32(i) ^ other.bits32(i)) >> 31; }), 0.5,
               0.25));
  }
  CHECK(near(mean_of([&](auto i) { return (random.bits32(i) ^ random.bits32(i + 1)) >> 31; }), 0.5,
             0.25));
}

}  // namespace random_tests
