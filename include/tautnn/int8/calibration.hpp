// The Quantization of each value, from the range that it has on sample inputs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tautnn/int8/recording.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// The product of two scales is still a normal float.
inline constexpr double smallest_scale = 0x1p-60;

/// The range of a value. It always holds 0, which padding and ReLU need exactly.
struct Extremes {
  float low = 0, high = 0;

  /// Gives whether all values are finite, and passes over those that are not.
  bool widen(std::span<const float> values) {
    bool all_finite = true;
    for (const float value : values) {
      const bool finite = math::is_finite(value);
      low = std::min(low, finite ? value : 0);
      high = std::max(high, finite ? value : 0);
      all_finite &= finite;
    }
    return all_finite;
  }

  /// A value that was always 0 gets the range up to 1.
  Quantization quantization() const {
    const double width = high > low ? double{high} - double{low} : 1;
    const double scale = std::max(width / 255, smallest_scale);
    return {static_cast<float>(scale), static_cast<std::int32_t>(std::lround(-128 - low / scale))};
  }
};

/// Padding counts, unless it is negative and only maxima are taken of it.
inline void widen_by_padding(const Outline& outline, std::vector<Extremes>& ranges) {
  std::vector<bool> is_seen(outline.tasks.size());
  for (std::size_t t = outline.tasks.size(); t-- > 0;) {
    const Task& task = outline.tasks[t];
    const OpInfo& info = outline.op_infos[task.step];
    const bool seen = is_seen[t] || task.output != none;
    const bool hides =
        task.job == Job::move ? !seen : task.job == Job::pool && info.type == OpType::max_pool;
    for (std::size_t k = 0; k < task.operand_count; ++k) {
      if (task.operands[k] != none && !hides) is_seen[task.operands[k]] = true;
    }
    if (task.job != Job::move || !info.fills || (!seen && info.number < 0)) continue;
    const float fill[] = {constant_as<float>(info.number)};
    if (!ranges[task.owner].widen(fill) && !is_fixed(outline.tasks[task.owner].fixed))
      fail("quantize: an int8 value cannot be padded with ", fill[0]);
  }
}

/// `keys` are those of the network's layers.
[[noreturn]] inline void refuse_sample(const Recording& recording, std::span<const Text> keys,
                                       std::size_t inputs, std::size_t row, const Task& task) {
  for (std::size_t k = 0; k < inputs; ++k) {
    const std::span<const float> x = recording.value(k);
    const auto found =
        std::find_if(x.begin(), x.end(), [](float v) { return !math::is_finite(v); });
    if (found == x.end()) continue;
    fail("quantize: element ", found - x.begin(), inputs > 1 ? text(" of input ", k) : "",
         " of calibration sample ", row, " is ", *found, ", but must be finite");
  }
  const Step* const steps = recording.outline().steps;
  std::size_t i = task.job == Job::table ? task.last : task.step;
  while (i > 0 && (steps[i].member == none || !steps[i].computes())) --i;
  fail("quantize: calibration sample ", row, " gives a NaN or infinity",
       i > 0 ? text(" in or after layer \"", keys[steps[i].member].view(), '"') : "");
}

/// Widens the ranges, which go by task, by the latest run.
inline void measure(const Recording& recording, std::span<const Text> keys, std::size_t inputs,
                    std::size_t row, std::vector<Extremes>& ranges) {
  const Outline& outline = recording.outline();
  for (const Task& task : outline.tasks) {
    const bool is_own = task.job != Job::move && task.job != Job::pool && task.job != Job::copy;
    if (task.gives_floats ? !task.is_edge() : !is_own) continue;
    const bool is_chosen = !task.gives_floats && !is_fixed(outline.tasks[task.owner].fixed);
    if (!ranges[task.owner].widen(recording.value(task.last)) && is_chosen)
      refuse_sample(recording, keys, inputs, row, task);
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
