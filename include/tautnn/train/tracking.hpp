// Misuse tracking: whether a trainer, a prediction or a loss may still be used.
//
// A trainer may have run again, moved or ended since it made a prediction. So the prediction holds
// a handle, which points at a counter that outlives every trainer, and is valid while the counter
// still shows its pass. Unlike a counted reference, it is free to copy and needs no heap.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tautnn/support/misuse.hpp"

namespace tautnn::detail {

struct PassCounter {
  /// The CheckedStep that uses it, wherever that is now. Trainer keeps this true.
  void* owner = nullptr;
  /// It only ever rises, also from one trainer to the next. That makes all handles so far stale.
  std::uint64_t pass = 0;
};

/// A counter on the heap. Those are never freed, but go to the next trainer.
class PooledCounter {
 public:
  TAUTNN_INLINE PooledCounter() {
    lock();
    if (unused != nullptr) entry_ = std::exchange(unused, unused->next);
    locked.clear(std::memory_order_release);
    if (entry_ == nullptr) entry_ = new Entry;
  }
  TAUTNN_INLINE PooledCounter(PooledCounter&& other) noexcept
      : entry_(std::exchange(other.entry_, nullptr)) {}
  TAUTNN_INLINE PooledCounter& operator=(PooledCounter&& other) noexcept {
    std::swap(entry_, other.entry_);
    return *this;
  }
  TAUTNN_INLINE ~PooledCounter() {
    if (entry_ == nullptr) return;
    lock();
    entry_->next = std::exchange(unused, entry_);
    locked.clear(std::memory_order_release);
  }

  TAUTNN_INLINE PassCounter* get() const noexcept { return entry_; }

 private:
  /// A cache line each, for trainers on several threads.
  struct alignas(64) Entry : PassCounter {
    Entry* next = nullptr;
  };

  static TAUTNN_INLINE void lock() noexcept {
    while (locked.test_and_set(std::memory_order_acquire)) {
    }
  }

  static inline constinit std::atomic_flag locked{};
  static inline constinit Entry* unused = nullptr;
  Entry* entry_ = nullptr;
};

/// Ties a prediction or a loss to the pass that made it.
template <class CheckedStep, class PassEngine, bool Trains>
struct PassHandle {
  using Owner = CheckedStep;
  using Engine = PassEngine;
  static constexpr bool trains = Trains;

  /// Null if the pass was refused, which has been reported.
  const PassCounter* counter = nullptr;
  /// Where a mistake with this pass goes.
  MisuseHandler report = nullptr;
  std::uint64_t pass = 0;

  TAUTNN_INLINE bool is_current() const { return counter != nullptr && counter->pass == pass; }

  /// The owner, while this is its latest pass. Otherwise it reports that to `use`, and gives null.
  TAUTNN_INLINE Owner* owner_for(const char* use) const {
    if (is_current()) [[likely]]
      return static_cast<Owner*>(counter->owner);
    if (counter != nullptr) {
      report(misuse("%s: the prediction is stale; the trainer has ended, or run another pass since",
                    use));
    }
    return nullptr;
  }
};

/// The losses of one output. Each keeps its gradient in a slot, until a later one takes that over.
template <std::size_t Count>
class LossSlots {
 public:
  static TAUTNN_INLINE std::size_t slot_of(std::uint64_t loss) {
    return static_cast<std::size_t>(loss % Count);
  }

  /// Has each pass take the same slots, in the same order.
  TAUTNN_INLINE void start_over() { latest_ += (Count - slot_of(latest_)) % Count; }

  /// Numbers a new loss, which takes the slot of the oldest.
  TAUTNN_INLINE std::uint64_t claim() {
    waiting_[slot_of(++latest_)] = true;
    return latest_;
  }

  TAUTNN_INLINE bool has(std::uint64_t loss) const { return latest_ - loss < Count; }
  /// Whether the loss in this slot has yet to go backward.
  TAUTNN_INLINE bool is_waiting(std::size_t slot) const { return waiting_[slot]; }
  TAUTNN_INLINE void spend(std::size_t slot) { waiting_[slot] = false; }

 private:
  std::uint64_t latest_ = 0;
  bool waiting_[Count] = {};
};

/// Whether the trainer that `counter` should belong to, and its model, are still there for `call`.
/// `source` is its lease on a Model, or the weights of a View. Reports if not.
template <class Source>
TAUTNN_INLINE bool check_alive(const void* trainer, const PassCounter* counter,
                               [[maybe_unused]] const Source& source, const char* call,
                               MisuseHandler report) {
  if (counter == nullptr || counter->owner != trainer) [[unlikely]] {
    report(misuse("%s: the trainer was moved from, or another has taken its TrainerMemory", call));
    return false;
  }
  if constexpr (requires { source->has_model(); }) {
    if (!source->has_model()) [[unlikely]] {
      report(
          misuse("%s: the trainer's model is gone; it has ended, or a model with a trainer of its "
                 "own was moved into it",
                 call));
      return false;
    }
  }
  return true;
}

}  // namespace tautnn::detail
