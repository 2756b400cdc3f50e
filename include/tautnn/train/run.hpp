// The state of training between calls: which pass is current, what has been accumulated, and
// whether updates are blocked. Trainer and the losses are its two public faces.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/infer/execute.hpp"
#include "tautnn/support/subnormals.hpp"
#include "tautnn/train/attachment.hpp"
#include "tautnn/train/guard.hpp"
#include "tautnn/train/memory.hpp"
#include "tautnn/train/optimizers/step_number.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The calls of training that take xtensors. If this type is incomplete, include
/// <tautnn/tautnn.hpp>.
template <class Backend>
struct TrainingBatches;

/// What a run keeps besides if its memory is not the host's. <tautnn/cuda.hpp> defines Cuda's.
template <class Backend, class T>
struct DeviceRun {
  using Steps = std::uint64_t;
  static Steps count_steps() { return 0; }
};

template <class Network, class FrozenLayers, class Memory>
class TrainingRun : public Attachment<Network, FrozenLayers, Memory> {
 public:
  using Net = typename Network::Network;
  using T = typename Network::Element;
  using Backend = typename Network::Device;
  using Frozen = FrozenLayers;
  using Layout = typename Memory::Layout;
  using Pointer = PointerTo<Backend, T>;
  using Mode = Training<Frozen>;
  using Base = Attachment<Network, Frozen, Memory>;
  using Base::is_tied;
  using Base::is_usable;
  using Base::memory;
  using Base::weights;
  using typename Base::Weights;

  static constexpr const auto& tuned = tuning<Net, Frozen>;
  static constexpr std::size_t min_rows = schedule<Net, Mode>.min_samples;
  static constexpr std::size_t min_steps = schedule<Net, Mode>.min_steps;

  /// Follows the latest forward: it throws after an xtensor, and calls the handler after a span.
  MisuseHandler report;
  DeviceRun<Backend, T> device{};

  // With the optimizer's state, these are what a checkpoint holds.
  Seed seed;
  typename DeviceRun<Backend, T>::Steps steps = device.count_steps();
  std::uint64_t training_passes = 0;

  TrainingRun(const Network& network, Memory given, MisuseHandler reporter)
      : Base(network, std::move(given)), report(reporter) {
    if (!check_present(network.tensors(), report)) return;
    if constexpr (OwnsWeights<Network>) {
      seed = network.seed();
    } else {
      static_assert(on_host<Backend>, "tautnn: on a GPU, train a Model and not a View");
      for_each_run([&](auto first, auto, std::size_t offset, auto size) {
        Backend::copy(network.tensors().template at<first>(), size, this->weights().tuned + offset);
      });
    }
    end_pass();
    this->tie();
  }

  BatchSize size() const { return size_; }
  std::size_t output_samples() const { return size_.template samples<OutputShape<Net>>(); }
  std::size_t pitch() const { return pitch_; }
  Pointer at(std::size_t offset_per_sample) { return memory.batch() + offset_per_sample * pitch_; }

  Pointer outputs() { return at(Layout::output); }

  /// The outputs of the latest pass. On a device this waits for them.
  const T* outputs_on_host() {
    if constexpr (on_host<Backend>) {
      return outputs();
    } else {
      return device.fetch_outputs(pass(), outputs(), output_samples() * Layout::Output::size);
    }
  }

  /// Makes room for a batch, has `fill` write it and say whether it is sound, and runs the network.
  template <class Engine, bool Trains, class Fill>
  Ticket<TrainingRun, Engine, Trains> forward(BatchSize size, bool carry_state, const Fill& fill) {
    if (!is_usable("forward()", report)) return {};
    const std::size_t rows = size.template samples<InputShape<Net>>();

    if (Trains && (size.rows < min_rows || rows < min_steps)) {
      report(misuse("%s needs at least %.0f rows in a training batch, but got %.0f", "BatchNorm",
                    std::max(min_rows, min_steps), size.rows));
      return {};
    }
    if (rows > Memory::max_rows) {
      report(misuse("%s has room for %.0f rows, but the batch has %.0f", "the TrainerMemory",
                    Memory::max_rows, rows));
      return {};
    }
    if (!scalers_are_fitted() || !prepare_state<Trains>(size, carry_state)) return {};
    if constexpr (!on_host<Backend>) device.watch(weights().block, weight_count<Net>);
    // The last prediction may be this input, so it lasts through `fill` unless it has to move.
    if (const std::size_t pitch = memory.reserve(rows); std::exchange(pitch_, pitch) != pitch)
      end_pass();
    updated_in_pass_ = pass();
    if (!fill(at(0))) return {};
    size_ = size;
    end_pass();
    if constexpr (Trains) {
      // A pass that never went backward leaves no trace, and the model may have changed since.
      if (!has_gradients_) copy_statistics<true>();
      ++training_passes;
      run_forward<Net, Mode, Engine>(frame());
      carried_[1].position += size.steps;
    } else {
      run_forward<Net, Inference, Engine>(frame<false>());
      carried_[0].position += size.steps;
    }
    return {memory.anchor(), report, pass()};
  }

