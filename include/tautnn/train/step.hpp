// A training step: its state, and the functions that take it forward, backward and through an
// update. They check nothing, which is left to CheckedStep.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "tautnn/infer/execute.hpp"
#include "tautnn/support/subnormals.hpp"
#include "tautnn/train/memory.hpp"
#include "tautnn/train/optimizers/step_number.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// What layers carry from one pass over some sequences to the next.
template <class Pointer>
struct CarriedState {
  Pointer values{};
  std::size_t sequences = 0, position = 0;
};

template <class Network, class Memory>
struct TrainingState {
  using Net = typename Network::Network;
  using T = typename Network::Element;
  using Backend = typename Network::Device;
  using Pointer = PointerTo<Backend, T>;
  using Offsets = typename Memory::Offsets;
  using Frozen = typename Offsets::Frozen;
  static constexpr bool in_place = OwnsWeights<Network>;
  using Weights =
      std::conditional_t<in_place, OwnedWeights<Net, Backend, T>, SplitWeights<Net, Frozen, T>>;
  static constexpr ops::Primitives<typename Backend::Engine> primitives{};

  Memory memory;
  /// The lease on a Model, which is null once this is moved from; or the weights of a View.
  std::conditional_t<in_place, std::shared_ptr<const Lease<Backend, T>>, Weights> source{};

  // These two decide the dropout masks.
  Seed seed{};
  std::uint64_t training_passes = 0;
  RisingPower powers[Offsets::state_slots > 0 ? Offsets::state_slots : 1] = {};

  /// The latest batch, and the samples that each of its values has room for.
  BatchSize size{};
  std::size_t pitch = 0;
  /// Of evaluation, and of training.
  CarriedState<Pointer> carried[2] = {};
  bool has_gradients = false, has_input_gradients = false;
  PassSeeds<Pointer> seeds{};

  TAUTNN_INLINE auto seed_for(DrawnFor use) { return seeds.draw(seed, training_passes, use); }

  /// A Model's weights are wherever that model has been moved to.
  Weights weights() const {
    if constexpr (in_place)
      return {source ? source->data() : Pointer{}};
    else
      return source;
  }

  /// The same for a state that was not moved from. g++ would warn of writes through the null.
  Weights present_weights() const {
    if constexpr (in_place)
      return {source->data()};
    else
      return source;
  }

  Pointer at(std::size_t offset_per_sample) { return memory.batch() + offset_per_sample * pitch; }

  /// The values of shape `S` at this offset, with a row for each sample.
  template <class S>
  auto samples(std::size_t offset_per_sample) {
    return ops::matrix(at(offset_per_sample), size.template samples<S>(), Index<S::size>{});
  }

  template <std::size_t K>
  auto output_gradient(std::size_t slot) {
    using S = OutputShape<Net, K>;
    return samples<S>(Offsets::template output_gradients<K> + slot * S::size);
  }

  /// Input `K`'s gradient from the latest backward pass, or from all of this forward pass.
  template <std::size_t K>
  auto input_gradient(bool summed) {
    using S = InputShape<Net, K>;
    return samples<S>(Offsets::template input_gradients<K> + (summed ? S::size : 0));
  }

  /// The gradients of all parameters, as one row.
  auto gradients() {
    return ops::matrix(memory.fixed(), Index<1>{}, Index<Offsets::trained.parameter_count>{});
  }

  /// One of two places for the result of a reduction.
  auto number(std::size_t which) {
    return ops::matrix(memory.fixed() + Offsets::numbers + which, Index<1>{}, Index<1>{});
  }
};

/// The losses of one output that a backward pass takes: the slot of each, and its factor.
template <class T, std::size_t Slots>
struct LossTerms {
  std::size_t count = 0;
  std::size_t slots[Slots] = {};
  T factors[Slots] = {};

  TAUTNN_INLINE void add(std::size_t slot, T factor) {
    std::size_t i = 0;
    while (i + 1 < Slots && i < count && slots[i] != slot) ++i;
    if (i == count) slots[count++] = slot;
    factors[i] += factor;
  }
};

