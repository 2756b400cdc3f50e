// The dense networks that are measured: three Linear layers with an activation between them.
// peers/python_peers.py repeats those that are written out here.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "values.hpp"

namespace dense {

enum class Activation : std::uint8_t { relu, tanh, sigmoid, elu };

/// Layer sizes, the batch size for training, and the same numbers for every contender.
template <std::size_t A, std::size_t B, std::size_t C, std::size_t D, std::size_t Rows = 1,
          Activation Between = Activation::relu>
struct Work {
  static constexpr Activation activation = Between;
  static constexpr std::array<std::size_t, 4> sizes{A, B, C, D};
  static constexpr std::size_t rows = Rows;
  static constexpr double forward_multiply_adds = Rows * (A * B + B * C + C * D);
  /// The first layer needs no gradient for its input.
  static constexpr double training_multiply_adds = 3 * forward_multiply_adds - Rows * A * B;

  static std::string name() {
    using std::to_string;
    const std::string layers =
        to_string(A) + "-" + to_string(B) + "-" + to_string(C) + "-" + to_string(D) +
        std::array{"", ", Tanh", ", Sigmoid", ", ELU"}[static_cast<std::size_t>(Between)];
    return Rows == 1 ? layers : layers + ", batch " + to_string(Rows);
  }

  /// In PyTorch's order, [out][in].
  static std::vector<float> weight(unsigned layer) {
    return harness::random_values(sizes[layer] * sizes[layer + 1], layer,
                                  1 / std::sqrt(static_cast<float>(sizes[layer])));
  }
  static std::vector<float> bias(unsigned layer) {
    return harness::random_values(sizes[layer + 1], 3 + layer, 0.1F);
  }
  static std::vector<float> inputs() { return harness::random_values(Rows * A, 6); }
  static std::vector<float> targets() { return harness::random_values(Rows * D, 7); }
};

// Define another, to time ten networks that nobody has tuned for.
#ifndef NETWORKS_SEED
#define NETWORKS_SEED 1
#endif

/// Network `number` has 2 to 32 inputs, two hidden layers of 8 to 96 and 1 to 12 outputs. It is
/// drawn again until its weights take at most 32 KB.
constexpr std::array<std::size_t, 4> draw_sizes(std::size_t number) {
  for (std::size_t attempt = 0;; ++attempt) {
    const auto random = tautnn::Random{tautnn::Seed{NETWORKS_SEED}}.fork(number).fork(attempt);
    const std::size_t a = 2 + random.below(0, 31), b = 8 + random.below(1, 89),
                      c = 8 + random.below(2, 89), d = 1 + random.below(3, 12);
    if ((a * b + b * c + c * d) * sizeof(float) <= 32768) return {a, b, c, d};
  }
}

/// Every other one has ReLU, and the rest take the other activations in turn.
template <std::size_t Number, auto Sizes = draw_sizes(Number)>
using Drawn = Work<Sizes[0], Sizes[1], Sizes[2], Sizes[3], 1,
                   static_cast<Activation>(Number % 2 == 0 ? 0 : 1 + Number / 2 % 3)>;

/// Calls `visit(table, work)`.
template <class Visit>
void for_each_sample_work(const Visit& visit) {
  const auto table = [&](const char* name, auto... works) { (visit(name, works), ...); };
  table("One sample", Work<8, 12, 8, 1>{}, Work<4, 32, 32, 3>{}, Work<26, 20, 10, 1>{},
        Work<16, 64, 64, 4>{});
  [&]<std::size_t... Number>(std::index_sequence<Number...>) {
    table("One sample, drawn", Drawn<Number>{}...);
  }(std::make_index_sequence<10>{});
  table("One sample, beyond L1", Work<10, 200, 70, 3>{}, Work<64, 128, 128, 10>{});
}

template <class Visit>
void for_each_training_work(const Visit& visit) {
  visit(Work<8, 12, 8, 1, 10>{});
  visit(Work<4, 32, 32, 3, 10>{});
  visit(Work<26, 20, 10, 1, 32>{});
  visit(Work<16, 64, 64, 4, 256>{});
  visit(Work<10, 200, 70, 3, 256>{});
  visit(Work<784, 256, 128, 10, 128>{});
}

}  // namespace dense
