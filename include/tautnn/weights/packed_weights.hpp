// A Model's second copy of its small dense matrices, arranged for single samples.
//
// The stored layout has no padding, so that it serves every processor. Rows of most widths then
// waste lanes or cross cache lines. The copy follows the weights in the same block, is renewed with
// the other derived tensors, and is never saved.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "tautnn/engines/kernels/packing.hpp"
#include "tautnn/graph/schedule.hpp"
#include "tautnn/support/defaults.hpp"
#include "tautnn/weights/tensors.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Where a tensor's blocks are. Without a copy, that is `none` or the tensor's own offset.
struct PackedTensor {
  kernels::Blocks blocks{};
  std::size_t offset = none;
};

template <std::size_t Tensors>
struct PackedLayout {
  std::array<PackedTensor, Tensors> tensors{};
  /// Of the weights and their copies together.
  std::size_t size = 0;
};

/// Whether each layer takes the network's input, which comes from memory and not registers.
template <class Net>
inline constexpr auto reads_callers_inputs = [] {
  std::array<bool, layer_count<Net>> reads{};
  for (std::size_t i = 0; i != schedule<Net, Inference>.size; ++i) {
    const Step& step = plan<Net>.steps[i];
    const bool reads_input = schedule<Net, Inference>.nodes[i].operands[0] < input_count<Net>;
    if (step.member != none && step.kind == Kind::op && reads_input) reads[step.member] = true;
  }
  return reads;
}();

/// Searches once for each size of matrix, since compilers limit the steps of constant evaluation.
template <class T, std::size_t Capacity>
class BlockChoices {
 public:
  constexpr kernels::Blocks best(std::size_t depth, std::size_t width, bool callers_inputs) {
    if (callers_inputs) return kernels::best_blocks<T>(depth, width, true);
    for (std::size_t i = 0; i < count_; ++i) {
      if (known_[i].depth == depth && known_[i].width == width) return known_[i];
    }
    return known_[count_++] = kernels::best_blocks<T>(depth, width, false);
  }

 private:
  std::array<kernels::Blocks, Capacity> known_{};
  std::size_t count_ = 0;
};

template <class Net, class T>
inline constexpr auto packed_layout = [] {
  PackedLayout<tensor_count<Net>> result{.size = layout<Net>.size};
  write_defaults(result.tensors.data(), tensor_count<Net>);
  // A time series runs in a Stream, which takes any View.
  if (InputShape<Net>::timed) return result;
  BlockChoices<T, tensor_count<Net>> choices;
  for (std::size_t i = 0; i != tensor_count<Net>; ++i) {
    const auto& [state, member, offset] = layout<Net>.tensors[i];
    // A tensor without a name is a value, which ops take as it is stored.
    const bool is_dense =
        state.transposed && state.shape.rank == 2 && state.size() > 0 && *state.name != 0;
    if (!is_dense || state.size() * sizeof(T) > kernels::first_cache_bytes) continue;
    const auto blocks = choices.best(state.size() / state.columns(), state.columns(),
                                     reads_callers_inputs<Net>[member]);
    const bool in_place = blocks.as_stored() && offset % blocks.lanes == 0;
    result.tensors[i] = {blocks, in_place ? offset : round_up(result.size, line_elements)};
    if (!in_place) result.size = result.tensors[i].offset + blocks.size();
  }
  return result;
}();

/// A block of weights in host memory that starts on a cache line, and has room for the copies. That
/// room must start as zeros, which pad the blocks.
template <class Net, class T>
struct PackedWeights : WholeWeights<Net, T*> {
  static constexpr const auto& packed = packed_layout<Net, std::remove_const_t<T>>;
  static constexpr std::size_t size = packed.size;

  /// Tensor `Tensor`, with its blocks if it has any.
  template <std::size_t Tensor, class M>
  TAUTNN_INLINE auto with_blocks(M matrix) const {
    constexpr PackedTensor copy = packed.tensors[Tensor];
    if constexpr (copy.offset == none) {
      return matrix;
    } else {
      return ops::Packed<M, copy.blocks.lanes, copy.blocks.rows>{matrix, this->block + copy.offset};
    }
  }

  /// Brings the tensor's copy up to date.
  template <std::size_t Tensor>
  TAUTNN_INLINE void pack() const {
    constexpr PackedTensor copy = packed.tensors[Tensor];
    if constexpr (copy.offset != none && copy.offset != layout<Net>.tensors[Tensor].offset) {
      kernels::pack_blocks<copy.blocks>(this->template at<Tensor>(), this->block + copy.offset);
    }
  }
};

template <class Weights>
inline constexpr bool has_packed_copies = false;
template <class Net, class T>
inline constexpr bool has_packed_copies<PackedWeights<Net, T>> = true;

/// How a Model addresses its weights.
template <class Net, class Backend, class T>
using OwnedWeights = std::conditional_t<on_host<Backend> && TAUTNN_HAS_SIMD, PackedWeights<Net, T>,
                                        WholeWeights<Net, PointerTo<Backend, T>>>;

}  // namespace tautnn::detail::inline TAUTNN_TARGET
