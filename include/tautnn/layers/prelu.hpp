// The ReLU whose negative slope is learned.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/ops/arithmetic.hpp"

namespace tautnn {
namespace detail {

/// One number for each channel of `S`, as a shape that broadcasts to it.
template <class S, std::size_t... I>
auto per_channel(std::index_sequence<I...>) -> Unbatched<(I == 0 ? S::extents[0] : 1)...>;

}  // namespace detail

/// `nn.PReLU(N)`: x where it is positive, and x times a learned slope elsewhere. `PReLU<>` has one
/// slope, and `PReLU<N>` one for each channel of [N, ...].
template <std::size_t N = 1>
struct PReLU : detail::Composite<PReLU<N>> {
  using Input = std::conditional_t<N == 1, void, Shape<N>>;
  template <class S>
  using Expects =
      std::conditional_t<N == 1, S,
                         std::conditional_t<S::rank == 0, Shape<N>, detail::Resized<S, 0, N>>>;

  static constexpr std::array state{State{"weight", {N}, Init::constant(0.25)}};
  static constexpr Order order = Order::any;
  static constexpr auto label() { return layer_label("PReLU", N); }

  template <class S>
  static constexpr auto compose(Value<S> x, auto weight) {
    using Slopes =
        std::conditional_t<N == 1, Unbatched<>,
                           decltype(detail::per_channel<S>(std::make_index_sequence<S::rank>{}))>;
    return where(x > 0, x, x * detail::reshaped_to<Slopes>(weight));
  }
};

}  // namespace tautnn
