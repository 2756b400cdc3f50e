// The whole training loop in one call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "tautnn/batch/training.hpp"
#include "tautnn/data/rounding.hpp"
#include "tautnn/fit/feed.hpp"
#include "tautnn/fit/long_sequences.hpp"
#include "tautnn/fit/options.hpp"
#include "tautnn/fit/resume.hpp"
#include "tautnn/fit/same_names.hpp"
#include "tautnn/fit/scalers.hpp"
#include "tautnn/fit/tally.hpp"
#include "tautnn/report/progress.hpp"
#include "tautnn/train/trainer.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Names the first sample that is not finite, since a row of a shuffled batch says little.
template <class Net, class Data>
std::string non_finite_sample(const Data& data, const char* which) {
  const auto first_in = [&](const auto& samples) {
    return find_non_finite_row<Cpu>(samples.data(), samples.size(), data.size());
  };
  const std::size_t input = takes_gaps<Net> ? none : first_in(data.x);
  const std::size_t row = std::min(input, first_in(data.y));
  if (row == none) return "";
  return text(" (row ", row, " of the ", which, " data is not finite",
              row == input ? impute_advice : "", ")");
}

/// About how many numbers a trainer keeps for one sample, or one step of a time series.
template <class Net>
constexpr std::size_t values_per_sample() {
  std::size_t values = InputShape<Net>::size;
  for (const Step& step : plan<Net>.steps) {
    if (!step.computes() || !step.batched) continue;
    values += step.size + step.saved.per_sample + step.temporary.per_sample;
  }
  return std::max<std::size_t>(values, 1);
}

void step_schedule(LRSchedule& any, auto& optimizer, double loss) {
  std::visit(
      [&](auto& schedule) {
        if constexpr (requires { schedule.step(optimizer); }) schedule.step(optimizer);
        if constexpr (requires { schedule.step(optimizer, loss); }) schedule.step(optimizer, loss);
      },
      any);
}

template <class TrainerType, class Data, class Criterion>
class Fitter {
  using Internals = typename TrainerType::Internals;
  using Net = typename Internals::Net;
  using Backend = typename Internals::Backend;
  using Memory = typename Internals::Memory;
  using Loader = typename Feed<Backend, typename Internals::T, Data>::Loader;
  static constexpr std::size_t weights = weight_count<Net>;

 public:
  Fitter(TrainerType& trainer, const Data& data, const LossFunction<Criterion>& loss,
         const FitOptions<Data>& options)
      : trainer_(trainer), data_(data), loss_(loss), options_(options) {
    if (data.size() == 0) fail("fit: the training data has no rows");
    if (options.validation != nullptr && options.validation->size() == 0)
      fail("fit: the validation data has no rows");
    check_names();
    check_rounding();
    if (monitor_.direction == 0)
      fail("fit: cannot monitor \"", monitor_.name, "\"; this run has ", series_names());
    if (options.patience == 0) fail("fit: patience must be at least 1");
    options.checkpoint.expect_folder();
    options.save_best.expect_folder();
    // A trial step on copies reports bad settings now, and not after an epoch.
    auto optimizer = trainer.optimizer;
    auto schedule = options.schedule;
    step_schedule(schedule, optimizer, 0);
  }

  History run() {
    files_.resume(state_);
    if (history_.epochs() == 0 && trainer_.steps() > 0 && trainer_.optimizer.lr == 0)
      fail("fit: the learning rate is 0, as a schedule may have left it; set trainer.optimizer.lr");
    const Seed seed = options_.seed.value_or(trainer_.internals().state.seed);
    Loader loader{data_,
                  {.batch_size = options_.batch_size,
                   .shuffle = options_.shuffle ? std::optional{seed} : std::nullopt,
                   .min_batch_size = fewest_rows()}};
    io::keep_names_in(trainer_, names_);
    if (options_.progress != nullptr) start_progress(loader.size());

    try {
      train_epochs(loader);
    } catch (...) {
      note_interruption();
      throw;
    }
    history_.stopped_early = history_.epochs() < options_.epochs;
    if (restores() && history_.best_epoch) {
      Backend::write(trainer_.tensors().block, weights,
                     [&](std::size_t i) { return state_.best_weights[i]; });
      derive_all(trainer_.internals().state);
    }
    files_.note_unfinished_epoch();
    files_.note_end(stop_);
    return std::move(history_);
  }

 private:
  void check_names() const {
    const Metadata model = io::names_kept_by(trainer_);
    expect_model_names("fit", "data", model, names_of(data_));
    if (options_.validation == nullptr) return;
    const Metadata validation = names_of(*options_.validation);
    expect_training_names(names_, validation);
    // Training data often loses its names when it is transformed.
    expect_model_names("fit", "validation data", model, validation);
  }

