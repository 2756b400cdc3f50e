// What training does differently when its memory is on the device: it waits as seldom as it can.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "tautnn/cuda/loader.hpp"
#include "tautnn/cuda/loss.hpp"
#include "tautnn/cuda/update.hpp"
#include "tautnn/train/device_state.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// See the host's, in train/device_state.hpp, for what each call means.
template <class T, std::size_t Outputs>
class DeviceState<Cuda, T, Outputs> {
 public:
  using LossValue = device::DeferredLoss<T>;

  /// The latest targets, on their way to the device.
  std::vector<T> staged{};
  device::Positions positions{};

  Guard& guard() const { return *guard_; }

  /// A target is not finite. So the next loss is worth waiting for, to name the row.
  void suspect_failure() { suspicious_ = true; }

  template <bool Trains>
  LossValue take_loss(thrust::device_ptr<T> value, [[maybe_unused]] const auto& failed) {
    const bool waits = Trains && std::exchange(suspicious_, false);
    if (waits) guard_->check();
    LossValue loss = losses_.record(value, Trains);
    if constexpr (Trains) {
      if (waits && guard_->refresh()) failed();
    }
    return loss;
  }

  bool begin_update(thrust::device_ptr<T> checksum, const auto& optimizer) {
    const bool waits = std::exchange(suspicious_, false);
    if (waits) guard_->check();
    factors_.compute(*guard_, checksum, optimizer);
    return !(waits && guard_->refresh());
  }

  template <class Optimizer>
  auto factors(const Optimizer&, RisingPower*) const {
    return factors_.template matrices<Optimizer>();
  }

  void reset_guard() { guard_->reset(); }
  auto updates() const { return guard_->gated(); }

  void watch(const auto& weights, std::size_t size) {
    const T* const first = weights.block.get();
    if (std::exchange(watched_, first) != first)
      device::DeferredErrors::all().add(first, first + size, guard_);
  }

  /// Each output of a pass is copied at most once.
  const T* fetch(std::size_t output, std::uint64_t pass, thrust::device_ptr<T> values,
                 std::size_t size) {
    Fetched& fetched = fetched_[output];
    if (pass != fetched.pass) {
      if (fetched.values.size() < size) fetched.values.resize(size);
      Cuda::copy_to_host(values, size, fetched.values.data());
      fetched.pass = pass;
    }
    return fetched.values.data();
  }

 private:
  struct Fetched {
    std::vector<T> values{};
    std::uint64_t pass = 0;
  };

  std::shared_ptr<device::DeferredGuard> guard_ = std::make_shared<device::DeferredGuard>();
  device::LossBook<T> losses_{guard_};
  device::UpdateFactors<T> factors_;
  const T* watched_ = nullptr;
  Fetched fetched_[Outputs]{};
  bool suspicious_ = false;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
