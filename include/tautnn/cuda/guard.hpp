// The guard against non-finite numbers, as a flag on the device that the host reads only later.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tautnn/batch/expressions.hpp"
#include "tautnn/engines/cuda/backend.hpp"
#include "tautnn/train/guard.hpp"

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

class DeferredGuard final : public Guard, public DeferredError {
 public:
  /// Has the device set the flag if `*value`, of the coming step, is not finite.
  template <class T>
  void expect_finite(thrust::device_ptr<T> value, Subject subject) {
    Engine{}.generate(flag_.data(), 1, Trip<T>{flag_.data().get(), value.get(), code(subject)});
    unread_ = true;
  }

  /// Primitives that do nothing once the flag is set.
  ops::Primitives<Engine> gated() const { return {Engine{flag_.data().get()}}; }

  /// Waits for the device, and says whether it has found a failure that was not known.
  bool refresh() {
    if (!std::exchange(unread_, false) || failure != 0) return false;
    std::uint64_t found = 0;
    download(flag_.data().get(), sizeof found, &found);
    if (found != 0) trip(found);
    return found != 0;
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
  bool unread_ = false;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
