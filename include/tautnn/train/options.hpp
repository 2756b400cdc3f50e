// What a Trainer and its passes can be asked for.
#pragma once

#include <cstddef>

namespace tautnn {

/// Options of `Trainer::forward` and `Trainer::evaluate`.
struct PassOptions {
  /// For a time series: goes on from the state that the last pass left, instead of from zero.
  /// Gradients stop there, which truncates backpropagation through time.
  bool carry_state = false;
};

/// Makes a Trainer compute the gradients of these inputs too, numbered from 0:
///
///     Trainer trainer{model, Adam{}, RequiresGrad<0>{}};
///     mse_loss(trainer.forward(x), y).backward();
///     Tensor<> saliency = trainer.input_grad<0>();
template <std::size_t... Positions>
struct RequiresGrad {};

/// Room in a TrainerMemory for a loss with a `forward()` that would take too much of the stack.
template <std::size_t Bytes>
struct LossScratch {};

namespace detail {

/// A bit for each input whose gradient this option asks for.
template <class Option>
inline constexpr std::size_t required_gradients = 0;

template <std::size_t... Positions>
inline constexpr std::size_t required_gradients<RequiresGrad<Positions...>> =
    ((std::size_t{1} << Positions) | ... | std::size_t{0});

template <class Option>
inline constexpr std::size_t loss_scratch_bytes = 0;

template <std::size_t Bytes>
inline constexpr std::size_t loss_scratch_bytes<LossScratch<Bytes>> = Bytes;

}  // namespace detail
}  // namespace tautnn
