// What a run of `fit` has reached, and how it goes to a checkpoint and back.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <variant>
#include <vector>

#include "tautnn/fit/best_epoch.hpp"
#include "tautnn/fit/options.hpp"
#include "tautnn/fit/stored_history.hpp"
#include "tautnn/io/checkpoint.hpp"
#include "tautnn/runtime/exported.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// "lr=0.001 eps=1e-08", with every digit that tells two numbers apart.
template <class Settings>
std::string settings_text(Settings settings) {
  std::string all;
  io::for_each_number("", settings, [&](const std::string& key, auto number) {
    if (!key.empty()) all.append(all.empty() ? "" : " ").append(key, 1).append("=");
    all += Digits(+number).view();
  });
  return all;
}

/// Tells one data set from another.
template <class Data>
std::string data_text(const Data* data) {
  if (data == nullptr) return "none";
  Digest digest;
  for (const auto value : std::span{data->x.data(), data->x.size()}) digest.add(io::bits_of(value));
  for (const auto value : std::span{data->y.data(), data->y.size()}) digest.add(io::bits_of(value));
  return text(data->size(), " rows, digest ", Digits(digest.value, 16).view());
}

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

 public:
  FitFiles(TrainerType& trainer, const Data& data, const FitOptions<Data>& options,
           std::string_view loss, std::string_view monitor)
      : trainer_(trainer), options_(options) {
    if (options.checkpoint || options.save_best) names_ = io::names_of(data);
    if (!options.checkpoint) return;
    if (options.save_best &&
        std::filesystem::weakly_canonical(absolute(options.checkpoint.path())) ==
            std::filesystem::weakly_canonical(absolute(options.save_best.path()))) {
      fail("fit: checkpoint and save_best must be two files");
    }
    std::string metrics;
    for (const Metric& metric : options.metrics) metrics += io::in_quotes(metric.name);
    const Seed seed = trainer.internals().seed;
    const auto schedule = [](const auto& chosen) { return settings_text(chosen); };
    first_optimizer_ = {settings_text(trainer.optimizer)};
    setup_ = {{"fit.training", data_text(&data)},
              {"fit.validation", data_text(options.validation)},
              {"fit.loss", std::string{loss}},
              {"fit.metrics", metrics},
              {"fit.monitor", one_line(monitor)},
              {"fit.min_delta", settings_text(options.min_delta)},
              {"fit.batch_size", text(options.batch_size)},
              {"fit.seed", text(seed.value)},
              {"fit.shuffle", options.shuffle ? text(options.seed.value_or(seed).value) : "none"},
              {"fit.max_grad_norm", settings_text(options.max_grad_norm.value_or(0))},
              {"fit.schedule", std::visit(schedule, options.schedule)}};
  }

  /// Takes up the run in the checkpoint, if there is one. It must be this very run: a file left by
  /// another would silently stand in for the training that was asked for.
  void resume(FitState<T>& state) try {
    const std::filesystem::path& path = options_.checkpoint.path();
    if (std::error_code error; !options_.checkpoint || (!exists(path, error) && !error)) return;
    io::Snapshot snapshot{trainer_};
    StoredHistory history{state.history};
    state.best_weights.resize(weight_count<Net>);
    options_.checkpoint.read(
        [&](io::Archive& archive) { transfer(archive, snapshot, history, state); });
    state.history = history.history(state.best.index);
    // A trainer that wrote the checkpoint itself has the settings that the schedule led to.
    const std::string given = settings_text(trainer_.optimizer);
    if (first_optimizer_ != io::Names{given} && settings_text(snapshot.optimizer()) != given) {
      fail("the optimizer started with other settings than ", given);
    }
    derive<Net, Cpu::Engine>(WholeWeights<Net, T*>{state.best_weights.data()});
    save_best(state);
    snapshot.restore(path);
  } catch (const Error& error) {
    fail("fit: cannot resume from \"", path_text(options_.checkpoint.path()),
         "\"; to start afresh, delete it or choose another path. ", error.what());
  }

  void save_checkpoint(FitState<T>& state) {
    if (!options_.checkpoint) return;
    io::Snapshot snapshot{trainer_};
    StoredHistory history{state.history};
    options_.checkpoint.write(
        names_, [&](io::Archive& archive) { transfer(archive, snapshot, history, state); });
  }

  void save_best(FitState<T>& state) const {
    if (!options_.save_best) return;
    options_.save_best.write(names_, [&](io::Archive& archive) {
      archive.tensors(io::slots_of<Net>(), state.best_weights.data());
    });
  }

 private:
  void transfer(io::Archive& archive, io::Snapshot<TrainerType>& snapshot, StoredHistory& history,
                FitState<T>& state) {
    for (const auto& [name, value] : setup_) archive.constant(name, value);
    archive.names("fit.optimizer", first_optimizer_);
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
  std::vector<std::pair<std::string_view, std::string>> setup_;
  io::Names first_optimizer_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