  void check_rounding() const {
    // The last axis of an image holds positions, not features.
    const auto columns = [](const auto& samples, bool is_flat) {
      return is_flat ? samples.shape().back() : 1;
    };
    using T = typename Internals::T;
    expect_room_in<T>(data_.x, columns(data_.x, InputShape<Net>::rank == 1), "fit", "inputs");
    expect_room_in<T>(data_.y, columns(data_.y, OutputShape<Net>::rank == 1), "fit", "targets");
  }

  Monitor choose_monitor() const {
    const bool validates = options_.validation != nullptr;
    std::string name = options_.monitor;
    if (name.empty()) name = validates ? "val_loss" : "loss";
    return {name, training_.direction(name) + (validates ? validation_.direction(name) : 0)};
  }

  void train_epochs(Loader& loader) {
    while (history_.epochs() < options_.epochs && !stop_ && !out_of_patience()) {
      const std::size_t batches = train(loader);
      end_epoch(loader.size());
      // An epoch that a callback cut short is run again in full.
      if (batches == loader.size()) files_.save_checkpoint(state_);
    }
  }

  void note_interruption() {
    try {
      files_.note_unfinished_epoch();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first error is the one to report.
    }
  }

  /// What BatchNorm needs of a batch. The steps of a time series count towards it.
  std::size_t fewest_rows() const {
    return std::max(Internals::min_rows,
                    steps_of(data_) < Internals::min_steps ? Internals::min_steps : 1);
  }

  static std::size_t steps_of(const Data& data) {
    return InputShape<Net>::timed ? std::max<std::size_t>(data.x.shape()[1], 1) : 1;
  }

  /// As many steps as a training batch has, so that the trainer's memory need not grow. Small
  /// samples go in larger batches, which are faster.
  std::size_t validation_samples(const Data& data) const {
    // A row of a table uses each weight once, so a wide network needs many rows to pay for reading
    // them. The positions of one image or sequence already do.
    constexpr bool is_table = InputShape<Net>::rank == 1 && !InputShape<Net>::timed;
    constexpr std::size_t small_batch_bytes = std::size_t{is_table ? 4 : 1} << 20;
    constexpr std::size_t small_batch_rows = 256;
    constexpr std::size_t sample_bytes = values_per_sample<Net>() * sizeof(typename Internals::T);
    const std::size_t in_training = std::min(options_.batch_size, data_.size()) * steps_of(data_);
    const std::size_t in_small_batch =
        std::min(small_batch_bytes / sample_bytes, small_batch_rows * steps_of(data));
    return std::min(std::max(in_training, in_small_batch), Memory::max_rows);
  }

  std::string series_names() const {
    std::string all;
    for (const Tally* tally : {&training_, &validation_}) {
      for (const std::string& name : tally->names()) all += (all.empty() ? "" : ", ") + name;
      if (options_.validation == nullptr) break;
    }
    return all;
  }

  bool restores() const { return options_.restore_best.value_or(options_.patience.has_value()); }
  bool out_of_patience() const {
    return options_.patience && state_.best.waited >= *options_.patience;
  }

  void start_progress(std::size_t batches) {
    const std::size_t done = history_.epochs();
    progress_.emplace(*options_.progress,
                      ProgressOptions{out_of_patience() ? done : options_.epochs, batches});
    if (done > 0) progress_->resume(done, values_at(history_, done - 1));
  }

  /// Returns the number of batches that it ran.
  std::size_t train(Loader& loader) {
    const std::size_t epoch = history_.epochs() + 1;
    std::size_t batch = 0;
    const std::uint64_t steps_before = trainer_.steps();
    double value = 0;
    const auto take = [&](double loss, const auto& prediction, const auto& y) {
      value = loss;
      training_.add(loss_.criterion, loss, prediction, y);
      if (progress_) progress_->batch(loss);
    };
    // Counting from the trainer's steps gives a second call of fit new orders.
    for (const auto [x, y] : loader.epoch(static_cast<std::size_t>(steps_before / loader.size()))) {
      ++batch;
      try {
        const auto prediction = trainer_.forward(x);
        const auto loss = loss_(prediction, y);
        loss.backward();
        if (options_.max_grad_norm) trainer_.clip_grad_norm(*options_.max_grad_norm);
        trainer_.step();
        feed_.add(loss, prediction, y, take);
        if (options_.on_batch_end || batch == loader.size()) feed_.flush(take);
      } catch (const Error& error) {
        trainer_.recover();
        // A device tells of a bad step some batches later.
        if (!on_host<Backend>)
          batch = static_cast<std::size_t>(trainer_.steps() - steps_before) + 1;
        fail("fit: epoch ", epoch, ", batch ", batch, ": ", error.what(),
             non_finite_sample<Net>(data_, "training"));
      }
      call(options_.on_batch_end, {epoch, batch, value, history_});
      if (stop_) break;
    }
    return batch;
  }

