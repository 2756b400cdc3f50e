// Taking in users' xtensor expressions: checking their shapes, and reading them in row-major order.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "tautnn/engines/cpu.hpp"
#include "tautnn/graph/shape.hpp"
#include "tautnn/infer/frame.hpp"
#include "tautnn/infer/indices.hpp"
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

template <class S>
inline constexpr std::size_t batch_rank = 1 + S::timed + S::rank;

template <std::size_t... Extents>
std::array<std::size_t, 1 + sizeof...(Extents)> batch_shape(BatchSize size, Shape<Extents...>) {
  return {size.rows, Extents...};
}

template <std::size_t... Extents>
std::array<std::size_t, 2 + sizeof...(Extents)> batch_shape(BatchSize size,
                                                            TimeSeries<Extents...>) {
  return {size.rows, size.steps, Extents...};
}

template <class A, class B>
bool same_sizes(const A& a, const B& b, std::ptrdiff_t skip_in_a = 0) {
  return std::equal(a.begin() + skip_in_a, a.end(), b.begin(), b.end(), [](auto x, auto y) {
    return static_cast<std::size_t>(x) == static_cast<std::size_t>(y);
  });
}

/// `input` is its number, or `none` if the network has no other.
template <class S, class Sizes>
[[noreturn]] TAUTNN_COLD void refuse_batch(std::size_t input, const char* remark,
                                           const Sizes& shape) {
  fail("the network expects a batch of shape ", S::timed ? "[sequences, steps" : "[rows",
       S::rank > 0 ? ", " : "", shape_text(S::extents).substr(1), remark,
       input == none ? std::string{} : " as input " + std::to_string(input), ", but got ",
       shape_text(shape));
}

/// The size of a batch of this shape. A sample without a batch axis is one. A time series must have
/// all its axes, since two could be sequences and steps, or steps and features.
template <class S, class Sizes>
TAUTNN_INLINE BatchSize measure_batch(S, const Sizes& shape, std::size_t input = none) {
  constexpr std::ptrdiff_t leading = 1 + S::timed;
  if (!S::timed && same_sizes(shape, S::extents)) return {1};
  const bool matches = shape.size() == batch_rank<S> && same_sizes(shape, S::extents, leading);
  BatchSize size;
  if (matches) {
    size.rows = static_cast<std::size_t>(*shape.begin());
    if constexpr (S::timed) size.steps = static_cast<std::size_t>(*(shape.begin() + 1));
  }
  if (size.rows == 0 || size.steps == 0) {
    refuse_batch<S>(input,
                    S::timed  ? " with at least one step"
                    : matches ? " with at least one row"
                              : "",
                    shape);
  }
  return size;
}

/// The size of the batch that these inputs make. Throws unless all have their shapes, and one size.
template <class Net, std::size_t... K, class... Es>
TAUTNN_INLINE BatchSize measure_batches(std::index_sequence<K...>, const Es&... xs) {
  const BatchSize sizes[] = {
      measure_batch(InputShape<Net, K>{}, xs.shape(), sizeof...(K) > 1 ? K : none)...};
  if constexpr (sizeof...(K) > 1) {
    for (std::size_t k = 1; k < sizeof...(K); ++k) {
      if (sizes[k].rows == sizes[0].rows && sizes[k].steps == sizes[0].steps) continue;
      const std::string shapes[] = {shape_text(xs.shape())...};
      fail("the inputs must be batches of one size, but input 0 has shape ", shapes[0],
           " and input ", k, " has shape ", shapes[k]);
    }
  }
  return sizes[0];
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

  /// Whether `next` needs its `spare`.
  bool copies() const { return data_ == nullptr; }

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

/// The same for input `K` of a network. It throws at an index that an Embedding cannot look up.
template <class Net, class T, class E, std::size_t K>
class InputReader {
 public:
  explicit InputReader(const E& x) : elements_(x) {}

  bool copies() const { return elements_.copies(); }

  /// The next `size` elements, which start at element `first`.
  const T* read(std::size_t first, std::size_t size, T* spare) {
    const T* const values = elements_.next(size, spare);
    check_indices<Net, K>(values, size, throw_misuse, first);
    return values;
  }

 private:
  ElementReader<T, E> elements_;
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
