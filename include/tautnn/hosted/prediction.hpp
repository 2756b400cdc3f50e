// What `trainer.forward` returns for an xtensor: an xtensor that remembers its pass.
#pragma once

#include <cstddef>

#include "tautnn/support/xtensor.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The ticket travels in the storage, since xtensor does not take a subclass as an expression.
template <class T, class TicketType>
struct TicketedStorage : TensorView<const T>::storage_type {
  TicketType ticket;
};

template <class T, std::size_t Rank, class TicketType>
using TensorPrediction =
    xt::xtensor_adaptor<TicketedStorage<T, TicketType>, Rank, xt::layout_type::row_major>;

}  // namespace tautnn::detail::inline TAUTNN_TARGET

template <class T, class TicketType>
struct xt::temporary_container<tautnn::detail::TicketedStorage<T, TicketType>> {
  using type = typename tautnn::Tensor<T>::storage_type;
};
