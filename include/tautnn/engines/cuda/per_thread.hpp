// What a host thread keeps for its work on the GPU.
#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// This thread's `T` for one `Use`. It is never destroyed, but passes to a later thread: by the
/// time a thread ends, the program may have reset the device or unloaded cuBLAS.
template <class T, class Use = T>
T& of_this_thread() {
  struct Pool {
    std::mutex mutex;
    std::vector<T*> idle;
  };
  static Pool& pool = *new Pool;
  thread_local T* own = nullptr;
  if (own != nullptr) return *own;

  const std::scoped_lock lock{pool.mutex};
  if (pool.idle.empty()) pool.idle.push_back(new T);
  own = pool.idle.back();
  pool.idle.pop_back();
  struct Loan {
    ~Loan() {
      const std::scoped_lock returning{pool.mutex};
      pool.idle.push_back(std::exchange(own, nullptr));
    }
  };
  thread_local const Loan loan;
  return *own;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
