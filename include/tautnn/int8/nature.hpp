// What the type of each step means to an int8 plan, as plain data.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/engines/int8/elementwise.hpp"
#include "tautnn/engines/int8/filter.hpp"
#include "tautnn/engines/int8/pooling.hpp"
#include "tautnn/engines/int8/softmax.hpp"
#include "tautnn/graph/plan.hpp"
#include "tautnn/ops/activations.hpp"
#include "tautnn/ops/batch_norm.hpp"
#include "tautnn/ops/concatenate.hpp"
#include "tautnn/ops/convolution.hpp"
#include "tautnn/ops/fake_quantize.hpp"
#include "tautnn/ops/functions.hpp"
#include "tautnn/ops/linear.hpp"
#include "tautnn/ops/reduce.hpp"
#include "tautnn/ops/slices.hpp"
#include "tautnn/ops/softmax.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

enum class Sort : std::uint8_t {
  other,
  parameter,
  linear,
  convolution,
  batch_norm,
  add,
  subtract,
  multiply,
  clamp,
  leaky_relu,
  hardswish,
  sigmoid,
  tanh,
  fake_quantize,
  copy,
  move,
  concatenate,
  max_pool,
  average_pool,
  mean,
  softmax,
};

/// A value as [outer, count, width].
struct Blocks {
  std::size_t outer = 1, count = 1, width = 1;
};

/// A scale of 0 says that nothing fixes a Quantization.
inline constexpr Quantization unfixed{0, 0};

constexpr bool is_fixed(Quantization q) { return q.scale > 0; }

struct Nature {
  Sort sort = Sort::other;
  /// Of a filter or of pooling.
  FilterShape shape{};
  bool counts_padding = false;
  /// Of a mean or a softmax, over `count`. A concatenation joins rows of `count` and of `width`.
  Blocks blocks{};
  /// A clamp's bounds, unless they are its operands.
  float low = -math::largest<float>, high = math::largest<float>;
  /// A LeakyReLU's slope, or what padding is filled with.
  double number = 0;
  bool fills = false;
  Quantization fixed = unfixed;
};

/// Whether step `i` is a clamp by plain numbers. If so, those go to the two `bounds`.
constexpr bool find_bounds(const Step* steps, const std::size_t* operands, std::size_t i,
                           const Nature& nature, float* bounds) {
  if (nature.sort != Sort::clamp) return false;
  bounds[0] = nature.low;
  bounds[1] = nature.high;
  for (std::size_t k = 1; k < steps[i].operand_count; ++k) {
    const Step& bound = steps[operands[k]];
    if (bound.kind != Kind::constant) return false;
    bounds[k - 1] = static_cast<float>(
        std::clamp<double>(bound.constant, -math::largest<float>, math::largest<float>));
  }
  return true;
}

constexpr PoolShape pool_shape(const Nature& nature) {
  const Pooling average = nature.counts_padding ? Pooling::average_with_padding : Pooling::average;
  return {nature.shape.down, nature.shape.across, nature.shape.inputs,
          nature.sort == Sort::max_pool ? Pooling::maximum : average};
}

template <class L, class In>
constexpr FilterShape sliding_shape(std::size_t outputs, std::size_t groups) {
  const auto walk = [](bool is_down, std::size_t size) {
    const Slide slide = L::slide(is_down).over(size);
    return Walk{size,           slide.windows(size), slide.taps, slide.stride,
                slide.dilation, slide.before,        slide.after};
  };
  return {walk(true, L::template height_of<In>),
          walk(false, L::template width_of<In>),
          extent_of<In, 0>,
          outputs,
          groups,
          false};
}

/// Its overloads take a null pointer to the op of a call whose first operand has shape `In`.
template <class In>
struct NatureOf {
  template <std::size_t Inputs, std::size_t Outputs, class... Options>
  static constexpr Nature op(const Linear<Inputs, Outputs, Options...>*) {
    return {Sort::linear, {Walk{}, Walk{In::rows, In::rows}, Inputs, Outputs, 1, false}};
  }

  template <class L, std::size_t Axes, std::size_t Inputs, std::size_t Outputs, std::size_t Height,
            std::size_t Width, class... Options>
  static constexpr Nature op(const Conv<L, Axes, Inputs, Outputs, Height, Width, Options...>*) {
    return {Sort::convolution, sliding_shape<L, In>(Outputs, L::Math::groups)};
  }