  /// Numbers a new loss, whose gradient takes the place of the oldest.
  std::uint64_t claim_loss() {
    waiting_[++losses_ % Layout::loss_slots] = true;
    return losses_;
  }

  Pointer loss_gradient(std::uint64_t loss) {
    return at(Layout::loss_gradients +
              static_cast<std::size_t>(loss % Layout::loss_slots) * Layout::Output::size);
  }

  template <class Engine>
  void backward(std::uint64_t loss, T scale) {
    if (pass() == updated_in_pass_ || losses_ - loss >= Layout::loss_slots) {
      return report(
          misuse("%s: the loss is stale; the trainer has since run forward() or step(), or "
                 "taken %.0f more losses",
                 "backward()", Layout::loss_slots));
    }
    if (!std::exchange(waiting_[loss % Layout::loss_slots], false)) {
      return report(misuse("%s was already called for this loss", "backward()"));
    }
    auto memory_of_pass = frame();
    memory_of_pass.output_gradient = loss_gradient(loss);
    memory_of_pass.accumulates = std::exchange(has_gradients_, true);
    if (scale != 1) {
      const auto gradient = ops::matrix(memory_of_pass.output_gradient, output_samples(),
                                        Index<Layout::Output::size>{});
      primitives.assign(gradient, gradient * scale);
    }
    run_backward<Net, Mode, Engine>(memory_of_pass);
  }

  /// All gradients as one row.
  auto gradients() {
    return ops::matrix(memory.fixed(), Index<1>{}, Index<tuned.parameter_count>{});
  }

  /// One of two places for the result of a reduction.
  auto number(std::size_t which) {
    return ops::matrix(memory.fixed() + Layout::numbers + which, Index<1>{}, Index<1>{});
  }

  T read_number(std::size_t which) {
    return Backend::read(number(which).data, 1, [](const T* host) { return *host; });
  }

  /// Whether there are gradients for `call` to work on. Reports if not.
  bool expect_gradients(const char* call) {
    if (!is_usable(call, report)) return false;
    if (!has_gradients_) report(misuse("%s needs a loss.backward() first", call));
    return has_gradients_;
  }

  bool has_gradients() const { return has_gradients_; }
  void discard_gradients() { has_gradients_ = false; }

  /// Blocks updates until `recover()`, and reports why.
  TAUTNN_COLD void block(const char* what) {
    const auto bad_row = [&](std::size_t offset, std::size_t count) {
      const std::size_t position = find_non_finite<Backend>(at(offset), count);
      return position == none ? none : position / (count / size_.rows);
    };
    const std::size_t inputs = size_.template samples<InputShape<Net>>() * InputShape<Net>::size;
    blocked_at_ = steps + 1;
    report(
        non_finite(what, blocked_at_, bad_row(0, inputs), bad_row(Layout::target, target_count)));
  }

  void recover() {
    if (!is_tied()) return;
    if constexpr (!on_host<Backend>) device.guard->reset();
    blocked_at_ = 0;
    carried_[1] = {};
    has_gradients_ = false;
    updated_in_pass_ = pass();
  }

  template <class Optimizer>
  void step(const Optimizer& optimizer) {
    if (!is_usable("step()", report)) return;
    if constexpr (!on_host<Backend>) {
      if (const std::uint64_t failed = device.guard->failed_step()) blocked_at_ = failed;
    }
    if (blocked_at_ != 0) {
      return report(
          misuse("%s is blocked, because step %.0f was not finite; recover() discards that step",
                 "step()", blocked_at_));
    }
    if (!expect_gradients("step()")) return;
    if (const char* problem = optimizer.problem()) return report(misuse("%s", problem));
    if (!gradients_are_finite()) return block("a gradient or running statistic");

    [[maybe_unused]] const FlushSubnormals flush;
    ++steps;
    const Weights tensors = weights();
    for_each_run([&](auto first, auto role, [[maybe_unused]] std::size_t offset, auto size) {
      if constexpr (role == Role::parameter) {
        update(optimizer, tensors.template at<first>(), offset, size,
               std::make_index_sequence<Optimizer::state_slots>{});
      }
    });
    copy_statistics<false>();
    derive<Net, typename Backend::Engine, Frozen>(tensors);
    has_gradients_ = false;
    updated_in_pass_ = pass();
  }

  /// Call it after writing to `weights`. Those of a Model can change even where they are frozen.
  void derive_all() {
    derive<Net, typename Backend::Engine, std::conditional_t<OwnsWeights<Network>, void, Frozen>>(
        weights());
  }

  static constexpr ops::Primitives<typename Backend::Engine> primitives{};
  /// The number of values in the latest targets.
  std::size_t target_count = 0;

