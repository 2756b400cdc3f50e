// The guard against non-finite numbers, as a flag on the device that the host reads only later.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tautnn/engines/cuda/backend.hpp"
#include "tautnn/math/lanes.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// The flag's next value. The first failure stays.
template <class T>
struct Trip {
  const std::uint64_t* flag;
  const T* value;
  std::uint64_t code;

  TAUTNN_FN std::uint64_t operator()(std::size_t) const {
    return *flag != 0 || math::is_finite(*value) ? *flag : code;
  }
};

class Guard final : public DeferredError {
 public:
  enum class Subject : std::uint8_t { loss, gradient };

  /// The updates that were queued, less those that the device is known to have skipped.
  std::uint64_t steps = 0;

  /// Has the device set the flag if `*value`, of the coming step, is not finite.
  template <class T>
  void expect_finite(thrust::device_ptr<T> value, Subject subject) {
    const std::uint64_t code = 2 * (steps + 1) + (subject == Subject::gradient ? 1 : 0);
    Engine{}.generate(flag_.data(), 1, Trip<T>{flag_.data().get(), value.get(), code});
    unread_ = true;
  }

  /// Primitives that do nothing once the flag is set.
  ops::Primitives<Engine> gated() const { return {Engine{flag_.data().get()}}; }

  /// The step that failed, as far as the host knows, or zero.
  std::uint64_t failed_step() const { return code_ / 2; }

  /// Waits for the device, and says whether it has found a failure that was not known.
  bool refresh() {
    if (!std::exchange(unread_, false) || code_ != 0) return false;
    download(flag_.data().get(), sizeof code_, &code_);
    if (code_ != 0) steps = failed_step() - 1;
    return code_ != 0;
  }

  void check() override {
    if (!refresh()) return;
    fail(code_ % 2 == 0 ? "the loss" : "a gradient or running statistic", " is not finite at step ",
         failed_step(),
         ", and the weights were left as they were before it. Likely cause: a NaN or infinite "
         "input, a learning rate that is too high, or inputs or targets that need scaling");
  }

  void reset() {
    refresh();
    Memory::write(flag_.data(), 1, [](std::size_t) { return 0; });
    code_ = 0;
  }

 private:
  Buffer<std::uint64_t> flag_{1};
  std::uint64_t code_ = 0;
  bool unread_ = false;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
