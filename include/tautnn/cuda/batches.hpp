// The calls that move batches to the device and results back. Arguments are checked on the host,
// where that needs no waiting.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "tautnn/batch/batches.hpp"
#include "tautnn/cuda/loader.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// Inference takes as many rows at a time as fit in this many elements of device memory.
inline constexpr std::size_t inference_elements = std::size_t{1} << 26;

/// Copies a batch to the device a run of elements at a time, and checks an Embedding's indices.
template <class Net, class T, class E, std::size_t K = 0>
class InputWriter {
 public:
  explicit InputWriter(const E& x) : reader_(x), converts_(contiguous_data<T>(x) == nullptr) {}

  void write(std::size_t first, std::size_t count, thrust::device_ptr<T> to) {
    if (converts_) spare_.resize(count);
    const T* const host = reader_.next(count, spare_.data());
    check_indices<Net, K>(host, count, throw_misuse, first);
    Cuda::copy_from_host(host, count, to);
  }

 private:
  ElementReader<T, E> reader_;
  bool converts_;
  std::vector<T> spare_;
};

template <class Net, class T, Resident E, std::size_t K>
class InputWriter<Net, T, E, K> {
 public:
  explicit InputWriter(const E& x) : x_(x) {}

  void write(std::size_t first, std::size_t count, thrust::device_ptr<T> to) {
    x_.gather(first, count, to);
    if (x_.index_limit <= index_limit<Net, K>) return;
    Cuda::read(to, count,
               [&](const T* host) { check_indices<Net, K>(host, count, throw_misuse, first); });
  }

 private:
  const E& x_;
};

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
  template <class Net, class T, class Weights, class E>
  static auto predict(const Weights& weights, const E& x) {
    const BatchSize size = measure_batch(InputShape<Net>{}, x.shape());
    check_ready<Net, Cuda>(weights, throw_misuse);
    auto y = output_for<Net, T>(size);
    infer<Net>(weights, size, x, y.data());
    return y;
  }

  /// Samples in host memory, one after another.
  template <class Net, class Weights, class T>
  static void predict_samples(const Weights& weights, const T* x, std::size_t rows, T* y) {
    if constexpr (InputShape<Net>::timed) static_cast<void>(&fault::needs_stream<Net>);
    infer<Net>(weights, {rows}, tensor_view(x, std::array{rows * InputShape<Net>::size}), y);
  }

 private:
  template <class Net, class Weights, class E, class T>
  static void infer(const Weights& weights, BatchSize size, const E& x, T* y) {
    using In = InputShape<Net>;
    using Out = OutputShape<Net>;
    constexpr std::size_t per_sample = In::size + Out::size +
                                       schedule<Net, Inference>.scratch.per_sample +
                                       schedule<Net, Inference>.carried;
    const Pieces<Net> pieces{size, device::inference_elements / per_sample};
    const std::size_t edges = pieces.pitch() * (In::size + Out::size);
    const auto input =
        device::inference_memory<T>(edges + pieces.scratch_size() + pieces.state_size());
    const auto output = input + pieces.pitch() * In::size;

    device::DeferredErrors::all().check(weights.block.get());
    device::InputWriter<Net, T, E> inputs{x};
    pieces.for_each([&](const Piece& piece) {
      inputs.write(piece.input, piece.size.samples<In>() * In::size, input);
      pieces.template run<Engine, Cuda>(piece, weights, input, output, input + edges);
      Cuda::copy_to_host(output, piece.size.samples<Out>() * Out::size, y + piece.output);
    });
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
