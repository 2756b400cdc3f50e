// Normalisation of groups of channels, each sample by its own statistics.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/ops/arithmetic.hpp"
#include "tautnn/ops/layer_norm.hpp"
#include "tautnn/ops/reshaping.hpp"

namespace tautnn {

/// Gives an InstanceNorm a weight and a bias, like PyTorch's `affine=True`.
struct Affine {};

namespace detail {

/// A LayerNorm over each of `Count` groups of the channels, and then a weight and a bias for each
/// channel. `Option` turns those two on or off.
template <class Self, std::size_t Count, std::size_t Channels, Number Eps, class Option,
          class... Options>
struct ChannelNorm : WithOptions<Self, Composite<Self>> {
  static constexpr double eps = Eps.value();
  static constexpr bool has_own_option = has_option<Option, Options...>,
                        affine = has_own_option == std::is_same_v<Option, Affine>,
                        groups_divide = Count > 0 && Channels % Count == 0;

  static constexpr fault::Rule broken_rule() {
    if (sizeof...(Options) != (has_own_option ? 1 : 0)) return fault::Rule::norm_options;
    if (!groups_divide) return fault::Rule::groups;
    return eps > 0 ? fault::Rule::kept : fault::Rule::norm_constants;
  }

  using Input = NeedsShape;
  static constexpr auto state = affine_state < Channels, affine ? 2 : 0 > ;

  static constexpr auto label() {
    if constexpr (std::is_same_v<Option, Affine>)
      return norm_label(type_name<Self>, eps, 1e-5, affine ? "Affine" : "", Channels);
    else
      return norm_label(type_name<Self>, eps, 1e-5, affine ? "" : "NoAffine", Count, Channels);
  }

  template <class S>
  static constexpr auto compose(Value<S> x, auto... tensors) {
    if constexpr (groups_divide && std::is_same_v<S, typename Self::template Expects<S>>) {
      constexpr std::size_t size = S::size / Count;
      const auto normal = LayerNorm<size, Eps, NoAffine>{}(reshape<Count, size>(x));
      return shaped_as(S{}, scaled(reshape<Channels, S::size / Channels>(normal), tensors...));
    } else {
      return x;
    }
  }

 private:
  static constexpr auto scaled(auto x) { return x; }
  static constexpr auto scaled(auto x, auto weight, auto bias) {
    const auto product = x * reshape<Channels, 1>(weight);
    return product + reshape<Channels, 1>(bias);
  }

  template <std::size_t... Extents>
  static constexpr auto shaped_as(Shape<Extents...>, auto x) {
    return reshape<Extents...>(x);
  }
};

template <std::size_t Channels, std::size_t First, std::size_t... Rest>
auto with_channels(Shape<First, Rest...>) -> Shape<Channels, Rest...>;
template <std::size_t Channels>
auto with_channels(Shape<>) -> Shape<Channels>;

}  // namespace detail

/// `nn.GroupNorm`: [Channels, ...] to the same shape. Each of `Count` groups of channels is
/// normalised over all its positions. `GroupNorm<2, 8, 1e-5, NoAffine>` has no weight and bias.
template <std::size_t Count, std::size_t Channels, Number Eps = Number{1e-5}, class... Options>
struct GroupNorm : detail::ChannelNorm<GroupNorm<Count, Channels, Eps, Options...>, Count, Channels,
                                       Eps, NoAffine, Options...> {
  template <class S>
  using Expects = decltype(detail::with_channels<Channels>(S{}));
};

/// `nn.InstanceNorm1d`: normalises each channel of [N, length] over its length. It has a weight and
/// a bias only as `InstanceNorm1d<8, 1e-5, Affine>`, and keeps no running statistics.
template <std::size_t N, Number Eps = Number{1e-5}, class... Options>
struct InstanceNorm1d
    : detail::ChannelNorm<InstanceNorm1d<N, Eps, Options...>, N, N, Eps, Affine, Options...> {
  template <class S>
  using Expects = Shape<N, detail::extent_of<S, 1>>;
};

/// The same for the channels of images, [N, height, width].
template <std::size_t N, Number Eps = Number{1e-5}, class... Options>
struct InstanceNorm2d
    : detail::ChannelNorm<InstanceNorm2d<N, Eps, Options...>, N, N, Eps, Affine, Options...> {
  template <class S>
  using Expects = Shape<N, detail::extent_of<S, 1>, detail::extent_of<S, 2>>;
};

}  // namespace tautnn
