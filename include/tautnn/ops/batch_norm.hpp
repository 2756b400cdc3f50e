// Batch normalisation.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/expression.hpp"
#include "tautnn/graph/layer.hpp"
#include "tautnn/graph/number.hpp"
#include "tautnn/ops/affine.hpp"

namespace tautnn {
namespace detail {

/// One more than a counter's remainder, and what that carries into its quotient.
template <bool Carry>
struct CountUp {
  template <class V>
  TAUTNN_FN V operator()(V remainder) const {
    const auto wraps = remainder >= math::constant<V>(counter_base - 1);
    return Carry ? math::select(wraps, V(1), V(0)) : math::select(wraps, V(0), remainder + V(1));
  }
};

constexpr void count_up(auto pass, auto counter) {
  const auto quotient = ops::columns<0, 1>(counter);
  const auto remainder = ops::columns<1, 1>(counter);
  pass.assign_all(assignment(quotient, quotient + ops::map(CountUp<true>{}, remainder)),
                  assignment(remainder, ops::map(CountUp<false>{}, remainder)));
}

template <class Self, std::size_t N, Number Eps, Number Momentum, class... Options>
struct BatchNorm : WithOptions<Self> {
  static constexpr double eps = Eps.value(), momentum = Momentum.value();
  static constexpr bool affine = !has_option<NoAffine, Options...>;

  static constexpr fault::Rule broken_rule() {
    if (sizeof...(Options) != (affine ? 0 : 1)) return fault::Rule::norm_options;
    return eps > 0 && momentum >= 0 && momentum <= 1 ? fault::Rule::kept
                                                     : fault::Rule::norm_constants;
  }

  template <class>
  using Saved = Scratch<PerBatch<N>, PerBatch<N>, PerBatch<N>, PerBatch<N>>;

  static constexpr auto state = [] {
    const auto after = [](auto... first) {
      return std::array{first...,
                        State{"running_mean", {N}, Init::constant(0), Role::statistic},
                        State{.name = "running_var",
                              .shape = {N},
                              .init = Init::constant(1),
                              .role = Role::statistic,
                              .never_negative = true},
                        State{"num_batches_tracked", {}, Init::constant(0), Role::counter},
                        State{"scale", {N}, {}, Role::derived},
                        State{"shift", {N}, {}, Role::derived}};
    };
    if constexpr (affine)
      return after(affine_state<N, 2>[0], affine_state<N, 2>[1]);
    else
      return after();
  }();
  static constexpr bool fuses = true, map_in_inference = true;
  static constexpr Order order = Order::channels_last;
  static constexpr std::size_t min_training_rows = 2;

  static constexpr auto label() {
    return norm_label(type_name<Self>, eps, 1e-5, affine ? "" : "NoAffine", N);
  }

  static constexpr void derive(auto pass, auto weight, auto bias, auto running_mean,
                               auto running_var, auto /*batches*/, auto scale, auto shift) {
    pass.assign_all(assignment(scale, weight / sqrt(running_var + eps)),
                    assignment(shift, bias - running_mean * scale));
  }

  static TAUTNN_INLINE constexpr auto as_map(auto x, auto scale, auto shift) {
    return ops::multiply_add(x, scale, shift);
  }

  template <class Pass>
  static constexpr void forward(Pass pass, auto x, auto y, auto weight, auto bias,
                                auto running_mean, auto running_var, auto batches, auto scale,
                                auto shift) {
    if constexpr (Pass::training) {
      const auto [mean, inverse_deviation, squares, gain] = pass.saved();
      const std::size_t rows = x.rows;
      // Sums are taken about the first row, so a large mean costs no precision.
      const auto first = ops::matrix(x.data, ops::Index<1>{}, x.columns);
      pass.column_sums(mean, x - first);
      pass.assign(mean, first + mean / rows);
      pass.column_sums(squares, square(x - mean));
      pass.assign_all(
          assignment(inverse_deviation, 1 / sqrt(squares / rows + eps)),
          assignment(gain, weight * inverse_deviation),
          assignment(running_mean, running_mean + momentum * (mean - running_mean)),
          assignment(running_var, running_var + momentum * (squares / (rows - 1) - running_var)));
      detail::count_up(pass, batches);
      pass.assign(y, (x - mean) * gain + bias);
    } else {
      pass.assign(y, as_map(x, scale, shift));
    }
  }

  template <class Pass>
  static constexpr void backward(Pass pass, auto x, auto y, auto weight, auto bias,
                                 auto /*running_mean*/, auto /*running_var*/, auto /*batches*/,
                                 auto scale, auto /*shift*/) {
    if constexpr (Pass::training) {
      const auto [mean, inverse_deviation, along_one, along_x] = pass.saved();
      const std::size_t rows = x.rows;
      pass.column_sums(along_one, y.grad());
      pass.column_sums(along_x, y.grad() * (x - mean));
      pass.assign(grad_if_any(bias), along_one);
      pass.assign(grad_if_any(weight), along_x * inverse_deviation);
      pass.assign_all(assignment(along_one, along_one / rows),
                      assignment(along_x, along_x * square(inverse_deviation) / rows));
      pass.assign(x.grad(),
                  (y.grad() - along_one - (x - mean) * along_x) * (weight * inverse_deviation));
    } else {
      pass.assign(x.grad(), y.grad() * scale);
    }
  }

  // The same three with NoAffine, where the five tensors start at the running mean.

  static constexpr void derive(auto pass, auto... tensors)
    requires(sizeof...(tensors) == 5)
  {
    derive(pass, 1, 0, tensors...);
  }
  static constexpr void forward(auto pass, auto x, auto y, auto... tensors)
    requires(sizeof...(tensors) == 5)
  {
    forward(pass, x, y, 1, 0, tensors...);
  }
  static constexpr void backward(auto pass, auto x, auto y, auto... tensors)
    requires(sizeof...(tensors) == 5)
  {
    backward(pass, x, y, 1, 0, tensors...);
  }
};

}  // namespace detail

/// Normalises each of `N` features or channels: by the batch's mean and variance in training, and
/// by their running averages in inference, where it is one multiply-add in the write of the layer
/// before. It takes [N], [N, length] or a TimeSeries<N>. `BatchNorm1d<8, 1e-5, 0.1, NoAffine>` has
/// no weight and bias.
template <std::size_t N, Number Eps = Number{1e-5}, Number Momentum = Number{0.1}, class... Options>
struct BatchNorm1d
    : detail::BatchNorm<BatchNorm1d<N, Eps, Momentum, Options...>, N, Eps, Momentum, Options...> {
  using Input = Shape<N>;
  template <class S>
  using Expects =
      std::conditional_t<S::rank == 1, typename S::template WithColumns<N>, Shape<N, S::columns>>;
};

/// The same for the channels of images, [N, height, width].
template <std::size_t N, Number Eps = Number{1e-5}, Number Momentum = Number{0.1}, class... Options>
struct BatchNorm2d
    : detail::BatchNorm<BatchNorm2d<N, Eps, Momentum, Options...>, N, Eps, Momentum, Options...> {
  using Input = detail::NeedsShape;
  template <class S>
  using Expects = Shape<N, detail::extent_of<S, 1>, detail::extent_of<S, 2>>;
};

}  // namespace tautnn
