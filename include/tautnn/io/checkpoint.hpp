// Checkpoints: all that a training loop needs to go on as if it had never stopped.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "tautnn/io/archive.hpp"
#include "tautnn/io/weights.hpp"
#include "tautnn/support/path_text.hpp"
#include "tautnn/train/trainer.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// A copy on the host of a Trainer's state between two steps.
template <class TrainerType>
class Snapshot {
  using Internals = typename TrainerType::Internals;
  using Offsets = typename Internals::Offsets;
  using Net = typename Internals::Net;
  using T = typename Internals::T;
  using Backend = typename Internals::Backend;
  using Optimizer = decltype(TrainerType::optimizer);
  static constexpr std::size_t state_size = Optimizer::state_slots * Offsets::state_pitch;

 public:
  explicit Snapshot(TrainerType& trainer)
      : trainer_(trainer),
        weights_(weight_count<Net>),
        state_(host_copy<Backend>(state_memory(), state_size)),
        optimizer_(trainer.optimizer),
        counts_{step().state.seed.value, step().device.guard().steps,
                step().state.training_passes} {
    trainer.copy_weights(std::span<T, weight_count<Net>>{weights_});
  }

  void transfer(Archive& archive) {
    archive.constant("optimizer", Optimizer::name);
    archive.optional_constant("frozen", frozen_tensors());
    archive.network(calls_of<Net>());
    archive.tensors(slots_of<Net>(), weights_.data());
    archive.tensors(state_slots(), state_.data());
    transfer_numbers(archive, "optimizer", optimizer_);
    transfer_numbers(archive, "trainer", counts_);
  }

  const Optimizer& optimizer() const { return optimizer_; }
  const std::vector<T>& weights() const { return weights_; }
  std::uint64_t steps() const { return counts_.steps; }

  /// Makes this the trainer's state. It throws, if at all, before it changes anything.
  void restore(const std::filesystem::path& path) const {
    Problems problems;
    for_each_tensor([&](std::size_t index, auto in_trainer, const T* values, std::size_t size) {
      if constexpr (is_read_only<decltype(in_trainer)>) {
        if (layout<Net>.tensors[index].state.role == Role::derived) return;
        if (std::equal(values, values + size, in_trainer)) return;
        problems.push_back(text(in_quotes(tensor_keys<Net>[index].view()),
                                ": differs from the View's, which the trainer cannot change"));
      }
    });
    refuse_misfit(path_text(path), problems);

    for_each_tensor([&](std::size_t, auto in_trainer, const T* values, std::size_t size) {
      if constexpr (!is_read_only<decltype(in_trainer)>) {
        Backend::write(in_trainer, size, [&](std::size_t i) { return values[i]; });
      }
    });
    derive_all(step().state);
    Backend::write(state_memory(), state_size, [&](std::size_t i) { return state_[i]; });
    trainer_.optimizer = optimizer_;
    // First, since a failure that a device tells of only now takes steps back.
    step().recover();
    step().state.seed = {counts_.seed};
    step().device.guard().steps = counts_.steps;
    step().state.training_passes = counts_.passes;
  }

 private:
  struct Counts {
    std::uint64_t seed, steps, passes;
  };

  template <class Pointer>
  static constexpr bool is_read_only = std::is_same_v<Pointer, const T*>;

  Internals& step() const { return trainer_.internals(); }
  auto state_memory() const { return step().state.memory.fixed() + Offsets::state; }

  template <class Visit>
  void for_each_tensor(const Visit& visit) const {
    unroll<tensor_count<Net>>([&](auto i) {
      const StoredTensor& tensor = layout<Net>.tensors[i];
      visit(i, trainer_.tensors().template at<i>(), &weights_[tensor.offset], tensor.state.size());
    });
  }

  static std::string frozen_tensors() {
    std::string keys;
    std::size_t index = 0;
    for (const Slot& own : slots_of<Net>()) {
      const bool is_trained = Offsets::trained.offsets[index++] != none;
      if (is_trained || own.state.role != Role::parameter) continue;
      keys.append(keys.empty() ? "" : ", ").append(one_line(own.key));
    }
    return keys.empty() ? "none" : keys;
  }

  static Slots state_slots() {
    Slots slots;
    std::size_t index = 0;
    for (const Slot& own : slots_of<Net>()) {
      const std::size_t offset = Offsets::trained.offsets[index++];
      if (own.state.role != Role::parameter || offset == none) continue;
      for (std::size_t k = 0; k != Optimizer::state_slots; ++k) {
        slots.push_back({text(checkpoint_prefix, "optimizer.", k, ".", own.key), own.state,
                         k * Offsets::state_pitch + offset});
      }
    }
    return slots;
  }

  TrainerType& trainer_;
  std::vector<T> weights_, state_;
  Optimizer optimizer_;
  Counts counts_;
};

template <class... Extras>
void transfer_extras([[maybe_unused]] Archive& archive, Extras&... extras) {
  [[maybe_unused]] std::size_t index = 0;
  (transfer_numbers(archive, text("extra.", index++), extras), ...);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io

namespace tautnn::inline TAUTNN_TARGET {

/// Writes the weights, the optimizer's settings and state, the random state and the step count, as
/// atomically as `save`. `extras` are the loop's own numbers and structs of numbers:
///
///     save_checkpoint(trainer, "run.safetensors", epoch + 1, schedule);
template <class Network, class Optimizer, class Frozen, std::size_t Rows, class... Options,
          class... Extras>
void save_checkpoint(Trainer<Network, Optimizer, Frozen, Rows, Options...>& trainer,
                     const std::filesystem::path& path, Extras... extras) {
  namespace io = detail::io;
  if (trainer.internals().state.has_gradients) {
    detail::fail(detail::path_text(path),
                 " was not written: a checkpoint holds no gradients; save it after step()");
  }
  io::Snapshot snapshot{trainer};
  io::ArchiveWriter::write(path, io::names_kept_by(trainer), [&](io::Archive& archive) {
    snapshot.transfer(archive);
    io::transfer_extras(archive, extras...);
  });
}

/// Restores the trainer, its model and the same list of `extras`. If anything is wrong it throws
/// `Error`, and changes none of them.
template <class Network, class Optimizer, class Frozen, std::size_t Rows, class... Options,
          class... Extras>
void load_checkpoint(Trainer<Network, Optimizer, Frozen, Rows, Options...>& trainer,
                     const std::filesystem::path& path, Extras&... extras) {
  namespace io = detail::io;
  io::Snapshot snapshot{trainer};
  std::tuple<Extras...> copies{extras...};
  const Metadata names = io::ArchiveReader::read(path, io::parse_json<>, [&](io::Archive& archive) {
    snapshot.transfer(archive);
    std::apply([&](auto&... copy) { io::transfer_extras(archive, copy...); }, copies);
  });
  snapshot.restore(path);
  io::keep_names_in(trainer, names);
  std::tie(extras...) = copies;
}

}  // namespace tautnn::inline TAUTNN_TARGET
