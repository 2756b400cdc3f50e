// Inference takes a batch through all layers a piece at a time, so that its working memory stays
// in cache and does not grow with the batch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "tautnn/infer/sample_blocks.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Whether `Test` holds for any layer's call on a time series.
template <class Net, template <class> class Test>
constexpr bool any_timed_call() {
  bool found = false;
  unroll<InputShape<Net>::timed && is_sound<Net> ? plan<Net>.size : 0>([&](auto i) {
    found = found || (plan<Net>.steps[i].reads_time && Test<CallAt<Net, i>>::value);
  });
  return found;
}

/// Whether a layer might give another result for a sequence in pieces, with its state carried on. A
/// user's layer may read earlier steps straight from its input, unless it declares otherwise.
template <class Call>
struct NeedsWholeSequence {
  using L = typename Call::Layer;
  static constexpr bool declares_enough =
      IsMap<L> || L::rowwise || Call::Carried::template per_sample<1> > 0;
  static constexpr bool value = IsBuiltIn<L> ? !L::causal && !requires {
    L::works_in_pieces;
  } : !(L::causal && Call::Output::timed && declares_enough);
};

/// Some whole samples or sequences of a batch, or some steps of one sequence.
struct Piece {
  BatchSize size;
  std::size_t earlier_steps;
  /// The batch's samples or sequences before it, and all the steps before it.
  std::size_t earlier_rows, earlier_samples;

  /// Where it starts among the elements of an input or output of shape `S`, and how many it has.
  template <class S>
  std::size_t first() const {
    return (S::timed ? earlier_samples : earlier_rows) * S::size;
  }
  template <class S>
  std::size_t elements() const {
    return size.samples<S>() * S::size;
  }
};

/// The elements in one sample of all inputs and outputs.
template <class Net>
inline constexpr std::size_t outer_elements = [] {
  std::size_t sum = 0;
  unroll<input_count<Net>>([&](auto k) { sum += InputShape<Net, k>::size; });
  unroll<output_count<Net>>([&](auto j) { sum += OutputShape<Net, j>::size; });
  return sum;
}();

/// Cuts a batch into pieces of at most `most_samples` samples or steps, as far as `Net` allows.
template <class Net>
class Pieces {
  using In = InputShape<Net>;

 public:
  Pieces(BatchSize batch, std::size_t most_samples, std::size_t most_rows = none)
      : batch_(batch),
        largest_{
            std::clamp<std::size_t>(most_samples / batch.steps, 1, std::min(batch.rows, most_rows)),
            any_timed_call<Net, NeedsWholeSequence>()
                ? batch.steps
                : std::clamp<std::size_t>(most_samples, 1, batch.steps)} {}

  /// The samples that each value needs room for.
  std::size_t pitch() const {
    return round_up(largest_.samples<In>(), takes_rows<Net> ? line_elements : 1);
  }

  /// The elements of scratch memory, and after them those of the carried state.
  std::size_t scratch_size() const {
    constexpr Extent scratch = schedule<Net, Inference>.scratch;
    return pitch() * scratch.per_sample + scratch.per_batch;
  }
  std::size_t state_size() const { return largest_.rows * schedule<Net, Inference>.carried; }

  /// The pieces come in the order of the batch's elements. That after the last has no rows.
  Piece first() const { return starting_at(0, 0); }
  Piece after(const Piece& piece) const {
    const std::size_t step = piece.earlier_steps + piece.size.steps;
    return step < batch_.steps ? starting_at(piece.earlier_rows, step)
                               : starting_at(piece.earlier_rows + piece.size.rows, 0);
  }

  /// Runs one piece, in `scratch_size() + state_size()` elements at `scratch`.
  template <class Engine, class Backend, class Weights, class Input, class Pointer,
            std::size_t... K, std::size_t... J>
  void run(const Piece& piece, const Weights& weights, const Input* inputs, const Pointer* outputs,
           Pointer scratch, std::index_sequence<K...>, std::index_sequence<J...>) const {
    const Pointer state = scratch + scratch_size();
    if constexpr (constexpr std::size_t carried = schedule<Net, Inference>.carried; carried > 0) {
      if (piece.earlier_steps == 0)
        ops::Primitives<Engine>{}.assign(ops::matrix(state, piece.size.rows, Index<carried>{}), 0);
    }
    run_forward<Net, Inference, Engine>(
        Frame<Net, Backend, typename ops::Pointee<Pointer>::type, std::size_t, Weights>{
            .rows = piece.size.rows,
            .pitch = pitch(),
            .weights = weights,
            .inputs = {inputs[K]...},
            .outputs = {outputs[J]...},
            .scratch = scratch,
            .steps = piece.size.steps,
            .state = state,
            .position = piece.earlier_steps,
            .piece = piece.earlier_steps / largest_.steps});
  }

 private:
  Piece starting_at(std::size_t row, std::size_t step) const {
    return {
        {std::min(largest_.rows, batch_.rows - row), std::min(largest_.steps, batch_.steps - step)},
        step,
        row,
        row * batch_.steps + step};
  }

  BatchSize batch_, largest_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
