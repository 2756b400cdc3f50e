// What all norms share: a weight and a bias that they may lack, and their labels.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/ops/options.hpp"

namespace tautnn {

/// Leaves out a norm's weight and bias, like PyTorch's `affine=False` or
/// `elementwise_affine=False`.
struct NoAffine {};

namespace detail {

/// A norm's weight and bias for `N` features, or the first `Count` of the two.
template <std::size_t N, std::size_t Count>
inline constexpr auto affine_state = [] {
  std::array<State, Count> state{};
  if constexpr (Count > 0) state[0] = {"weight", {N}, Init::constant(1)};
  if constexpr (Count > 1) state[1] = {"bias", {N}, Init::constant(0)};
  return state;
}();

/// A norm's passes take 1 for a weight that it lacks and 0 for a bias, and those have no gradient.
template <class Tensor>
TAUTNN_INLINE constexpr auto grad_if_any([[maybe_unused]] const Tensor& tensor) {
  if constexpr (std::is_arithmetic_v<Tensor>)
    return ops::Discard{};
  else
    return tensor.grad();
}

/// Such as "GroupNorm(2, 8, 0.001, NoAffine)": the sizes, eps unless it is `usual`, and any option.
constexpr Text norm_label(std::string_view name, double eps, double usual, std::string_view option,
                          auto first_size, auto... sizes) {
  Text text;
  ((text << first_size), ..., (text << ", " << sizes));
  if (eps != usual) text << ", " << eps;
  if (!option.empty()) text << ", " << option;
  return layer_label(name, text.view());
}

}  // namespace detail
}  // namespace tautnn
