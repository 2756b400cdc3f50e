// What `trainer.forward` returns for one output: a link to its pass, which reads like a span.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tautnn/layers/probabilities.hpp"
#include "tautnn/math/lanes.hpp"
#include "tautnn/train/arguments.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Output `K` of a pass, with `count` values.
template <class PassHandle, std::size_t K>
struct PassOutput {
  using Handle = PassHandle;
  using Owner = typename Handle::Owner;
  using Shape = OutputShape<typename Owner::Net, K>;
  using value_type = typename Owner::T;
  static constexpr std::size_t output = K;
  static constexpr bool from_sigmoid_or_softmax = gives_probabilities<typename Owner::Net, K>();
  /// Whether the values outlast the pass.
  static constexpr bool has_copy = false;

  Handle handle{};
  std::size_t count = 0;

  /// The values in the trainer. If the pass is stale, that goes to the handler, and it gives null.
  const value_type* read(MisuseHandler report) const {
    auto* const owner = Handle{handle.counter, report, handle.pass}.owner_for("a read");
    return owner == nullptr ? nullptr : owner->template output_on_host<K>();
  }

  /// Adds to the trainer's gradients those that follow if `gradient` is this output's.
  template <class Gradient>
  void backward(const Gradient& gradient) const
    requires Handle::trains  // A prediction of evaluate() cannot go backward.
  {
    constexpr const char* call = "backward(gradient)";
    Owner* const owner = handle.owner_for(call);
    if (owner == nullptr ||
        !check_argument<Shape, true>(gradient, owner->state.size, call, false, owner->report)) {
      return;
    }
    const std::uint64_t number = owner->losses[K].claim();
    const auto slot = owner->state.template output_gradient<K>(Owner::Slots::slot_of(number));
    write_argument<false>(*owner, gradient, count, slot.data, call);
    backward_of(WaitingGradient<Handle, K>{handle, {number}});
  }
};

/// What a Trainer returned, as it is. A view of it shows the same storage, but other elements.
template <class P>
concept IsPrediction =
    requires(const P& p) { pass_output_of(p); } && !requires(P p) { p.expression(); };

template <class P>
using PassOutputOf = std::remove_cvref_t<decltype(pass_output_of(std::declval<const P&>()))>;

/// Whether `X` is the prediction of a training pass with this type of handle.
template <class X, class Handle>
concept GetsGradient =
    IsPrediction<X> && Handle::trains && std::is_same_v<typename PassOutputOf<X>::Handle, Handle>;

/// The outputs, one sample after another. It reads like a span and converts to one, until the
/// trainer's next pass. After that a read is reported, and it is empty.
template <class Handle, std::size_t K>
struct SpanPrediction : PassOutput<Handle, K> {
  using T = typename Handle::Owner::T;

  std::size_t size() const { return this->handle.is_current() ? this->count : 0; }
  std::size_t size_bytes() const { return size() * sizeof(T); }
  bool empty() const { return size() == 0; }

  const T* data() const { return this->read(this->handle.report); }
  const T* begin() const { return data(); }
  const T* end() const { return empty() ? nullptr : data() + size(); }

  const T& operator[](std::size_t i) const {
    const T* const values = data();
    return values == nullptr ? math::not_a_number<T> : values[i];
  }
  const T& front() const { return (*this)[0]; }
  const T& back() const { return (*this)[this->count - 1]; }

  std::span<const T> subspan(std::size_t offset, std::size_t length = std::dynamic_extent) const {
    const std::span<const T> all{data(), size()};
    return all.empty() ? all : all.subspan(offset, length);
  }
  std::span<const T> first(std::size_t length) const { return subspan(0, length); }
  std::span<const T> last(std::size_t length) const { return subspan(this->count - length); }
};

template <class Make, std::size_t... K>
TAUTNN_INLINE auto tuple_of(const Make& make, std::index_sequence<K...>) {
  return std::tuple<decltype(make(Index<K>{}))...>{make(Index<K>{})...};
}

/// `make(k)` for the network's one output, or a tuple with that for each.
template <class Net, class Make>
TAUTNN_INLINE auto predictions_of(const Make& make) {
  if constexpr (returns_tuple<Net>)
    return tuple_of(make, std::make_index_sequence<output_count<Net>>{});
  else
    return make(Index<0>{});
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
