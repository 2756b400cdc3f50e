// Inference on std::arrays and spans: const, thread-safe, and free of heap use and exceptions.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "tautnn/engines/cpu.hpp"
#include "tautnn/infer/constants.hpp"
#include "tautnn/infer/execute.hpp"
#include "tautnn/infer/readiness.hpp"
#include "tautnn/infer/sample_blocks.hpp"
#include "tautnn/support/misuse.hpp"

#ifdef __CUDACC__
#include "tautnn/engines/cuda/one_thread.hpp"
#endif

namespace tautnn {

/// Scratch memory for one sample of a network that needs too much for the stack. Make it static or
/// put it on the heap, and give each thread its own.
template <class Net, class T = float>
struct Workspace {
  static constexpr std::size_t size = std::max<std::size_t>(scratch_bytes<Net, T> / sizeof(T), 1);
  alignas(TAUTNN_HAS_OPERATING_SYSTEM ? 64 : alignof(T)) T values[size];
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class Net, class Engine, class T, class Weights>
TAUTNN_INLINE constexpr void run_sample(Weights weights, SampleAddresses<Net, T> sample,
                                        Workspace<Net, T>& workspace) {
  if constexpr (InputShape<Net>::timed) {
    static_cast<void>(&fault::needs_stream<Net>);
  } else {
    run_forward<Net, OneSample<Net>, Engine>(sample.frame(weights, &workspace.values[0]));
  }
}

template <class Net, class Engine, class T, class Weights>
TAUTNN_INLINE constexpr void run_sample(Weights weights, SampleAddresses<Net, T> sample) {
  Workspace<Net, T> workspace;
  run_sample<Net, Engine>(weights, sample, workspace);
}

template <class Net, class T, class = InputNumbers<Net>, class = OutputNumbers<Net>>
struct AtRunTime;

template <class Net, class T, std::size_t... K, std::size_t... J>
struct AtRunTime<Net, T, std::index_sequence<K...>, std::index_sequence<J...>> {
  /// One flat function for the whole network, so that small layers pass values in registers.
  /// Without a `workspace` it has its own, whose stores the compiler can then drop. It takes bare
  /// pointers, because g++ would not inline a tiny network that got them in a struct.
  template <class Weights, class... Given>
  TAUTNN_FLATTEN static void run(Weights weights, Each<const T*, K>... x, Each<T*, J>... y,
                                 Given&... workspace) noexcept {
    run_sample<Net, kernels::Engine<>>(weights, SampleAddresses<Net, T>{{x...}, {y...}},
                                       workspace...);
  }

  template <class Weights, class... Given>
  static TAUTNN_INLINE void infer(Weights weights, SampleAddresses<Net, T> sample,
                                  Given&... workspace) {
    run(weights, sample.inputs[K]..., sample.outputs[J]..., workspace...);
  }
};

template <class Net, class T, class Weights, class... Given>
TAUTNN_INLINE constexpr void infer(Weights weights, SampleAddresses<Net, T> sample,
                                   Given&... workspace) noexcept {
  if (TAUTNN_IS_CONSTANT_EVALUATED()) {
    run_sample<Net, kernels::Engine<false>>(weights, sample, workspace...);
  } else {
#ifdef __CUDA_ARCH__
    run_sample<Net, device_thread::OneThread>(weights, sample, workspace...);
#else
    AtRunTime<Net, T>::infer(weights, sample, workspace...);
#endif
  }
}

/// Whether one sample's scratch memory may go on the stack. A compile error if not.
template <class Net, class T>
constexpr bool fits_stack() {
  constexpr std::size_t bytes = scratch_bytes<Net, T>;
  if constexpr (bytes > max_stack_scratch_bytes) static_cast<void>(&fault::needs_workspace<bytes>);
  return bytes <= max_stack_scratch_bytes;
}

template <class X>
inline constexpr bool is_array_or_span = false;
template <class T, std::size_t N>
inline constexpr bool is_array_or_span<std::array<T, N>> = true;
template <class T, std::size_t N>
inline constexpr bool is_array_or_span<std::span<T, N>> = true;

/// Not a pointer to a function, through which g++ 12 would turn a C array into a pointer.
template <class... Parameters>
struct Taking {
  void operator()(Parameters...) const;
};

/// Whether these arguments suit the parameters, with or without a `Last` after them.
template <class Signature, class Last, class... Arguments>
inline constexpr bool suit = false;
template <class... Parameters, class Last, class... Arguments>
inline constexpr bool suit<void(Parameters...), Last, Arguments...> =
    std::is_invocable_v<Taking<Parameters...>, Arguments...> ||
    std::is_invocable_v<Taking<Parameters..., Last>, Arguments...>;

/// Reports arguments that are not the `Expected` arrays.
template <class Net, class... Expected, class... Given>
constexpr void refuse_arguments(Inputs<Expected...>, Inputs<Given...>) {
  if constexpr (!is_sound<Net>) {
    return;
  } else if constexpr (sizeof...(Expected) == 1 && sizeof...(Given) == 1) {
    static_cast<void>(&fault::wrong_sample<Expected..., Given...>);
  } else {
    static_cast<void>(&fault::wrong_inputs<Inputs<Expected...>, Inputs<Given...>>);
  }
}

/// The single-sample calls of `Self`, which gives `tensors()`. Each takes the network's inputs in
/// order, and a `Workspace` may follow.
template <class Self, class Net, class T, class Backend, class = InputNumbers<Net>,
          class = OutputNumbers<Net>>
class SingleSample;

template <class Self, class Net, class T, class Backend, std::size_t... K, std::size_t... J>
class SingleSample<Self, Net, T, Backend, std::index_sequence<K...>, std::index_sequence<J...>> {
 public:
  /// Whether these are the arguments of a call on spans, as xtensors too can be.
  template <class... Arguments>
  static constexpr bool are_spans =
      suit<void(Each<std::span<const T>, K>..., Each<std::span<T>, J>...), Workspace<Net, T>&,
           Arguments...>;

