// The calls that move a training batch and its targets to the device. Arguments are checked on the
// host, where that needs no waiting.
#pragma once

#include <cstddef>

#include "tautnn/batch/training.hpp"
#include "tautnn/cuda/batches.hpp"
#include "tautnn/cuda/device_state.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <>
struct TrainingBatches<Cuda> : HostTrainingBatches<Cuda> {
  template <class Net, std::size_t K, class E, class T>
  static void write_input(auto& state, const E& x, std::size_t count, thrust::device_ptr<T> to) {
    device::DeviceReader<Net, T, E, K>{x}.write(state.positions, count, to);
  }

  /// The counterpart of `copy_on_host`: see `write_argument`.
  template <bool Checked, class State, class X, class T>
  static const T* upload(State& state, const X& x, std::size_t count, thrust::device_ptr<T> to,
                         [[maybe_unused]] const char* call) {
    auto& host = state.staged;
    host.resize(device::Resident<X> && !Checked ? 0 : count);
    if constexpr (device::Resident<X>) {
      if (!x.are_targets()) fail(call, ": the targets are a DeviceLoader's x, but must be its y");
      Cpu::write(host.data(), host.size(), x.on_host);
      x.gather(state.positions, to);
    } else {
      copy_on_host(x, count, host.data());
      Cuda::copy_from_host(host.data(), count, to);
    }
    if (find_non_finite<Cpu>(host.data(), host.size()) != none) state.suspect_failure();
    return host.data();
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