/// Calls `body(first tensor, role, offset among the trained tensors, size)` for each stretch of
/// consecutive tensors that training changes.
template <class Offsets, class Body>
void for_each_stretch(const Body& body) {
  unroll<Offsets::trained.stretch_count>([&](auto i) {
    constexpr auto stretch = Offsets::trained.stretches[i];
    constexpr std::size_t offset = Offsets::trained.offsets[stretch.first_tensor];
    body(Index<stretch.first_tensor>{}, std::integral_constant<Role, stretch.role>{}, offset,
         Index<stretch.size>{});
  });
}

/// Points the state at a Model's weights, or copies those of a View that will change.
template <class S, class Network>
void take_weights(S& state, const Network& network) {
  if constexpr (S::in_place) {
    state.source = network.shared_block().for_trainer();
    if (state.source) state.seed = network.seed();
  } else {
    static_assert(on_host<typename S::Backend>, "tautnn: on a GPU, train a Model and not a View");
    state.source = {network.tensors().block, state.memory.fixed() + S::Offsets::copied_weights};
    for_each_stretch<typename S::Offsets>([&](auto first, auto, std::size_t offset, auto size) {
      S::Backend::copy(network.tensors().template at<first>(), size, state.source.trained + offset);
    });
  }
}

template <bool Trains, class S>
TAUTNN_INLINE auto frame_of(S& state) {
  using Offsets = typename S::Offsets;
  Frame<typename S::Net, typename S::Backend, typename S::T, std::size_t, typename S::Weights>
      frame{.rows = state.size.rows,
            .pitch = state.pitch,
            .weights = state.weights(),
            .inputs = {},
            .outputs = {},
            .scratch = state.at(Offsets::scratch),
            .gradients = state.memory.fixed(),
            .seed = state.seed_for(DrawnFor::network),
            .steps = state.size.steps,
            .state = state.carried[Trains].values,
            .position = state.carried[Trains].position};
  unroll<Offsets::In::count>(
      [&](auto k) TAUTNN_LAMBDA { frame.inputs[k] = state.at(Offsets::template input<k>); });
  unroll<Offsets::Out::count>(
      [&](auto k) TAUTNN_LAMBDA { frame.outputs[k] = state.at(Offsets::template output<k>); });
  return frame;
}

/// Makes the next pass of this kind start `sequences` sequences from zero.
template <bool Trains, class S>
void restart_sequences(S& state, std::size_t sequences) {
  const auto values = state.memory.state(Trains, sequences);
  state.carried[Trains] = {values, sequences};
  S::primitives.assign(ops::matrix(values, sequences, Index<S::Offsets::carried>{}), 0);
}

/// Calls `body(kept, staged)` with rows of running statistics. A forward pass changes only the
/// staged ones, so that a bad batch leaves the model as it was.
template <class S, class Body>
void for_each_statistic(S& state, const Body& body) {
  for_each_stretch<typename S::Offsets>(
      [&](auto first, auto role, [[maybe_unused]] std::size_t offset, auto size) {
        if constexpr (role == Role::statistic || role == Role::counter) {
          body(ops::matrix(state.weights().template at<first>(), Index<1>{}, size),
               ops::matrix(state.memory.fixed() + offset, Index<1>{}, size));
        }
      });
}

/// Runs the network on the batch that lies in the inputs' places.
template <class Engine, bool Trains, class S>
void forward_pass(S& state) {
  if constexpr (Trains) {
    // A pass that never went backward leaves no trace, and the model may have changed since.
    if (!state.has_gradients) {
      for_each_statistic(state, [](auto kept, auto staged) { S::primitives.assign(staged, kept); });
    }
    ++state.training_passes;
    run_forward<typename S::Net, typename S::Offsets::Mode, Engine>(frame_of<true>(state));
  } else {
    run_forward<typename S::Net, Inference, Engine>(frame_of<false>(state));
  }
  state.carried[Trains].position += state.size.steps;
  state.has_input_gradients = false;
}

/// Adds up the terms' gradients for output `K` in the first one's slot. Without any it gives zeros.
template <std::size_t K, class S, std::size_t Slots>
TAUTNN_INLINE auto sum_loss_gradients(S& state, const LossTerms<typename S::T, Slots>& terms) {
  if constexpr (S::Offsets::gradient_slots > Slots) {
    if (terms.count == 0) {
      S::primitives.assign(state.template output_gradient<K>(Slots), 0);
      return state.template output_gradient<K>(Slots).data;
    }
  }
  const auto sum = state.template output_gradient<K>(terms.slots[0]);
  if (terms.factors[0] != 1) S::primitives.assign(sum, sum * terms.factors[0]);
  if constexpr (Slots > 1) {
    for (std::size_t i = 1; i < terms.count; ++i) {
      S::primitives.assign(
          sum, sum + state.template output_gradient<K>(terms.slots[i]) * terms.factors[i]);
    }
  }
  return sum.data;
}

