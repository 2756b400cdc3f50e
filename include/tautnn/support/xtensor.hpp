// xtensor 0.24 to 0.27 behind one include, and the tensor types of the public interface.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>

#include "tautnn/support/portability.hpp"

TAUTNN_BEGIN_INTRINSICS
#if __has_include(<xtensor/core/xtensor_config.hpp>)
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/containers/xarray.hpp>
#include <xtensor/containers/xtensor.hpp>
#include <xtensor/core/xmath.hpp>
#include <xtensor/core/xnoalias.hpp>
#include <xtensor/generators/xbuilder.hpp>
#include <xtensor/views/xview.hpp>
#else
#include <xtensor/xstorage.hpp>

#if defined(__clang__) && __clang_major__ >= 19 && XTENSOR_VERSION_MINOR < 26
// From version 19, clang finds two of xtensor's partial specialisations equally good for svector.
template <class To, class From, std::size_t N>
struct xt::rebind_container<To, xt::svector<From, N, std::allocator<From>, true>> {
  using type = xt::svector<To, N, std::allocator<To>, true>;
};
#endif

#include <xtensor/xadapt.hpp>
#include <xtensor/xarray.hpp>
#include <xtensor/xbuilder.hpp>
#include <xtensor/xmath.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xtensor.hpp>
#include <xtensor/xview.hpp>
#endif
TAUTNN_END_INTRINSICS

namespace tautnn {

/// A row-major xtensor. It names its allocator, because the default changes with
/// `XTENSOR_USE_XSIMD`, and two files that disagree on it cannot share a tensor.
template <class T = float, std::size_t Rank = 2>
using Tensor = xt::xtensor<T, Rank, xt::layout_type::row_major, std::allocator<T>>;

/// A row-major xtensor over memory that something else owns. `T` may be const.
template <class T, std::size_t Rank = 2>
using TensorView = xt::xtensor_adaptor<
    xt::xbuffer_adaptor<T*, xt::no_ownership, std::allocator<std::remove_const_t<T>>>, Rank,
    xt::layout_type::row_major>;

/// Any xtensor container, view or lazy expression.
template <class E>
concept Expression = xt::is_xexpression<std::remove_cvref_t<E>>::value;

/// Views `data` as a tensor of the given shape, without allocating.
template <class T, std::size_t Rank>
TAUTNN_INLINE TensorView<T, Rank> tensor_view(T* data, const std::array<std::size_t, Rank>& shape) {
  std::size_t size = 1;
  for (const std::size_t extent : shape) size *= extent;
  using Storage = typename TensorView<T, Rank>::storage_type;
  return {Storage(+data, size), shape};
}

}  // namespace tautnn
