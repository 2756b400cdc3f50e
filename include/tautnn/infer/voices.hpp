// Several streams of one network, each in a lane of the same registers.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <utility>

#include "tautnn/engines/kernels/transpose.hpp"
#include "tautnn/engines/kernels/voices.hpp"
#include "tautnn/infer/history.hpp"
#include "tautnn/infer/stream_weights.hpp"
#include "tautnn/support/subnormals.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class L>
concept RunsInLanes = IsBuiltIn<L> && L::in_lanes;

/// Whether Voices can run `Net`. A compile error that names the layer if not.
template <class Net>
constexpr bool can_run_in_lanes() {
  if constexpr (!can_stream<Net>()) {
    return false;
  } else {
    constexpr std::size_t culprit = [] {
      std::size_t found = none;
      unroll<plan<Net>.size>([&](auto i) {
        const Step& step = plan<Net>.steps[i];
        constexpr bool declares = RunsInLanes<typename CallAt<Net, i>::Layer>;
        const bool runs = step.kind == Kind::op && schedule<Net, OneSample<Net>>.nodes[i].live;
        if (found == none && runs && !declares && !step.map_in_inference) found = i;
      });
      return found;
    }();
    if constexpr (culprit != none)
      static_cast<void>(&fault::not_for_voices<typename CallAt<Net, culprit>::Layer>);
    return culprit == none;
  }
}

template <std::size_t Pitch>
struct LaneMemory {
  template <class T>
  using Pointer = kernels::InLanes<T, Pitch>;
};

template <class Net, std::size_t Count, class T, class = InputNumbers<Net>,
          class = OutputNumbers<Net>>
class VoiceBank;

template <class Net, std::size_t Count, class T, std::size_t... K, std::size_t... J>
class VoiceBank<Net, Count, T, std::index_sequence<K...>, std::index_sequence<J...>> {
  static constexpr std::size_t widest = kernels::native_lanes<T>;
  /// The voices of a group lie side by side.
  static constexpr std::size_t pitch =
      std::min(widest, std::max(std::bit_ceil(Count), 16 / sizeof(T)));
  using V = kernels::VectorFor<T, true, Index<pitch>>;

  /// Signals are turned into lanes this many steps at a time.
  static constexpr std::size_t piece = TAUTNN_HAS_SIMD ? 16 : 1;
  static constexpr std::size_t state_size = state_bytes<Net, T> / sizeof(T),
                               in = std::max({InputShape<Net, K>::size...}),
                               out = std::max({OutputShape<Net, J>::size...});

 public:
  static constexpr bool runs = can_run_in_lanes<Net>();

  /// Number `index` of a voice's state.
  static constexpr std::size_t place(std::size_t voice, std::size_t index) {
    return (voice / pitch * state_size + index) * pitch + voice % pitch;
  }

  /// Runs `steps` of each voice. If a voice `may_start`, layers look whether they have begun.
  TAUTNN_ONE_COPY TAUTNN_FLATTEN void run(WholeWeights<Net, const T*> weights,
                                          SampleAddresses<Net, T> signals, std::size_t steps,
                                          bool may_start) noexcept {
    constexpr std::size_t lanes = math::lane_count<V>;
    for (std::size_t first = 0; first < Count; first += lanes) {
      const std::size_t voices = std::min(lanes, Count - first);
      for (std::size_t done = 0; done < steps; done += piece) {
        const std::size_t count = std::min(piece, steps - done);
        const auto now = signals.of_sample(first * steps + done);
        (kernels::transpose<T, pitch>(now.inputs[K], steps * InputShape<Net, K>::size,
                                      &inputs_[K][0], pitch, voices,
                                      count * InputShape<Net, K>::size),
         ...);
        for (std::size_t t = 0; t < count; ++t) step(weights, first, t, may_start && done + t == 0);
        (kernels::transpose<T, pitch>(&outputs_[J][0], pitch, now.outputs[J],
                                      steps * OutputShape<Net, J>::size,
                                      count * OutputShape<Net, J>::size, voices),
         ...);
      }
    }
  }

  alignas(Workspace<Net, T>)
      T state[std::max<std::size_t>(round_up(Count, pitch) * state_size, 1)] = {};

 private:
  TAUTNN_INLINE void step([[maybe_unused]] WholeWeights<Net, const T*> weights,
                          [[maybe_unused]] std::size_t first, [[maybe_unused]] std::size_t t,
                          [[maybe_unused]] bool may_start) {
    if constexpr (runs) {
      using Lanes = kernels::InLanes<T, pitch>;
      const Frame<Net, LaneMemory<pitch>, T, Index<1>, WholeWeights<Net, const T*>> frame{
          .rows = {},
          .pitch = {},
          .weights = weights,
          .inputs = {Lanes{&inputs_[K][0], {}} + t * InputShape<Net, K>::size...},
          .outputs = {Lanes{&outputs_[J][0], {}} + t * OutputShape<Net, J>::size...},
          .scratch = {&scratch_[0], {}},
          .state = {&state[place(first, 0)], {}},
          .position = may_start ? 0U : 1U};
      run_forward<Net, OneSample<Net>, kernels::LaneEngine<V>>(frame);
    }
  }