/// Calls `body(k)` for each input that gets a gradient.
template <class Offsets, class Body>
TAUTNN_INLINE void for_each_required_input(const Body& body) {
  unroll<Offsets::In::count>([&](auto k) TAUTNN_LAMBDA {
    if constexpr (is_wanted_input(Offsets::required, k)) body(k);
  });
}

/// Adds the gradients of some losses to those that the state has. `terms` has each output's.
template <class Engine, class S, std::size_t Slots>
void backward_pass(S& state, const LossTerms<typename S::T, Slots>* terms) {
  using Offsets = typename S::Offsets;
  auto frame = frame_of<true>(state);
  frame.accumulates = std::exchange(state.has_gradients, true);
  frame.position -= state.size.steps;  // Where the forward pass began.
  unroll<Offsets::Out::count>([&](auto k) TAUTNN_LAMBDA {
    frame.output_gradients[k] = sum_loss_gradients<k>(state, terms[k]);
  });
  for_each_required_input<Offsets>(
      [&](auto k) { frame.input_gradients[k] = state.template input_gradient<k>(false).data; });
  run_backward<typename S::Net, typename Offsets::Mode, Engine>(frame);
  for_each_required_input<Offsets>([&](auto k) {
    const auto sum = state.template input_gradient<k>(true);
    S::primitives.assign(ops::destination(sum, state.has_input_gradients),
                         state.template input_gradient<k>(false));
  });
  state.has_input_gradients = true;
}

/// A number that is finite only if all gradients and staged statistics are. A gradient whose square
/// overflows counts too: it would ruin the optimizer's state.
template <class S>
auto gradient_checksum(S& state) {
  constexpr std::size_t parameters = S::Offsets::trained.parameter_count;
  constexpr std::size_t staged = S::Offsets::trained.staged_size - parameters;
  S::primitives.total(state.number(0), square(state.gradients()));
  if constexpr (staged > 0) {
    S::primitives.total(
        ops::destination(state.number(0), std::true_type{}),
        ops::matrix(state.memory.fixed() + parameters, Index<1>{}, Index<staged>{}));
  }
  return state.number(0).data;
}

template <class S, class Optimizer, class Primitives, class Row, std::size_t... Slot>
void update_row(S& state, const Optimizer& optimizer, const Primitives& updates,
                const auto& factors, Row parameters, std::size_t offset,
                std::index_sequence<Slot...>) {
  const auto row = [&](std::size_t start) {
    return ops::matrix(state.memory.fixed() + start + offset, Index<1>{}, parameters.columns);
  };
  optimizer.update(updates, factors, parameters, row(0),
                   row(S::Offsets::state + Slot * S::Offsets::state_pitch)...);
}

/// Takes the step that `device` has begun, with the primitives `updates`, and consumes the
/// gradients.
template <class S, class Optimizer, class Primitives>
void update_weights(S& state, const Optimizer& optimizer, const Primitives& updates,
                    const auto& device) {
  [[maybe_unused]] const FlushSubnormals flush;
  const auto factors = device.factors(optimizer, &state.powers[0]);
  const typename S::Weights weights = state.present_weights();
  for_each_stretch<typename S::Offsets>(
      [&](auto first, auto role, [[maybe_unused]] std::size_t offset, auto size) {
        if constexpr (role == Role::parameter) {
          update_row(state, optimizer, updates, factors,
                     ops::matrix(weights.template at<first>(), Index<1>{}, size), offset,
                     std::make_index_sequence<Optimizer::state_slots>{});
        }
      });
  for_each_statistic(state, [&](auto kept, auto staged) { updates.assign(kept, staged); });
  derive<typename S::Net, typename S::Backend::Engine, typename S::Frozen>(weights);
  state.has_gradients = false;
}

/// Call it after writing to the weights. Those of a Model can change even where they are frozen.
template <class S>
void derive_all(S& state) {
  using Unchanged = std::conditional_t<S::in_place, void, typename S::Frozen>;
  derive<typename S::Net, typename S::Backend::Engine, Unchanged>(state.present_weights());
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
