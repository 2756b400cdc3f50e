// Taking in users' xtensor expressions: checking their shapes, and reading them in row-major order.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/engines/cpu.hpp"
#include "tautnn/graph/shape.hpp"
#include "tautnn/infer/frame.hpp"
#include "tautnn/support/error.hpp"
#include "tautnn/support/misuse.hpp"
#include "tautnn/support/xtensor.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

[[noreturn]] TAUTNN_COLD inline void throw_misuse(const Misuse& misuse) {
  std::array<char, 512> message{};
  misuse.describe(message.data(), message.size());
  throw Error(message.data());
}

inline const bool throwing_reporter_is_set = (throwing_reporter = throw_misuse, true);

template <std::size_t... Extents>
std::array<std::size_t, 1 + sizeof...(Extents)> batch_shape(BatchSize size, Shape<Extents...>) {
  return {size.rows, Extents...};
}

template <std::size_t N>
std::array<std::size_t, 3> batch_shape(BatchSize size, TimeSeries<N>) {
  return {size.rows, size.steps, N};
}

template <class S>
inline constexpr std::size_t batch_rank = 1 + S::timed + S::rank;

template <class A, class B>
bool same_sizes(const A& a, const B& b, std::ptrdiff_t skip_in_a = 0) {
  return std::equal(a.begin() + skip_in_a, a.end(), b.begin(), b.end(), [](auto x, auto y) {
    return static_cast<std::size_t>(x) == static_cast<std::size_t>(y);
  });
}

/// The size of a batch of this shape. A sample without a batch axis is one.
template <std::size_t... Extents, class Sizes>
TAUTNN_INLINE BatchSize measure_batch(Shape<Extents...>, const Sizes& shape) {
  using S = Shape<Extents...>;
  if (same_sizes(shape, S::extents)) return {1};
  const bool matches = shape.size() > 0 && same_sizes(shape, S::extents, 1);
  if (!matches || shape[0] == 0) {
    fail("the network expects a batch of shape [rows, ", shape_text(S::extents).substr(1),
         matches ? " with at least one row" : "", ", but got ", shape_text(shape));
  }
  return {static_cast<std::size_t>(shape[0])};
}

/// Two axes could be sequences and steps, or steps and features, so all three must be there.
template <std::size_t N, class Sizes>
BatchSize measure_batch(TimeSeries<N>, const Sizes& shape) {
  std::array<std::size_t, 3> sizes{};
  if (shape.size() == 3)
    std::copy_n(shape.begin(), std::min<std::size_t>(shape.size(), 3), sizes.begin());
  if (sizes[0] == 0 || sizes[1] == 0 || sizes[2] != N) {
    fail("the network expects a batch of shape [sequences, steps, ", N,
         "] with at least one step, but got ", shape_text(shape));
  }
  return {sizes[0], sizes[1]};
}

/// The expression's elements if they lie in memory as `T`s in row-major order, or else nullptr.
template <class T, class E>
const T* contiguous_data([[maybe_unused]] const E& e) {
  if constexpr (xt::has_data_interface<E>::value && xt::has_strides<E>::value &&
                std::is_same_v<typename E::value_type, T>) {
    std::ptrdiff_t expected = 1;
    for (std::size_t axis = e.dimension(); axis-- > 0;) {
      const auto extent = static_cast<std::ptrdiff_t>(e.shape()[axis]);
      if (extent > 1 && static_cast<std::ptrdiff_t>(e.strides()[axis]) != expected) return nullptr;
      expected *= extent;
    }
    return e.data() + e.data_offset();
  }
  return nullptr;
}

/// Hands out an expression's elements in row-major order, a run at a time.
template <class T, class E>
class ElementReader {
 public:
  explicit ElementReader(const E& e)
      : data_(contiguous_data<T>(e)), element_(e.template cbegin<xt::layout_type::row_major>()) {}

  /// The next `size` elements, in host memory: where they are if possible, or else in `spare`.
  const T* next(std::size_t size, T* spare) {
    if (data_ != nullptr) return std::exchange(data_, data_ + size);
    for (std::size_t i = 0; i < size; ++i, ++element_) spare[i] = static_cast<T>(*element_);
    return spare;
  }

 private:
  const T* data_;
  /// It is kept, because an expression's iterator takes linear time to reach a position.
  decltype(std::declval<const E&>().template cbegin<xt::layout_type::row_major>()) element_;
};

/// Copies in whole registers, as the kernels store and load. After a memcpy their loads would
/// stall.
template <class T>
TAUTNN_INLINE void copy_in_registers(const T* from, std::size_t size, T* to) {
  ops::Primitives<Cpu::Engine>{}.assign(ops::matrix(to, size, Index<1>{}),
                                        ops::matrix(from, size, Index<1>{}));
}

/// Copies the first `size` elements of `e` to host memory.
template <class E, class T>
void copy_elements(const E& e, std::size_t size, T* to) {
  const T* from = ElementReader<T, E>{e}.next(size, to);
  if (from != to) copy_in_registers(from, size, to);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
