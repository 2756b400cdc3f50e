// From a float model to the numbers of an int8 one. The public calls are in batch/quantize.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tautnn/int8/calibration.hpp"
#include "tautnn/int8/model.hpp"
#include "tautnn/int8/tables.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// What a quantised file says of a filter, beyond its weights.
struct GivenFilter {
  /// One, or one for each output.
  std::vector<float> scales;
  /// Without one, the layer's own is rounded.
  std::vector<std::int32_t> bias{};
};

using GivenFilters = std::map<std::string, GivenFilter>;

/// The weights and the bias of one output of a filter, with its BatchNorm folded in.
struct Channel {
  std::vector<double> weights;
  double bias = 0;

  Channel(const Recording& recording, const Task& task, std::size_t output)
      : weights(task.shape.depth()) {
    double gain = 1;
    if (recording.tensor_count(task.step) > 1) bias = recording.tensor(task.step, 1)[output];
    if (task.norm != none) {
      const std::size_t count = recording.tensor_count(task.norm);
      gain = recording.tensor(task.norm, count - 2)[output];
      bias = bias * gain + recording.tensor(task.norm, count - 1)[output];
    }
    const std::span<const float> stored = recording.tensor(task.step, 0);
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] = stored[i * task.shape.outputs + output] * gain;
  }

  /// The largest weight becomes 127, unless the bias or the sum could then pass 2^29. Nor does a
  /// dead channel get a scale at which 2^22 units of the sum are less than a step of the result.
  /// A bias that saturates every result is first cut to one that just does.
  float choose_scale(double input, double result) {
    double largest = 0, sum = 0;
    for (const double weight : weights) {
      largest = std::max(largest, std::abs(weight));
      sum += std::abs(weight);
    }
    const double saturating = 256 * (input * sum + result);
    bias = std::clamp(bias, -saturating, saturating);
    const double scale = std::max({largest / 127, (std::abs(bias) / input + 256 * sum) * 0x1p-29,
                                   result / input * 0x1p-22, smallest_scale});
    return static_cast<float>(std::min<double>(scale, math::largest<float>));
  }
};

inline void check_given(const GivenFilter& given, const Task& task, std::string_view key) {
  const std::size_t outputs = task.shape.outputs;
  if ((given.scales.size() != 1 && given.scales.size() != outputs) ||
      !std::all_of(given.scales.begin(), given.scales.end(), is_scale) ||
      (!given.bias.empty() && given.bias.size() != outputs)) {
    fail("layer \"", key, "\" needs 1 or ", outputs, " positive scales, and 0 or ", outputs,
         " biases");
  }
}

inline void round_filter(const Recording& recording, const Task& task, double input,
                         const GivenFilter* given, TaskNumbers& numbers) {
  if (given != nullptr) numbers.scales = given->scales;
  const auto nearest = [](double value, double low, double high) {
    return std::llround(std::clamp(value, low, high));
  };
  for (std::size_t output = 0; output < task.shape.outputs; ++output) {
    Channel channel{recording, task, output};
    if (given == nullptr)
      numbers.scales.push_back(channel.choose_scale(input, numbers.result.scale));
    const double scale = numbers.scales[std::min(output, numbers.scales.size() - 1)];
    for (const double weight : channel.weights)
      numbers.bytes.push_back(static_cast<std::int8_t>(nearest(weight / scale, -128, 127)));
    numbers.bias.push_back(
        static_cast<std::int32_t>(nearest(channel.bias / (input * scale), INT32_MIN, INT32_MAX)));
  }
  if (given != nullptr && !given->bias.empty()) numbers.bias = given->bias;
}

/// `ranges` go by task, and `maps` by step.
inline Numbers round_all(const Recording& recording, std::vector<Extremes> ranges,
                         std::span<const MapFunction> maps, std::span<const Text> keys,
                         const GivenFilters& given) {
  const Outline& outline = recording.outline();
  widen_by_padding(outline, ranges);
  Numbers numbers{std::vector<TaskNumbers>(ranges.size()), std::vector<float>(outline.floats)};
  for (std::size_t t = 0; t < ranges.size(); ++t) {
    const Task& task = outline.tasks[t];
    TaskNumbers& own = numbers.tasks[t];
    const Quantization fixed = outline.tasks[task.owner].fixed;
    own.result = is_fixed(fixed) ? fixed : ranges[task.owner].quantization();
    if (task.job == Job::filter) {
      const std::string key{keys[outline.steps[task.step].member].view()};
      const auto found = given.find(key);
      if (found != given.end()) check_given(found->second, task, key);
      round_filter(recording, task, numbers.tasks[task.operands[0]].result.scale,
                   found != given.end() ? &found->second : nullptr, own);
    } else if (task.job == Job::table) {
      own.bytes = table_of(outline, maps, task, numbers.tasks[task.operands[0]].result, own.result);
    } else if (task.job == Job::constant) {
      for (const float value : recording.value(task.last))
        own.bytes.push_back(to_int8(value, own.result));
    }
  }
  for (std::size_t j = 0; j < outline.places.size(); ++j) {
    if (outline.places[j] == none) continue;
    std::copy_n(recording.weights() + outline.tensors[j].offset, outline.tensors[j].state.size(),
                numbers.floats.data() + outline.places[j]);
  }
  return numbers;
}

/// The int8 model of a float one's `weights`, which are finite. The `samples` are whole. Only a
/// class with `is_fake_quantized` needs none.
template <class Net>
Model<Net, std::int8_t> rounded_model([[maybe_unused]] const float* weights,
                                      [[maybe_unused]] const SampleSpans& samples,
                                      [[maybe_unused]] const GivenFilters& given,
                                      [[maybe_unused]] KeptNames names) {
  if constexpr (has_plan<Net>) {
    Recording recording{std::type_identity<Net>{}, weights};
    std::vector<Extremes> ranges(task_plan<Net>.size);
    if constexpr (!IsFakeQuantized<Net>) {
      for (std::size_t row = 0; row < recording.rows_of(samples); ++row) {
        recording.run(record_steps<Net, true>, samples, row);
        measure(recording, layer_keys<Net>, input_count<Net>, row, ranges);
      }
    }
    return Model<Net, std::int8_t>{
        round_all(recording, std::move(ranges),
                  map_functions<Net>(std::make_index_sequence<plan<Net>.size>{}), layer_keys<Net>,
                  given),
        std::move(names)};
  } else {
    return {};
  }
}

/// For a class with `is_fake_quantized`. A filter that is `given`, by its member's key, gets the
/// weights `round(weight / scale)`. Any other is rounded as by `quantize`.
template <class Net>
Model<Net, std::int8_t> as_stated(const Model<Net>& model, const GivenFilters& given) {
  if constexpr (!IsFakeQuantized<Net>) static_cast<void>(&fault::not_fake_quantized<Net>);
  if (!check_ready<Net, Cpu>(model.tensors(), default_reporter())) return {};
  return rounded_model<Net>(model.data(), {}, given, model.kept_names());
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
