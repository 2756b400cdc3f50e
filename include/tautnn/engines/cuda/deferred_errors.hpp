// Lets a failure that only the device knows of be reported when the memory that it concerns is
// read.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// Something that may have gone wrong on the device.
class DeferredError {
 public:
  DeferredError() = default;
  DeferredError(const DeferredError&) = delete;
  DeferredError& operator=(const DeferredError&) = delete;
  virtual ~DeferredError() = default;

  /// Throws, once, if it has.
  virtual void check() = 0;
};

/// The deferred errors of all device memory. Each lasts as long as its memory, even if its Trainer
/// does not.
class DeferredErrors {
 public:
  /// Never destroyed, because a static Model may be freed after it.
  static DeferredErrors& all() {
    static DeferredErrors& only = *new DeferredErrors;
    return only;
  }

  void add(const void* first, const void* last, std::shared_ptr<DeferredError> error) {
    check(first);
    std::vector<Entry> ended;
    const std::scoped_lock lock{mutex_};
    take(ended, [&](const Entry& e) { return e.first == first && e.error.use_count() == 1; });
    entries_.push_back({first, last, std::move(error)});
  }

  /// Checks those of the memory that `address` lies in.
  void check(const void* address) {
    const std::less<> before;
    const std::scoped_lock lock{mutex_};
    for (const Entry& entry : entries_) {
      if (!before(address, entry.first) && before(address, entry.last)) entry.error->check();
    }
  }

  void remove(const void* first) {
    std::vector<Entry> ended;
    const std::scoped_lock lock{mutex_};
    take(ended, [&](const Entry& entry) { return entry.first == first; });
  }

 private:
  struct Entry {
    const void *first, *last;
    std::shared_ptr<DeferredError> error;
  };

  /// A DeferredError owns device memory, whose release calls `remove`. So it must outlast the lock.
  template <class Predicate>
  void take(std::vector<Entry>& ended, const Predicate& matches) {
    for (const Entry& entry : entries_) {
      if (matches(entry)) ended.push_back(entry);
    }
    for (const Entry& gone : ended)
      std::erase_if(entries_, [&](const Entry& entry) { return entry.error == gone.error; });
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
