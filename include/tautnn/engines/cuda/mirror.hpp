// Numbers that change from step to step live on the device, where kernels advance them. So a
// step's launches have the same arguments each time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tautnn/engines/cuda/memory.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// A small value on the device, and what the host knows it to be once the queued work is done.
/// It starts as zeros.
class Mirror {
 public:
  /// Its address. It takes a launch only if the device would not have `value` anyway.
  template <class T>
  T* holding(const T& value) {
    if (const Words wanted = words_of(value); wanted != expected_) {
      Memory::copy_from_host(wanted.data(), wanted.size(), memory_.data());
      expected_ = wanted;
    }
    return address<T>();
  }

  /// Notes that a queued kernel sets it to `value`.
  template <class T>
  void becomes(const T& value) {
    expected_ = words_of(value);
  }

  template <class T>
  bool holds(const T& value) const {
    return words_of(value) == expected_;
  }

  template <class T>
  T* address() const {
    return reinterpret_cast<T*>(memory_.data().get());
  }

 private:
  using Words = std::array<std::uint64_t, 8>;

  template <class T>
  static Words words_of(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(Words));
    Words words{};
    std::memcpy(words.data(), static_cast<const void*>(&value), sizeof(T));
    return words;
  }

  Words expected_{};
  Buffer<std::uint64_t> memory_{expected_.size()};
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
