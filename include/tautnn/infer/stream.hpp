// A causal network, run a step or a block at a time.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "tautnn/infer/model.hpp"
#include "tautnn/support/subnormals.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Whether a Stream can run `Net`. A compile error that names the layer if not.
template <class Net>
constexpr bool can_stream() {
  if constexpr (!is_sound<Net>) {
    return false;
  } else {
    constexpr std::size_t culprit = [] {
      std::size_t found = none;
      unroll<plan<Net>.size>([&](auto i) {
        if (found == none && !CallAt<Net, i>::Layer::causal) found = i;
      });
      return found;
    }();
    // Any other axis of a plain Shape is probably meant as time.
    constexpr std::size_t wide_input = [] {
      std::size_t found = none;
      unroll<InputShape<Net>::timed ? 0 : input_count<Net>>([&](auto k) {
        if (found == none && InputShape<Net, k>::rank > 1) found = k;
      });
      return found;
    }();
    if constexpr (culprit != none) {
      static_cast<void>(&fault::not_causal<typename CallAt<Net, culprit>::Layer>);
    } else if constexpr (wide_input != none) {
      static_cast<void>(&fault::not_causal<InputShape<Net, wide_input>>);
    }
    return culprit == none && wide_input == none;
  }
}

/// Where a Stream finds its weights. A copy has the same ones, also after a move.
template <class T, bool Shares>
class StreamWeights {
 public:
  constexpr explicit StreamWeights(const T* viewed) noexcept : viewed_(viewed) {}
  const T* data() const noexcept { return viewed_; }

 private:
  const T* viewed_;
};

template <class T>
class StreamWeights<T, true> {
 public:
  constexpr explicit StreamWeights(const T* viewed) noexcept : viewed_(viewed) {}
  explicit StreamWeights(const SharedBlock<Cpu, T>& block) noexcept : lease_(block.for_stream()) {}
  StreamWeights(const StreamWeights&) noexcept = default;
  StreamWeights& operator=(const StreamWeights&) noexcept = default;
  ~StreamWeights() = default;

  const T* data() const noexcept { return lease_ ? lease_->data() : viewed_; }

 private:
  const T* viewed_ = nullptr;
  std::shared_ptr<const Lease<Cpu, T>> lease_{};
};

/// Copies `Size` values to `copy`, points `values` there, and gives the end of the copy.
template <std::size_t Size, class T>
TAUTNN_INLINE T* redirect_to_copy(T* copy, const T*& values) {
  for (std::size_t i = 0; i < Size; ++i) copy[i] = values[i];
  values = copy;
  return copy + Size;
}

/// The calls of a Stream, `Self`, which gives `run`. Each takes the network's inputs in order, and
/// a `Workspace` may follow.
template <class Self, class Net, class T, class = InputNumbers<Net>, class = OutputNumbers<Net>>
class StreamCalls;

template <class Self, class Net, class T, std::size_t... K, std::size_t... J>
class StreamCalls<Self, Net, T, std::index_sequence<K...>, std::index_sequence<J...>> {
  using Addresses = SampleAddresses<Net, T>;
  using Prediction = Returned<Net, OutputArray<Net, T, J>...>;

 public:
  /// One step. It gives a std::array, or a std::tuple of those if the network returns one.
  Prediction step(const InputArray<Net, T, K>&... x) noexcept {
    if constexpr (fits_stack<Net, T>())
      return one_step(x...);
    else
      return {};
  }

  Prediction step(const InputArray<Net, T, K>&... x, Workspace<Net, T>& workspace) noexcept {
    return one_step(x..., workspace);
  }

  /// Any number of steps, with their features interleaved: a span for each input, and then one for
  /// each output. An output may be an input itself, unless a step has more values in it.
  void process(Each<std::span<const T>, K>... x, Each<std::span<T>, J>... y) noexcept {
    if constexpr (fits_stack<Net, T>()) all_steps({{x...}, {y...}});
  }

  void process(Each<std::span<const T>, K>... x, Each<std::span<T>, J>... y,
               Workspace<Net, T>& workspace) noexcept {
    all_steps({{x...}, {y...}}, workspace);
  }

  // Any other call on arrays or spans is one short error.

  template <class... Arguments>
    requires(sizeof...(Arguments) > 0 &&
             !suit<void(Each<std::span<const T>, K>..., Each<std::span<T>, J>...),
                   Workspace<Net, T>&, Arguments...>)
  void process(Arguments&&...) noexcept {
    if constexpr (is_sound<Net>) static_cast<void>(&fault::wrong_spans<sizeof...(K), sizeof...(J)>);
  }