  void validate(const Data& data) {
    const auto take = [&](double loss, const auto& prediction, const auto& y) {
      validation_.add(loss_.criterion, loss, prediction, y);
    };
    const auto score = [&](const auto& prediction, const auto& y, bool goes_on) {
      if (goes_on) validation_.reopen_row();
      feed_.add(loss_(prediction, y), prediction, y, take);
    };
    try {
      const std::size_t samples = validation_samples(data), steps = steps_of(data);
      const auto rows = std::clamp<std::size_t>(samples / steps, 1, Memory::max_sequences);
      Loader loader{data, {.batch_size = rows}};
      for (const auto [x, y] : loader) {
        if constexpr (evaluates_in_pieces<Net, Backend>) {
          if (steps > samples && loss_splits<Net>(loss_.criterion, y, steps)) {
            evaluate_in_pieces<Net>(trainer_, x, y, samples, score);
            continue;
          }
        }
        score(trainer_.evaluate(x), y, false);
      }
      feed_.flush(take);
      if (!math::is_finite(validation_.loss())) fail("the loss is not finite");
    } catch (const Error& error) {
      fail("fit: epoch ", history_.epochs() + 1, ", validation: ", error.what(),
           non_finite_sample<Net>(data, "validation"));
    }
  }

  void end_epoch(std::size_t batches) {
    const double loss = training_.loss();
    double watched_loss = loss;
    values_.clear();
    training_.finish(values_);
    if (options_.validation != nullptr) {
      validate(*options_.validation);
      watched_loss = validation_.loss();
      validation_.finish(values_);
    }
    if (state_.schedule.index() > 0) values_.push_back({"lr", trainer_.optimizer.lr});
    history_.add_epoch(values_);
    if (progress_) progress_->epoch(values_);

    const bool is_best = note_best();
    if ((is_best && options_.save_best) || options_.on_epoch_end) files_.note_weights();
    if (is_best) keep_best();
    step_schedule(state_.schedule, trainer_.optimizer, watched_loss);
    call(options_.on_epoch_end, {history_.epochs(), batches, loss, history_});
  }

  bool note_best() {
    const bool is_best =
        state_.best.add(history_.epochs() - 1, monitor_.direction * history_[monitor_.name].back(),
                        options_.min_delta);
    history_.best_epoch = state_.best.index;
    return is_best;
  }

  void keep_best() {
    if (!(restores() || options_.checkpoint || options_.save_best)) return;
    Backend::read(trainer_.tensors().block, weights,
                  [&](const auto* host) { state_.best_weights.assign(host, host + weights); });
    files_.save_best(state_);
  }

  void call(const std::function<void(FitEvent&)>& callback, FitEvent event) {
    if (!callback) return;
    if (progress_) progress_->clear();
    callback(event);
    stop_ = stop_ || event.stop;
  }

  TrainerType& trainer_;
  const Data& data_;
  const LossFunction<Criterion>& loss_;
  const FitOptions<Data>& options_;

  Metadata names_ = io::names_after_fitting(data_, io::names_kept_by(trainer_));
  Feed<Backend, typename Internals::T, Data> feed_{};
  Tally training_{"", classifies<Criterion>, options_.metrics};
  Tally validation_{"val_", classifies<Criterion>, options_.metrics};
  Monitor monitor_ = choose_monitor();
  std::vector<NamedValue> values_{};
  std::optional<Progress> progress_{};

  FitState<typename Internals::T> state_{options_.schedule};
  History& history_ = state_.history;
  FitFiles<TrainerType, Data> files_{trainer_, data_, loss_, options_, monitor_, names_};
  bool stop_ = false;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Trains for `options.epochs` epochs, and returns each epoch's "loss", its "accuracy" if the loss
/// is one for classification, and the same with "val_" for validation data.
///
///     History history = fit(trainer, train, cross_entropy, {.epochs = 50, .validation = &test});
///
/// A loss or gradient that is not finite throws `Error`, and leaves the weights of the step before.
template <class Net, class T, class Backend, class Optimizer, class Frozen, std::size_t Rows,
          class... Options, class Data, class Criterion>
History fit(
    [[maybe_unused]] Trainer<Model<Net, T, Backend>, Optimizer, Frozen, Rows, Options...>& trainer,
    [[maybe_unused]] const Data& training, [[maybe_unused]] const LossFunction<Criterion>& loss,
    [[maybe_unused]] const std::type_identity_t<FitOptions<Data>>& options = {}) {
  if constexpr (detail::input_count<Net> > 1 || detail::returns_tuple<Net>) {
    static_cast<void>(&fault::fit_takes_one_input<Net>);
    return {};
  } else {
    return detail::Fitter{trainer, training, loss, options}.run();
  }
}

}  // namespace tautnn::inline TAUTNN_TARGET
