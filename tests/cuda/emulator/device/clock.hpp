// Says which accesses to memory a GPU would keep in order.
#pragma once

#include <cstdint>

#include "cuda/emulator/fault.hpp"

namespace emulator {

/// Threads run one after the other, each up to its next barrier. Every such run has its own tick.
using Tick = std::uint32_t;
inline constexpr Tick never = 0, forever = 0x7FFFFFFF;

class Clock {
 public:
  /// The time before any launch.
  static Clock at_start() { return {}; }

  Tick now() const { return now_; }

  /// Whether what happened at `earlier` was this thread's own doing, or in an earlier launch, or
  /// in this block before a barrier.
  bool follows(Tick earlier) const {
    return earlier < launch_ || earlier == now_ || (earlier >= block_ && earlier < barrier_);
  }

  void next_thread() {
    if (++now_ == forever) fail("the emulator cannot count more threads");
  }
  void pass_barrier() { barrier_ = now_ + 1; }
  void next_block() { block_ = barrier_ = now_ + 1; }
  /// Also for a copy or a product, which counts as one thread.
  void next_launch() {
    next_thread();
    launch_ = block_ = barrier_ = now_;
  }

 private:
  Tick now_ = 1, launch_ = 1, block_ = 1, barrier_ = 1;
};

}  // namespace emulator