  template <class First, class... Rest>
    requires(is_array_or_span<std::remove_cvref_t<First>> &&
             !suit<void(const InputArray<Net, T, K>&...), Workspace<Net, T>&, First, Rest...>)
  Prediction step(First&&, Rest&&...) noexcept {
    refuse_arguments<Net>(Inputs<InputArray<Net, T, K>...>{},
                          Inputs<std::remove_cvref_t<First>, std::remove_cvref_t<Rest>...>{});
    return {};
  }

 private:
  template <class... Given>
  TAUTNN_INLINE Prediction one_step(const InputArray<Net, T, K>&... x, Given&... workspace) {
    Prediction y{};
    Addresses sample{{x.data()...}, {output_in<Net, J>(y).data()...}};
    if (sample.has_sound_indices(1)) run_steps(sample, 1, workspace...);
    return y;
  }

  template <class... Given>
  TAUTNN_INLINE void all_steps(const CallersSpans<Net, T>& spans, Given&... workspace) {
    const std::size_t steps = spans.are_empty() ? 0 : spans.template count_samples<true>();
    run_steps(spans.addresses(), steps, workspace...);
  }

  // Steps and blocks share one copy of the code, so they round alike.
  TAUTNN_ONE_COPY TAUTNN_FLATTEN void run_steps(Addresses first, std::size_t steps) noexcept {
    Workspace<Net, T> workspace;
    static_cast<Self&>(*this).run(first, steps, workspace, InputNumbers<Net>{});
  }

  TAUTNN_ONE_COPY TAUTNN_FLATTEN void run_steps(Addresses first, std::size_t steps,
                                                Workspace<Net, T>& workspace) noexcept {
    static_cast<Self&>(*this).run(first, steps, workspace, InputNumbers<Net>{});
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Runs a Model or View on one signal as it arrives. It holds only that signal's state, so any
/// number of streams can share the weights. It never allocates, locks or throws, and its output
/// does not depend on how the signal is cut into blocks.
///
/// It keeps a Model's weights alive. That takes a destructor, which a static stream of firmware
/// would have to register, so there `Shares` is false unless the stream is deduced from a Model.
template <class Net, class T = float, bool Shares = TAUTNN_HAS_OPERATING_SYSTEM>
class Stream : public detail::StreamCalls<Stream<Net, T, Shares>, Net, T> {
  friend class detail::StreamCalls<Stream, Net, T>;
  static constexpr std::size_t state_size = state_bytes<Net, T> / sizeof(T);
  static constexpr bool runs = detail::can_stream<Net>();

 public:
  /// The weights that `network` points at must outlive the stream.
  constexpr explicit Stream(const View<Net, T>& network) noexcept
      : weights_(network.tensors().block) {
    static_cast<void>(runs);
  }
  explicit Stream(const Model<Net, T>& model) noexcept : weights_(weights_of(model)) {
    static_cast<void>(runs);
  }
  explicit Stream(const Model<Net, T>&&) = delete;

  /// Forgets the signal so far.
  constexpr void reset() noexcept {
    for (T& value : state_) value = 0;
    position_ = 0;
  }

 private:
  using Weights = detail::StreamWeights<T, Shares>;

  static Weights weights_of([[maybe_unused]] const Model<Net, T>& model) noexcept {
    if constexpr (Shares) {
      return Weights{model.shared_block()};
    } else {
      static_cast<void>(&fault::stream_cannot_share<Net>);
      return Weights{nullptr};
    }
  }

  template <std::size_t... K>
  void run(detail::SampleAddresses<Net, T> signal, std::size_t steps,
           [[maybe_unused]] Workspace<Net, T>& workspace, std::index_sequence<K...>) noexcept {
    const detail::WholeWeights<Net, const T*> weights{weights_.data()};
    if (!detail::check_ready<Net, Cpu>(weights, detail::call_misuse_handler)) return;
    // State decays towards zero in silence.
    [[maybe_unused]] const detail::FlushSubnormals flush;
    const std::size_t first = position_;
    position_ += steps;
    for (std::size_t t = 0; t < steps; ++t) {
      auto now = signal.of_sample(t);
      // An output may be written over an input before that has been read for the last time.
      T copies[(detail::InputShape<Net, K>::size + ...)];
      T* copy = &copies[0];
      ((copy = detail::redirect_to_copy<detail::InputShape<Net, K>::size>(copy, now.inputs[K])),
       ...);
      if constexpr (runs) {
        detail::run_forward<Net, detail::OneSample<Net>, Cpu::Engine>(
            now.frame(weights, &workspace.values[0], &state_[0], first + t));
      }
    }
  }

  alignas(Workspace<Net, T>) T state_[state_size > 0 ? state_size : 1] = {};
  Weights weights_;
  std::size_t position_ = 0;
};

template <class Net, class T>
Stream(const View<Net, T>&) -> Stream<Net, T>;
template <class Net, class T>
Stream(const Model<Net, T>&) -> Stream<Net, T, true>;

}  // namespace tautnn::inline TAUTNN_TARGET
