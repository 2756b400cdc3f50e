// Loss values that stay on the device until they are read.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "tautnn/cuda/guard.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// Losses in the order that they were taken. The first `fetched` of them are on the host too.
template <class T>
struct LossPage {
  static constexpr std::size_t capacity = 1024;
  std::shared_ptr<DeferredGuard> guard;
  Buffer<T> values{capacity};
  std::array<T, capacity> host{};
  std::size_t used = 0, fetched = 0;
};

/// The counterpart of Loss. It shares its page, so it stays valid even without its Trainer.
template <class T>
class DeferredLoss {
 public:
  DeferredLoss() = default;
  DeferredLoss(std::shared_ptr<LossPage<T>> page, std::size_t slot)
      : page_(std::move(page)), slot_(slot) {}

  DeferredLoss scaled(double factor) const noexcept {
    DeferredLoss copy = *this;
    copy.factor_ *= static_cast<T>(factor);
    return copy;
  }

  /// The loss as a number. Waits for the device, and throws if any step so far was not finite.
  T item() const {
    if (!page_) return math::not_a_number<T>;
    page_->guard->check();
    if (slot_ >= page_->fetched) {
      Memory::copy_to_host(page_->values.data(), page_->used, page_->host.data());
      page_->fetched = page_->used;
    }
    return page_->host[slot_] * factor_;
  }

 private:
  std::shared_ptr<LossPage<T>> page_;
  std::size_t slot_ = 0;
  T factor_ = 1;
};

/// One thread that appends a loss to its page, and shows it to the guard if there is one.
template <class T>
struct RecordLoss {
  const T* value;
  T** next;
  GuardOnDevice guard;

  TAUTNN_FN void operator()(std::size_t) const {
    *(*next)++ = *value;
    if (guard.failure != nullptr) guard.expect_finite(*value, Guard::Subject::loss);
  }
};

/// Writes losses to pages, and reuses a full page when no loss refers to it any more.
template <class T>
class LossBook {
 public:
  /// With two pages, a loop that keeps its last losses never allocates.
  explicit LossBook(const std::shared_ptr<DeferredGuard>& guard) {
    add_page(guard);
    add_page(guard);
  }

  DeferredLoss<T> record(thrust::device_ptr<T> value, bool guarded) {
    if (pages_.back()->used == LossPage<T>::capacity) turn_page();
    const auto& page = pages_.back();
    T* const slot = page->values.data().get() + page->used;
    for_each_index(1, RecordLoss<T>{value.get(), next_.holding(slot),
                                    guarded ? page->guard->on_device() : GuardOnDevice{}});
    next_.becomes(slot + 1);
    return {page, page->used++};
  }

 private:
  void add_page(std::shared_ptr<DeferredGuard> guard) {
    pages_.push_back(std::make_shared<LossPage<T>>());
    pages_.back()->guard = std::move(guard);
  }

  void turn_page() {
    const auto unused = std::find_if(pages_.begin(), pages_.end(),
                                     [](const auto& page) { return page.use_count() == 1; });
    if (unused == pages_.end()) return add_page(pages_.back()->guard);
    std::swap(*unused, pages_.back());
    pages_.back()->used = pages_.back()->fetched = 0;
  }

  std::vector<std::shared_ptr<LossPage<T>>> pages_;
  Mirror next_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
