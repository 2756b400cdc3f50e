// The transformer's encoder layer.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/layers/attention.hpp"
#include "tautnn/ops/activations.hpp"
#include "tautnn/ops/layer_norm.hpp"

namespace tautnn {

/// An option of TransformerEncoderLayer, like `norm_first=True`.
struct NormFirst {};

namespace detail {

template <class Option>
struct IsActivation : std::bool_constant<IsMap<Option>> {};

template <class Option>
struct IsLayerNorm : std::false_type {};
template <std::size_t N, Number Eps, class... Options>
struct IsLayerNorm<LayerNorm<N, Eps, Options...>> : std::true_type {};

}  // namespace detail

/// `nn.TransformerEncoderLayer(Size, Heads, Hidden, batch_first=True)`: [tokens, Size] to the same
/// shape. The options are a `Dropout<p>` in place of 0.1, an activation in place of `ReLU`, a
/// `LayerNorm<Size, eps>`, `NormFirst` and `Causal`: `TransformerEncoderLayer<32, 4, 64,
/// Dropout<0.0>, GELU>`.
template <std::size_t Size, std::size_t Heads, std::size_t Hidden = 2048, class... Options>
struct TransformerEncoderLayer : Module<TransformerEncoderLayer<Size, Heads, Hidden, Options...>> {
  using Input = detail::NeedsShape;
  using Drop = typename detail::FindOption<detail::IsDropout, Dropout<0.1>, Options...>::type;
  using Act = typename detail::FindOption<detail::IsActivation, ReLU, Options...>::type;
  using Norm = typename detail::FindOption<detail::IsLayerNorm, LayerNorm<Size>, Options...>::type;
  static constexpr bool causal = detail::has_option<Causal, Options...>,
                        norm_first = detail::has_option<NormFirst, Options...>;
  static constexpr std::size_t known_options =
      std::size_t{causal} + norm_first + (detail::IsDropout<Options>::value || ...) +
      (detail::IsLayerNorm<Options>::value || ...) + (detail::IsMap<Options> || ...);

  std::conditional_t<causal, MultiheadAttention<Size, Heads, Drop, Causal>,
                     MultiheadAttention<Size, Heads, Drop>>
      self_attn;
  Linear<Size, Hidden> linear1;
  Linear<Hidden, Size> linear2;
  Norm norm1, norm2;

  template <class S>
  constexpr auto forward(Value<S> x) const {
    using detail::dropped;
    if constexpr (known_options != sizeof...(Options)) {
      x.tracer->template reject<fault::WrongAttention<TransformerEncoderLayer>>(
          x.tracer->find(&linear1));
    }
    const auto attend = [&](auto h) { return dropped<Drop>(self_attn(h)); };
    const auto feed_forward = [&](auto h) {
      return dropped<Drop>(linear2(dropped<Drop>(Act{}(linear1(h)))));
    };
    if constexpr (norm_first) {
      const auto h = x + attend(norm1(x));
      return h + feed_forward(norm2(h));
    } else {
      const auto h = norm1(x + attend(x));
      return norm2(h + feed_forward(h));
    }
  }
};

}  // namespace tautnn
