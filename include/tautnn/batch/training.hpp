// The calls of Trainer and the losses that take or return xtensors. Core declares this template and
// forwards to it.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tautnn/batch/batches.hpp"
#include "tautnn/batch/prediction.hpp"
#include "tautnn/train/loss.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// All that a back end with host memory needs. Any other replaces the calls that move a batch.
template <class Backend>
struct HostTrainingBatches {
  using Engine = BatchEngine<Backend>;

  template <bool Trains, class Run, class E>
  static TAUTNN_INLINE auto forward(Run& run, const E& x, bool carry_state) {
    using T = typename Run::T;
    using In = InputShape<typename Run::Net>;
    using Out = OutputShape<typename Run::Net>;
    const BatchSize size = measure_batch(In{}, x.shape());
    run.report = throw_misuse;
    const auto ticket = run.template forward<Engine, Trains>(size, carry_state, [&](T* to) {
      copy_elements(x, size.samples<In>() * In::size, to);
      return check_indices<typename Run::Net>(to, size.samples<In>() * In::size, throw_misuse);
    });
    return prediction_of(ticket, batch_shape(size, Out{}));
  }

  template <class Criterion, class Out, class E, class T>
  static void write_targets(BatchSize size, Out, const E& targets, T* to) {
    check_targets<Criterion>(batch_shape(size, Out{}), targets);
    copy_elements(targets,
                  size.samples<Out>() * Out::rows * target_columns<Criterion>(Out::columns), to);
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
    check_targets<Criterion>(shape, targets);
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

  template <class Run>
  static decltype(auto) gradient(Run& run, std::string_view key) {
    using Net = typename Run::Net;
    run.report = throw_misuse;
    return Batches<Backend>::template get<Net, typename Run::T>(key, [&](std::size_t index) {
      if (layout<Net>.tensors[index].state.role != Role::parameter ||
          Run::tuned.offsets[index] == none) {
        fail("\"", key, "\" has no gradient: it is a buffer, frozen, or never used");
      }
      run.expect_gradients("grad()");
      return run.memory.fixed() + Run::tuned.offsets[index];
    });
  }

 protected:
  template <class Criterion, class Sizes, class E>
  static void check_targets(const Sizes& predictions, const E& targets) {
    check_target_shape(loss_name<Criterion>, target_domain<Criterion> == Domain::class_indices,
                       predictions, targets.shape());
  }
};

template <class Backend>
struct TrainingBatches : HostTrainingBatches<Backend> {};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
