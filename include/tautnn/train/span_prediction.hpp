// What `trainer.forward` returns for a span or array.
#pragma once

#include <cstddef>
#include <span>

#include "tautnn/layers/probabilities.hpp"
#include "tautnn/math/lanes.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The outputs, one sample after another. It reads like a span and converts to one, until the
/// trainer's next pass. After that a read is reported, and it is empty.
template <class T, class TicketType>
struct SpanPrediction {
  using value_type = T;
  static constexpr bool from_sigmoid_or_softmax =
      gives_probabilities<typename TicketType::Run::Net>();

  TicketType ticket{};
  std::size_t count = 0;

  std::size_t size() const { return ticket.is_current() ? count : 0; }
  std::size_t size_bytes() const { return size() * sizeof(T); }
  bool empty() const { return size() == 0; }

  const T* data() const {
    auto* const run = ticket.run_for("a read");
    return run == nullptr ? nullptr : run->outputs_on_host();
  }
  const T* begin() const { return data(); }
  const T* end() const { return ticket.is_current() ? data() + count : nullptr; }

  const T& operator[](std::size_t i) const {
    const T* const values = data();
    return values == nullptr ? math::not_a_number<T> : values[i];
  }
  const T& front() const { return (*this)[0]; }
  const T& back() const { return (*this)[count - 1]; }

  std::span<const T> subspan(std::size_t offset, std::size_t length = std::dynamic_extent) const {
    const std::span<const T> all{data(), size()};
    return all.empty() ? all : all.subspan(offset, length);
  }
  std::span<const T> first(std::size_t length) const { return subspan(0, length); }
  std::span<const T> last(std::size_t length) const { return subspan(count - length); }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
