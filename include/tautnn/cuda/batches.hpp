// The calls that move batches to the device and results back. Arguments are checked on the host,
// where that needs no waiting.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "tautnn/batch/batches.hpp"
#include "tautnn/cuda/loader.hpp"
#include "tautnn/cuda/seeds.hpp"
#include "tautnn/cuda/view.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// Inference takes as many rows at a time as fit in this many elements of device memory.
inline constexpr std::size_t inference_elements = std::size_t{1} << 26;

/// Brings a batch to the device, and checks an Embedding's indices. `read` takes a run of elements,
/// which may go to `room`, and `write` puts them all in a trainer's memory.
template <class Net, class T, class E, std::size_t K = 0>
class DeviceReader {
 public:
  explicit DeviceReader(const E& x) : reader_(x) {}

  static bool copies() { return true; }

  thrust::device_ptr<const T> read(std::size_t first, std::size_t count,
                                   thrust::device_ptr<T> room) {
    if (reader_.copies()) spare_.resize(count);
    Cuda::copy_from_host(reader_.read(first, count, spare_.data()), count, room);
    return room;
  }

  void write(Positions&, std::size_t count, thrust::device_ptr<T> to) { read(0, count, to); }

 private:
  InputReader<Net, T, E, K> reader_;
  std::vector<T> spare_;
};

template <class Net, class T, Resident E, std::size_t K>
class DeviceReader<Net, T, E, K> {
 public:
  explicit DeviceReader(const E& x) : x_(x) {}

  static bool copies() { return true; }

  thrust::device_ptr<const T> read(std::size_t first, std::size_t count,
                                   thrust::device_ptr<T> room) const {
    const auto values = x_.read(first, count, room);
    check(values, first, count);
    return values;
  }

  void write(Positions& positions, std::size_t count, thrust::device_ptr<T> to) const {
    x_.gather(positions, to);
    check(to, 0, count);
  }

 private:
  void check(thrust::device_ptr<const T> values, std::size_t first, std::size_t count) const {
    if (x_.index_limit <= index_limit<Net, K>) return;
    Cuda::read(values, count,
               [&](const T* host) { check_indices<Net, K>(host, count, throw_misuse, first); });
  }

  const E& x_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device

namespace tautnn::detail::inline TAUTNN_TARGET {

template <>
struct Batches<Cuda> : HostedCalls<Cuda> {
  template <class Net, class T, class E, std::size_t K>
  using Reader = device::DeviceReader<Net, T, E, K>;

  template <class Net, class T>
  static constexpr bool needs_no_scratch = device::suits_one_thread<Net, T>();

  template <class Net, class T, std::size_t... K, std::size_t... J>
  static void run_samples(thrust::device_ptr<const T> weights, std::size_t rows,
                          const thrust::device_ptr<const T>* inputs,
                          const thrust::device_ptr<T>* outputs, std::index_sequence<K...>,
                          std::index_sequence<J...>) {
    device::for_each_index(
        rows, device::PredictSample<Net, T>{{weights.get()},
                                            {{inputs[K].get()...}, {outputs[J].get()...}}});
  }

  template <class Net, class T>
  static Pieces<Net> pieces_for(BatchSize size) {
    constexpr std::size_t per_sample = outer_elements<Net> +
                                       schedule<Net, Inference>.scratch.per_sample +
                                       schedule<Net, Inference>.carried;
    return {size, device::inference_elements / per_sample};
  }

  /// Weights whose training has failed are reported first.
  template <class T>
  static const device::Buffer<T>& memory_for(thrust::device_ptr<const T> weights,
                                             std::size_t size) {
    device::DeferredErrors::all().check(weights.get());
    return device::buffer_for<T, device::Room::inference>(size);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