 private:
  using Base::end_pass;
  using Base::pass;

  template <bool Trains = true>
  auto frame() {
    return Frame<Backend, T, std::size_t, Weights>{.rows = size_.rows,
                                                   .pitch = pitch_,
                                                   .weights = weights(),
                                                   .input = at(0),
                                                   .output = at(Layout::output),
                                                   .scratch = at(Layout::scratch),
                                                   .gradients = memory.fixed(),
                                                   .seed = {Random{seed}.bits(~training_passes)},
                                                   .steps = size_.steps,
                                                   .state = carried_[Trains].state,
                                                   .position = carried_[Trains].position};
  }

  /// Starts the sequences from zero, unless they go on from the last pass of the same kind.
  template <bool Trains>
  bool prepare_state([[maybe_unused]] BatchSize size, [[maybe_unused]] bool carry) {
    if constexpr (Layout::carried > 0) {
      Carried& carried = carried_[Trains];
      const std::size_t sequences = carry && carried.sequences > 0 ? carried.sequences : size.rows;
      if (size.rows != sequences || size.rows > Memory::max_sequences) {
        report(misuse("%s has state for %.0f sequences, but the batch has %.0f", "the trainer",
                      size.rows != sequences ? sequences : Memory::max_sequences, size.rows));
        return false;
      }
      if (carry && carried.sequences > 0) return true;
      carried = {memory.state(Trains, sequences), sequences};
      primitives.assign(ops::matrix(carried.state, sequences, Index<Layout::carried>{}), 0);
    }
    return true;
  }

  /// Calls `body(first tensor, role, offset among the tuned tensors, size)` for each Run.
  template <class Body>
  static void for_each_run(const Body& body) {
    unroll<tuned.run_count>([&](auto i) {
      constexpr Run run = tuned.runs[i];
      constexpr std::size_t offset = tuned.offsets[run.first_tensor];
      body(Index<run.first_tensor>{}, std::integral_constant<Role, run.role>{}, offset,
           Index<run.size>{});
    });
  }

  /// The primitives that change the weights. A device skips them once its guard has tripped.
  auto updates() const {
    if constexpr (on_host<Backend>)
      return primitives;
    else
      return device.guard->gated();
  }

  template <bool ToStage>
  void copy_statistics() {
    for_each_run([&](auto first, auto role, [[maybe_unused]] std::size_t offset, auto size) {
      if constexpr (role == Role::statistic || role == Role::counter) {
        const Pointer kept = this->weights().template at<first>(),
                      staged = this->memory.fixed() + offset;
        if constexpr (ToStage || on_host<Backend>) {
          Backend::copy(ToStage ? kept : staged, size, ToStage ? staged : kept);
        } else {
          updates().assign(ops::matrix(kept, Index<1>{}, size),
                           ops::matrix(staged, Index<1>{}, size));
        }
      }
    });
  }

  template <class Optimizer, class Size, std::size_t... Slot>
  void update(const Optimizer& optimizer, Pointer parameters, std::size_t offset, Size size,
              std::index_sequence<Slot...>) {
    const auto row = [&](auto data) { return ops::matrix(data, Index<1>{}, size); };
    const Pointer fixed = memory.fixed() + offset;
    optimizer.update(updates(), StepNumber{steps, &powers_[0]}, row(parameters), row(fixed),
                     row(fixed + Layout::state + Slot * Layout::state_pitch)...);
  }

  /// A gradient whose square overflows counts too: it would ruin the optimizer's state. A device
  /// is not asked, but notes the answer in its guard.
  bool gradients_are_finite() {
    primitives.total(number(0), square(gradients()));
    constexpr std::size_t staged = tuned.staged_size - tuned.parameter_count;
    if constexpr (staged > 0) {
      const auto statistics =
          ops::matrix(memory.fixed() + tuned.parameter_count, Index<1>{}, Index<staged>{});
      primitives.total(ops::destination(number(0), std::true_type{}), statistics);
    }
    if constexpr (on_host<Backend>) {
      return math::is_finite(read_number(0));
    } else {
      device.guard->expect_finite(number(0).data, decltype(device)::Subject::gradient);
      return true;
    }
  }

  bool scalers_are_fitted() {
    if (!fitted_) fitted_ = check_ready<Net, Backend>(weights(), report);
    return fitted_;
  }

  struct Carried {
    Pointer state{};
    std::size_t sequences = 0, position = 0;
  };

  /// Of evaluation, and of training.
  Carried carried_[2] = {};
  RisingPower powers_[Layout::state_slots > 0 ? Layout::state_slots : 1] = {};
  BatchSize size_{};
  std::size_t pitch_ = 0;
  std::uint64_t updated_in_pass_ = 0, losses_ = 0, blocked_at_ = 0;
  bool waiting_[Layout::loss_slots] = {};
  bool has_gradients_ = false, fitted_ = false;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
