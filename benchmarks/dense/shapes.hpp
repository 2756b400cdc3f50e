// The dense networks that are measured: three Linear layers with ReLU between them.
// peers/python_peers.py has the same list.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "values.hpp"

namespace dense {

/// Layer sizes, the batch size for training, and the same numbers for every contender.
template <std::size_t A, std::size_t B, std::size_t C, std::size_t D, std::size_t Rows = 1>
struct Work {
  static constexpr std::array<std::size_t, 4> sizes{A, B, C, D};
  static constexpr std::size_t rows = Rows;
  static constexpr double forward_multiply_adds = Rows * (A * B + B * C + C * D);
  /// The first layer needs no gradient for its input.
  static constexpr double training_multiply_adds = 3 * forward_multiply_adds - Rows * A * B;

  static std::string name() {
    using std::to_string;
    const std::string layers =
        to_string(A) + "-" + to_string(B) + "-" + to_string(C) + "-" + to_string(D);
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

/// Calls `visit(table, work)`.
template <class Visit>
void for_each_sample_work(const Visit& visit) {
  const auto table = [&](const char* name, auto... works) { (visit(name, works), ...); };
  table("One sample", Work<8, 12, 8, 1>{}, Work<4, 32, 32, 3>{}, Work<26, 20, 10, 1>{},
        Work<16, 64, 64, 4>{});
  table("One sample, other shapes", Work<6, 24, 24, 2>{}, Work<13, 40, 17, 5>{},
        Work<32, 48, 16, 8>{}, Work<20, 50, 30, 1>{}, Work<9, 31, 15, 7>{});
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
