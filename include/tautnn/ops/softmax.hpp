// Softmax and its logarithm, along the last axis.
#pragma once

#include "tautnn/formulas/expression.hpp"
#include "tautnn/graph/layer.hpp"

namespace tautnn {
namespace detail {

/// Gives log softmax(x) as a formula, over two columns of scratch. Taking each row's maximum out
/// first keeps the exponentials from overflowing.
constexpr auto log_softmax_of(auto pass, auto x, auto maximum, auto log_sum) {
  pass.row_maxima(maximum, x);
  pass.row_sums(log_sum, exp(x - maximum));
  pass.assign(log_sum, log(log_sum));
  return x - maximum - log_sum;
}

}  // namespace detail

/// exp(x) / sum(exp(x)) along the last axis.
struct Softmax : detail::BuiltIn<Softmax> {
  template <class>
  using Temporary = Scratch<PerRow<1>>;

  static constexpr void forward(auto pass, auto x, auto y) {
    auto [per_row] = pass.temporary();
    pass.row_maxima(per_row, x);
    pass.assign(y, exp(x - per_row));
    pass.row_sums(per_row, y);
    pass.assign(y, y / per_row);
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    const auto [mean] = pass.temporary();
    pass.row_sums(mean, y.grad() * y);
    pass.assign(x.grad(), y * (y.grad() - mean));
  }
};

/// The logarithm of Softmax, for `nll_loss`.
struct LogSoftmax : detail::BuiltIn<LogSoftmax> {
  template <class>
  using Temporary = Scratch<PerRow<1>, PerRow<1>>;

  static constexpr void forward(auto pass, auto x, auto y) {
    auto [maximum, log_sum] = pass.temporary();
    pass.assign(y, detail::log_softmax_of(pass, x, maximum, log_sum));
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    const auto sum = get<0>(pass.temporary());
    pass.row_sums(sum, y.grad());
    pass.assign(x.grad(), y.grad() - exp(y) * sum);
  }
};

// The same as functions, for a forward().
// clang-format off
template <class S> constexpr auto softmax(Value<S> x) { return Softmax{}(x); }
template <class S> constexpr auto log_softmax(Value<S> x) { return LogSoftmax{}(x); }
// clang-format on

}  // namespace tautnn
