// Inference on std::arrays and spans: const, thread-safe, and free of heap use and exceptions.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tautnn/engines/cpu.hpp"
#include "tautnn/infer/constants.hpp"
#include "tautnn/infer/execute.hpp"
#include "tautnn/infer/indices.hpp"
#include "tautnn/infer/readiness.hpp"
#include "tautnn/support/misuse.hpp"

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
TAUTNN_INLINE constexpr void run_sample(Weights weights, const T* input, T* output,
                                        Workspace<Net, T>& workspace) {
  if constexpr (InputShape<Net>::timed) {
    static_cast<void>(&fault::needs_stream<Net>);
  } else {
    run_forward<Net, Inference, Engine>(Frame<Net, Cpu, T, Index<1>, Weights>{
        {}, {}, weights, {input}, {output}, &workspace.values[0]});
  }
}

template <class Net, class Engine, class T, class Weights>
TAUTNN_INLINE constexpr void run_sample(Weights weights, const T* input, T* output) {
  Workspace<Net, T> workspace;
  run_sample<Net, Engine>(weights, input, output, workspace);
}

/// One flat function for the whole network, so that small layers pass values in registers. Without
/// a `workspace` it has its own, whose stores the compiler can then drop.
template <class Net, class T, class Weights, class... Given>
TAUTNN_FLATTEN void infer_at_run_time(Weights weights, const T* input, T* output,
                                      Given&... workspace) noexcept {
  run_sample<Net, kernels::Engine<>>(weights, input, output, workspace...);
}

template <class Net, class T, class Weights, class... Given>
TAUTNN_INLINE constexpr void infer(Weights weights, const T* input, T* output,
                                   Given&... workspace) noexcept {
  if (TAUTNN_IS_CONSTANT_EVALUATED()) {
    run_sample<Net, kernels::Engine<false>>(weights, input, output, workspace...);
  } else {
    infer_at_run_time<Net>(weights, input, output, workspace...);
  }
}

/// Whether one sample's scratch memory may go on the stack. A compile error if not.
template <class Net, class T>
constexpr bool fits_stack() {
  constexpr std::size_t bytes = scratch_bytes<Net, T>;
  if constexpr (bytes > max_stack_scratch_bytes) static_cast<void>(&fault::needs_workspace<bytes>);
  return bytes <= max_stack_scratch_bytes;
}

/// The number of samples in `x`, if they are sound and `y` fits their outputs. Otherwise reports,
/// and gives 0.
template <class Net, class T>
std::size_t count_samples(std::span<const T> x, std::span<T> y) noexcept {
  constexpr std::size_t inputs = InputShape<Net>::size, outputs = OutputShape<Net>::size;
  const std::size_t rows = x.size() / inputs;
  if (rows > 0 && x.size() == rows * inputs && y.size() == rows * outputs) {
    return check_indices<Net>(x.data(), x.size(), call_misuse_handler) ? rows : 0;
  }
  call_misuse_handler(misuse(
      "%s expects spans of [rows, %.0f] and [rows, %.0f] values, but they hold %.0f and %.0f",
      "the network", inputs, outputs, x.size(), y.size()));
  return 0;
}

/// Whether the spans overlap, which it reports.
template <class T>
bool refuse_overlap(std::span<const T> x, std::span<T> y) noexcept {
  const auto x_at = reinterpret_cast<std::uintptr_t>(x.data()),
             y_at = reinterpret_cast<std::uintptr_t>(y.data());
  const bool overlap = x_at < y_at + y.size_bytes() && y_at < x_at + x.size_bytes();
  if (overlap)
    call_misuse_handler(misuse("%s cannot write its output over its input", "the network"));
  return overlap;
}

/// The single-sample calls of `Self`, which gives `tensors()`.
template <class Self, class Net, class T, class Backend>
class SingleSample {
  static constexpr std::size_t inputs = InputShape<Net>::size, outputs = OutputShape<Net>::size;

 public:
  /// One sample, flattened in row-major order.
  using Sample = std::array<T, inputs>;
  using Prediction = std::array<T, outputs>;

  constexpr Prediction operator()(const Sample& x) const noexcept(on_host<Backend>) {
    if constexpr (!on_host<Backend>) {
      Prediction y{};
      (*this)(std::span<const T>{x}, std::span<T>{y});
      return y;
    } else if constexpr (fits_stack<Net, T>()) {
      return predict(x);
    } else {
      return {};
    }
  }

  constexpr Prediction operator()(const Sample& x, Workspace<Net, T>& workspace) const noexcept {
    return predict(x, workspace);
  }

  /// Any number of samples, one after another, into as many predictions. The spans must not
  /// overlap.
  void operator()(std::span<const T> x, std::span<T> y) const noexcept(on_host<Backend>) {
    if constexpr (!on_host<Backend>) {
      const std::size_t rows = count_samples<Net>(x, y);
      if (rows == 0 || refuse_overlap(x, y) || !is_ready()) return;
      Batches<Backend>::template predict_samples<Net>(weights(), x.data(), rows, y.data());
    } else if constexpr (fits_stack<Net, T>()) {
      predict_each(x, y);
    }
  }

  void operator()(std::span<const T> x, std::span<T> y,
                  Workspace<Net, T>& workspace) const noexcept {
    predict_each(x, y, workspace);
  }

  template <class U, std::size_t N, class... Rest>
    requires(!std::is_same_v<std::array<U, N>, Sample> && sizeof...(Rest) <= 1 &&
             (std::is_same_v<Rest, Workspace<Net, T>> && ...))
  constexpr Prediction operator()(const std::array<U, N>&, Rest&...) const noexcept {
    if constexpr (is_sound<Net>) static_cast<void>(&fault::wrong_sample<Sample, std::array<U, N>>);
    return {};
  }

 private:
  TAUTNN_INLINE constexpr auto weights() const { return static_cast<const Self&>(*this).tensors(); }

  TAUTNN_INLINE constexpr bool is_ready() const {
    return check_ready<Net, Backend>(weights(), call_misuse_handler);
  }

  TAUTNN_INLINE constexpr Prediction predict(const Sample& x, auto&... workspace) const {
    Prediction y;
    if (is_ready() && check_indices<Net>(x.data(), inputs, call_misuse_handler)) [[likely]] {
      infer<Net>(weights(), x.data(), y.data(), workspace...);
    } else {
      y = {};
    }
    return y;
  }

  void predict_each(std::span<const T> x, std::span<T> y, auto&... workspace) const {
    const std::size_t rows = count_samples<Net>(x, y);
    if (rows == 0 || refuse_overlap(x, y) || !is_ready()) return;
    for (std::size_t row = 0; row < rows; ++row) {
      infer<Net>(weights(), &x[row * inputs], &y[row * outputs], workspace...);
    }
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
