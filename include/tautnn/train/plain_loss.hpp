// The loss of predictions that no Trainer made.
#pragma once

#include <array>
#include <cstddef>

#include "tautnn/support/flattened.hpp"
#include "tautnn/train/criterion.hpp"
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

}  // namespace tautnn::detail::inline TAUTNN_TARGET
