// The training step behind its checks: each call first asks the misuse tracking and the guard.
// Trainer, its predictions and their losses are the public faces of this.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tautnn/layers/impute.hpp"
#include "tautnn/train/device_state.hpp"
#include "tautnn/train/step.hpp"
#include "tautnn/train/tracking.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The calls of training that take xtensors. If this type is incomplete, include
/// <tautnn/tautnn.hpp>.
template <class Backend>
struct TrainingBatches;

template <class Network, class TrainingMemory>
class CheckedStep {
 public:
  using Memory = TrainingMemory;
  using Net = typename Network::Network;
  using T = typename Network::Element;
  using Backend = typename Network::Device;
  using Offsets = typename Memory::Offsets;
  static constexpr std::size_t outputs = Offsets::Out::count;
  using Device = DeviceState<Backend, T, outputs>;
  using Slots = LossSlots<Offsets::loss_slots>;
  using Terms = LossTerms<T, Offsets::loss_slots>;

  static constexpr std::size_t min_rows = schedule<Net, typename Offsets::Mode>.min_samples;
  static constexpr std::size_t min_steps = schedule<Net, typename Offsets::Mode>.min_steps;

  TrainingState<Network, Memory> state;
  Device device{};
  Slots losses[outputs]{};
  /// Follows the latest forward: it throws after an xtensor, and calls the handler after a span.
  MisuseHandler report;

  CheckedStep(const Network& network, Memory memory, MisuseHandler reporter)
      : state{std::move(memory)}, report(reporter) {
    if (!check_present(network.tensors(), report)) return;
    take_weights(state, network);
    ++counter().pass;
    tie();
  }

  bool is_tied() const { return state.memory.counter() != nullptr && counter().owner == this; }
  void tie() { counter().owner = this; }
  void untie() {
    if (is_tied()) counter() = {nullptr, counter().pass + 1};
  }

  TAUTNN_INLINE bool is_alive(const char* call, MisuseHandler reporter) const {
    return check_alive(this, state.memory.counter(), state.source, call, reporter);
  }

  /// Makes room for a batch, has `fill` write it and say whether it is sound, and runs the network.
  template <class Engine, bool Trains, class Fill>
  PassHandle<CheckedStep, Engine, Trains> forward(BatchSize size, bool carry_state,
                                                  const Fill& fill) {
    if (!is_alive("forward()", report) || !takes_batch<Trains>(size) || !scalers_are_fitted() ||
        !prepare_sequences<Trains>(size.rows, carry_state)) {
      return {};
    }
    device.watch(state.weights(), weight_count<Net>);
    // The last prediction may be this input, so it lasts through `fill` unless it has to move.
    const std::size_t pitch = state.memory.reserve(size.samples<InputShape<Net>>());
    if (std::exchange(state.pitch, pitch) != pitch) {
      ++counter().pass;
      state.has_input_gradients = false;
    }
    close_pass();
    if (!fill()) return {};
    state.size = size;
    ++counter().pass;
    for (Slots& slots : losses) slots.start_over();
    forward_pass<Engine, Trains>(state);
    return {&counter(), report, counter().pass};
  }

  /// Output `K` of the latest pass. On a device this waits for it.
  template <std::size_t K>
  const T* output_on_host() {
    const auto values = state.template samples<OutputShape<Net, K>>(Offsets::template output<K>);
    return device.fetch(K, counter().pass, values.data, values.rows * values.columns);
  }

  /// The loss in `state.number(0)`. If it `Trains` and is not finite, it blocks updates, and asks
  /// `bad_target_row()` for a cause.
  template <bool Trains, class FindRow>
  TAUTNN_INLINE auto take_loss(const FindRow& bad_target_row) {
    return device.template take_loss<Trains>(state.number(0).data,
                                             [&] { report_failure(bad_target_row()); });
  }

