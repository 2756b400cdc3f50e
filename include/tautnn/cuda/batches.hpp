// The calls that move batches to the device and results back. Arguments are checked on the host,
// where that needs no waiting.
#pragma once

#include <cstddef>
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
  explicit InputWriter(const E& x) : reader_(x) {}

  void write(std::size_t first, std::size_t count, thrust::device_ptr<T> to) {
    if (reader_.copies()) spare_.resize(count);
    Cuda::copy_from_host(reader_.read(first, count, spare_.data()), count, to);
  }

 private:
  InputReader<Net, T, E, K> reader_;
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

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device

namespace tautnn::detail::inline TAUTNN_TARGET {

template <>
struct Batches<Cuda> : HostedCalls<Cuda> {
  template <class Net, class T, class E, std::size_t K>
  struct Reader {
    device::InputWriter<Net, T, E, K> writer;

    explicit Reader(const E& x) : writer(x) {}
    static bool copies() { return true; }
    thrust::device_ptr<T> read(std::size_t first, std::size_t count, thrust::device_ptr<T> room) {
      writer.write(first, count, room);
      return room;
    }
  };

  template <class Net, class T>
  static Pieces<Net> pieces_for(BatchSize size) {
    constexpr std::size_t per_sample = outer_elements<Net> +
                                       schedule<Net, Inference>.scratch.per_sample +
                                       schedule<Net, Inference>.carried;
    return {size, device::inference_elements / per_sample};
  }

  /// Each thread keeps the memory of its largest inference so far: to free it would wait. Weights
  /// whose training has failed are reported first.
  template <class T>
  static const device::Buffer<T>& memory_for(thrust::device_ptr<const T> weights,
                                             std::size_t size) {
    device::DeferredErrors::all().check(weights.get());
    thread_local device::Buffer<T> memory;
    memory.with_room_for(size);
    return memory;
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
