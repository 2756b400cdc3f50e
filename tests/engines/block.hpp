// A matrix of small whole numbers, on which sums and products are exact in any order.
#pragma once

#include <cstddef>
#include <vector>

#include "tautnn/engines/kernels/engine.hpp"
#include "tautnn/math/random.hpp"
#include "tautnn/ops/activations.hpp"

namespace testing {

using tautnn::ops::Index;

inline constexpr tautnn::ops::Primitives<tautnn::kernels::Engine<>> pass{};

using ShortReLU = tautnn::detail::MapValue<tautnn::ReLU>;

/// ReLU, but not declared cheap, so that kernels apply it as they do a long formula.
struct LongReLU {
  template <class V>
  TAUTNN_FN V operator()(V x) const {
    return tautnn::ReLU::value(x);
  }
};

/// It starts one element into its allocation, to be misaligned, and ends with a guard element.
template <class T, class Rows, class Columns>
class Block {
 public:
  Block(Rows rows, Columns columns, unsigned seed)
      : rows_(rows), columns_(columns), values_(rows * columns + 2, guard) {
    const tautnn::Random random{tautnn::Seed{seed}};
    for (std::size_t i = 1; i + 1 < values_.size(); ++i)
      values_[i] = static_cast<T>(random.below(i, 9)) - 4;
  }

  auto matrix() { return tautnn::ops::matrix(values_.data() + 1, rows_, columns_); }
  T operator()(std::size_t row, std::size_t column) const {
    return values_[1 + row * columns_ + column];
  }

  /// Whether each element is `expected(row, column)`, and nothing around them was written.
  template <class Expected>
  bool holds(const Expected& expected) const {
    bool same = values_.front() == guard && values_.back() == guard;
    for (std::size_t i = 0; i + 2 < values_.size(); ++i)
      same = same && values_[i + 1] == expected(i / columns_, i % columns_);
    return same;
  }

 private:
  static constexpr T guard = 12345;
  Rows rows_;
  Columns columns_;
  std::vector<T> values_;
};

template <class T, class Rows, class Columns>
Block<T, Rows, Columns> block(Rows rows, Columns columns, unsigned seed) {
  return {rows, columns, seed};
}

template <class Term>
auto sum(std::size_t count, const Term& term) {
  decltype(term(0)) total = 0;
  for (std::size_t i = 0; i < count; ++i) total += term(i);
  return total;
}

}  // namespace testing
