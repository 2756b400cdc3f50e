// Device memory, and the only ways between it and the host.
#pragma once

#include <thrust/device_malloc_allocator.h>
#include <thrust/device_ptr.h>
#include <thrust/device_vector.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/engines/cuda/deferred_errors.hpp"
#include "tautnn/engines/cuda/per_thread.hpp"
#include "tautnn/engines/cuda/system.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

template <class T>
struct Allocator : thrust::device_malloc_allocator<T> {
  template <class U>
  struct rebind {  // NOLINT(readability-identifier-naming): the standard's name.
    using other = Allocator<U>;
  };

  /// After a kernel has failed, so does every release. Thrust would throw that from a destructor,
  /// and end the program before the first error is caught.
  void deallocate(thrust::device_ptr<T> values, std::size_t) noexcept {
    DeferredErrors::all().remove(values.get());
    release(values.get());
  }
};

/// Zeroed device memory, which stays in place when the buffer is moved.
template <class T>
class Buffer {
 public:
  Buffer() = default;

  explicit Buffer(std::size_t size) {
    expect_gpu();  // Thrust would call a missing driver a bad_alloc.
    try {
      // At least one element, since a null pointer marks a buffer that was moved from.
      values_ = std::make_unique<Vector>(std::max<std::size_t>(size, 1));
    } catch (const std::bad_alloc& error) {
      fail("CUDA: out of memory for ", size * sizeof(T), " more bytes (", error.what(), ")");
    } catch (const std::exception& error) {
      fail("CUDA: making a buffer failed: ", error.what());
    }
  }

  thrust::device_ptr<T> data() const { return values_ ? values_->data() : thrust::device_ptr<T>{}; }
  std::size_t size() const { return values_ ? values_->size() : 0; }

  /// Makes room for `count` elements. The contents are lost if it has to grow.
  thrust::device_ptr<T> with_room_for(std::size_t count) {
    if (count > size()) {
      values_.reset();
      *this = Buffer(count);
    }
    return data();
  }

 private:
  using Vector = thrust::device_vector<T, Allocator<T>>;
  std::unique_ptr<Vector> values_;
};

enum class Room : std::uint8_t { destination, inference, partial_results, windows };

/// Memory that lasts until this thread next asks for that room. The thread keeps the most that it
/// has needed, since to free memory would wait.
template <class T, Room Use>
Buffer<T>& buffer_for(std::size_t size) {
  auto& buffer = of_this_thread<Buffer<T>, std::integral_constant<Room, Use>>();
  buffer.with_room_for(size);
  return buffer;
}

template <class T, Room Use>
thrust::device_ptr<T> room_for(std::size_t size) {
  return buffer_for<T, Use>(size).data();
}

/// Values that travel as a kernel's argument. Unlike a copy, that never waits for the device.
template <class T>
struct InlineWrite {
  static constexpr std::size_t capacity = 128, most_in_a_write = 8;
  T* to;
  std::size_t count;
  T values[capacity];

  /// One thread writes all. With an index that varies, each thread would first copy `values`.
  TAUTNN_HOST_DEVICE void operator()(std::size_t) const {
    TAUTNN_UNROLL_ON_DEVICE
    for (std::size_t i = 0; i < capacity; ++i) {
      if (i < count) to[i] = values[i];
    }
  }
};

template <class T>
struct CopyElement {
  const T* from;
  T* to;

  TAUTNN_HOST_DEVICE void operator()(std::size_t i) const { to[i] = from[i]; }
};

/// The counterpart of HostMemory.
struct Memory {
  template <class T>
  using Pointer = thrust::device_ptr<T>;
  template <class T>
  using Buffer = device::Buffer<T>;

  template <class T, class Source>
  static void write(Pointer<T> to, std::size_t size, Source&& source) {
    constexpr std::size_t capacity = InlineWrite<T>::capacity;
    if (size > capacity * InlineWrite<T>::most_in_a_write) {
      std::vector<T> staged(size);
      for (std::size_t i = 0; i < size; ++i) staged[i] = static_cast<T>(source(i));
      return upload(staged.data(), size * sizeof(T), to.get());
    }
    for (std::size_t first = 0; first < size; first += capacity) {
      const std::size_t count = std::min(capacity, size - first);
      InlineWrite<T> part{to.get() + first, count, {}};
      for (std::size_t i = 0; i < count; ++i) part.values[i] = static_cast<T>(source(first + i));
      for_each_index(1, part);
    }
  }

  template <class T, class Reader>
  static auto read(Pointer<T> from, std::size_t size, const Reader& reader) {
    std::vector<std::remove_const_t<T>> host(size);
    copy_to_host(from, size, host.data());
    return reader(std::as_const(host).data());
  }

  /// The two ranges must not overlap.
  template <class From, class T>
  static void copy(Pointer<From> from, std::size_t size, Pointer<T> to) {
    for_each_index(size, CopyElement<T>{from.get(), to.get()});
  }

  template <class T>
  static void copy_from_host(const T* from, std::size_t size, Pointer<T> to) {
    if (size > InlineWrite<T>::capacity) return upload(from, size * sizeof(T), to.get());
    write(to, size, [&](std::size_t i) { return from[i]; });
  }

  template <class T>
  static void copy_to_host(Pointer<T> from, std::size_t size, std::remove_const_t<T>* to) {
    DeferredErrors::all().check(from.get());
    if (size > 0) download(from.get(), size * sizeof(T), to);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
