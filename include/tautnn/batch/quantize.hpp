// `quantize`, and the calls of an int8 model that take xtensors.
#pragma once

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

/// A copy in float on the host. Throws unless its weights are finite and its scalers fitted.
template <class Network>
auto checked_copy(const Network& model) {
  using Net = typename Network::Network;
  Model<Net> copy{model};
  check_ready<Net, Cpu>(copy.tensors(), throw_misuse);
  check_block<Net>(copy.data(), throw_misuse);
  return copy;
}

template <class Network>
concept FloatNetwork =
    math::Real<typename Network::Element> &&
    std::is_base_of_v<
        View<typename Network::Network, typename Network::Element, typename Network::Device>,
        Network>;

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8

namespace tautnn::inline TAUTNN_TARGET {

/// The int8 form of a Model or View. Each value gets the range that it has on the
/// `calibration_inputs`: for each input an xtensor batch, a data set, or a span of whole samples.
/// A class with `is_fake_quantized` needs none. Throws `Error` for samples that are empty, not
/// finite or of another shape.
template <detail::int8::FloatNetwork Network, class... Given>
Model<typename Network::Network, std::int8_t> quantize(const Network& model,
                                                       const Given&... calibration_inputs) {
  namespace int8 = detail::int8;
  using Net = typename Network::Network;
  if constexpr (sizeof...(Given) == 0) {
    return int8::as_stated(int8::checked_copy(model), {});
  } else {
    const int8::GivenSamples<Net> given{"quantize", calibration_inputs...};
    const Model<Net> copy = int8::checked_copy(model);
    return int8::rounded_model<Net>(copy.data(), given.samples, {}, copy.kept_names());
  }
}

}  // namespace tautnn::inline TAUTNN_TARGET
