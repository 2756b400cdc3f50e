// The calls of View and Model that take or return xtensors. Core declares this template and
// forwards to it.
#pragma once

#include <array>
#include <cstddef>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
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

/// The working memory of one call. A little of it comes from the stack, because an aligned
/// allocation takes longer than a few rows of a small network.
template <class T>
class CallMemory {
 public:
  explicit CallMemory(std::size_t size) {
    if (size > std::size(small_)) large_ = AlignedBuffer<T>(size, false);
  }

  T* data() { return large_.data() != nullptr ? large_.data() : &small_[0]; }

 private:
  alignas(cache_line) T small_[4096 / sizeof(T)];
  AlignedBuffer<T> large_;
};

/// All that a back end with host memory needs. Any other replaces `Reader`, `pieces_for` and
/// `memory_for`, and gives `run_samples` where a network `needs_no_scratch`.
template <class Backend>
struct HostedCalls {
  template <class Net, class T, class E, std::size_t K>
  using Reader = InputReader<Net, T, E, K>;

  template <class Net, class T>
  static constexpr bool needs_no_scratch = false;

  template <class Net, class T>
  static Pieces<Net> pieces_for(BatchSize size) {
    return host_pieces<Net, T, Backend>(size);
  }

  template <class T>
  static CallMemory<T> memory_for(const T* /*weights*/, std::size_t size) {
    return CallMemory<T>{size};
  }

  /// A batch for each input. A Workspace may follow them, which a batch does not need.
  template <class Net, class T, class Weights, class... Arguments>
  static auto predict(const Weights& weights, const Arguments&... arguments) {
    constexpr std::size_t count = input_count<Net>;
    constexpr bool is_room[] = {std::is_same_v<Arguments, Workspace<Net, T>>...};
    constexpr bool sound = (std::size_t{Batch<Arguments>} + ...) == count &&
                           (sizeof...(Arguments) == count || (sizeof...(Arguments) == count + 1 &&
                                                              is_room[sizeof...(Arguments) - 1]));
    if constexpr (sound) {
      return predict_on<Net, T>(weights, pack(&arguments...), InputNumbers<Net>{},
                                OutputNumbers<Net>{});
    } else {
      if constexpr (is_sound<Net>)
        static_cast<void>(&fault::wrong_batches<typename InputOf<Net>::type, sizeof...(Arguments)>);
      return outputs_for<Net, T>({}, OutputNumbers<Net>{});
    }
  }

  /// Samples in host memory, one after another.
  template <class Net, class Weights, class T, std::size_t... K>
  static void predict_samples(const Weights& weights, const SampleAddresses<Net, T>& first,
                              std::size_t rows, std::index_sequence<K...> inputs) {
    if constexpr (InputShape<Net>::timed) static_cast<void>(&fault::needs_stream<Net>);
    run_in_pieces<Net>(
        weights, {rows}, &first.outputs[0], inputs, OutputNumbers<Net>{},
        tensor_view(first.inputs[K], std::array{rows * InputShape<Net, K>::size})...);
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

 private:
  template <class Net, class T, std::size_t J>
  using Output = Tensor<T, batch_rank<OutputShape<Net, J>>>;

  template <class Net, class T, std::size_t... J>
  static auto outputs_for(BatchSize size, std::index_sequence<J...>) {
    return Returned<Net, OutputTensor<Net, J, Output<Net, T, J>>...>(
        Output<Net, T, J>(batch_shape(size, OutputShape<Net, J>{}))...);
  }

  template <class Net, class T, class Weights, class Given, std::size_t... K, std::size_t... J>
  static auto predict_on(const Weights& weights, Given given, std::index_sequence<K...> inputs,
                         std::index_sequence<J...> outputs) {
    const BatchSize size = measure_batches<Net>(inputs, *detail::get<K>(given)...);
    check_ready<Net, Backend>(weights, throw_misuse);
    auto y = outputs_for<Net, T>(size, outputs);
    T* const results[] = {output_in<Net, J>(y).data()...};
    run_in_pieces<Net>(weights, size, &results[0], inputs, outputs, *detail::get<K>(given)...);
    return y;
  }

  /// Runs a batch into the host memory at `results`. Inputs that are not at hand as they are, and a
  /// device's outputs, pass through rooms in front of the scratch memory.
  template <class Net, class Weights, class T, std::size_t... K, std::size_t... J, class... Es>
  static void run_in_pieces(const Weights& weights, BatchSize size, T* const* results,
                            std::index_sequence<K...> input_numbers,
                            std::index_sequence<J...> output_numbers, const Es&... xs) {
    using Calls = Batches<Backend>;
    using Pointer = PointerTo<Backend, T>;
    constexpr bool singly = goes_one_by_one<Net, T, Backend>(),
                   in_registers = Calls::template needs_no_scratch<Net, T>;
    const Pieces<Net> pieces = Calls::template pieces_for<Net, T>(size);
    std::tuple<typename Calls::template Reader<Net, T, Es, K>...> readers{xs...};

    const WholeWeights<Net, PointerTo<Backend, const T>> stored{weights.block};
    std::size_t rooms = 0;
    const auto room_for = [&](bool needed, std::size_t width) {
      return std::exchange(rooms,
                           rooms + (needed ? round_up(pieces.pitch() * width, line_elements) : 0));
    };
    const std::size_t input_rooms[] = {
        room_for(std::get<K>(readers).copies(), InputShape<Net, K>::size)...};
    const std::size_t output_rooms[] = {room_for(!on_host<Backend>, OutputShape<Net, J>::size)...};
    auto&& memory = Calls::memory_for(
        stored.block,
        rooms + (singly || in_registers ? 0 : pieces.scratch_size() + pieces.state_size()));
    const std::unique_ptr<Workspace<Net, T>> workspace{singly ? new Workspace<Net, T> : nullptr};

    for (Piece piece = pieces.first(); piece.size.rows > 0; piece = pieces.after(piece)) {
      const PointerTo<Backend, const T> inputs[] = {std::get<K>(readers).read(
          piece.first<InputShape<Net, K>>(), piece.elements<InputShape<Net, K>>(),
          memory.data() + input_rooms[K])...};
      T* const on_the_host[] = {results[J] + piece.first<OutputShape<Net, J>>()...};
      const Pointer outputs[] = {
          output_address(on_the_host[J], memory.data() + output_rooms[J])...};
      if constexpr (singly) {
        infer<Net>(weights, SampleAddresses<Net, T>{{inputs[K]...}, {outputs[J]...}}, *workspace);
      } else if constexpr (in_registers) {
        Calls::template run_samples<Net>(stored.block, piece.size.rows, &inputs[0], &outputs[0],
                                         input_numbers, output_numbers);
      } else {
        pieces.template run<BatchEngine<Backend>, Backend>(piece, stored, &inputs[0], &outputs[0],
                                                           memory.data() + rooms, input_numbers,
                                                           output_numbers);
      }
      if constexpr (!on_host<Backend>)
        (Backend::copy_to_host(outputs[J], piece.elements<OutputShape<Net, J>>(), on_the_host[J]),
         ...);
    }
  }

  template <class T, class Pointer>
  static Pointer output_address([[maybe_unused]] T* result, [[maybe_unused]] Pointer room) {
    if constexpr (on_host<Backend>)
      return result;
    else
      return room;
  }
};

template <class Backend>
struct Batches : HostedCalls<Backend> {};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
