// Scaling as part of the network, so that it is saved and deployed with the weights.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tautnn/ops/arithmetic.hpp"

namespace tautnn {
namespace detail {

enum class Spread : std::uint8_t { deviation, range };

/// (x - offset) / scale, or its inverse, with buffers that `fit_scalers` sets.
template <class Self, std::size_t N, Spread Measure, bool Inverse>
struct Scaler : Composite<Self> {
  static constexpr Spread spread = Measure;
  static constexpr bool inverse = Inverse;

  using Input = Shape<N>;
  template <class S>
  using Expects = typename S::template WithColumns<N>;

  static constexpr std::array state{
      State{Measure == Spread::range ? "min" : "mean", {N}, Init::unfitted(), Role::buffer},
      State{"scale", {N}, Init::unfitted(), Role::buffer}};
  static constexpr auto label() { return layer_label(type_name<Self>, N); }

  static constexpr auto compose(auto x, auto offset, auto scale) {
    if constexpr (Inverse)
      return x * scale + offset;
    else
      return (x - offset) / scale;
  }
};

template <class L>
concept IsScaler = IsBuiltIn<L> && requires { L::spread; };

}  // namespace detail

/// A first layer that gives each of `N` features mean 0 and variance 1, like StandardScaler.
template <std::size_t N>
struct Standardize : detail::Scaler<Standardize<N>, N, detail::Spread::deviation, false> {};

/// A first layer that maps each of `N` features to [0, 1], like MinMaxScaler.
template <std::size_t N>
struct MinMax : detail::Scaler<MinMax<N>, N, detail::Spread::range, false> {};

/// A last layer that turns `N` standardized outputs into the targets' own units. A Trainer's losses
/// then compare standardized values.
template <std::size_t N>
struct InverseStandardize
    : detail::Scaler<InverseStandardize<N>, N, detail::Spread::deviation, true> {};

/// A last layer that turns `N` outputs in [0, 1] into the targets' own units. A Trainer's losses
/// then compare scaled values.
template <std::size_t N>
struct InverseMinMax : detail::Scaler<InverseMinMax<N>, N, detail::Spread::range, true> {};

}  // namespace tautnn
