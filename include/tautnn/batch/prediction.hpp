// What `trainer.forward` returns for an xtensor: an xtensor that remembers its pass.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>

#include "tautnn/batch/expressions.hpp"
#include "tautnn/support/xtensor.hpp"
#include "tautnn/train/prediction.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The read-only container that xtensor expects. It has a copy of the outputs, unless that would
/// wait for a device or break a TrainerMemory's promise to use no heap. Then each read asks the
/// trainer, and a stale one is refused.
template <class Handle, std::size_t K>
struct PredictionStorage : PassOutput<Handle, K> {
  using T = typename Handle::Owner::T;
  using PassOutput<Handle, K>::count;
  using allocator_type = std::allocator<T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using reference = const T&;
  using const_reference = reference;
  using pointer = const T*;
  using const_pointer = pointer;
  using iterator = pointer;
  using const_iterator = pointer;
  using reverse_iterator = std::reverse_iterator<pointer>;
  using const_reverse_iterator = reverse_iterator;

  static constexpr bool has_copy =
      on_host<typename Handle::Owner::Backend> && Handle::Owner::Memory::max_rows == none;

  /// Without a copy, it stays empty until a refused read needs something to return.
  mutable std::shared_ptr<T[]> values{};

  /// xtensor calls this from noexcept functions, so a stale read goes to the misuse handler.
  pointer data() const {
    if constexpr (!has_copy) {
      if (const T* const current = values ? nullptr : this->read(call_misuse_handler))
        return current;
      if (!values) {
        values.reset(new T[count]);
        std::fill_n(values.get(), count, math::not_a_number<T>);
      }
    }
    return values.get();
  }
  std::size_t size() const { return count; }
  bool empty() const { return count == 0; }
  /// xtensor calls this, with the size that it already has.
  void resize(std::size_t) const {}

  reference operator[](std::size_t i) const { return data()[i]; }
  reference front() const { return *data(); }
  reference back() const { return data()[count - 1]; }
  pointer begin() const { return data(); }
  pointer end() const { return data() + count; }
  pointer cbegin() const { return begin(); }
  pointer cend() const { return end(); }
  reverse_iterator rbegin() const { return reverse_iterator{end()}; }
  reverse_iterator rend() const { return reverse_iterator{begin()}; }
  reverse_iterator crbegin() const { return rbegin(); }
  reverse_iterator crend() const { return rend(); }
};

/// An xtensor that can also go backward. xtensor accepts a subclass as an expression only in this
/// form: a template with its base as the one argument.
template <class Base>
struct TensorPrediction : Base {
  using Base::Base;

  /// Adds to the trainer's gradients those that follow if `gradient` is this output's.
  template <class Gradient>
  void backward(const Gradient& gradient) const
    requires Base::storage_type::Handle::trains  // A prediction of evaluate() cannot go backward.
  {
    this->storage().backward(gradient);
  }
};

/// Output `K` of the handle's pass, which is the latest.
template <std::size_t K, class Handle>
TAUTNN_INLINE auto prediction_of(const Handle& handle) {
  using Storage = PredictionStorage<Handle, K>;
  using Out = typename Storage::Shape;
  auto& step = *handle.owner_for("forward()");
  Storage storage{{handle, step.state.size.template samples<Out>() * Out::size}};
  if constexpr (Storage::has_copy) {
    storage.values = step.state.memory.predictions[K].next(step.state.pitch * Out::size);
    copy_in_registers(step.template output_on_host<K>(), storage.count, storage.values.get());
  }
  using Base = xt::xtensor_adaptor<Storage, batch_rank<Out>, xt::layout_type::row_major>;
  return TensorPrediction<Base>{std::move(storage), batch_shape(step.state.size, Out{})};
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

template <class Base>
struct xt::xcontainer_inner_types<tautnn::detail::TensorPrediction<Base>>
    : xt::xcontainer_inner_types<Base> {};

template <class Base>
struct xt::xiterable_inner_types<tautnn::detail::TensorPrediction<Base>>
    : xt::xiterable_inner_types<Base> {};

template <class Handle, std::size_t K>
struct xt::temporary_container<tautnn::detail::PredictionStorage<Handle, K>> {
  using type = typename tautnn::Tensor<typename Handle::Owner::T>::storage_type;
};
