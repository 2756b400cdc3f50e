// Options that follow a layer's sizes, in any order: `Linear<8, 4, NoBias, KaimingUniform>`.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "tautnn/graph/layer.hpp"
#include "tautnn/math/lanes.hpp"

namespace tautnn {

/// Leaves out the bias, like PyTorch's `bias=False`.
struct NoBias {};

namespace detail {

constexpr double root_of_ratio(double numerator, std::size_t fan) {
  return fan == 0 ? 0 : math::sqrt(numerator / static_cast<double>(fan));
}

}  // namespace detail

// An initialisation gives the weight's Init from its fan-in and fan-out. The bias keeps the
// default.

/// PyTorch's default for weights and biases: uniform within 1 / sqrt(fan_in).
struct DefaultInit {
  static constexpr Init weight(std::size_t fan_in, std::size_t) {
    return Init::uniform(detail::root_of_ratio(1, fan_in));
  }
};

/// `nn.init.kaiming_uniform_` with the gain of ReLU.
struct KaimingUniform {
  static constexpr Init weight(std::size_t fan_in, std::size_t) {
    return Init::uniform(detail::root_of_ratio(6, fan_in));
  }
};

/// `nn.init.kaiming_normal_` with the gain of ReLU.
struct KaimingNormal {
  static constexpr Init weight(std::size_t fan_in, std::size_t) {
    return Init::normal(detail::root_of_ratio(2, fan_in));
  }
};

/// `nn.init.xavier_uniform_` with gain 1.
struct XavierUniform {
  static constexpr Init weight(std::size_t fan_in, std::size_t fan_out) {
    return Init::uniform(detail::root_of_ratio(6, fan_in + fan_out));
  }
};

/// `nn.init.xavier_normal_` with gain 1.
struct XavierNormal {
  static constexpr Init weight(std::size_t fan_in, std::size_t fan_out) {
    return Init::normal(detail::root_of_ratio(2, fan_in + fan_out));
  }
};

namespace detail {

template <class Option, class... Options>
inline constexpr bool has_option = (std::is_same_v<Option, Options> || ...);

/// The base of a layer that gives `broken_rule()`. Its calls report that rule, since a failed
/// static_assert in the class would bring further errors after it, and could not name the member.
template <class Self, class Base = BuiltIn<Self>>
struct WithOptions : Base {
  template <class X>
  constexpr auto operator()(const X& x) const {
    if constexpr (IsValue<X> && Self::broken_rule() != fault::Rule::kept) {
      x.tracer->template reject<fault::WrongOptions<Self, Self::broken_rule()>>(
          x.tracer->find(static_cast<const Self*>(this)));
    }
    return Base::operator()(x);
  }
};

/// The tensors of a layer with a weight, stored input-major, and perhaps a bias.
template <class... Options>
struct WeightAndBias {
  static constexpr bool has_bias = !has_option<NoBias, Options...>;
  static constexpr std::size_t initialisations = (std::size_t{Initialisation<Options>} + ... + 0);
  /// How many of the options are about the weight and the bias.
  static constexpr std::size_t recognised = (initialisations > 0) + !has_bias;

  static constexpr auto state(Sizes weight_shape, std::size_t fan_in, std::size_t fan_out) {
    const Init usual = DefaultInit::weight(fan_in, fan_out);
    State weight{.name = "weight", .shape = weight_shape, .init = usual, .transposed = true};
    [[maybe_unused]] const auto choose = [&]<class Option>(Option) {
      if constexpr (Initialisation<Option>) weight.init = Option::weight(fan_in, fan_out);
    };
    (choose(Options{}), ...);
    if constexpr (has_bias) {
      return std::array{weight, State{"bias", {weight_shape.extents[0]}, usual}};
    } else {
      return std::array{weight};
    }
  }
};

}  // namespace detail
}  // namespace tautnn
