// What `trainer.forward` returns for an xtensor: an xtensor that remembers its pass.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>

#include "tautnn/batch/expressions.hpp"
#include "tautnn/layers/probabilities.hpp"
#include "tautnn/support/xtensor.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The read-only container that xtensor expects. It has a copy of the outputs, unless that would
/// wait for a device or break a TrainerMemory's promise to use no heap. Then each read asks the
/// trainer, and a stale one is refused.
template <class T, class TicketType>
struct PredictionStorage {
  using value_type = T;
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

  static constexpr bool from_sigmoid_or_softmax =
      gives_probabilities<typename TicketType::Run::Net>();

  static constexpr bool has_copy = on_host<typename TicketType::Run::Backend> &&
                                   decltype(TicketType::Run::memory)::max_rows == none;

  std::size_t count;
  TicketType ticket;
  /// Without a copy, it stays empty until a refused read needs something to return.
  mutable std::shared_ptr<T[]> values{};

  /// xtensor calls this from noexcept functions, so a stale read goes to the misuse handler.
  pointer data() const {
    if constexpr (!has_copy) {
      TicketType quiet = ticket;
      quiet.report = call_misuse_handler;
      if (auto* const run = values ? nullptr : quiet.run_for("a read"))
        return run->outputs_on_host();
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

/// The outputs of the ticket's pass, which is the latest, in this shape.
template <class TicketType, std::size_t Rank>
TAUTNN_INLINE auto prediction_of(const TicketType& ticket,
                                 const std::array<std::size_t, Rank>& shape) {
  using Storage = PredictionStorage<typename TicketType::Run::T, TicketType>;
  Storage storage{xt::compute_size(shape), ticket};
  if constexpr (Storage::has_copy) {
    auto& run = *ticket.run_for("forward()");
    storage.values = run.memory.room_for_prediction();
    copy_in_registers(+run.outputs(), storage.count, storage.values.get());
  }
  return xt::xtensor_adaptor<Storage, Rank, xt::layout_type::row_major>{std::move(storage), shape};
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

template <class T, class TicketType>
struct xt::temporary_container<tautnn::detail::PredictionStorage<T, TicketType>> {
  using type = typename tautnn::Tensor<T>::storage_type;
};
