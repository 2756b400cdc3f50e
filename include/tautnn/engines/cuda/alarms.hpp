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
class Alarm {
 public:
  Alarm() = default;
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  virtual ~Alarm() = default;

  /// Throws, once, if it has.
  virtual void check() = 0;
};

/// The alarms of all device memory. Each lasts as long as its memory, even if its Trainer does not.
class Alarms {
 public:
  /// Never destroyed, because a static Model may be freed after it.
  static Alarms& all() {
    static Alarms& only = *new Alarms;
    return only;
  }

  void add(const void* first, const void* last, std::shared_ptr<Alarm> alarm) {
    check(first);
    std::vector<Entry> ended;
    const std::scoped_lock lock{mutex_};
    take(ended, [&](const Entry& e) { return e.first == first && e.alarm.use_count() == 1; });
    entries_.push_back({first, last, std::move(alarm)});
  }

  /// Checks the alarms of the memory that `address` lies in.
  void check(const void* address) {
    const std::less<> before;
    const std::scoped_lock lock{mutex_};
    for (const Entry& entry : entries_) {
      if (!before(address, entry.first) && before(address, entry.last)) entry.alarm->check();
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
    std::shared_ptr<Alarm> alarm;
  };

  /// An alarm owns device memory, whose release calls `remove`. So it must outlast the lock.
  template <class Predicate>
  void take(std::vector<Entry>& ended, const Predicate& matches) {
    for (const Entry& entry : entries_) {
      if (matches(entry)) ended.push_back(entry);
    }
    for (const Entry& gone : ended)
      std::erase_if(entries_, [&](const Entry& entry) { return entry.alarm == gone.alarm; });
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
