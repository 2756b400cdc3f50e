// The 256 results of a chain of maps over one int8 value. A single map that TFLite Micro has in
// integers gets that arithmetic, so the bytes are equal. Any other is rounded from floats.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tautnn/infer/fused_maps.hpp"
#include "tautnn/int8/numbers.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// A map's value, of its operands in a row.
using MapFunction = float (*)(const float*);

template <class M, std::size_t... K>
constexpr MapFunction function_of(std::index_sequence<K...>) {
  return [](const float* operands) -> float { return M::value(operands[K]...); };
}

template <class Net, std::size_t I>
constexpr MapFunction function_at() {
  constexpr std::size_t count = plan<Net>.steps[I].operand_count;
  if constexpr (plan<Net>.steps[I].kind == Kind::map && plan<Net>.steps[I].live)
    return function_of<typename CallAt<Net, I>::Layer>(std::make_index_sequence<count>{});
  return nullptr;
}

template <class Net, std::size_t... I>
std::array<MapFunction, sizeof...(I)> map_functions(std::index_sequence<I...>) {
  return {function_at<Net, I>()...};
}

/// The value of step `task.last`, where that of `task.step` is `x`.
inline float through_maps(const Outline& outline, std::span<const MapFunction> maps,
                          const Task& task, float x) {
  std::vector<std::optional<float>> values(task.last + 1);
  values[task.step] = x;
  const auto value_of = [&](std::size_t i, const auto& again) -> float {
    const Step& step = outline.steps[i];
    if (step.kind == Kind::constant) return constant_as<float>(step.constant);
    if (const std::optional<float> known = values[i]) return *known;
    float operands[max_operands] = {};
    for (std::size_t k = 0; k < step.operand_count; ++k)
      operands[k] = again(outline.nodes[i].operands[k], again);
    return values[i].emplace(maps[i](&operands[0]));
  };
  return value_of(task.last, value_of);
}

/// A quotient that is rounded to float, also under -ffast-math.
inline double float_ratio(float above, float below) {
  const volatile double divisor = below;
  const volatile auto ratio = static_cast<float>(std::min(above / divisor, 0x1p127));
  return ratio;
}

/// Hardswish in 16 bits: x times a ramp from 0 to 1. The result's scale is above the input's / 128.
inline Word integer_hardswish(Word steps, float input, float result) {
  const auto narrow = [](Word value) { return std::clamp<Word>(value, -32768, 32767); };
  const auto times = [&](Word value, Multiplier factor) {
    return narrow((value * narrow((factor.fraction / 2 + (1 << 14)) >> 15) + (1 << 14)) >> 15);
  };
  const Multiplier to_result = multiplier_for(float_ratio(input / 128, result)),
                   to_ramp = multiplier_for(float_ratio(input / 128, 3.0F / 32768));
  const Word fine = steps * 128, rise = std::min<Word>(to_ramp.exponent, 16);
  const Word ramp = rise > 0 ? narrow(2 * times(narrow(fine * (1 << (rise - 1))), to_ramp))
                             : rounded_shift(times(fine, to_ramp), -rise);
  return rounded_shift(((ramp + 32768) >> 1) * times(fine, to_result) / 32768, -to_result.exponent);
}

/// Sigmoid in steps of 1/256 or Tanh in steps of 1/128, from an input with four whole bits.
inline Word integer_squash(Word steps, float input, bool is_tanh) {
  const Multiplier to_fixed = multiplier_for(double{input} * 0x1p27);
  const Word size = steps < 0 ? -steps : steps;
  if (size >= (std::int64_t{15} << 27 >> std::max<Word>(to_fixed.exponent, 0)))
    return steps > 0 ? 256 : -256;
  const Word x = to_fixed(steps);
  if (x == 0) return is_tanh ? 0 : 128;
  const Word below = x < 0 ? x : -x;
  const Word y =
      fixed_reciprocal((is_tanh ? fixed_exp(below) : fixed_exp<27>(below)) / 2 + (1 << 30));
  if (is_tanh) return rounded_shift((x < 0 ? -2 : 2) * (y - (1 << 30)), 24);
  return rounded_shift(x < 0 ? nearly_one - y : y, 23);
}

/// The result for `steps` above the input's zero point, if TFLite Micro has the task in integers.
inline std::optional<Byte> integer_entry(const Outline& outline, const Task& task, Word steps,
                                         Quantization input, Quantization result) {
  const auto stored = [&](Word value) { return int8::Clamp{}(value + result.zero_point); };
  const double ratio = float_ratio(input.scale, result.scale);
  if (ratio > 0x1p20) return std::nullopt;
  if (task.last == task.step)
    return requantized(static_cast<Byte>(steps + input.zero_point), input, result);
  const std::size_t* const operands = &outline.nodes[task.last].operands[0];
  const OpInfo& info = outline.op_infos[task.last];
  if (operands[0] != task.step) return std::nullopt;
  if (float bounds[2] = {}; find_bounds(outline.steps, operands, task.last, info, &bounds[0])) {
    const Byte y = stored(multiplier_for(ratio)(steps));
    return std::min(std::max(y, to_int8(bounds[0], result)), to_int8(bounds[1], result));
  }
  if (info.type == OpType::leaky_relu && info.number <= 1) {
    const float lower = input.scale * static_cast<float>(info.number);
    return stored(multiplier_for(steps < 0 ? float_ratio(lower, result.scale) : ratio)(steps));
  }
  if (info.type == OpType::hardswish && ratio < 127)
    return stored(integer_hardswish(steps, input.scale, result.scale));
  if (info.type == OpType::sigmoid && result == softmax_quantization && input.scale < 8)
    return stored(integer_squash(steps, input.scale, false));
  if (info.type == OpType::tanh && result == Quantization{1.0F / 128, 0} && input.scale < 8)
    return stored(integer_squash(steps, input.scale, true));
  return std::nullopt;
}

/// From the entry for -128 on. `maps` go by step.
inline std::vector<Byte> table_of(const Outline& outline, std::span<const MapFunction> maps,
                                  const Task& task, Quantization input, Quantization result) {
  std::vector<Byte> table;
  for (Word q = -128; q <= 127; ++q) {
    const std::optional<Byte> exact =
        is_fixed(task.fixed) ? integer_entry(outline, task, q - input.zero_point, input, result)
                             : std::nullopt;
    const float x = to_real(static_cast<Byte>(q), input);
    table.push_back(exact ? *exact : to_int8(through_maps(outline, maps, task, x), result));
  }
  return table;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
