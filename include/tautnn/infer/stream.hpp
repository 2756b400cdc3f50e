// A causal network, run a step or a block at a time.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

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
    if constexpr (culprit != none) {
      static_cast<void>(&fault::not_causal<typename CallAt<Net, culprit>::Layer>);
    } else if constexpr (InputShape<Net>::rank > 1) {
      static_cast<void>(&fault::not_causal<InputShape<Net>>);
    }
    return culprit == none && InputShape<Net>::rank == 1;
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

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Runs a Model or View on one signal as it arrives. It holds only that signal's state, so any
/// number of streams can share the weights. It never allocates, locks or throws, and its output
/// does not depend on how the signal is cut into blocks.
///
/// It keeps a Model's weights alive. That takes a destructor, which a static stream of firmware
/// would have to register, so there `Shares` is false unless the stream is deduced from a Model.
template <class Net, class T = float, bool Shares = TAUTNN_HAS_OPERATING_SYSTEM>
class Stream {
  static constexpr std::size_t inputs = detail::InputShape<Net>::size,
                               outputs = detail::OutputShape<Net>::size;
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

  /// One step.
  std::array<T, outputs> step(const std::array<T, inputs>& x) noexcept {
    std::array<T, outputs> y{};
    if constexpr (detail::fits_stack<Net, T>()) {
      if (detail::check_indices<Net>(x.data(), inputs, detail::call_misuse_handler))
        run_on_stack(x.data(), y.data(), 1);
    }
    return y;
  }

  /// Any number of steps, with their features interleaved. `y` may be `x` itself, unless a step has
  /// more outputs than inputs.
  void process(std::span<const T> x, std::span<T> y) noexcept {
    if constexpr (detail::fits_stack<Net, T>()) run_on_stack(x.data(), y.data(), count_steps(x, y));
  }

  /// The same for a network whose scratch memory is too large for the stack.
  TAUTNN_ONE_COPY TAUTNN_FLATTEN void process(std::span<const T> x, std::span<T> y,
                                              Workspace<Net, T>& workspace) noexcept {
    run(x.data(), y.data(), count_steps(x, y), workspace);
  }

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

  static std::size_t count_steps(std::span<const T> x, std::span<T> y) noexcept {
    if (x.empty() && y.empty()) return 0;
    const bool in_place = y.data() == x.data() && outputs <= inputs;
    return !in_place && detail::refuse_overlap(x, y) ? 0 : detail::count_samples<Net>(x, y);
  }

  // Steps and blocks share this one copy of the code, so they round alike.
  TAUTNN_ONE_COPY TAUTNN_FLATTEN void run_on_stack(const T* x, T* y, std::size_t steps) noexcept {
    Workspace<Net, T> workspace;
    run(x, y, steps, workspace);
  }

  void run([[maybe_unused]] const T* x, [[maybe_unused]] T* y, std::size_t steps,
           [[maybe_unused]] Workspace<Net, T>& workspace) noexcept {
    using Frame = detail::Frame<Net, Cpu, T, detail::Index<1>, detail::WholeWeights<Net, const T*>>;
    const detail::WholeWeights<Net, const T*> weights{weights_.data()};
    if (!detail::check_ready<Net, Cpu>(weights, detail::call_misuse_handler)) return;
    // State decays towards zero in silence.
    [[maybe_unused]] const detail::FlushSubnormals flush;
    const std::size_t first = position_;
    position_ += steps;
    for (std::size_t t = 0; t < steps; ++t) {
      T input[inputs];
      for (std::size_t i = 0; i < inputs; ++i) input[i] = x[t * inputs + i];
      if constexpr (runs) {
        detail::run_forward<Net, detail::OneSample<Net>, Cpu::Engine>(
            Frame{.rows = {},
                  .pitch = {},
                  .weights = weights,
                  .inputs = {&input[0]},
                  .outputs = {y + t * outputs},
                  .scratch = &workspace.values[0],
                  .state = &state_[0],
                  .position = first + t});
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
