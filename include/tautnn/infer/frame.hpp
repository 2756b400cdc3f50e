// Where one run of a network finds its memory.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/infer/pass_seeds.hpp"
#include "tautnn/weights/tensors.hpp"

namespace tautnn::detail {

/// The size of a batch: samples, or sequences and their steps.
struct BatchSize {
  std::size_t rows = 0, steps = 1;

  /// How many samples of shape `S` that makes.
  template <class S>
  TAUTNN_INLINE std::size_t samples() const {
    return S::timed ? rows * steps : S::batched ? rows : 1;
  }
};

/// `Rows` is `Index<1>` for a single sample, and `std::size_t` for a batch.
template <class Net, class Backend, class T, class Rows, class Weights>
struct Frame {
  using Pointer = PointerTo<Backend, T>;
  using ConstPointer = PointerTo<Backend, const T>;

  /// The samples or, for a time series, the sequences.
  Rows rows;
  /// The samples, or steps of all sequences, that each value in `scratch` has room for.
  Rows pitch;
  Weights weights;
  ConstPointer inputs[input_count<Net>];
  Pointer outputs[output_count<Net>];
  Pointer scratch;

  // Training only.
  /// The trained parameters' gradients, then the staged statistics, as `trained_layout` places
  /// them.
  Pointer gradients{};
  /// The backward pass may change the outputs' gradients as it goes.
  Pointer output_gradients[output_count<Net>] = {};
  Pointer input_gradients[input_count<Net>] = {};
  /// Whether `gradients` already holds an earlier backward pass.
  bool accumulates = false;
  typename PassSeeds<Pointer>::Type seed{};

  // Time series only.
  Rows steps{};
  /// What layers carry from step to step, and how many steps came before this run.
  Pointer state{};
  std::size_t position = 0;
  /// How many pieces came before, where one call takes a long sequence in pieces.
  std::size_t piece = 0;

  /// Under Voices, the weights have a kind of pointer of their own, and keep it.
  template <class P>
  static TAUTNN_INLINE constexpr auto read_only(P pointer) {
    if constexpr (std::is_constructible_v<ConstPointer, P>)
      return ConstPointer{pointer};
    else
      return pointer;
  }
};

}  // namespace tautnn::detail
