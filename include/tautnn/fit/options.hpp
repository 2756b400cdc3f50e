// What `fit` can be told.
#pragma once

#include <cstddef>
#include <functional>
#include <iostream>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tautnn/data/dataset.hpp"
#include "tautnn/fit/files.hpp"
#include "tautnn/report/history.hpp"
#include "tautnn/train/schedules.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// A measure that `fit` records each epoch, as `name` and, with validation data, as "val_" +
/// `name`.
struct Metric {
  std::string name{};
  /// Gets all predictions and targets of the epoch, with a row for each sample.
  std::function<double(const Tensor<double>& predictions, const Tensor<double>& targets)> measure{};
  bool higher_is_better = true;
};

/// What a callback of `fit` receives. Epochs and batches count from 1.
struct FitEvent {
  std::size_t epoch, batch;
  /// The loss of the batch or, at the end of an epoch, the epoch's mean.
  double loss;
  /// All completed epochs.
  const History& history;
  /// Set this to end training. The epoch so far is still validated and recorded.
  bool stop = false;
};

/// A learning-rate schedule, or none.
using LRSchedule = std::variant<std::monostate, StepLR, CosineAnnealingLR, ReduceLROnPlateau>;

/// The options of `fit`, for data sets of type `Data`.
template <class Data = Dataset>
struct FitOptions {
  std::size_t epochs = 1;
  std::size_t batch_size = 32;
  bool shuffle = true;
  /// Decides the shuffled orders. By default it is the model's seed.
  std::optional<Seed> seed{};
  /// Evaluated after each epoch.
  const Data* validation = nullptr;
  std::vector<Metric> metrics{};

  /// Stepped after each epoch. `ReduceLROnPlateau` follows the validation loss if there is one.
  LRSchedule schedule{};
  /// Clips the norm of the gradients before each step.
  std::optional<double> max_grad_norm{};

  /// The series that says which epoch is best: by default "val_loss", or "loss" without validation.
  std::string monitor{};
  /// Stops after this many epochs in a row that fail to beat the best by more than `min_delta`.
  std::optional<std::size_t> patience{};
  double min_delta = 0;
  /// Ends with the weights of the best epoch. By default it does so if `patience` is set.
  std::optional<bool> restore_best{};

  /// Written after each epoch. If it exists, `fit` goes on from it as if it had never stopped; one
  /// of another run, or one behind the trainer, is an error. `epochs` and `patience` may change.
  FitFile checkpoint{};
  /// Always holds the weights of the best epoch so far, with the data set's names, for `load`.
  FitFile save_best{};

  std::function<void(FitEvent&)> on_batch_end{};
  std::function<void(FitEvent&)> on_epoch_end{};
  /// Gets a bar if it is a terminal, and plain lines otherwise. `nullptr` is silent.
  std::ostream* progress = &std::cout;
};

}  // namespace tautnn::inline TAUTNN_TARGET
