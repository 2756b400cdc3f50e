// How far each layer of an int8 model is from the float one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "tautnn/batch/quantize.hpp"
#include "tautnn/report/int8_summary.hpp"
#include "tautnn/report/table.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// The error of one value, which includes that of all layers before it.
struct LayerError {
  /// A member's key, or else the name of a function or of an input.
  std::string name;
  /// Empty for a layer that runs in float.
  std::optional<Quantization> quantization;
  double rms_error = 0, largest_error = 0;
  /// The root mean square of the float model's value.
  double rms_value = 0;
};

/// Made by `quantization_report`. Prints with << and saves with `save_csv`.
struct QuantizationReport {
  /// In the order in which they run. A layer's row covers what is fused into it.
  std::vector<LayerError> layers;
  std::size_t rows = 0;

  /// What `save_csv` writes.
  detail::Table table() const {
    detail::Table table{
        {{"layer", "type", "scale", "rms_error", "largest_error", "relative_error"}}};
    for (const LayerError& layer : layers) {
      std::optional<double> scale, relative;
      if (layer.quantization) scale = layer.quantization->scale;
      if (layer.rms_value > 0) relative = layer.rms_error / layer.rms_value;
      table.rows.push_back({layer.name, scale ? "int8" : "float", scale, layer.rms_error,
                            layer.largest_error, relative});
    }
    return table;
  }

  friend std::ostream& operator<<(std::ostream& out, const QuantizationReport& report) {
    return out << detail::text("Errors against the float model, ", report.rows, " rows.\n\n")
               << report.table().aligned();
  }
};

}  // namespace tautnn::inline TAUTNN_TARGET

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// Sums the errors of each task's result against the latest run of a Recording.
class ErrorSums {
 public:
  ErrorSums(const Recording& recording, const Numbers& numbers)
      : recording_(&recording), numbers_(&numbers), sums_(numbers.tasks.size()) {}

  void add(std::size_t t, const void* result) {
    const Task& task = recording_->outline().tasks[t];
    const std::span<const float> exact = recording_->value(task.last);
    for (std::size_t i = 0; i < task.size; ++i) {
      sums_[t].add(task.gives_floats ? static_cast<const float*>(result)[i]
                                     : to_real(static_cast<const std::int8_t*>(result)[i],
                                               numbers_->tasks[t].result),
                   exact[i]);
    }
  }

  /// `calls` are the summary's rows, after its heading. Each gets the last of its tasks.
  std::vector<LayerError> by_layer(std::span<const SummaryRow> calls) const {
    const Outline& outline = recording_->outline();
    std::vector<LayerError> layers;
    std::vector<std::size_t> place(calls.size(), none);
    for (std::size_t t = 0; t < sums_.size(); ++t) {
      const Task& task = outline.tasks[t];
      const Job job = task.job;
      if (job == Job::constant || job == Job::copy || job == Job::to_int8 || job == Job::to_float ||
          (job == Job::table && task.step == task.last))
        continue;
      std::size_t call = job == Job::table ? task.last : task.step;
      while (outline.steps[call].inner) ++call;
      if (calls[call][1].size == 0) continue;
      if (place[call] == none) {
        place[call] = layers.size();
        layers.emplace_back();
      }
      const ErrorSum& sums = sums_[t];
      const double count = std::max(sums.count, 1.0);
      layers[place[call]] = {
          std::string{calls[call][calls[call][0].size > 0 ? 0 : 1].view()},
          task.gives_floats ? std::nullopt : std::optional{numbers_->tasks[t].result},
          std::sqrt(sums.errors / count), sums.largest, std::sqrt(sums.values / count)};
    }
    return layers;
  }

 private:
  const Recording* recording_;
  const Numbers* numbers_;
  std::vector<ErrorSum> sums_;
};

template <class Net>
std::vector<LayerError> layer_errors(const Model<Net>& exact,
                                     const Model<Net, std::int8_t>& rounded,
                                     const SampleSpans& samples) {
  Recording recording{std::type_identity<Net>{}, exact.data()};
  ErrorSums sums{recording, rounded.numbers()};
  const std::unique_ptr<Workspace<Net, std::int8_t>> workspace{new Workspace<Net, std::int8_t>};
  Memory<Net> memory{rounded.program().words, rounded.program().floats, &workspace->values[0]};
  unroll<output_count<Net>>(
      [&](auto j) { memory.outputs[j] = memory.template slot<task_plan<Net>.outputs[j]>(); });
  for (std::size_t row = 0; row < recording.rows_of(samples); ++row) {
    recording.run(record_steps<Net, true>, samples, row);
    unroll<input_count<Net>>([&](auto k) { take_input<k>(memory, recording.value(k).data()); });
    unroll<task_plan<Net>.size>([&](auto t) {
      run_int8_task<native_target, AnyForm, t>(memory);
      sums.add(t, memory.template result<t>());
    });
  }
  static constexpr auto calls = typed_rows<Net>();
  return sums.by_layer(std::span{calls}.subspan(1));
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8

namespace tautnn::inline TAUTNN_TARGET {

/// Runs both models on `inputs`, which are given as to `quantize`, and compares them layer by
/// layer.
template <detail::int8::FloatNetwork Network, class... Given>
QuantizationReport quantization_report(
    const Network& model, const Model<typename Network::Network, std::int8_t>& quantized,
    const Given&... inputs) {
  namespace int8 = detail::int8;
  using Net = typename Network::Network;
  const int8::GivenSamples<Net> given{"quantization_report", inputs...};
  quantized.is_ready(detail::throw_misuse);
  QuantizationReport report{{}, given.rows};
  if constexpr (int8::has_plan<Net>)
    report.layers = int8::layer_errors(int8::checked_copy(model), quantized, given.samples);
  return report;
}

}  // namespace tautnn::inline TAUTNN_TARGET
