// The guard against non-finite numbers, as a flag on the device that the host reads only later.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tautnn/batch/expressions.hpp"
#include "tautnn/engines/cuda/backend.hpp"
#include "tautnn/engines/cuda/mirror.hpp"
#include "tautnn/train/guard.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// The guard as a device thread sees it.
struct GuardOnDevice {
  std::uint64_t *failure, *steps;

  /// Notes a failure unless `value` is finite; the first one stays. True if there is none so far.
  template <class T>
  TAUTNN_FN bool expect_finite(T value, Guard::Subject subject) const {
    if (*failure == 0 && !math::is_finite(value)) *failure = Guard::code(*steps, subject);
    return *failure == 0;
  }
};

class DeferredGuard final : public Guard, public DeferredError {
 public:
  /// For a kernel that may trip it.
  GuardOnDevice on_device() {
    unread_ = true;
    return {flag_.data().get(), steps_.holding(steps)};
  }

  /// Notes that a queued kernel counts a step, unless the guard has tripped.
  void count_step() { steps_.becomes(++steps); }

  /// Primitives that do nothing once the flag is set.
  ops::Primitives<Engine> gated() const { return {Engine{flag_.data().get()}}; }

  /// Waits for the device, and says whether it has found a failure that was not known.
  bool refresh() {
    if (!std::exchange(unread_, false) || failure != 0) return false;
    std::uint64_t found = 0;
    download(flag_.data().get(), sizeof found, &found);
    if (found == 0) return false;
    trip(found);
    steps_.becomes(steps);
    return true;
  }

  void check() override {
    if (refresh()) throw_misuse(explain());
  }

  void reset() {
    refresh();
    Memory::write(flag_.data(), 1, [](std::size_t) { return 0; });
    failure = 0;
  }

 private:
  Buffer<std::uint64_t> flag_{1};
  Mirror steps_;
  bool unread_ = false;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
