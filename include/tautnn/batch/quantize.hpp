// `quantize`, and the calls of an int8 model that take xtensors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/batch/batches.hpp"
#include "tautnn/int8/quantize.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// Samples as floats in a row, from an xtensor batch, a data set or a span for each input. Throws
/// unless there is at least one, all are whole, and an Embedding can look them up.
template <class Net>
class GivenSamples {
 public:
  template <class... Given>
  explicit GivenSamples([[maybe_unused]] const char* call, [[maybe_unused]] const Given&... given) {
    if constexpr (!has_plan<Net>) {
      return;
    } else if constexpr (sizeof...(Given) != input_count<Net>) {
      static_cast<void>(&fault::wrong_batches<typename InputOf<Net>::type, sizeof...(Given)>);
    } else {
      add_all(call, InputNumbers<Net>{}, given...);
    }
  }

  SampleSpans samples;
  std::size_t rows = 0;

 private:
  template <std::size_t... K, class... Given>
  void add_all(const char* call, std::index_sequence<K...>, const Given&... given) {
    (add<K>(call, given), ...);
    (check_indices<Net, K>(samples[K].data(), samples[K].size(), throw_misuse), ...);
  }

  template <std::size_t K, class Given>
  void add(const char* call, const Given& given) {
    constexpr std::size_t size = InputShape<Net, K>::size;
    if constexpr (Batch<Given>) {
      const std::size_t count =
          measure_batch(InputShape<Net, K>{}, given.shape(), input_count<Net> > 1 ? K : none).rows;
      const auto* values = contiguous_data<float>(given);
      if (values == nullptr) {
        values = copies_.emplace_back(count * size).data();
        copy_elements(given, count * size, copies_.back().data());
      }
      add_span(call, {values, count * size}, size);
    } else if constexpr (requires { requires Batch<decltype(given.x)>; }) {
      add<K>(call, given.x);
    } else if constexpr (std::is_convertible_v<const Given&, std::span<const float>>) {
      add_span(call, given, size);
    } else {
      static_cast<void>(&fault::not_samples<Given>);
    }
  }

  void add_span(const char* call, std::span<const float> values, std::size_t size) {
    const std::size_t input = samples.size();
    if (values.empty() || values.size() % size != 0) {
      fail(call, ": expected one or more samples of ", size, " values",
           input_count<Net> > 1 ? text(" as input ", input) : "", ", found ", values.size(),
           " values");
    }
    if (input > 0 && values.size() / size != rows) {
      fail(call, ": input 0 has ", rows, " samples, but input ", input, " has ",
           values.size() / size);
    }
    rows = values.size() / size;
    samples.push_back(values);
  }

  std::vector<std::vector<float>> copies_;
};

template <class Net>
struct Int8Batches {
  /// A batch for each input. A Workspace may follow them.
  template <class... Arguments>
  static auto predict(const Calls<Net>& network, const Arguments&... arguments) {
    constexpr bool is_room[] = {std::is_same_v<Arguments, Workspace<Net, std::int8_t>>...};
    constexpr std::size_t count =
        sizeof...(Arguments) - (is_room[sizeof...(Arguments) - 1] ? 1 : 0);
    return predict_on(network, pack(&arguments...), std::make_index_sequence<count>{},
                      InputNumbers<Net>{}, OutputNumbers<Net>{});
  }

 private:
  template <std::size_t J>
  using Output = Tensor<float, batch_rank<OutputShape<Net, J>>>;

  template <class Given, std::size_t... G, std::size_t... K, std::size_t... J>
  static auto predict_on(const Calls<Net>& network, Given given, std::index_sequence<G...>,
                         std::index_sequence<K...>, std::index_sequence<J...>) {
    const GivenSamples<Net> x{"the network", *detail::get<G>(given)...};
    network.is_ready(throw_misuse);
    auto y = Returned<Net, OutputTensor<Net, J, Output<J>>...>(
        Output<J>(batch_shape({x.rows}, OutputShape<Net, J>{}))...);
    const std::unique_ptr<Workspace<Net, std::int8_t>> workspace{new Workspace<Net, std::int8_t>};
    network(x.samples[K]...,
            std::span<float>{output_in<Net, J>(y).data(), output_in<Net, J>(y).size()}...,
            *workspace);
    return y;
  }
};

/// Sums of squares, over the elements whose exact value is finite.
struct ErrorSum {
  double errors = 0, values = 0, largest = 0, count = 0;

  void add(double found, float exact) {
    if (!math::is_finite(exact)) return;
    errors += math::square(found - exact);
    values += math::square(double{exact});
    largest = std::max(largest, std::abs(found - exact));
    ++count;
  }
};

