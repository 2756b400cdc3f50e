// Random choices, one after another, that also work at compile time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "tautnn/math/random.hpp"

namespace generated {

/// Never throw twice among the arguments of one call: compilers differ in their order.
class Dice {
 public:
  constexpr explicit Dice(std::uint64_t seed) : random_(tautnn::Seed{seed}) {}

  /// Both ends are included.
  constexpr std::size_t between(std::size_t low, std::size_t high) {
    return low + static_cast<std::size_t>(random_.below(throws_++, high - low + 1));
  }

  constexpr bool one_in(std::size_t count) { return between(1, count) == 1; }

  template <class T>
  constexpr T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, choices.size() - 1)];
  }

  template <class T, std::size_t N>
  constexpr std::array<T, N> shuffled(std::array<T, N> cards) {
    for (std::size_t i = 1; i < N; ++i) std::swap(cards[i], cards[between(0, i)]);
    return cards;
  }

 private:
  tautnn::Random random_;
  std::uint64_t throws_ = 0;
};

}  // namespace generated
