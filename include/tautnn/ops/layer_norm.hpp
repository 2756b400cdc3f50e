// Layer normalisation.
#pragma once

#include <array>
#include <cstddef>

#include "tautnn/formulas/expression.hpp"
#include "tautnn/graph/layer.hpp"
#include "tautnn/graph/number.hpp"

namespace tautnn {

/// Normalises the last axis, of `N` elements, by its own mean and variance.
template <std::size_t N, Number Eps = Number{1e-5}>
struct LayerNorm : detail::BuiltIn<LayerNorm<N, Eps>> {
  static constexpr double eps = Eps.value();
  static_assert(eps > 0, "tautnn: LayerNorm needs eps above 0");

  using Input = Shape<N>;
  template <class S>
  using Expects = typename S::template WithColumns<N>;
  template <class>
  using Saved = Scratch<PerRow<1>, PerRow<1>>;
  template <class>
  using Temporary = Scratch<PerRow<1>, PerRow<1>>;

  static constexpr std::array state{State{"weight", {N}, Init::constant(1)},
                                    State{"bias", {N}, Init::constant(0)}};
  static constexpr bool fuses = true;

  static constexpr auto label() {
    if constexpr (eps != 1e-5) return layer_label("LayerNorm", N, eps);
    return layer_label("LayerNorm", N);
  }

  static constexpr void forward(auto pass, auto x, auto y, auto weight, auto bias) {
    auto [mean, inverse_deviation] = pass.saved_or_temporary();
    measure(pass, x, mean, inverse_deviation);
    pass.assign(y, (x - mean) * inverse_deviation * weight + bias);
  }

  static constexpr void backward(auto pass, auto x, auto y, auto weight, auto bias) {
    const auto [mean, inverse_deviation] = pass.saved_or_temporary();
    const auto [along_one, along_x] = pass.temporary();
    const auto normal = (x - mean) * inverse_deviation;
    const auto gradient = y.grad() * weight;
    pass.column_sums(weight.grad(), y.grad() * normal);
    pass.column_sums(bias.grad(), y.grad());
    pass.row_sums(along_one, gradient);
    pass.row_sums(along_x, gradient * normal);
    pass.assign(x.grad(),
                (gradient - (along_one + normal * along_x) * (1.0 / N)) * inverse_deviation);
  }

 private:
  static constexpr void measure(auto pass, auto x, auto mean, auto inverse_deviation) {
    // Sums are taken about the first element, so a large mean costs no precision.
    auto first = ops::columns<0, 1>(x);
    pass.row_sums(mean, x - first);
    pass.assign(mean, first + mean / N);
    pass.row_sums(inverse_deviation, square(x - mean));
    pass.assign(inverse_deviation, 1 / sqrt(inverse_deviation / N + eps));
  }
};

}  // namespace tautnn