/// A copy in float on the host. Throws unless its weights are finite and its scalers fitted.
template <class Network>
auto checked_copy(const Network& model) {
  using Net = typename Network::Network;
  Model<Net> copy{model};
  check_ready<Net, Cpu>(copy.tensors(), throw_misuse);
  check_block<Net>(copy.data(), throw_misuse);
  return copy;
}

/// Throws if an output of `rounded` is far from that of the float `weights`, on up to 256 of the
/// samples.
template <class Net>
void check_outputs(const Calls<Net>& rounded, const float* weights, const SampleSpans& samples,
                   double max_error) {
  Recording recording{std::type_identity<Net>{}, weights};
  const auto output = [&](std::size_t j) {
    return recording.value(task_plan<Net>.tasks[task_plan<Net>.outputs[j]].last);
  };
  const std::unique_ptr<Workspace<Net, std::int8_t>> workspace{new Workspace<Net, std::int8_t>};
  std::vector<float> found[output_count<Net>];
  ErrorSum sums[output_count<Net>];
  SampleAddresses<Net, float> sample{};
  const std::size_t rows = recording.rows_of(samples);
  for (std::size_t row = 0; row < rows; row += divide_up(rows, 256)) {
    recording.run(record_steps<Net, true>, samples, row);
    for (std::size_t k = 0; k < input_count<Net>; ++k) sample.inputs[k] = recording.value(k).data();
    for (std::size_t j = 0; j < output_count<Net>; ++j) {
      found[j].resize(output(j).size());
      sample.outputs[j] = found[j].data();
    }
    run_converting<Net, float>(rounded.program(), sample, &workspace->values[0],
                               InputNumbers<Net>{}, OutputNumbers<Net>{});
    for (std::size_t j = 0; j < output_count<Net>; ++j) {
      for (std::size_t i = 0; i < found[j].size(); ++i) sums[j].add(found[j][i], output(j)[i]);
    }
  }
  for (std::size_t j = 0; j < output_count<Net>; ++j) {
    if (sums[j].errors <= max_error * max_error * sums[j].values || sums[j].values == 0) continue;
    fail("quantize: ", output_count<Net> > 1 ? text("output ", j) : "the output",
         " has a relative error of ",
         std::round(100 * std::sqrt(sums[j].errors / sums[j].values)) / 100,
         " on the samples, and max_error is ", max_error,
         ". Some value needs more than 256 steps, as with an outlier, unlike features or a softmax "
         "of very many classes. With a larger max_error, quantization_report shows each value's "
         "scale");
  }
}

template <class Network>
concept FloatNetwork =
    math::Real<typename Network::Element> &&
    std::is_base_of_v<
        View<typename Network::Network, typename Network::Element, typename Network::Device>,
        Network>;

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8

namespace tautnn::inline TAUTNN_TARGET {

struct QuantizeOptions {
  /// The most that an output's root mean square error may be, over its root mean square.
  double max_error = 0.25;
};

/// The int8 form of a Model or View. Each value gets the range that it has on the
/// `calibration_inputs`: for each input an xtensor batch, a data set, or a span of whole samples.
/// Throws `Error` for samples that are empty, not finite or of another shape, and if the result is
/// far from the float model on them.
template <detail::int8::FloatNetwork Network, class... Given>
Model<typename Network::Network, std::int8_t> quantize(const Network& model,
                                                       QuantizeOptions options,
                                                       const Given&... calibration_inputs) {
  namespace int8 = detail::int8;
  using Net = typename Network::Network;
  const int8::GivenSamples<Net> given{"quantize", calibration_inputs...};
  const Model<Net> copy = int8::checked_copy(model);
  auto rounded = int8::rounded_model<Net>(copy.data(), given.samples, {}, copy.kept_names());
  if constexpr (int8::has_plan<Net>)
    int8::check_outputs<Net>(rounded, copy.data(), given.samples, options.max_error);
  return rounded;
}

/// The same with the usual options. A class with `is_fake_quantized` needs no samples.
template <detail::int8::FloatNetwork Network, class... Given>
Model<typename Network::Network, std::int8_t> quantize(const Network& model,
                                                       const Given&... calibration_inputs) {
  if constexpr (sizeof...(Given) == 0)
    return detail::int8::as_stated(detail::int8::checked_copy(model), {});
  else
    return quantize(model, QuantizeOptions{}, calibration_inputs...);
}

}  // namespace tautnn::inline TAUTNN_TARGET
