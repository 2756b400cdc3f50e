// The loss of predictions that no Trainer made.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/train/arguments.hpp"
#include "tautnn/train/criterion.hpp"
#include "tautnn/train/loss_plan.hpp"
#include "tautnn/train/loss_values.hpp"
#include "tautnn/train/memory.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The elements of scratch that `plain_loss` needs.
constexpr std::size_t plain_loss_scratch(std::size_t rows, std::size_t columns) {
  return loss_columns * rows + loss_rows * columns + 2;
}

/// The loss of predictions in host memory, whose width only run time knows.
template <class Criterion, class T>
T plain_loss(const Criterion& criterion, const T* predictions, const T* targets, std::size_t rows,
             std::size_t columns, T* scratch, MisuseHandler report) {
  if (!check_loss_arguments(criterion, predictions, targets, rows, columns, report))
    return Loss<T>{}.item();
  T* const per_row = scratch + 2;
  const LossPass<kernels::Engine<false>, Cpu, T*, std::size_t, std::size_t> pass{
      {}, rows, columns, per_row, rows, per_row + loss_columns * rows, scratch + 1};
  evaluate_criterion(criterion, pass, ops::matrix(predictions, rows, columns),
                     ops::matrix(targets, rows, target_columns<Criterion>(columns)),
                     ops::matrix(scratch, Index<1>{}, Index<1>{}), ops::Discard{});
  return *scratch;
}

/// One sample's prediction, against its targets or its class index.
template <class Criterion, class T, std::size_t N, class Targets>
Loss<T> loss_of_sample(const Criterion& criterion, const std::array<T, N>& prediction,
                       const Targets& targets) noexcept {
  constexpr std::size_t width = target_columns<Criterion>(N);
  static_assert(fixed_count<Targets> == width,
                "tautnn: the targets do not match the prediction's size");
  T converted[width], scratch[plain_loss_scratch(1, N)];
  Cpu::write(&converted[0], width, flattened(targets));
  return Loss<T>{plain_loss(criterion, prediction.data(), &converted[0], 1, N, &scratch[0],
                            call_misuse_handler)};
}

/// A loss with a forward() on the host, where no argument is a Trainer's. `First` is the shape of
/// the first, unless the loss declares them all.
template <class Criterion, class T, class First, class Positions>
class PlainTracedLoss;

template <class Criterion, class T, class First, std::size_t... I>
class PlainTracedLoss<Criterion, T, First, std::index_sequence<I...>> {
  using Given = Inputs<ArgumentShape<Criterion, First, I != 0>...>;
  using Plan = LossPlan<Criterion, LossArguments<Criterion, Given, 0>>;
  using Runner = LossRunner<Plan, Cpu, T, 0, 0>;

 public:
  static constexpr bool is_callable = check_plan<Criterion, Plan, Given, 0>();
  using Prediction = InputShape<Plan>;

  static constexpr std::size_t scratch_size(BatchSize size) {
    return Runner::scratch_size(size.rows, size.rows * size.steps);
  }

  template <class... Xs>
  static T call(const Criterion& criterion, BatchSize size, T* scratch, MisuseHandler report,
                const Xs&... xs) {
    T loss = math::not_a_number<T>;
    if constexpr (is_callable) {
      if (!(check_argument<InputShape<Plan, I>>(xs, size, loss_name<Criterion>, false, report) &&
            ...) ||
          !check_options(criterion, Prediction::columns, report)) {
        return loss;
      }
      Runner runner{size, size.rows * size.steps, scratch};
      (copy_on_host(xs, runner.template size_of<I>(), runner.template room_for<I>()), ...);
      runner.template run<Cpu::Engine>(criterion, &loss);
    }
    return loss;
  }
};

/// The same on the stack, for an array: one sample, or as many as it holds of the declared shape.
template <class Criterion, class T, std::size_t N, class... Rest>
Loss<T> traced_loss_of_array(const Criterion& criterion, const std::array<T, N>& first,
                             const Rest&... rest) noexcept {
  using Traced = PlainTracedLoss<Criterion, T, Shape<N>, std::index_sequence_for<T, Rest...>>;
  using S = typename Traced::Prediction;
  static_assert(N % S::size == 0,
                "tautnn: the prediction does not have the size that the loss declares");
  constexpr BatchSize size = S::timed ? BatchSize{1, N / S::size} : BatchSize{N / S::size};
  T scratch[Traced::scratch_size(size)];
  return Loss<T>{Traced::call(criterion, size, &scratch[0], call_misuse_handler, first, rest...)};
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
