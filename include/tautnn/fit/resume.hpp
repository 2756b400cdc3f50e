// What a run of `fit` has reached, and how it goes to a checkpoint and back.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>
#include <variant>
#include <vector>

#include "tautnn/fit/best_epoch.hpp"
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
  using Net = typename TrainerType::Run::Net;
  using T = typename TrainerType::Run::T;
  using Snapshot = io::Snapshot<TrainerType>;

 public:
  template <class Criterion>
  FitFiles(TrainerType& trainer, const Data& data, const LossFunction<Criterion>& loss,
           const FitOptions<Data>& options, const Monitor& monitor)
      : trainer_(trainer), options_(options) {
    if (!options.checkpoint && !options.save_best) return;
    const Metadata kept = io::names_kept_by(trainer);
    names_ = io::completed(io::names_of(data), kept);
    // The data may lack the model's last classes.
    if (!kept.class_names.empty()) names_.class_names = kept.class_names;
    if (!options.checkpoint) return;
    if (options.save_best &&
        std::filesystem::weakly_canonical(absolute(options.checkpoint.path())) ==
            std::filesystem::weakly_canonical(absolute(options.save_best.path()))) {
      fail("fit: checkpoint and save_best must be two files");
    }
    settings_ = {trainer, data, loss, options, monitor};
    first_optimizer_ = {settings_text(trainer.optimizer)};
    start_ = {position_of(Snapshot{trainer})};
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
    if (start_.empty() && given.steps() < stored.steps()) start_ = {position_of(given)};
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
    write(snapshot, state);
    saved_steps_ = snapshot.steps();
  }

  /// If the run ends inside an epoch, the checkpoint notes where. The next call can then tell
  /// those steps, which it takes again, from training of the user's that it would undo.
  void note_unfinished_epoch() {
    if (saved_steps_ == 0 || trainer_.steps() == saved_steps_) return;
    const Snapshot now{trainer_};
    Snapshot stored = now;
    FitState<T> state{options_.schedule};
    read(stored, state);
    left_ = {position_of(now), settings_text(now.optimizer())};
    write(stored, state);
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

  static std::string position_of(const Snapshot& snapshot) {
    return text(snapshot.steps(), " steps, digest ", digest_of(snapshot.weights()));
  }

  /// Resuming must cost the trainer nothing: it is where the run started, or where it has got to.
  void expect_on_course(const Snapshot& given, const Snapshot& stored,
                        const FitState<T>& state) const {
    if (given.steps() > stored.steps()) {
      fail("It is behind the trainer, which has taken ", given.steps(), " steps to its ",
           stored.steps());
    }
    const std::string weights = digest_of(given.weights());
    if (weights == digest_of(stored.weights()) || weights == digest_of(state.best_weights)) return;
    // A file that does not say how its run started gets the benefit of the doubt.
    if (start_.empty() ? given.steps() < stored.steps() : start_[0] == position_of(given)) return;
    fail("The model has other weights than those that its run started from or reached");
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
  Metadata names_;
  RunSettings settings_;
  /// Of the first call of the run, so a checkpoint's replace those of a later call.
  io::Names first_optimizer_, start_;
  /// The trainer's position and optimizer after an unfinished epoch.
  io::Names left_;
  /// The steps in the checkpoint, or 0 while there is none.
  std::uint64_t saved_steps_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
