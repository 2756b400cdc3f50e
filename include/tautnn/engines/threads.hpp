// Threads for large products. None exists until the first product that is worth sharing.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <thread>

#include "tautnn/support/portability.hpp"

extern "C" int openblas_get_num_threads();
extern "C" void openblas_set_num_threads(int count);

namespace tautnn::inline TAUTNN_TARGET {

/// The threads that a large product uses, here or in OpenBLAS. By default OpenBLAS decides: one for
/// each core, or `OPENBLAS_NUM_THREADS`.
inline std::size_t get_num_threads() {
  return static_cast<std::size_t>(openblas_get_num_threads());
}

inline void set_num_threads(std::size_t count) {
  openblas_set_num_threads(count < 1 ? 1 : count > 256 ? 256 : static_cast<int>(count));
}

}  // namespace tautnn::inline TAUTNN_TARGET

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The caller works too, and takes every piece that no worker has. So a job never waits for a
/// thread that is asleep, or that a fork left behind.
class Workers {
 public:
  /// Calls `work(i)` for each i below `pieces`, on up to that many threads.
  template <class Work>
  static void share(std::size_t pieces, const Work& work) {
    instance().run(pieces, &work, [](const void* erased, std::size_t i) {
      (*static_cast<const Work*>(erased))(i);
    });
  }

 private:
  using Call = void (*)(const void*, std::size_t);

  /// Never destroyed: its threads sleep on it until the program ends.
  static Workers& instance() {
    static auto* const workers = new Workers;
    return *workers;
  }

  void run(std::size_t pieces, const void* work, Call call) {
    if (busy_.exchange(true, std::memory_order_acquire)) {  // With another thread's job.
      for (std::size_t i = 0; i < pieces; ++i) call(work, i);
      return;
    }
    hire(pieces - 1);
    work_ = work;
    call_ = call;
    unfinished_ = static_cast<std::int32_t>(pieces);
    unclaimed_ = static_cast<std::int32_t>(pieces);
    unclaimed_.notify_all();
    help();
    while (unfinished_ > 0) std::this_thread::yield();
    busy_.store(false, std::memory_order_release);
  }

  void hire(std::size_t wanted) {
    try {
      for (; threads_ < wanted; ++threads_) std::thread{[this] { serve(); }}.detach();
    } catch (const std::exception&) {
      threads_ = wanted;  // The system has no more to give, and the job gets done all the same.
    }
  }

  void help() {
    for (std::int32_t left = unclaimed_; left > 0;) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      call_(work_, static_cast<std::size_t>(left - 1));
      --unfinished_;
      left = unclaimed_;
    }
  }

  [[noreturn]] void serve() {
    for (;;) {
      // The next product of a training step comes sooner than a sleeping thread could wake.
      const auto patience = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
      while (unclaimed_ == 0 && std::chrono::steady_clock::now() < patience)
        std::this_thread::yield();
      unclaimed_.wait(0);
      help();
    }
  }

  std::atomic<bool> busy_{false};
  std::atomic<std::int32_t> unclaimed_{0}, unfinished_{0};
  std::size_t threads_ = 0;
  const void* work_ = nullptr;
  Call call_ = nullptr;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