  /// Whether loss number `loss` of this output may go backward. Reports if not.
  bool check_loss(std::size_t output, std::uint64_t loss) const {
    if (counter().pass == closed_pass_ || !losses[output].has(loss)) {
      report(
          misuse("%s: the loss is stale; the trainer has since run forward() or step(), or "
                 "taken %.0f more losses",
                 "backward()", Offsets::loss_slots));
      return false;
    }
    if (losses[output].is_waiting(Slots::slot_of(loss))) return true;
    report(misuse("%s was already called for this loss", "backward()"));
    return false;
  }

  /// Whether there are gradients for `call` to work on. Reports if not.
  bool expect_gradients(const char* call, bool of_inputs = false) {
    if (!is_alive(call, report)) return false;
    const bool exist = of_inputs ? state.has_input_gradients : state.has_gradients;
    if (!exist) report(misuse("%s needs a loss.backward() first", call));
    return exist;
  }

  void discard_gradients() { state.has_gradients = state.has_input_gradients = false; }

  template <class Optimizer, class Primitives>
  void step(const Optimizer& optimizer, const Primitives& updates) {
    if (!is_alive("step()", report) || !device.guard().check_open(report) ||
        !expect_gradients("step()")) {
      return;
    }
    if (const char* problem = optimizer.problem()) return report(misuse("%s", problem));
    if (!device.begin_update(gradient_checksum(state), optimizer)) return report_failure(none);
    update_weights(state, optimizer, updates, device);
    close_pass();
  }

  void recover() {
    if (!is_tied()) return;
    device.reset_guard();
    state.carried[1] = {};
    discard_gradients();
    close_pass();
  }

 private:
  PassCounter& counter() const { return *state.memory.counter(); }

  /// The latest pass can still be read, but no longer go backward.
  void close_pass() { closed_pass_ = counter().pass; }

  template <bool Trains>
  TAUTNN_INLINE bool takes_batch(BatchSize size) const {
    const std::size_t rows = size.samples<InputShape<Net>>();
    if (Trains && (size.rows < min_rows || rows < min_steps)) {
      report(misuse("%s needs at least %.0f rows in a training batch, but got %.0f", "BatchNorm",
                    std::max(min_rows, min_steps), size.rows));
      return false;
    }
    if (rows <= Memory::max_rows) return true;
    report(misuse("%s has room for %.0f rows, but the batch has %.0f", "the TrainerMemory",
                  Memory::max_rows, rows));
    return false;
  }

  bool scalers_are_fitted() {
    if (!fitted_) fitted_ = check_ready<Net, Backend>(state.weights(), report);
    return fitted_;
  }

  /// Starts the sequences from zero, unless they go on from the last pass of the same kind.
  template <bool Trains>
  bool prepare_sequences([[maybe_unused]] std::size_t rows, [[maybe_unused]] bool carry) {
    if constexpr (Offsets::carried > 0) {
      const std::size_t going_on = carry ? state.carried[Trains].sequences : 0;
      const bool differs = going_on > 0 && rows != going_on;
      if (differs || rows > Memory::max_sequences) {
        report(misuse("%s has state for %.0f sequences, but the batch has %.0f", "the trainer",
                      differs ? going_on : Memory::max_sequences, rows));
        return false;
      }
      if (going_on == 0) restart_sequences<Trains>(state, rows);
    }
    return true;
  }

  template <std::size_t... K>
  std::size_t bad_input_row(std::index_sequence<K...>) {
    const std::size_t samples = state.size.template samples<InputShape<Net>>();
    return std::min(
        {find_non_finite_row<Backend>(state.at(Offsets::template input<K>),
                                      samples * InputShape<Net, K>::size, state.size.rows)...});
  }

  TAUTNN_COLD void report_failure(std::size_t bad_target_row) {
    const std::size_t row =
        takes_gaps<Net> ? none : bad_input_row(std::make_index_sequence<input_count<Net>>{});
    report(device.guard().explain(row, bad_target_row));
  }

  bool fitted_ = false;
  std::uint64_t closed_pass_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
