// The calls that move batches to the device and results back. Arguments are checked on the host,
// where that needs no waiting.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "tautnn/data/cuda_loader.hpp"
#include "tautnn/hosted/batches.hpp"
#include "tautnn/hosted/cuda/prediction.hpp"
#include "tautnn/hosted/cuda/run.hpp"
#include "tautnn/layers/activations.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// Inference takes as many rows at a time as fit in this many elements of device memory.
inline constexpr std::size_t inference_elements = std::size_t{1} << 26;

/// Copies a batch to the device a run of samples at a time, and checks an Embedding's indices.
template <class Net, class T, class E>
class InputWriter {
 public:
  explicit InputWriter(const E& x) : reader_(x), converts_(contiguous_data<T>(x) == nullptr) {}

  void write(std::size_t first, std::size_t rows, std::size_t width, thrust::device_ptr<T> to) {
    if (converts_) spare_.resize(rows * width);
    const T* const host = reader_.next(rows * width, spare_.data());
    check_indices<Net>(host, rows * width, throw_misuse, first * width);
    Cuda::copy_from_host(host, rows * width, to);
  }

 private:
  ElementReader<T, E> reader_;
  bool converts_;
  std::vector<T> spare_;
};

template <class Net, class T, Resident E>
class InputWriter<Net, T, E> {
 public:
  explicit InputWriter(const E& x) : x_(x) {}

  void write(std::size_t first, std::size_t rows, std::size_t width, thrust::device_ptr<T> to) {
    x_.gather(first * width, rows * width, to);
    if (x_.index_limit <= plan<Net>.index_limit) return;
    Cuda::read(to, rows * width, [&](const T* host) {
      check_indices<Net>(host, rows * width, throw_misuse, first * width);
    });
  }

 private:
  const E& x_;
};

template <class Net>
constexpr bool ends_in_sigmoid() {
  if constexpr (is_sound<Net>)
    return std::is_same_v<typename CallAt<Net, plan<Net>.output - 1>::Layer, Sigmoid>;
  return false;
}

/// Each thread keeps the memory of its largest inference so far: to free it would wait.
template <class T>
thrust::device_ptr<T> inference_memory(std::size_t size) {
  thread_local Buffer<T> memory;
  return memory.with_room_for(size);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device

namespace tautnn::detail::inline TAUTNN_TARGET {

template <>
struct Batches<Cuda> : HostedCalls<Cuda> {
  template <class Net, class T, class E>
  static auto predict(const View<Net, T, Cuda>& view, const E& x) {
    const BatchSize size = measure_batch(InputShape<Net>{}, x.shape());
    check_fitted<Net, Cuda>(view.tensors(), throw_misuse);
    Tensor<T, batch_rank<OutputShape<Net>>> y(batch_shape(size, OutputShape<Net>{}));
    infer<Net>(view.tensors(), size, x, y.data());
    return y;
  }

  /// Samples in host memory, one after another.
  template <class Net, class Weights, class T>
  static void predict_samples(const Weights& weights, const T* x, std::size_t rows, T* y) {
    if constexpr (InputShape<Net>::timed) static_cast<void>(&fault::needs_stream<Net>);
    infer<Net>(weights, {rows}, tensor_view(x, std::array{rows * InputShape<Net>::size}), y);
  }

  template <bool Trains, class Run, class E>
  static auto forward(Run& run, const E& x, bool carry_state) {
    using T = typename Run::T;
    using Net = typename Run::Net;
    using Out = OutputShape<Net>;
    const BatchSize size = measure_batch(InputShape<Net>{}, x.shape());
    run.report = throw_misuse;
    auto ticket = run.template forward<Engine, Trains>(size, carry_state, [&](auto to) {
      device::InputWriter<Net, T, E>{x}.write(0, size.rows, size.steps * InputShape<Net>::size, to);
      return true;
    });
    using Storage = device::DeferredStorage<T, decltype(ticket)>;
    return xt::xtensor_adaptor<Storage, batch_rank<Out>, xt::layout_type::row_major>{
        Storage{size.samples<Out>() * Out::size, ticket}, batch_shape(size, Out{})};
  }

  /// Copies the run's `target_count` targets into it, and checks them and the predictions.
  template <class Run, class Criterion, class Targets>
  static bool accept_targets(Run& run, const Criterion& criterion, const Targets& targets) {
    using Out = typename Run::Layout::Output;
    constexpr bool checked = target_domain<Criterion> != Domain::numbers;
    const std::size_t size = run.target_count;
    auto& host = run.device.targets;
    const auto to = run.at(Run::Layout::target);
    host.resize(device::Resident<Targets> && !checked ? 0 : size);
    if constexpr (Batch<Targets>) check_targets<Criterion>(batch_shape(run.size(), Out{}), targets);

    if constexpr (device::Resident<Targets>) {
      if (targets.on_host.samples == nullptr)
        fail(loss_name<Criterion>, ": the targets are a DeviceLoader's x, but must be its y");
      Cpu::write(host.data(), host.size(), targets.on_host);
      targets.gather(0, size, to);
    } else {
      if constexpr (Batch<Targets>)
        copy_elements(targets, size, host.data());
      else
        Cpu::write(host.data(), size, flattened(targets));
      Cuda::copy_from_host(host.data(), size, to);
    }
    run.device.bad_target = find_non_finite<Cpu>(host.data(), host.size()) != none;

    constexpr bool in_doubt = prediction_domain<Criterion> == Domain::probabilities &&
                              !device::ends_in_sigmoid<typename Run::Net>();
    return check_loss_arguments<in_doubt>(criterion, in_doubt ? run.outputs_on_host() : nullptr,
                                          host.data(), run.output_samples() * Out::rows,
                                          Out::columns, run.report);
  }

 private:
  template <class Net, class Weights, class E, class T>
  static void infer(const Weights& weights, BatchSize size, const E& x, T* y) {
    using In = InputShape<Net>;
    using Out = OutputShape<Net>;
    constexpr Extent scratch = schedule<Net, Inference>.scratch;
    constexpr std::size_t carried = schedule<Net, Inference>.carried;
    constexpr std::size_t per_sample = In::size + Out::size + scratch.per_sample;
    const std::size_t outputs = BatchSize{1, size.steps}.samples<Out>() * Out::size;
    const std::size_t block = std::clamp<std::size_t>(
        device::inference_elements / (per_sample * size.steps + carried), 1, size.rows);
    const std::size_t pitch = round_up(block * size.steps, In::rank == 1 ? line_elements : 1);
    const std::size_t state = pitch * per_sample + scratch.per_batch;
    const auto memory = device::inference_memory<T>(state + block * carried);
    const auto output = memory + pitch * In::size;

    device::Alarms::all().check(weights.block.get());
    device::InputWriter<Net, T, E> inputs{x};
    for (std::size_t first = 0; first < size.rows; first += block) {
      const std::size_t rows = std::min(block, size.rows - first);
      inputs.write(first, rows, size.steps * In::size, memory);
      if constexpr (carried > 0)
        ops::Primitives<Engine>{}.assign(ops::matrix(memory + state, rows, Index<carried>{}), 0);
      run_forward<Net, Inference, Engine>(
          Frame<Cuda, T, std::size_t, Weights>{.rows = rows,
                                               .pitch = pitch,
                                               .weights = weights,
                                               .input = memory,
                                               .output = output,
                                               .scratch = output + pitch * Out::size,
                                               .steps = size.steps,
                                               .state = memory + state});
      Cuda::copy_to_host(output, rows * outputs, y + first * outputs);
    }
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
