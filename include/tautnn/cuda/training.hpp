// The calls that move a training batch and its targets to the device. Arguments are checked on the
// host, where that needs no waiting.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/batch/training.hpp"
#include "tautnn/cuda/batches.hpp"
#include "tautnn/cuda/run.hpp"
#include "tautnn/ops/activations.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

template <class Net>
constexpr bool ends_in_sigmoid() {
  if constexpr (is_sound<Net>)
    return std::is_same_v<typename CallAt<Net, plan<Net>.output - 1>::Layer, Sigmoid>;
  return false;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device

namespace tautnn::detail::inline TAUTNN_TARGET {

template <>
struct TrainingBatches<Cuda> : HostTrainingBatches<Cuda> {
  template <bool Trains, class Run, class E>
  static auto forward(Run& run, const E& x, bool carry_state) {
    using T = typename Run::T;
    using Net = typename Run::Net;
    using Out = OutputShape<Net>;
    const BatchSize size = measure_batch(InputShape<Net>{}, x.shape());
    run.report = throw_misuse;
    auto ticket = run.template forward<Engine, Trains>(size, carry_state, [&](auto to) {
      device::InputWriter<Net, T, E>{x}.write(0, size.rows * size.steps * InputShape<Net>::size,
                                              to);
      return true;
    });
    return prediction_of(ticket, batch_shape(size, Out{}));
  }

  /// Copies the run's `target_count` targets into it, and checks them and the predictions.
  template <class Run, class Criterion, class Targets>
  static bool accept_targets(Run& run, const Criterion& criterion, const Targets& targets) {
    using Out = typename Run::Layout::Output;
    constexpr bool checked = target_domain<Criterion> != Domain::numbers;
    const std::size_t size = run.target_count;
    auto& host = run.device.targets;
    const auto to = run.at(Run::Layout::target);
    host.resize(device::Resident<Targets> && !checked ? 0 : size);
    if constexpr (Batch<Targets>) check_targets<Criterion>(batch_shape(run.size(), Out{}), targets);

    if constexpr (device::Resident<Targets>) {
      if (targets.on_host.samples == nullptr)
        fail(loss_name<Criterion>, ": the targets are a DeviceLoader's x, but must be its y");
      Cpu::write(host.data(), host.size(), targets.on_host);
      targets.gather(0, size, to);
    } else {
      if constexpr (Batch<Targets>)
        copy_elements(targets, size, host.data());
      else
        Cpu::write(host.data(), size, flattened(targets));
      Cuda::copy_from_host(host.data(), size, to);
    }
    run.device.bad_target = find_non_finite<Cpu>(host.data(), host.size()) != none;

    constexpr bool in_doubt = prediction_domain<Criterion> == Domain::probabilities &&
                              !device::ends_in_sigmoid<typename Run::Net>();
    return check_loss_arguments<in_doubt>(criterion, in_doubt ? run.outputs_on_host() : nullptr,
                                          host.data(), run.output_samples() * Out::rows,
                                          Out::columns, run.report);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
