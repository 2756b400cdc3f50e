// The dense layer.
#pragma once

#include <cstddef>

#include "tautnn/formulas/expression.hpp"
#include "tautnn/formulas/jobs.hpp"
#include "tautnn/graph/layer.hpp"
#include "tautnn/ops/options.hpp"

namespace tautnn {

/// y = x W^T + b along the last axis: [..., In] to [..., Out].
template <std::size_t In, std::size_t Out, class... Options>
struct Linear : detail::BuiltIn<Linear<In, Out, Options...>> {
  static_assert(
      detail::WeightAndBias<Options...>::recognised == sizeof...(Options),
      "tautnn: Linear's options are NoBias and one initialisation, such as KaimingUniform");

  using Input = Shape<In>;
  template <class S>
  using Expects = typename S::template WithColumns<In>;
  template <class S>
  using OutputOf = typename S::template WithColumns<Out>;
  template <class S>
  static constexpr std::size_t multiply_adds = S::rows * In * Out;

  static constexpr auto state = detail::WeightAndBias<Options...>::state({Out, In}, In, Out);
  static constexpr bool fuses = true, takes_views = true, in_lanes = true;

  static constexpr auto label() {
    if constexpr (state.size() == 1) return layer_label("Linear", In, Out, "NoBias");
    return layer_label("Linear", In, Out);
  }

  // clang would call it, and hand a single sample's pass over in memory.
  static TAUTNN_INLINE constexpr void forward(auto pass, auto x, auto y, auto weight,
                                              auto... bias) {
    pass.assign(y, (matmul(x, weight) + ... + bias));
  }

  static TAUTNN_INLINE constexpr void backward(auto pass, auto x, auto y, auto weight,
                                               auto... bias) {
    pass.at_once(ops::job::assign(weight.grad(), matmul(transpose(x), y.grad())),
                 ops::job::column_sums(bias.grad(), y.grad())...,
                 ops::job::assign(x.grad(), matmul(y.grad(), transpose(weight))));
  }
};

}  // namespace tautnn
