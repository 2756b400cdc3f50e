// What training does differently where its memory is not the host's.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/formulas/primitives.hpp"
#include "tautnn/train/guard.hpp"
#include "tautnn/train/loss_values.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The host's, which knows every result at once. <tautnn/cuda.hpp> defines Cuda's, which must not
/// wait for them. `Outputs` counts the network's.
template <class Backend, class T, std::size_t Outputs>
class DeviceState {
 public:
  /// The type of a loss: a number, or a device's promise of one.
  using LossValue = Loss<T>;

  Guard& guard() { return guard_; }
  const Guard& guard() const { return guard_; }

  /// The loss at `value`. One that `Trains` and is not finite trips the guard, and calls `failed()`
  /// if that is known by now.
  template <bool Trains>
  TAUTNN_INLINE LossValue take_loss(const T* value, [[maybe_unused]] const auto& failed) {
    if constexpr (Trains) {
      if (!expect_finite(*value, Guard::Subject::loss)) failed();
    }
    return LossValue{*value};
  }

  /// Counts a step, or trips the guard if `*checksum` is not finite. False if it is known to have.
  TAUTNN_INLINE bool begin_update(const T* checksum, const auto& /*optimizer*/) {
    if (!expect_finite(*checksum, Guard::Subject::gradient)) return false;
    ++guard_.steps;
    return true;
  }

  /// The optimizer's factors for that step.
  TAUTNN_INLINE auto factors(const auto& optimizer, RisingPower* powers) const {
    return optimizer.factors(StepNumber{guard_.steps, powers});
  }

  void reset_guard() { guard_.failure = 0; }

  /// The primitives that change the weights. A device skips them once its guard has tripped.
  static ops::Primitives<typename Backend::Engine> updates() { return {}; }

  /// Makes every read of these weights, as by `save`, report a failure that is not yet known.
  static void watch(const auto& /*weights*/, std::size_t) {}

  /// The `size` values of one output of one pass, on the host.
  static const T* fetch(std::size_t /*output*/, std::uint64_t /*pass*/, const T* values,
                        std::size_t /*size*/) {
    return values;
  }

 private:
  TAUTNN_INLINE bool expect_finite(T value, Guard::Subject subject) {
    if (math::is_finite(value)) [[likely]]
      return true;
    guard_.trip(Guard::code(guard_.steps, subject));
    return false;
  }

  Guard guard_{};
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
