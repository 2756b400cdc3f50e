// How a prediction or a loss finds its trainer, which may since have run again, moved or ended.
//
// A ticket points at an anchor that outlives every trainer, and is valid while the anchor still
// shows its pass. Unlike a counted reference, it is free to copy and needs no heap.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "tautnn/support/misuse.hpp"

namespace tautnn::detail {

struct Anchor {
  /// The Attachment of the run that uses it, wherever that is now.
  void* run = nullptr;
  /// It only ever rises, also from one trainer to the next.
  std::uint64_t pass = 0;
};

/// An anchor on the heap. Those are never freed, but go to the next trainer.
class PooledAnchor {
 public:
  TAUTNN_INLINE PooledAnchor() {
    lock();
    if (unused != nullptr) entry_ = std::exchange(unused, unused->next);
    locked.clear(std::memory_order_release);
    if (entry_ == nullptr) entry_ = new Entry;
  }
  TAUTNN_INLINE PooledAnchor(PooledAnchor&& other) noexcept
      : entry_(std::exchange(other.entry_, nullptr)) {}
  TAUTNN_INLINE PooledAnchor& operator=(PooledAnchor&& other) noexcept {
    std::swap(entry_, other.entry_);
    return *this;
  }
  TAUTNN_INLINE ~PooledAnchor() {
    if (entry_ == nullptr) return;
    lock();
    entry_->next = std::exchange(unused, entry_);
    locked.clear(std::memory_order_release);
  }

  TAUTNN_INLINE Anchor* get() const noexcept { return entry_; }

 private:
  /// A cache line each, for trainers on several threads.
  struct alignas(64) Entry : Anchor {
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

/// Ties a prediction to the pass that made it.
template <class R, class E, bool Trains>
struct Ticket {
  using Run = R;
  using Engine = E;
  static constexpr bool trains = Trains;

  /// Null if the pass was refused, which has been reported.
  const Anchor* anchor = nullptr;
  /// Where a mistake with this pass goes.
  MisuseHandler report = nullptr;
  std::uint64_t pass = 0;

  TAUTNN_INLINE bool is_current() const { return anchor != nullptr && anchor->pass == pass; }

  /// The run, while this is its latest pass. Otherwise it reports that to `use`, and gives null.
  TAUTNN_INLINE R* run_for(const char* use) const {
    if (is_current()) [[likely]]
      return static_cast<R*>(static_cast<typename R::Base*>(anchor->run));
    if (anchor != nullptr) {
      report(misuse("%s: the prediction is stale; the trainer has ended, or run another pass since",
                    use));
    }
    return nullptr;
  }
};

}  // namespace tautnn::detail
