// Normalisation of each row by its own statistics: LayerNorm and RMSNorm.
#pragma once

#include <cstddef>
#include <limits>

#include "tautnn/formulas/expression.hpp"
#include "tautnn/graph/layer.hpp"
#include "tautnn/graph/number.hpp"
#include "tautnn/ops/affine.hpp"

namespace tautnn {

/// RMSNorm's default eps, like PyTorch's `eps=None`: the epsilon of the model's element type.
inline constexpr Number machine_epsilon{-1.0};

namespace detail {

/// Divides each row of `N` by its root mean square, after taking its mean off if `Centres`.
template <class Self, std::size_t N, Number Eps, bool Centres, class... Options>
struct RowNorm : WithOptions<Self> {
  static constexpr double eps = Eps.value(), usual_eps = Centres ? 1e-5 : machine_epsilon.value();
  static constexpr bool affine = !has_option<NoAffine, Options...>,
                        drops_bias = Centres && affine && has_option<NoBias, Options...>;

  static constexpr fault::Rule broken_rule() {
    if (sizeof...(Options) != (affine && !drops_bias ? 0 : 1)) return fault::Rule::norm_options;
    return eps > 0 || eps == usual_eps ? fault::Rule::kept : fault::Rule::norm_constants;
  }

  using Input = Shape<N>;
  template <class S>
  using Expects = typename S::template WithColumns<N>;
  template <class>
  using Saved = Scratch<PerRow<1>, PerRow<1>>;
  template <class>
  using Temporary = Scratch<PerRow<1>, PerRow<1>>;

  static constexpr auto state = affine_state<N, (!affine ? 0 : Centres && !drops_bias ? 2 : 1)>;
  static constexpr bool fuses = true, in_lanes = true;

  static constexpr auto label() {
    const char* option = drops_bias ? "NoBias" : "";
    return norm_label(type_name<Self>, eps, usual_eps, affine ? option : "NoAffine", N);
  }

  static constexpr void forward(auto pass, auto x, auto y, auto weight, auto... bias) {
    auto [mean, inverse_deviation] = pass.saved_or_temporary();
    measure(pass, x, mean, inverse_deviation);
    pass.assign(y, ((centred(x, mean) * inverse_deviation * weight) + ... + bias));
  }

  static constexpr void backward(auto pass, auto x, auto y, auto weight, auto... bias) {
    const auto [mean, inverse_deviation] = pass.saved_or_temporary();
    const auto [along_one, along_x] = pass.temporary();
    const auto normal = centred(x, mean) * inverse_deviation;
    const auto gradient = y.grad() * weight;
    pass.column_sums(grad_if_any(weight), y.grad() * normal);
    (pass.column_sums(bias.grad(), y.grad()), ...);
    pass.row_sums(along_x, gradient * normal);
    if constexpr (Centres) {
      pass.row_sums(along_one, gradient);
      pass.assign(x.grad(),
                  (gradient - (along_one + normal * along_x) * (1.0 / N)) * inverse_deviation);
    } else {
      pass.assign(x.grad(), (gradient - normal * along_x * (1.0 / N)) * inverse_deviation);
    }
  }

  // The same with NoAffine.
  static constexpr void forward(auto pass, auto x, auto y) { forward(pass, x, y, 1); }
  static constexpr void backward(auto pass, auto x, auto y) { backward(pass, x, y, 1); }

 private:
  static TAUTNN_INLINE constexpr auto centred(auto x, [[maybe_unused]] auto mean) {
    if constexpr (Centres)
      return x - mean;
    else
      return x;
  }

  template <class X>
  static constexpr void measure(auto pass, X x, auto mean, auto inverse_deviation) {
    if constexpr (Centres) {
      // Sums are taken about the first element, so a large mean costs no precision.
      auto first = ops::columns<0, 1>(x);
      pass.row_sums(mean, x - first);
      pass.assign(mean, first + mean / N);
    }
    constexpr double floor =
        eps > 0 ? eps : double{std::numeric_limits<typename X::Element>::epsilon()};
    pass.row_sums(inverse_deviation, square(centred(x, mean)));
    pass.assign(inverse_deviation, 1 / sqrt(inverse_deviation / N + floor));
  }
};

}  // namespace detail

/// Normalises the last axis, of `N` elements, by its own mean and variance: [..., N] to [..., N].
/// It takes one option, NoBias or NoAffine: `LayerNorm<8, 1e-5, NoBias>`.
template <std::size_t N, Number Eps = Number{1e-5}, class... Options>
struct LayerNorm : detail::RowNorm<LayerNorm<N, Eps, Options...>, N, Eps, true, Options...> {};

/// `nn.RMSNorm`: divides the last axis by its root mean square, and has a weight but no bias.
/// [..., N] to [..., N]. `RMSNorm<8, machine_epsilon, NoAffine>` has no weight either.
template <std::size_t N, Number Eps = machine_epsilon, class... Options>
struct RMSNorm : detail::RowNorm<RMSNorm<N, Eps, Options...>, N, Eps, false, Options...> {};

}  // namespace tautnn
