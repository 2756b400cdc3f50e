// A causal network, run a step or a block at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/infer/blocks/run.hpp"
#include "tautnn/infer/stream_calls.hpp"
#include "tautnn/infer/stream_weights.hpp"
#include "tautnn/support/subnormals.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Copies `Size` values to `copy`, points `values` there, and gives the end of the copy.
template <std::size_t Size, class T>
TAUTNN_INLINE T* redirect_to_copy(T* copy, const T*& values) {
  for (std::size_t i = 0; i < Size; ++i) copy[i] = values[i];
  values = copy;
  return copy + Size;
}

template <class Net>
constexpr std::size_t stream_memory() {
  if constexpr (runs_in_blocks<Net>)
    return block_plan<Net>.size;
  else
    return state_bytes<Net, float> / sizeof(float);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Runs a Model or View on one signal as it arrives. It holds none of the weights, so any number of
/// streams can share them. It never allocates, locks or throws, and its output
/// does not depend on how the signal is cut into blocks.
///
/// It keeps a Model's weights alive. That takes a destructor, which a static stream of firmware
/// would have to register, so there `Shares` is false unless the stream is deduced from a Model.
template <class Net, class T = float, bool Shares = TAUTNN_HAS_OPERATING_SYSTEM>
class Stream : public detail::StreamCalls<Stream<Net, T, Shares>, Net, T>,
               public detail::OnWeights<Net, T, Shares> {
  friend class detail::StreamCalls<Stream, Net, T>;
  using Base = detail::OnWeights<Net, T, Shares>;
  static constexpr bool runs = detail::can_stream<Net>(), in_blocks = detail::runs_in_blocks<Net>;
  static constexpr std::size_t size = detail::stream_memory<Net>();

 public:
  /// The weights that `network` points at must outlive the stream.
  constexpr explicit Stream(const View<Net, T>& network) noexcept : Base(network) {
    static_cast<void>(runs);
  }
  explicit Stream(const Model<Net, T>& model) noexcept : Base(model) { static_cast<void>(runs); }
  explicit Stream(const Model<Net, T>&&) = delete;

  /// Forgets the signal so far.
  constexpr void reset() noexcept {
    for (T& value : memory_) value = 0;
    position_ = 0;
  }

  StreamState<Net, T> state() const noexcept {
    StreamState<Net, T> state;
    T* next = state.data();
    detail::for_each_kept<Net>(position_, [&](std::size_t at) { *next++ = memory_[at]; });
    return state;
  }

  void set_state(const StreamState<Net, T>& state) noexcept {
    const T* next = state.data();
    position_ = 0;
    detail::for_each_kept<Net>(0, [&](std::size_t at) { memory_[at] = *next++; });
  }

 private:
  template <std::size_t... K>
  void run(detail::SampleAddresses<Net, T> signal, std::size_t steps,
           [[maybe_unused]] Workspace<Net, T>& workspace, std::index_sequence<K...>) noexcept {
    const auto tensors = this->weights();
    if (!detail::check_ready<Net, Cpu>(tensors, detail::call_misuse_handler)) return;
    // State decays towards zero in silence.
    [[maybe_unused]] const detail::FlushSubnormals flush;
    [[maybe_unused]] const Position first = position_;
    position_ += steps;
    if constexpr (runs && in_blocks) {
      detail::BlockRunner<Net, T>::run(tensors.block, &memory_[0], first, signal, steps);
    } else if constexpr (runs) {
      for (std::size_t t = 0; t < steps; ++t) {
        auto now = signal.of_sample(t);
        // An output may be written over an input before that has been read for the last time.
        T copies[(detail::InputShape<Net, K>::size + ...)];
        T* copy = &copies[0];
        ((copy = detail::redirect_to_copy<detail::InputShape<Net, K>::size>(copy, now.inputs[K])),
         ...);
        detail::run_forward<Net, detail::OneSample<Net>, Cpu::Engine>(
            now.frame(tensors, &workspace.values[0], &memory_[0], first + t));
      }
    }
  }

  /// The rings of blocks have any length, so their position must not wrap around.
  using Position = std::conditional_t<in_blocks, std::uint64_t, std::size_t>;

  Position position_ = 0;
  alignas(Workspace<Net, T>) T memory_[size > 0 ? size : 1] = {};
};

template <class Net, class T>
Stream(const View<Net, T>&) -> Stream<Net, T>;
template <class Net, class T>
Stream(const Model<Net, T>&) -> Stream<Net, T, true>;

}  // namespace tautnn::inline TAUTNN_TARGET
