// What a TrainingRun keeps besides, when its memory is on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "tautnn/cuda/loss.hpp"
#include "tautnn/train/run.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class T>
struct DeviceRun<Cuda, T> {
  using Value = device::DeferredLoss<T>;
  using Subject = device::Guard::Subject;

  /// The run's count of steps. The guard holds it, to take back the steps that were skipped.
  struct Steps {
    device::Guard* guard;

    operator std::uint64_t() const { return guard->steps; }
    void operator++() { ++guard->steps; }
    Steps& operator=(std::uint64_t count) {
      guard->steps = count;
      return *this;
    }
  };

  std::shared_ptr<device::Guard> guard = std::make_shared<device::Guard>();
  device::LossBook<T> losses{guard};
  /// The latest targets, if they had to be checked.
  std::vector<T> targets{};
  /// Whether one of them is NaN or infinite.
  bool bad_target = false;

  Steps count_steps() const { return {guard.get()}; }

  /// Makes every read of these weights, as by `save`, report a step that was blocked.
  void watch(thrust::device_ptr<T> weights, std::size_t size) {
    if (std::exchange(watched_, weights.get()) == weights.get()) return;
    device::DeferredErrors::all().add(weights.get(), weights.get() + size, guard);
  }

  /// The outputs of pass `pass`, which are copied to the host at most once.
  const T* fetch_outputs(std::uint64_t pass, thrust::device_ptr<T> outputs, std::size_t size) {
    if (pass != fetched_pass_) {
      if (outputs_.size() < size) outputs_.resize(size);
      Cuda::copy_to_host(outputs, size, outputs_.data());
      fetched_pass_ = pass;
    }
    return outputs_.data();
  }

 private:
  const T* watched_ = nullptr;
  std::vector<T> outputs_{};
  std::uint64_t fetched_pass_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
