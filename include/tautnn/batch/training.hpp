// The calls of Trainer and the losses that take or return xtensors. Core declares this template and
// forwards to it.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/batch/batches.hpp"
#include "tautnn/batch/prediction.hpp"
#include "tautnn/train/loss.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Throws unless the targets have the predictions' shape or, for class indices, that shape without
/// its last axis. A last axis of one element may be left out or added, but nothing is broadcast.
template <class Predictions, class Targets>
TAUTNN_INLINE void check_target_shape(const char* loss, bool class_indices,
                                      const Predictions& predictions, const Targets& targets,
                                      const char* noun) {
  const std::size_t rank = predictions.size();
  const std::size_t last = class_indices ? 1 : static_cast<std::size_t>(predictions[rank - 1]);
  const auto size_at = [&](std::size_t axis) {
    return axis < targets.size() ? static_cast<std::size_t>(targets[axis]) : 1;
  };
  bool matches = targets.size() + 1 >= rank && targets.size() <= rank + 1 &&
                 size_at(rank - 1) == last && size_at(rank) == 1;
  for (std::size_t axis = 0; axis + 1 < rank; ++axis) {
    matches = matches && size_at(axis) == static_cast<std::size_t>(predictions[axis]);
  }
  if (matches) return;
  fail(loss, ": the predictions have shape ", shape_text(predictions), ", but the ", noun,
       " have shape ", shape_text(targets),
       class_indices ? "; expected one class index for each row" : "");
}

/// All that a back end with host memory needs. Any other replaces `write_input`.
template <class Backend>
struct HostTrainingBatches {
  template <bool Trains, class Step, std::size_t... K, class... Es>
  static TAUTNN_INLINE auto forward(Step& step, PassOptions options,
                                    std::index_sequence<K...> positions, const Es&... xs) {
    using Net = typename Step::Net;
    using Offsets = typename Step::Offsets;
    const BatchSize size = measure_batches<Net>(positions, xs...);
    step.report = throw_misuse;
    const auto handle =
        step.template forward<BatchEngine<Backend>, Trains>(size, options.carry_state, [&] {
          (TrainingBatches<Backend>::template write_input<Net, K>(
               step.device, xs, size.samples<InputShape<Net, K>>() * InputShape<Net, K>::size,
               step.state.at(Offsets::template input<K>)),
           ...);
          return true;
        });
    return predictions_of<Net>([&](auto k) TAUTNN_LAMBDA { return prediction_of<k>(handle); });
  }

  template <class Step, class Optimizer>
  static void update(Step& step, const Optimizer& optimizer) {
    step.step(optimizer, ops::Primitives<BatchEngine<Backend>>{});
  }

  template <class Net, std::size_t K, class E, class T>
  static TAUTNN_INLINE void write_input(auto& /*device*/, const E& x, std::size_t count, T* to) {
    copy_elements(x, count, to);
    check_indices<Net, K>(to, count, throw_misuse);
  }

  template <class S, class E>
  static TAUTNN_INLINE void check_shape(S, [[maybe_unused]] BatchSize size, const E& x,
                                        const char* call, [[maybe_unused]] bool class_indices,
                                        const char* noun) {
    if constexpr (S::batched) {
      check_target_shape(call, class_indices, batch_shape(size, S{}), x.shape(), noun);
    } else if (!same_sizes(x.shape(), S::extents)) {
      fail(call, ": expected ", noun, " of shape ", shape_text(S::extents), ", but got ",
           shape_text(x.shape()));
    }
  }

  template <class E, class T>
  static TAUTNN_INLINE void copy(const E& x, std::size_t count, T* to) {
    copy_elements(x, count, to);
  }

  /// The loss of plain predictions. It is summed in double, since they may be a whole data set.
  template <class Criterion, class P, class E>
  static auto loss(const Criterion& criterion, const P& predictions, const E& targets) {
    using T = std::conditional_t<std::is_same_v<typename P::value_type, float>, float, double>;
    const auto& shape = predictions.shape();
    if (shape.size() == 0 || predictions.size() == 0) {
      fail(loss_name<Criterion>, ": expected at least one row of predictions, but they have shape ",
           shape_text(shape), " and the targets have shape ", shape_text(targets.shape()));
    }
    check_target_shape(loss_name<Criterion>, target_domain<Criterion> == Domain::class_indices,
                       shape, targets.shape(), "targets");
    const bool one_column = shape.size() == 1 && target_domain<Criterion> != Domain::class_indices;
    const auto columns = one_column ? 1 : static_cast<std::size_t>(shape[shape.size() - 1]);
    const std::size_t size = predictions.size(), rows = size / columns;
    std::vector<double> memory(2 * size + plain_loss_scratch(rows, columns));
    double* const copied = memory.data();
    copy_elements(predictions, size, copied);
    copy_elements(targets, targets.size(), copied + size);
    return Loss<T>{static_cast<T>(plain_loss(criterion, +copied, copied + size, rows, columns,
                                             copied + 2 * size, throw_misuse))};
  }

  /// The same for a loss with a forward(), which must declare its shapes.
  template <class Criterion, class P, class... Rest>
  static auto traced_loss(const Criterion& criterion, const P& predictions, const Rest&... rest) {
    using T = std::conditional_t<std::is_same_v<typename P::value_type, float>, float, double>;
    if constexpr (DeclaresArguments<Criterion>) {
      using Traced = PlainTracedLoss<Criterion, double, InputShape<Criterion>,
                                     std::index_sequence_for<P, Rest...>>;
      using S = typename Traced::Prediction;
      const auto& shape = predictions.shape();
      const auto extent = [&](std::size_t axis) {
        return axis < shape.size() ? static_cast<std::size_t>(shape[axis]) : 1;
      };
      const BatchSize size{extent(0), S::timed ? extent(1) : 1};
      if (predictions.size() == 0 || !same_sizes(shape, batch_shape(size, S{}))) {
        fail(loss_name<Criterion>, ": expected at least one row of predictions, in shape ",
             shape_text(batch_shape(size, S{})), ", but they have shape ", shape_text(shape));
      }
      std::vector<double> scratch(Traced::scratch_size(size));
      return Loss<T>{static_cast<T>(
          Traced::call(criterion, size, scratch.data(), throw_misuse, predictions, rest...))};
    } else {
      static_cast<void>(&fault::loss_needs_shapes<Criterion>);
      return Loss<T>{};
    }
  }

  template <class Step>
  static decltype(auto) gradient(Step& step, std::string_view key) {
    using Net = typename Step::Net;
    step.report = throw_misuse;
    return Batches<Backend>::template get<Net, typename Step::T>(key, [&](std::size_t index) {
      if (layout<Net>.tensors[index].state.role != Role::parameter ||
          Step::Offsets::trained.offsets[index] == none) {
        fail("\"", key, "\" has no gradient: it is a buffer, frozen, or never used");
      }
      step.expect_gradients("grad()");
      return step.state.memory.fixed() + Step::Offsets::trained.offsets[index];
    });
  }

  template <std::size_t K, class Step>
  static auto input_gradient(Step& step) {
    using In = InputShape<typename Step::Net, K>;
    using T = typename Step::T;
    step.report = throw_misuse;
    step.expect_gradients("input_grad()", true);
    Tensor<T, batch_rank<In>> gradient(batch_shape(step.state.size, In{}));
    Backend::read(step.state.template input_gradient<K>(true).data, gradient.size(),
                  [&](const T* host) { Cpu::copy(host, gradient.size(), gradient.data()); });
    return gradient;
  }
};

template <class Backend>
struct TrainingBatches : HostTrainingBatches<Backend> {};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
