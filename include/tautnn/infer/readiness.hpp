// Whether a block of weights is fit to be run, or to be given to a model.
#pragma once

#include <cstddef>

#include "tautnn/infer/frame.hpp"
#include "tautnn/math/lanes.hpp"
#include "tautnn/support/misuse.hpp"
#include "tautnn/weights/layout.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// False for the weights of a model or trainer that was moved from.
template <class Weights>
TAUTNN_INLINE constexpr bool is_present([[maybe_unused]] const Weights& weights) {
#ifndef __CUDA_ARCH__  // A kernel gets a View, which is never moved from.
  if constexpr (requires { weights.block; })
    return TAUTNN_IS_CONSTANT_EVALUATED() || weights.block != nullptr;
#endif
  return true;
}

/// The same, which it reports.
template <class Weights>
TAUTNN_INLINE constexpr bool check_present(const Weights& weights, auto report) {
  if (is_present(weights)) return true;
  report(misuse("%s was moved from, and has no weights", "the model or trainer"));
  return false;
}

/// One key on its own, so that firmware does not store the others.
template <class Net, std::size_t Member>
inline constexpr Text key_of_layer = layer_keys<Net>[Member];

template <class Net>
inline constexpr bool has_unfitted = [] {
  for (const StoredTensor& tensor : layout<Net>.tensors) {
    if (tensor.state.init.kind == Init::Kind::unfitted) return true;
  }
  return false;
}();

/// Whether the weights are there, and each tensor that starts unfitted has since been set. Reports
/// the first that has not.
template <class Net, class Backend, class Weights>
TAUTNN_INLINE constexpr bool check_ready(const Weights& weights, MisuseHandler report) {
  bool ready = check_present(weights, report);
  unroll<has_unfitted<Net> ? tensor_count<Net> : 0>([&](auto i) TAUTNN_LAMBDA {
    if constexpr (layout<Net>.tensors[i].state.init.kind == Init::Kind::unfitted) {
      const auto is_set = [](const auto* host) TAUTNN_LAMBDA { return math::is_finite(*host); };
      if (!ready || Backend::read(weights.template at<i>(), 1, is_set)) return;
      ready = false;
#ifdef __CUDA_ARCH__  // A device cannot read the host's constants.
      const char* const key = "?";
#else
      const char* const key = key_of_layer<Net, layout<Net>.tensors[i].member>.characters;
#endif
      report(misuse(
          "scaling layer \"%s\" is not fitted; call fit_scalers(model, training_data) first", key));
    }
  });
  return ready;
}

/// Whether the tensor with this `index` may hold the `count` values at `values`. Reports if not.
template <class Net, class T>
bool check_values(std::size_t index, const T* values, std::size_t count, auto report) {
  const State& state = layout<Net>.tensors[index].state;
  if (state.role != Role::counter && !state.never_negative && math::all_finite(values, count))
    return true;
  constexpr auto counter_limit = static_cast<T>(counter_base * counter_base);
  for (std::size_t i = 0; i < count; ++i) {
    const char* problem = nullptr;
    if (!math::is_finite(values[i])) {
      problem = "\"%s\": element %.0f is %g, but must be finite; nothing was changed";
    } else if (state.role == Role::counter && (values[i] < 0 || values[i] >= counter_limit)) {
      problem = "\"%s\": element %.0f is %g, but must be a count; nothing was changed";
    } else if (state.never_negative && values[i] < 0) {
      problem = "\"%s\": element %.0f is %g, but cannot be negative; nothing was changed";
    }
    if (problem == nullptr) continue;
    report(misuse(problem, tensor_keys<Net>[index].characters, i, values[i]));
    return false;
  }
  return true;
}

/// The same for a whole block on the host, whose scalers may still be unfitted.
template <class Net, class T>
bool check_block(const T* block, MisuseHandler report) {
  std::size_t index = 0;
  for (const auto& [state, member, offset] : layout<Net>.tensors) {
    const bool unset = state.role == Role::derived ||
                       (state.init.kind == Init::Kind::unfitted && !math::is_finite(block[offset]));
    if (!unset && !check_values<Net>(index, block + offset, state.size(), report)) return false;
    ++index;
  }
  return true;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
