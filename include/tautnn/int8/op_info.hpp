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

enum class OpType : std::uint8_t {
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

struct OpInfo {
  OpType type = OpType::other;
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
                           const OpInfo& info, float* bounds) {
  if (info.type != OpType::clamp) return false;
  bounds[0] = info.low;
  bounds[1] = info.high;
  for (std::size_t k = 1; k < steps[i].operand_count; ++k) {
    const Step& bound = steps[operands[k]];
    if (bound.kind != Kind::constant) return false;
    bounds[k - 1] = static_cast<float>(
        std::clamp<double>(bound.constant, -math::largest<float>, math::largest<float>));
  }
  return true;
}

constexpr PoolShape pool_shape(const OpInfo& info) {
  const Pooling average = info.counts_padding ? Pooling::average_with_padding : Pooling::average;
  return {info.shape.down, info.shape.across, info.shape.inputs,
          info.type == OpType::max_pool ? Pooling::maximum : average};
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
struct OpInfoOf {
  template <std::size_t Inputs, std::size_t Outputs, class... Options>
  static constexpr OpInfo op(const Linear<Inputs, Outputs, Options...>*) {
    return {OpType::linear, {Walk{}, Walk{In::rows, In::rows}, Inputs, Outputs, 1, false}};
  }

  template <class L, std::size_t Axes, std::size_t Inputs, std::size_t Outputs, std::size_t Height,
            std::size_t Width, class... Options>
  static constexpr OpInfo op(const Conv<L, Axes, Inputs, Outputs, Height, Width, Options...>*) {
    return {OpType::convolution, sliding_shape<L, In>(Outputs, L::Math::groups)};
  }

  template <class L, std::size_t Axes, std::size_t Height, std::size_t Width, bool Maximum,
            class... Options>
  static constexpr OpInfo op(const Pool<L, Axes, Height, Width, Maximum, Options...>*) {
    return {Maximum ? OpType::max_pool : OpType::average_pool,
            sliding_shape<L, In>(extent_of<In, 0>, extent_of<In, 0>), L::counts_padding};
  }

  template <class L, std::size_t N, Number Eps, Number Momentum, class... Options>
  static constexpr OpInfo op(const BatchNorm<L, N, Eps, Momentum, Options...>*) {
    return {.type = OpType::batch_norm, .blocks = {.width = N}};
  }

  static constexpr OpInfo op(const GlobalAvgPool*) {
    return {.type = OpType::mean, .blocks = {1, In::size / extent_of<In, 0>, extent_of<In, 0>}};
  }

  template <class Out, std::size_t Count, std::size_t Width>
  static constexpr OpInfo op(const ReduceRuns<named::mean, Out, Count, Width>*) {
    return {.type = OpType::mean, .blocks = {Out::size / Width, Count, Width}};
  }

  static constexpr OpInfo op(const Softmax*) {
    return {.type = OpType::softmax, .blocks = {In::rows, In::columns}};
  }

  template <class Out, std::size_t First, std::size_t Second>
  static constexpr OpInfo op(const Concatenate<Out, First, Second>*) {
    return {.type = OpType::concatenate, .blocks = {In::size / First, First, Second}};
  }

  template <class Out, class Pick, std::size_t Stride>
  static constexpr OpInfo op(const Resample<Out, Pick, Stride>*) {
    return {.type = OpType::move, .number = Pick::fill, .fills = Pick::fills};
  }

  template <class Out, std::size_t First, std::size_t Second, std::size_t Width>
  static constexpr OpInfo op(const SwapAxes<Out, First, Second, Width>*) {
    return {OpType::move};
  }

  template <class Out, std::size_t Width, std::size_t First, std::size_t Count>
  static constexpr OpInfo op(const Slice<Out, Width, First, Count>*) {
    return {OpType::move};
  }

  template <Number Scale, int ZeroPoint>
  static constexpr OpInfo op(const FakeQuantize<Scale, ZeroPoint>*) {
    return {.type = OpType::fake_quantize,
            .fixed = {FakeQuantize<Scale, ZeroPoint>::scale, ZeroPoint}};
  }

  template <Number Slope>
  static constexpr OpInfo op(const LeakyReLU<Slope>*) {
    return {.type = OpType::leaky_relu, .number = Slope.value()};
  }

  // clang-format off
  static constexpr OpInfo op(const SumOfMap<true>*) { return {OpType::mean}; }
  static constexpr OpInfo op(const ReLU*) { return {.type = OpType::clamp, .low = 0}; }
  static constexpr OpInfo op(const ReLU6*) { return {.type = OpType::clamp, .low = 0, .high = 6}; }
  static constexpr OpInfo op(const detail::Clamp*) { return {OpType::clamp}; }
  static constexpr OpInfo op(const Hardswish*) { return {OpType::hardswish}; }
  static constexpr OpInfo op(const Sigmoid*) { return {OpType::sigmoid}; }
  static constexpr OpInfo op(const Tanh*) { return {OpType::tanh}; }
  static constexpr OpInfo op(const detail::Add*) { return {OpType::add}; }
  static constexpr OpInfo op(const detail::Subtract*) { return {OpType::subtract}; }
  static constexpr OpInfo op(const detail::Multiply*) { return {OpType::multiply}; }
  static constexpr OpInfo op(const Copy*) { return {OpType::copy}; }
  static constexpr OpInfo op(const void*) { return {}; }
  // clang-format on
};

template <class Net, std::size_t I>
constexpr OpInfo op_info_at() {
  constexpr const Step& step = plan<Net>.steps[I];
  using C = CallAt<Net, I>;
  using L = typename C::Layer;
  if constexpr (step.kind == Kind::tensor) {
    return {L::state[step.index].role == Role::parameter && !step.inner ? OpType::parameter
                                                                        : OpType::other};
  } else if constexpr (step.computes()) {
    OpInfo info = OpInfoOf<typename C::template Input<0>>::op(static_cast<const L*>(nullptr));
    if (info.type == OpType::mean && step.kind == Kind::map)
      info.blocks = {step.size, step.map.size / step.size};
    return info;
  } else {
    return {};
  }
}

template <class Net, std::size_t... I>
constexpr std::array<OpInfo, sizeof...(I)> op_infos_of(std::index_sequence<I...>) {
  return {op_info_at<Net, I>()...};
}

template <class Net>
inline constexpr auto op_infos = op_infos_of<Net>(std::make_index_sequence<plan<Net>.size>{});

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
