// Validates on a sequence a piece at a time, so that a trainer's memory does not grow with it.
#pragma once

#include <cstddef>

#include "tautnn/batch/pieces.hpp"
#include "tautnn/support/xtensor.hpp"
#include "tautnn/weights/identity.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A trainer carries the state of causal layers from pass to pass, but not a pooled mean.
template <class Call>
struct CarriesNoState {
  static constexpr bool value = NeedsWholeSequence<Call>::value || !Call::Layer::causal;
};

template <class Net, class Backend>
inline constexpr bool evaluates_in_pieces =
    on_host<Backend> && InputShape<Net>::timed && !any_timed_call<Net, CarriesNoState>();

/// Whether the loss of a sequence with `steps` steps and the targets `y` follows from its pieces'.
template <class Net, class Criterion, class Targets>
bool loss_splits([[maybe_unused]] const Criterion& criterion, [[maybe_unused]] const Targets& y,
                 [[maybe_unused]] std::size_t steps) {
  if constexpr (OutputShape<Net>::timed) {
    // A piece whose targets all have the weight 0 has no mean.
    if constexpr (requires { criterion.weight(0); }) {
      for (std::size_t index = 0; index < OutputShape<Net>::columns; ++index) {
        if (criterion.weight(index) == 0) return false;
      }
    }
    // A user's loss may relate one step to another.
    return is_built_in<Criterion> && y.dimension() > 1 && y.shape()[1] == steps;
  } else {
    return true;
  }
}

/// The steps of `piece`, of a batch of one sequence.
template <class Sequence>
auto steps_in(const Piece& piece, const Sequence& sequence) {
  auto shape = sequence.shape();
  const std::size_t width = sequence.size() / shape[1];
  shape[1] = piece.size.steps;
  return tensor_view(sequence.data() + piece.earlier_steps * width, shape);
}

/// Evaluates the one sequence in `x`, and calls `score(predictions, targets, goes_on)` for each
/// piece that has targets. `goes_on` is true if an earlier piece had some too.
template <class Net, class TrainerType, class Inputs, class Targets, class Score>
void evaluate_in_pieces(TrainerType& trainer, const Inputs& x, const Targets& y,
                        std::size_t most_steps, const Score& score) {
  const std::size_t steps = x.shape()[1];
  const Pieces<Net> pieces{{1, steps}, most_steps};
  for (Piece piece = pieces.first(); piece.size.rows > 0; piece = pieces.after(piece)) {
    const bool goes_on = piece.earlier_steps > 0;
    const auto prediction = trainer.evaluate(steps_in(piece, x), {.carry_state = goes_on});
    if constexpr (OutputShape<Net>::timed) {
      score(prediction, steps_in(piece, y), goes_on);
    } else if (piece.earlier_steps + piece.size.steps == steps) {
      score(prediction, y, false);
    }
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
