// Softmax and its logarithm.
#pragma once

#include <cstddef>
#include <utility>

#include "tautnn/formulas/expression.hpp"
#include "tautnn/ops/permute.hpp"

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
  static constexpr bool in_lanes = true;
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
  static constexpr bool in_lanes = true;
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

namespace detail::named {
// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
template <int... N> struct softmax : Function<softmax<N...>, N...> {};
template <int... N> struct log_softmax : Function<log_softmax<N...>, N...> {};
// clang-format on
// NOLINTEND(readability-identifier-naming)
}  // namespace detail::named

namespace detail {

/// Moves the axis to the end and back. That is free for the channels of a convolution's result.
template <class L, template <int...> class Name, std::size_t Axis, class S, std::size_t... I>
constexpr Value<S> along_inner_axis(Value<S> x, std::index_sequence<I...>) {
  constexpr std::size_t last = S::rank - 1;
  const auto body = [&] {
    const auto y = L{}(permuted<(I == last ? Axis : I + (I >= Axis))...>(x));
    return permuted<(I == Axis ? last : I - (I > Axis))...>(y);
  };
  return record_composite<Name<static_cast<int>(Axis) + leading_axes<S>>>(none, body, x);
}

template <class L, template <int...> class Name, int Axis, class S>
constexpr Value<S> along_axis(Value<S> x) {
  constexpr std::size_t axis = own_axis<S>(Axis);
  if constexpr (axis == none)
    return rejected<fault::WrongAxis<Name<Axis>, S>>(x);
  else if constexpr (axis + 1 == S::rank)
    return L{}(x);
  else
    return along_inner_axis<L, Name, axis>(x, std::make_index_sequence<S::rank>{});
}

}  // namespace detail

/// The same for a forward(), along any axis: `softmax(x)`, `softmax<1>(x)`.
template <int Axis = -1, class S>
constexpr auto softmax(Value<S> x) {
  return detail::along_axis<Softmax, detail::named::softmax, Axis>(x);
}

template <int Axis = -1, class S>
constexpr auto log_softmax(Value<S> x) {
  return detail::along_axis<LogSoftmax, detail::named::log_softmax, Axis>(x);
}

}  // namespace tautnn
