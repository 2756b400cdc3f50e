// What `trainer.forward` returns on the device: an xtensor that is copied to the host if it is
// read.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>

#include "tautnn/support/xtensor.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// The counterpart of TicketedStorage, as the read-only container that xtensor expects.
template <class T, class TicketType>
struct DeferredStorage {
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

  std::size_t count;
  TicketType ticket;

  pointer data() const { return ticket.run->outputs_on_host(); }

  std::size_t size() const { return count; }
  bool empty() const { return count == 0; }
  /// xtensor calls this, with the size that it already has.
  void resize(std::size_t) const {}

  reference operator[](std::size_t i) const { return data()[i]; }
  pointer begin() const { return data(); }
  pointer end() const { return data() + count; }
  pointer cbegin() const { return begin(); }
  pointer cend() const { return end(); }
  reverse_iterator rbegin() const { return reverse_iterator{end()}; }
  reverse_iterator rend() const { return reverse_iterator{begin()}; }
  reverse_iterator crbegin() const { return rbegin(); }
  reverse_iterator crend() const { return rend(); }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device

template <class T, class TicketType>
struct xt::temporary_container<tautnn::detail::device::DeferredStorage<T, TicketType>> {
  using type = typename tautnn::Tensor<T>::storage_type;
};
