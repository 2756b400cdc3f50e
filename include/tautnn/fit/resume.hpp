// What a run of `fit` has reached, and how it goes to a checkpoint and back.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>
#include <variant>
#include <vector>

#include "tautnn/fit/best_epoch.hpp"
#include "tautnn/fit/last_stop.hpp"
#include "tautnn/fit/options.hpp"
#include "tautnn/fit/run_settings.hpp"
#include "tautnn/fit/stored_history.hpp"
#include "tautnn/io/checkpoint.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// With the Trainer's state, all that the next epoch depends on.
template <class T>
struct FitState {
  LRSchedule schedule;
  History history{};
  BestEpoch best{};
  /// Empty unless something needs them.
  std::vector<T> best_weights{};
};

template <class TrainerType, class Data>
class FitFiles {
  using Net = typename TrainerType::Internals::Net;
  using T = typename TrainerType::Internals::T;
  using Snapshot = io::Snapshot<TrainerType>;

 public:
  template <class Criterion>
  FitFiles(TrainerType& trainer, const Data& data, const LossFunction<Criterion>& loss,
           const FitOptions<Data>& options, const Monitor& monitor, const Metadata& names)
      : trainer_(trainer), options_(options), names_(names) {
    if (!options.checkpoint) return;
    if (options.save_best &&
        std::filesystem::weakly_canonical(absolute(options.checkpoint.path())) ==
            std::filesystem::weakly_canonical(absolute(options.save_best.path()))) {
      fail("fit: checkpoint and save_best must be two files");
    }
    settings_ = {trainer, data, loss, options, monitor};
    first_optimizer_ = {settings_text(trainer.optimizer)};
    start_ = {position_of(Snapshot{trainer})};
    after_ = LastStop::before(start_[0]);
  }

  /// Takes up the run in the checkpoint, if there is one. It must be this very run: a file left by
  /// another would silently stand in for the training that was asked for.
  void resume(FitState<T>& state) try {
    const std::filesystem::path& path = options_.checkpoint.path();
    if (std::error_code error; !options_.checkpoint || (!exists(path, error) && !error)) return;
    const Snapshot given{trainer_};
    Snapshot stored = given;
    read(stored, state);
    // A trainer that wrote the checkpoint itself has the settings that the schedule led to.
    const std::string optimizer = settings_text(given.optimizer());
    const bool was_left_so = left_ == io::Names{position_of(given), optimizer};
    if (!was_left_so && first_optimizer_ != io::Names{optimizer} &&
        settings_text(stored.optimizer()) != optimizer) {
      fail("the optimizer started with other settings than ", optimizer);
    }
    if (!was_left_so) expect_on_course(given, stored, state);
    if (start_.empty() && given.steps() < stored.steps())
      start_ = {position_of(given.steps(), with_scalers_of(stored, given))};
    derive<Net, Cpu::Engine>(WholeWeights<Net, T*>{state.best_weights.data()});
    save_best(state);
    stored.restore(path);
    saved_steps_ = stored.steps();
  } catch (const Error& error) {
    fail("fit: cannot resume from \"", path_text(options_.checkpoint.path()),
         "\"; to start afresh, delete it or choose another path. ", error.what());
  }

  void save_checkpoint(FitState<T>& state) {
    if (!options_.checkpoint) return;
    Snapshot snapshot{trainer_};
    left_.clear();
    add_reached(digest_of(snapshot.weights()));
    write(snapshot, state);
    saved_steps_ = snapshot.steps();
  }

  /// If the run ends inside an epoch, the checkpoint notes where. The next call can then tell
  /// those steps, which it takes again, from training of the user's that it would undo.
  void note_unfinished_epoch() {
    if (saved_steps_ == 0 || trainer_.steps() == saved_steps_) return;
    const Snapshot now{trainer_};
    amend([&] {
      left_ = {position_of(now), settings_text(now.optimizer())};
      add_reached(digest_of(now.weights()));
    });
  }

  /// Call before the weights may be saved elsewhere. If the program is killed before the epoch's
  /// checkpoint, its restart may load them.
  void note_weights() {
    if (saved_steps_ == 0) return;
    amend([&] { add_reached(digest_of(Snapshot{trainer_}.weights())); });
  }

  /// Call when the run has ended.
  void note_end(bool was_stopped) {
    if (saved_steps_ == 0 || !(options_.on_epoch_end || options_.on_batch_end)) return;
    const std::string position = position_of(Snapshot{trainer_});
    if (was_stopped && stop_.empty()) amend([&] { stop_ = {position}; });
    if (!stop_.empty()) LastStop::record(stop_[0], position);
  }