  /// One sample as a std::array, flattened in row-major order. Several are a std::tuple of those.
  using Sample = typename Bundle<(sizeof...(K) > 1), InputArray<Net, T, K>...>::type;
  using Prediction = Returned<Net, OutputArray<Net, T, J>...>;

  constexpr Prediction operator()(const InputArray<Net, T, K>&... x) const
      noexcept(on_host<Backend>) {
    if constexpr (!on_host<Backend>) {
      Prediction y{};
      predict_each({{x...}, {output_in<Net, J>(y)...}});
      return y;
    } else if constexpr (fits_stack<Net, T>()) {
      return predict(x...);
    } else {
      return {};
    }
  }

  constexpr Prediction operator()(const InputArray<Net, T, K>&... x,
                                  [[maybe_unused]] Workspace<Net, T>& workspace) const
      noexcept(on_host<Backend>) {
    if constexpr (on_host<Backend>)
      return predict(x..., workspace);
    else
      return (*this)(x...);
  }

  /// Any number of samples, one after another, into as many predictions: a span for each input, and
  /// then one for each output, which must overlap no other.
  constexpr void operator()(Each<std::span<const T>, K>... x, Each<std::span<T>, J>... y) const
      noexcept(on_host<Backend>) {
    if constexpr (!on_host<Backend>) {
      predict_each({{x...}, {y...}});
    } else if constexpr (fits_stack<Net, T>()) {
      predict_each({{x...}, {y...}});
    }
  }

  constexpr void operator()(Each<std::span<const T>, K>... x, Each<std::span<T>, J>... y,
                            Workspace<Net, T>& workspace) const noexcept(on_host<Backend>) {
    predict_each({{x...}, {y...}}, workspace);
  }

  /// Any other call on arrays or spans is one short error.
  template <class First, class... Rest>
    requires(is_array_or_span<std::remove_cvref_t<First>> && !are_spans<First, Rest...> &&
             !suit<void(const InputArray<Net, T, K>&...), Workspace<Net, T>&, First, Rest...>)
  constexpr Prediction operator()(First&&, Rest&&...) const noexcept {
    refuse_arguments<Net>(Inputs<InputArray<Net, T, K>...>{},
                          Inputs<std::remove_cvref_t<First>, std::remove_cvref_t<Rest>...>{});
    return {};
  }

 private:
  TAUTNN_INLINE constexpr auto weights() const { return static_cast<const Self&>(*this).tensors(); }

  TAUTNN_INLINE constexpr bool is_ready() const {
#ifdef __CUDA_ARCH__
    // nvcc would drop the host's calls below without a word.
    if constexpr (!on_host<Backend> || !std::is_trivially_copyable_v<Self>) {
      call_misuse_handler(misuse("%s cannot be called; pass device_view(model)", "a Model"));
      return false;
    }
#endif
    return check_ready<Net, Backend>(weights(), call_misuse_handler);
  }

  template <class... Given>
  TAUTNN_INLINE constexpr Prediction predict(const InputArray<Net, T, K>&... x,
                                             Given&... workspace) const {
    Prediction y;
    SampleAddresses<Net, T> sample{{x.data()...}, {output_in<Net, J>(y).data()...}};
    if (is_ready() && sample.has_sound_indices(1)) [[likely]] {
      infer<Net>(weights(), sample, workspace...);
    } else {
      y = {};
    }
    return y;
  }

  template <class... Given>
  constexpr void predict_each(const CallersSpans<Net, T>& spans,
                              [[maybe_unused]] Given&... workspace) const {
    const std::size_t rows = spans.count_samples();
    if (rows == 0 || !is_ready()) return;
    const SampleAddresses<Net, T> first = spans.addresses();
    if constexpr (on_host<Backend>) {
      std::size_t row = 0;
      using Blocks = SampleBlocks<Net, T>;
      if constexpr (Blocks::pay) {
        if (rows >= Blocks::fewest)
          row = Blocks::run(weights(), first, rows, InputNumbers<Net>{}, OutputNumbers<Net>{});
      }
      for (; row < rows; ++row) infer<Net>(weights(), first.of_sample(row), workspace...);
    } else {
      Batches<Backend>::template predict_samples<Net>(weights(), first, rows, InputNumbers<Net>{});
    }
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
