// Hides later tokens from a query.
#pragma once

#include <cstddef>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/graph/layer.hpp"

namespace tautnn::detail {

/// Element i of a matrix with a row for each query: 1 where the key comes later.
template <std::size_t Keys>
struct IsLater {
  TAUTNN_FN int operator()(std::size_t i) const { return i % Keys > i / Keys; }
};

/// The lowest score, whose share of a softmax is exactly 0. It leaves room to subtract from.
struct HideIf : ops::function::Cheap {
  template <class V>
  TAUTNN_FN V operator()(V hidden, V score) const {
    return math::select(hidden == V(0), score, V(math::largest<math::Scalar<V>> / -2));
  }
};

/// Scores of [..., Queries, Keys] for a softmax, which gives the hidden ones no gradient.
template <std::size_t Queries, std::size_t Keys>
struct CausalMask : BuiltIn<CausalMask<Queries, Keys>> {
  static constexpr std::size_t size = Queries * Keys, seen_columns[2] = {size, size};
  template <class>
  using Temporary = Scratch<PerBatch<size>>;

  static constexpr void forward(auto pass, auto x, auto y) {
    const auto [hidden] = pass.temporary();
    pass.generate(hidden, IsLater<Keys>{});
    pass.assign(y, ops::map(HideIf{}, hidden, x));
  }

  static constexpr void backward(auto pass, auto x, auto y) { pass.assign(x.grad(), y.grad()); }
};

}  // namespace tautnn::detail
