// How the engine finds each tensor of a network in a back end's memory.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/matrix.hpp"
#include "tautnn/weights/freeze.hpp"
#include "tautnn/weights/layout.hpp"

namespace tautnn::detail {

template <class Backend, class T>
using PointerTo = typename Backend::template Pointer<T>;

/// Whether the host can read the back end's memory directly. Any other back end's calls may throw.
template <class Backend>
inline constexpr bool on_host = std::is_pointer_v<PointerTo<Backend, float>>;

/// All tensors in one block, as `layout` places them.
template <class Net, class Pointer>
struct WholeWeights {
  static constexpr std::size_t size = layout<Net>.size;
  Pointer block;

  template <std::size_t Tensor>
  TAUTNN_INLINE constexpr Pointer at() const {
    constexpr std::size_t offset = layout<Net>.tensors[Tensor].offset;
    return block + offset;
  }
};

/// Frozen tensors in a read-only block, and the rest in memory of their own, as `trained_layout`
/// places them.
template <class Net, class Frozen, class T>
struct SplitWeights {
  const T* frozen;
  T* trained;

  template <std::size_t Tensor>
  TAUTNN_INLINE constexpr auto at() const {
    constexpr std::size_t offset = trained_layout<Net, Frozen>.offsets[Tensor];
    if constexpr (offset == none) {
      return WholeWeights<Net, const T*>{frozen}.template at<Tensor>();
    } else {
      return trained + offset;
    }
  }
};

/// Tensor `Tensor` of a network, at `data`, as its layer sees it.
template <class Net, std::size_t Tensor, class Pointer>
TAUTNN_INLINE constexpr auto tensor_matrix(Pointer data) {
  constexpr State state = layout<Net>.tensors[Tensor].state;
  return ops::matrix(data, Index<state.size() / state.columns()>{}, Index<state.columns()>{});
}

}  // namespace tautnn::detail