  alignas(Workspace<Net, T>) T inputs_[sizeof...(K)][piece * in * pitch] = {};
  alignas(Workspace<Net, T>) T outputs_[sizeof...(J)][piece * out * pitch] = {};
  alignas(Workspace<Net, T>) T scratch_[Workspace<Net, T>::size * pitch] = {};
};

/// The `process` of Voices, `Self`.
template <class Self, class Net, class T, class = InputNumbers<Net>, class = OutputNumbers<Net>>
class VoiceCalls;

template <class Self, class Net, class T, std::size_t... K, std::size_t... J>
class VoiceCalls<Self, Net, T, std::index_sequence<K...>, std::index_sequence<J...>> {
 public:
  /// Any number of steps of every voice: a span of [voices, steps, features] for each input, and
  /// then one for each output. Where all have as many features, an output may be an input itself.
  void process(Each<std::span<const T>, K>... x, Each<std::span<T>, J>... y) noexcept {
    constexpr std::size_t size = InputShape<Net>::size;
    constexpr bool alike =
        ((InputShape<Net, K>::size == size) && ...) && ((OutputShape<Net, J>::size == size) && ...);
    const CallersSpans<Net, T> spans{{x...}, {y...}};
    if (!spans.are_empty())
      static_cast<Self&>(*this).run(spans.addresses(), spans.template count_samples<alike>());
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// `Count` streams of one small recurrent or dense network, which advance together. As a Stream
/// does, it never allocates, locks or throws, and keeps a Model's weights alive.
template <class Net, std::size_t Count, class T = float, bool Shares = TAUTNN_HAS_OPERATING_SYSTEM>
  requires(Count > 0)
class Voices : public detail::VoiceCalls<Voices<Net, Count, T, Shares>, Net, T>,
               public detail::OnWeights<Net, T, Shares> {
  friend class detail::VoiceCalls<Voices, Net, T>;
  using Base = detail::OnWeights<Net, T, Shares>;
  using Bank = detail::VoiceBank<Net, Count, T>;

 public:
  constexpr explicit Voices(const View<Net, T>& network) noexcept : Base(network) {
    static_cast<void>(Bank::runs);
  }
  explicit Voices(const Model<Net, T>& model) noexcept : Base(model) {
    static_cast<void>(Bank::runs);
  }
  explicit Voices(const Model<Net, T>&&) = delete;

  /// Forgets the signal so far, of all voices or of one.
  void reset() noexcept {
    for (std::size_t voice = 0; voice < Count; ++voice) reset(voice);
  }
  void reset(std::size_t voice) noexcept { set_state(voice, {}); }

  /// The same as a Stream's, so a voice can go on as one.
  StreamState<Net, T> state(std::size_t voice) const noexcept {
    StreamState<Net, T> state{};
    T* next = state.data();
    for_each_kept(voice, [&](std::size_t at) { *next++ = bank_.state[at]; });
    return state;
  }

  void set_state(std::size_t voice, const StreamState<Net, T>& state) noexcept {
    const T* next = state.data();
    for_each_kept(voice, [&](std::size_t at) { bank_.state[at] = *next++; });
    may_start_ = true;
  }

 private:
  static void for_each_kept(std::size_t voice, const auto& visit) {
    if (voice >= Count) {
      return detail::call_misuse_handler(
          detail::misuse("%s has voices 0 to %.0f, but not %.0f", "Voices", Count - 1, voice));
    }
    detail::for_each_kept<Net>(0, [&](std::size_t at) { visit(Bank::place(voice, at)); });
  }

  void run(detail::SampleAddresses<Net, T> signals, std::size_t rows) noexcept {
    if (rows % Count != 0) {
      return detail::call_misuse_handler(
          detail::misuse("%s expects as many steps for each of %.0f voices, but has %.0f in all",
                         "Voices", Count, rows));
    }
    if (rows == 0 || !detail::check_ready<Net, Cpu>(this->weights(), detail::call_misuse_handler))
      return;
    [[maybe_unused]] const detail::FlushSubnormals flush;
    bank_.run(this->weights(), signals, rows / Count, std::exchange(may_start_, false));
  }

  Bank bank_{};
  bool may_start_ = true;
};

}  // namespace tautnn::inline TAUTNN_TARGET