  template <class L, std::size_t Axes, std::size_t Height, std::size_t Width, bool Maximum,
            class... Options>
  static constexpr Nature op(const Pool<L, Axes, Height, Width, Maximum, Options...>*) {
    return {Maximum ? Sort::max_pool : Sort::average_pool,
            sliding_shape<L, In>(extent_of<In, 0>, extent_of<In, 0>), L::counts_padding};
  }

  template <class L, std::size_t N, Number Eps, Number Momentum, class... Options>
  static constexpr Nature op(const BatchNorm<L, N, Eps, Momentum, Options...>*) {
    return {.sort = Sort::batch_norm, .blocks = {.width = N}};
  }

  static constexpr Nature op(const GlobalAvgPool*) {
    return {.sort = Sort::mean, .blocks = {1, In::size / extent_of<In, 0>, extent_of<In, 0>}};
  }

  template <class Out, std::size_t Count, std::size_t Width>
  static constexpr Nature op(const ReduceRuns<named::mean, Out, Count, Width>*) {
    return {.sort = Sort::mean, .blocks = {Out::size / Width, Count, Width}};
  }

  static constexpr Nature op(const Softmax*) {
    return {.sort = Sort::softmax, .blocks = {In::rows, In::columns}};
  }

  template <class Out, std::size_t First, std::size_t Second>
  static constexpr Nature op(const Concatenate<Out, First, Second>*) {
    return {.sort = Sort::concatenate, .blocks = {In::size / First, First, Second}};
  }

  template <class Out, class Pick, std::size_t Stride>
  static constexpr Nature op(const Resample<Out, Pick, Stride>*) {
    return {.sort = Sort::move, .number = Pick::fill, .fills = Pick::fills};
  }

  template <class Out, std::size_t First, std::size_t Second, std::size_t Width>
  static constexpr Nature op(const SwapAxes<Out, First, Second, Width>*) {
    return {Sort::move};
  }

  template <class Out, std::size_t Width, std::size_t First, std::size_t Count>
  static constexpr Nature op(const Slice<Out, Width, First, Count>*) {
    return {Sort::move};
  }

  template <Number Scale, int ZeroPoint>
  static constexpr Nature op(const FakeQuantize<Scale, ZeroPoint>*) {
    return {.sort = Sort::fake_quantize,
            .fixed = {FakeQuantize<Scale, ZeroPoint>::scale, ZeroPoint}};
  }

  template <Number Slope>
  static constexpr Nature op(const LeakyReLU<Slope>*) {
    return {.sort = Sort::leaky_relu, .number = Slope.value()};
  }

  // clang-format off
  static constexpr Nature op(const SumOfMap<true>*) { return {Sort::mean}; }
  static constexpr Nature op(const ReLU*) { return {.sort = Sort::clamp, .low = 0}; }
  static constexpr Nature op(const ReLU6*) { return {.sort = Sort::clamp, .low = 0, .high = 6}; }
  static constexpr Nature op(const detail::Clamp*) { return {Sort::clamp}; }
  static constexpr Nature op(const Hardswish*) { return {Sort::hardswish}; }
  static constexpr Nature op(const Sigmoid*) { return {Sort::sigmoid}; }
  static constexpr Nature op(const Tanh*) { return {Sort::tanh}; }
  static constexpr Nature op(const detail::Add*) { return {Sort::add}; }
  static constexpr Nature op(const detail::Subtract*) { return {Sort::subtract}; }
  static constexpr Nature op(const detail::Multiply*) { return {Sort::multiply}; }
  static constexpr Nature op(const Copy*) { return {Sort::copy}; }
  static constexpr Nature op(const void*) { return {}; }
  // clang-format on
};

template <class Net, std::size_t I>
constexpr Nature nature_at() {
  constexpr const Step& step = plan<Net>.steps[I];
  using C = CallAt<Net, I>;
  using L = typename C::Layer;
  if constexpr (step.kind == Kind::tensor) {
    return {L::state[step.index].role == Role::parameter && !step.inner ? Sort::parameter
                                                                        : Sort::other};
  } else if constexpr (step.computes()) {
    Nature nature = NatureOf<typename C::template Input<0>>::op(static_cast<const L*>(nullptr));
    if (nature.sort == Sort::mean && step.kind == Kind::map)
      nature.blocks = {step.size, step.map.size / step.size};
    return nature;
  } else {
    return {};
  }
}

template <class Net, std::size_t... I>
constexpr std::array<Nature, sizeof...(I)> natures_of(std::index_sequence<I...>) {
  return {nature_at<Net, I>()...};
}

template <class Net>
inline constexpr auto natures = natures_of<Net>(std::make_index_sequence<plan<Net>.size>{});

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
