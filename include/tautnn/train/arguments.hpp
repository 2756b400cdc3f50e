// Takes what a user gives beside a prediction, a target or a gradient, into a trainer's memory.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/support/flattened.hpp"
#include "tautnn/train/checked_step.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The PassOutput behind a trainer's prediction, or behind a view of one.
template <class X>
  requires requires(const X& x) {
    x.handle;
    X::output;
  }
TAUTNN_INLINE const X& pass_output_of(const X& x) {
  return x;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the call.
}

template <class X>
  requires requires(const X& x) { x.storage().handle; }
TAUTNN_INLINE const auto& pass_output_of(const X& x) {
  return x.storage();
}

/// Whether `x` is a trainer's prediction, or a view of one, that a later pass has overwritten.
template <class X>
TAUTNN_INLINE bool is_overwritten([[maybe_unused]] const X& x) {
  if constexpr (requires { pass_output_of(x); })
    return !pass_output_of(x).has_copy && !pass_output_of(x).handle.is_current();
  else
    return false;
}

/// Whether `x` is readable, and a batch of `size` for shape `S`: with a class index in place of
/// each row, if `class_indices`. Reports if not.
template <class S, bool IsGradient = false, class X>
TAUTNN_INLINE bool check_argument(const X& x, [[maybe_unused]] BatchSize size, const char* call,
                                  bool class_indices, MisuseHandler report) {
  if (is_overwritten(x)) {
    report(
        misuse("%s: the target is a prediction that a later pass has overwritten; copy it, or "
               "take it from model(x)",
               call));
    return false;
  }
  if constexpr (Batch<X>) {
    using Hosted = std::conditional_t<true, Cpu, X>;
    TrainingBatches<Hosted>::check_shape(S{}, size, x, call, class_indices,
                                         IsGradient ? "gradients" : "targets");
  } else {
    const std::size_t rows = size.samples<S>(), width = class_indices ? S::rows : S::size;
    if (const std::size_t given = flattened(x).size; given != rows * width) {
      report(misuse(IsGradient ? "%s expects [%.0f, %.0f] gradients, but got %.0f values"
                               : "%s expects [%.0f, %.0f] targets, but got %.0f values",
                    call, rows, width, given));
      return false;
    }
  }
  return true;
}

/// Copies the `count` numbers of an xtensor, a span or an array to host memory.
template <class X, class T>
TAUTNN_INLINE void copy_on_host(const X& x, std::size_t count, T* to) {
  if constexpr (Batch<X>)
    TrainingBatches<std::conditional_t<true, Cpu, X>>::copy(x, count, to);
  else
    Cpu::write(to, count, flattened(x));
}

/// Copies them to the trainer's memory. Returns them on the host, where they can be checked without
/// waiting for a device; if they are on that already, only where they are `Checked`.
template <bool Checked, class Step, class X, class Pointer>
TAUTNN_INLINE const typename Step::T* write_argument([[maybe_unused]] Step& step, const X& x,
                                                     std::size_t count, Pointer to,
                                                     [[maybe_unused]] const char* call) {
  if constexpr (on_host<typename Step::Backend>) {
    copy_on_host(x, count, to);
    return to;
  } else {
    return TrainingBatches<typename Step::Backend>::template upload<Checked>(step.device, x, count,
                                                                             to, call);
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
