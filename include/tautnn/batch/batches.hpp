// The calls of View and Model that take or return xtensors. Core declares this template and
// forwards to it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tautnn/batch/expressions.hpp"
#include "tautnn/batch/piece_sizes.hpp"
#include "tautnn/batch/probabilities.hpp"
#include "tautnn/engines/xtensor/tuned.hpp"
#include "tautnn/infer/model.hpp"

namespace tautnn {

/// An xtensor of any rank, as `Model::get` returns it.
template <class T = float>
using Array = xt::xarray<T, xt::layout_type::row_major, std::allocator<T>>;

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The index of tensor `key`. Throws, with the keys that exist, if there is none.
template <class Net>
std::size_t tensor_index(std::string_view key) {
  const std::size_t index = find_tensor<Net>(key);
  if (index != none) return index;
  std::string known;
  for (const Text& each : tensor_keys<Net>) {
    if (find_tensor<Net>(each.view()) != none)
      known.append(known.empty() ? "" : ", ").append(each.view());
  }
  fail("the network has no tensor \"", key, "\"; it has ", known.empty() ? "none" : known);
}

/// All that a back end with host memory needs. Any other replaces the calls that run a batch.
template <class Backend>
struct HostedCalls {
  using Engine = BatchEngine<Backend>;

  template <class Net, class T, class Weights, class E>
  static auto predict(const Weights& weights, const E& x) {
    using In = InputShape<Net>;
    const BatchSize size = measure_batch(In{}, x.shape());
    check_ready<Net, Backend>(weights, throw_misuse);
    auto y = output_for<Net, T>(size);

    const Pieces<Net> pieces = host_pieces<Net, T, Backend>(size);
    const std::size_t spare = contiguous_data<T>(x) == nullptr ? pieces.pitch() * In::size : 0;
    constexpr bool singly = goes_one_by_one<Net, T, Backend>();
    const AlignedBuffer<T> memory(
        spare + (singly ? 0 : pieces.scratch_size() + pieces.state_size()), false);
    const std::unique_ptr<Workspace<Net, T>> workspace{singly ? new Workspace<Net, T> : nullptr};
    ElementReader<T, E> reader{x};
    pieces.for_each([&](const Piece& piece) {
      const std::size_t inputs = piece.size.samples<In>() * In::size;
      const T* const input = reader.next(inputs, memory.data());
      check_indices<Net>(input, inputs, throw_misuse, piece.input);
      T* const output = y.data() + piece.output;
      if constexpr (singly) {
        infer<Net>(weights, input, output, *workspace);
      } else {
        const WholeWeights<Net, const T*> stored{weights.block};
        pieces.template run<Engine, Backend>(piece, stored, input, output, memory.data() + spare);
      }
    });
    return y;
  }

  /// Const, because writing to the copy would silently change nothing.
  template <class Net, class T, class Locate>
  static const Array<T> get(std::string_view key, const Locate& locate) {
    const std::size_t index = tensor_index<Net>(key);
    const State& state = layout<Net>.tensors[index].state;
    auto copy =
        Array<T>::from_shape(std::vector<std::size_t>(state.shape.begin(), state.shape.end()));
    read_tensor<Backend>(state, locate(index), copy.data());
    return copy;
  }

  template <class Net, class T, class E>
  static void set(Model<Net, T, Backend>& model, std::string_view key, const E& values) {
    const std::size_t index = tensor_index<Net>(key);
    const State& state = layout<Net>.tensors[index].state;
    if (!same_sizes(values.shape(), state.shape)) {
      fail("\"", key, "\" has shape ", shape_text(state.shape), ", but the new values have shape ",
           shape_text(values.shape()));
    }
    std::vector<T> copy(element_count(state));
    copy_elements(values, copy.size(), copy.data());
    check_present(model.tensors(), throw_misuse);
    check_values<Net>(index, copy.data(), copy.size(), throw_misuse);
    model.set(key, std::span<const T>{copy});
  }

 protected:
  template <class Net, class T>
  static OutputTensor<Net, Tensor<T, batch_rank<OutputShape<Net>>>> output_for(BatchSize size) {
    return Tensor<T, batch_rank<OutputShape<Net>>>(batch_shape(size, OutputShape<Net>{}));
  }
};

template <class Backend>
struct Batches : HostedCalls<Backend> {};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