  void save_best(FitState<T>& state) const {
    if (!options_.save_best) return;
    options_.save_best.write(names_, [&](io::Archive& archive) {
      archive.network(io::calls_of<Net>());
      archive.tensors(io::slots_of<Net>(), state.best_weights.data());
    });
  }

 private:
  static std::string digest_of(const std::vector<T>& weights) {
    return weights_digest(io::slots_of<Net>(), weights.data());
  }

  static std::string position_of(std::uint64_t steps, const std::vector<T>& weights) {
    return text(steps, " steps, digest ", digest_of(weights));
  }

  static std::string position_of(const Snapshot& snapshot) {
    return position_of(snapshot.steps(), snapshot.weights());
  }

  /// The weights of `given`, whose program may leave its scalers to the checkpoint.
  static std::vector<T> with_scalers_of(const Snapshot& stored, const Snapshot& given) {
    std::vector<T> weights = given.weights();
    for (const io::Slot& slot : io::slots_of<Net>()) {
      if (slot.state.init.kind != Init::Kind::unfitted || math::is_finite(weights[slot.offset]))
        continue;
      std::copy_n(&stored.weights()[slot.offset], slot.state.size(), &weights[slot.offset]);
    }
    return weights;
  }

  bool has_reached(const std::string& digest) const {
    return std::find(reached_.begin(), reached_.end(), digest) != reached_.end();
  }

  void add_reached(const std::string& digest) {
    if (!has_reached(digest)) reached_.push_back(digest);
  }

  /// Resuming must cost the trainer nothing: it is where the run started, or where it has got to.
  void expect_on_course(const Snapshot& given, const Snapshot& stored,
                        const FitState<T>& state) const {
    if (!after_.empty() && after_ == LastStop::before(position_of(given))) return;
    if (given.steps() > stored.steps()) {
      fail("It is behind the trainer, which has taken ", given.steps(), " steps to its ",
           stored.steps());
    }
    const std::vector<T> weights = with_scalers_of(stored, given);
    const std::string digest = digest_of(weights);
    if (digest == digest_of(stored.weights()) || digest == digest_of(state.best_weights)) return;
    // A file that does not say how its run started gets the benefit of the doubt.
    if (given.steps() < stored.steps() && (start_.empty() || has_reached(digest))) return;
    if (start_ == io::Names{position_of(given.steps(), weights)}) return;
    fail("The model has other weights than those that its run started from or reached");
  }

  /// Writes the checkpoint again, with `change` made to what it says of the run.
  template <class Change>
  void amend(const Change& change) {
    if (!exists(options_.checkpoint.path())) return;  // A callback may have moved it away.
    Snapshot stored{trainer_};
    FitState<T> state{options_.schedule};
    read(stored, state);
    change();
    write(stored, state);
  }

  void read(Snapshot& snapshot, FitState<T>& state) {
    StoredHistory history{state.history};
    state.best_weights.resize(weight_count<Net>);
    options_.checkpoint.read(
        [&](io::Archive& archive) { transfer(archive, snapshot, history, state); });
    state.history = history.history(state.best.index);
  }

  void write(Snapshot& snapshot, FitState<T>& state) {
    StoredHistory history{state.history};
    options_.checkpoint.write(
        names_, [&](io::Archive& archive) { transfer(archive, snapshot, history, state); });
  }

  void transfer(io::Archive& archive, Snapshot& snapshot, StoredHistory& history,
                FitState<T>& state) {
    settings_.transfer(archive);
    archive.names("fit.optimizer", first_optimizer_);
    archive.names("fit.start", start_);
    archive.names("fit.left", left_);
    archive.names("fit.reached", reached_);
    archive.names("fit.stop", stop_);
    archive.names("fit.after", after_);
    snapshot.transfer(archive);
    history.transfer(archive);
    std::visit([&](auto& schedule) { io::transfer_numbers(archive, "fit.schedule", schedule); },
               state.schedule);
    io::transfer_numbers(archive, "fit.best", state.best);
    io::Slots slots = io::slots_of<Net>();
    for (io::Slot& slot : slots) slot.key = text(io::checkpoint_prefix, "fit.weights.", slot.key);
    archive.tensors(slots, state.best_weights.data());
  }

  TrainerType& trainer_;
  const FitOptions<Data>& options_;
  const Metadata& names_;
  RunSettings settings_;
  /// Of the first call of the run, so a checkpoint's replace those of a later call.
  io::Names first_optimizer_, start_;
  /// The trainer's position and optimizer after an unfinished epoch.
  io::Names left_;
  /// The digests of the weights after each epoch.
  io::Names reached_;
  /// Where a callback first stopped this run, and the stop of another that this run started after.
  io::Names stop_, after_;
  /// The steps in the checkpoint, or 0 while there is none.
  std::uint64_t saved_steps_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
