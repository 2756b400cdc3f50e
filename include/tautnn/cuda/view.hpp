// Networks that run a whole sample on each device thread.
#pragma once

#include <cstddef>

#include "tautnn/batch/expressions.hpp"
#include "tautnn/batch/pieces.hpp"
#include "tautnn/engines/cuda/backend.hpp"
#include "tautnn/engines/cuda/one_thread.hpp"
#include "tautnn/infer/view.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// Whether a batch's inference is better so than layer by layer. A user's layer need not run on the
/// device at all, so it rules that out.
template <class Net, class T>
constexpr bool suits_one_thread() {
  // A thread has 255 registers.
  constexpr std::size_t most_bytes = 192 * sizeof(float);
  bool suits = is_sound<Net> && !InputShape<Net>::timed &&
               multiply_adds<Net> <= device_thread::most_unrolled &&
               scratch_bytes<Net, T> + outer_elements<Net> * sizeof(T) <= most_bytes;
  unroll<is_sound<Net> ? plan<Net>.size : 0>([&](auto i) {
    if constexpr (plan<Net>.steps[i].kind == Kind::op)
      suits = suits && IsBuiltIn<typename CallAt<Net, i>::Layer>;
  });
  return suits;
}

template <class Net, class T>
struct PredictSample {
  WholeWeights<Net, const T*> weights;
  SampleAddresses<Net, T> first;

  __device__ void operator()(std::size_t i) const {
    run_sample<Net, device_thread::OneThread>(weights, first.of_sample(i));
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device

namespace tautnn::inline TAUTNN_TARGET {

/// The model as a `View` for your own kernels, which the host must not call. It shows later changes
/// to the weights too. This waits for the model's work so far, and throws if that has failed.
template <class Net, class T>
View<Net, T> device_view(const View<Net, T, Cuda>& model) {
  detail::check_ready<Net, Cuda>(model.tensors(), detail::throw_misuse);
  const T* const weights = model.data().get();
  detail::device::DeferredErrors::all().check(weights);
  detail::device::wait();
  return View<Net, T>{std::span<const T>{weights, weight_count<Net>}};
}

template <detail::TemporaryOwner Owner>
void device_view(Owner&&) = delete;  // A View of a temporary would dangle. Keep the Model.

}  // namespace tautnn::inline TAUTNN_TARGET
