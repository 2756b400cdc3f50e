// Batches of several inputs and outputs, on any back end.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "infer/several.hpp"
#include "tautnn/batch/batches.hpp"
#include "testing/errors.hpp"

namespace several {

template <class... Sizes>
auto tensor(std::size_t limit, Sizes... sizes) {
  const std::array shape{static_cast<std::size_t>(sizes)...};
  return filled(Tensor<float, sizeof...(Sizes)>(shape), limit, sizeof...(Sizes));
}

template <class Backend>
void check_heads() {
  const auto model = make_heads<Backend>();
  constexpr std::size_t rows = 300;  // More than a piece.
  const auto history = tensor(9, rows, 2, 3);
  const auto command = tensor(9, rows);
  auto token = tensor(3, rows, 1);

  // The second input is lazy, and so goes through memory that the others do not need.
  Workspace<Heads> workspace;
  const auto [h, value, found, halves] = model(history, command + 1, token, workspace);
  static_assert(decltype(halves)::from_sigmoid_or_softmax);
  REQUIRE(h.shape() == std::array<std::size_t, 2>{rows, 3});
  REQUIRE(value.shape() == std::array<std::size_t, 1>{rows});
  REQUIRE(found.shape() == std::array<std::size_t, 3>{rows, 1, 2});
  REQUIRE(halves.shape() == h.shape());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    const Answer got{{h(i, 0), h(i, 1), h(i, 2)},
                     {value(i)},
                     {found(i, 0, 0), found(i, 0, 1)},
                     {halves(i, 0), halves(i, 1), halves(i, 2)}};
    if (got != expected(&history(i, 0, 0), command(i) + 1, token(i, 0))) ++wrong;
  }
  CHECK(wrong == 0);

  constexpr std::array<float, 6> one{1, 2, 3, -4, 5, 7};
  CHECK(model(one, {3}, {2}, workspace) == expected(one.data(), 3, 2));

  const auto with = [&](const Tensor<float, 1>& other) {
    model(history, other + 1, token, workspace);
  };
  testing::check_error([&] { with(tensor(9, 299)); },
                       {"batches of one size", "[300, 2, 3]", "input 1 has shape [299]"});
  testing::check_error([&] { with(tensor(9, 0)); },
                       {"shape [rows] with at least one row as input 1, but got [0]"});
  token(280, 0) = 3;
  testing::check_error([&] { with(command); }, {"input 280 is 3"});
}

template <class Backend>
void check_mixer() {
  const Model<Mixer, float, Backend> model;
  // The longer sequences are cut into pieces.
  for (const std::size_t steps : {5UL, 20'000UL}) {
    const auto x = tensor(9, 3, steps, 2, 2);
    const auto level = tensor(9, 3, steps);
    const auto [changes, mixes, last] = model(x, level);
    REQUIRE(changes.shape() == x.shape());
    REQUIRE(mixes.shape() == level.shape());
    REQUIRE(last.shape() == std::array<std::size_t, 1>{3});
    std::size_t wrong = 0;
    for (std::size_t s = 0; s < 3; ++s) {
      const float* const sequence = &x(s, 0, 0, 0);
      for (std::size_t t = 0; t < steps; ++t) {
        if (mixes(s, t) != mix(sequence, &level(s, 0), t)) ++wrong;
        for (std::size_t i = 0; i < 4; ++i)
          if (changes(s, t, i / 2, i % 2) != change(sequence, t, i)) ++wrong;
      }
      CHECK(last(s) == level(s, steps - 1));
    }
    CHECK(wrong == 0);
  }
  testing::check_error([&] { model(tensor(9, 3, 5, 2, 2), tensor(9, 3, 6)); },
                       {"[3, 5, 2, 2]", "input 1 has shape [3, 6]"});
  testing::check_error([&] { model(tensor(9, 3, 5, 2, 3), tensor(9, 3, 5)); },
                       {"[sequences, steps, 2, 2]", "as input 0", "[3, 5, 2, 3]"});
}

}  // namespace several
