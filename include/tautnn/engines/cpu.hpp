// The default back end, as far as it needs no xtensor.
#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <utility>

#include "tautnn/engines/kernels/engine.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

inline constexpr std::size_t cache_line = 64;

/// Heap memory that starts on a cache line.
template <class T>
class AlignedBuffer {
 public:
  AlignedBuffer() = default;
  explicit AlignedBuffer(std::size_t size, bool zeroed = true)
      : data_(static_cast<T*>(::operator new(size * sizeof(T), alignment))) {
    if (zeroed) std::memset(data_, 0, size * sizeof(T));
  }
  AlignedBuffer(AlignedBuffer&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}
  AlignedBuffer& operator=(AlignedBuffer&& other) noexcept {
    std::swap(data_, other.data_);
    return *this;
  }
  ~AlignedBuffer() { ::operator delete(data_, alignment); }

  T* data() const { return data_; }

 private:
  static constexpr std::align_val_t alignment{cache_line};
  T* data_ = nullptr;
};

/// The memory of a back end that runs on the host.
struct HostMemory {
  template <class T>
  using Pointer = T*;
  template <class T>
  using Buffer = AlignedBuffer<T>;

  /// Stores `source(0)` to `source(size - 1)`, which are computed on the host, in that order.
  template <class T, class Source>
  static void write(T* to, std::size_t size, Source&& source) {
    for (std::size_t i = 0; i < size; ++i) to[i] = static_cast<T>(source(i));
  }

  /// Calls `reader` with a host pointer to the `size` elements, and returns its result.
  template <class T, class Reader>
  static TAUTNN_INLINE constexpr auto read(const T* from, std::size_t, const Reader& reader) {
    return reader(from);
  }

  template <class T>
  static void copy(const T* from, std::size_t size, T* to) {
    std::memmove(to, from, size * sizeof(T));
  }

  template <class T>
  static void copy_from_host(const T* from, std::size_t size, T* to) {
    if (size > 0) copy(from, size, to);
  }
};

/// What takes xtensor expressions. Core only declares it, so no class depends on what a file
/// includes. If this type is incomplete, include <tautnn/tautnn.hpp>.
template <class Backend>
struct Batches;

/// An xtensor expression, recognised without xtensor's headers.
template <class E>
concept Batch = requires { typename E::expression_tag; };

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// The default back end: xtensor expressions, with kernels or OpenBLAS for products. `Engine`
/// serves spans and arrays; xtensors get the BatchEngine of engines/xtensor/tuned.hpp.
struct Cpu : detail::HostMemory {
  using Engine = kernels::Engine<>;
};

}  // namespace tautnn::inline TAUTNN_TARGET
