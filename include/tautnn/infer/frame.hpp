// Where one run of a network finds its memory.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/matrix.hpp"
#include "tautnn/math/random.hpp"
#include "tautnn/weights/freeze.hpp"
#include "tautnn/weights/layout.hpp"

namespace tautnn::detail {

template <class Backend, class T>
using PointerTo = typename Backend::template Pointer<T>;

/// Whether the host can read the back end's memory directly. Any other back end's calls may throw.
template <class Backend>
inline constexpr bool on_host = std::is_pointer_v<PointerTo<Backend, float>>;

/// The size of a batch: samples, or sequences and their steps.
struct BatchSize {
  std::size_t rows = 0, steps = 1;

  /// How many samples of shape `S` that makes.
  template <class S>
  TAUTNN_INLINE std::size_t samples() const {
    return S::timed ? rows * steps : rows;
  }
};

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

/// Frozen tensors in a read-only block, and the rest in memory of their own, as `tuning` places
/// them.
template <class Net, class Frozen, class T>
struct SplitWeights {
  const T* frozen;
  T* tuned;

  template <std::size_t Tensor>
  TAUTNN_INLINE constexpr auto at() const {
    constexpr std::size_t offset = tuning<Net, Frozen>.offsets[Tensor];
    if constexpr (offset == none) {
      return WholeWeights<Net, const T*>{frozen}.template at<Tensor>();
    } else {
      return tuned + offset;
    }
  }
};

/// Tensor `Tensor` of a network, at `data`, as its layer sees it.
template <class Net, std::size_t Tensor, class Pointer>
TAUTNN_INLINE constexpr auto tensor_matrix(Pointer data) {
  constexpr State state = layout<Net>.tensors[Tensor].state;
  return ops::matrix(data, Index<state.size() / state.columns()>{}, Index<state.columns()>{});
}

/// `Rows` is `Index<1>` for a single sample, and `std::size_t` for a batch.
template <class Backend, class T, class Rows, class Weights>
struct Frame {
  using Pointer = PointerTo<Backend, T>;
  using ConstPointer = PointerTo<Backend, const T>;

  /// The samples or, for a time series, the sequences.
  Rows rows;
  /// The samples, or steps of all sequences, that each value in `scratch` has room for.
  Rows pitch;
  Weights weights;
  ConstPointer input;
  Pointer output;
  Pointer scratch;

  // Training only.
  /// The tuned parameters' gradients, then the staged statistics, as `tuning` places them.
  Pointer gradients{};
  Pointer output_gradient{};
  Pointer input_gradient{};
  /// Whether `gradients` already holds an earlier backward pass.
  bool accumulates = false;
  Seed seed{};

  // Time series only.
  Rows steps{};
  /// What layers carry from step to step, and how many steps came before this run.
  Pointer state{};
  std::size_t position = 0;
  /// How many pieces came before, where one call takes a long sequence in pieces.
  std::size_t piece = 0;
};

}  // namespace tautnn::detail
