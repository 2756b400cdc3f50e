// What training keeps in memory, and the two places it can come from: the heap, or the caller.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "tautnn/graph/schedule.hpp"
#include "tautnn/infer/model.hpp"
#include "tautnn/train/ticket.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// How many columns and rows of scratch a loss may use.
inline constexpr std::size_t loss_columns = 3, loss_rows = 2;

/// Offsets into two blocks: a fixed one, and one that grows with the batch. A Model is trained in
/// place. Of a View, the tensors that change are copied.
template <class Network, std::size_t StateSlots, class Frozen, std::size_t LossSlots>
struct TrainingLayout {
  using Net = typename Network::Network;
  using Output = OutputShape<Net>;
  static constexpr const auto& tuned = tuning<Net, Frozen>;
  static constexpr std::size_t loss_slots = LossSlots, state_slots = StateSlots;
  /// The state of one sequence. Training and evaluation each have their own.
  static constexpr std::size_t carried = schedule<Net, Inference>.carried;

  // The fixed block starts with the gradients and the staged statistics.
  static constexpr std::size_t state_pitch = round_up(tuned.parameter_count, line_elements);
  static constexpr std::size_t state = round_up(tuned.staged_size, line_elements);
  static constexpr std::size_t copied_weights = state + StateSlots * state_pitch;
  static constexpr std::size_t numbers = copied_weights + (OwnsWeights<Network> ? 0 : tuned.size);
  static constexpr std::size_t class_rows = numbers + 2;
  static constexpr std::size_t fixed_size = class_rows + loss_rows * Output::columns;

  // The other block starts with the input. Its offsets count elements per sample.
  static constexpr std::size_t output = InputShape<Net>::size;
  static constexpr std::size_t target = output + Output::size;
  static constexpr std::size_t loss_gradients = target + Output::size;
  static constexpr std::size_t loss_scratch = loss_gradients + LossSlots * Output::size;
  static constexpr std::size_t scratch = loss_scratch + loss_columns * Output::rows;

  static constexpr std::size_t batch_size(std::size_t rows) {
    constexpr Extent training = schedule<Net, Training<Frozen>>.scratch;
    constexpr Extent inference = schedule<Net, Inference>.scratch;
    return scratch * rows + std::max(training.per_sample * rows + training.per_batch,
                                     inference.per_sample * rows + inference.per_batch);
  }
};

/// Allocates again only for a larger batch than any before.
template <class Network, std::size_t StateSlots, class Frozen>
class HeapMemory {
  using T = typename Network::Element;
  using Buffer = typename Network::Device::template Buffer<T>;

 public:
  /// Four losses of one prediction can wait for their backward() at a time.
  using Layout = TrainingLayout<Network, StateSlots, Frozen, 4>;
  static constexpr std::size_t max_rows = none, max_sequences = none;

  Anchor* anchor() const { return anchor_.get(); }
  auto fixed() { return fixed_.data(); }
  auto batch() { return batch_.data(); }

  /// The samples to allot to each value, so that all start on a cache line.
  std::size_t reserve(std::size_t rows) {
    const std::size_t pitch = round_up(rows, line_elements);
    if (pitch > capacity_) {
      batch_ = Buffer(Layout::batch_size(pitch));
      capacity_ = pitch;
    }
    return pitch;
  }

  /// The state of `sequences` sequences. It survives unless there are more than ever before.
  auto state(bool training, std::size_t sequences) {
    if (sequences > state_capacity_[training]) {
      state_[training] = Buffer(Layout::carried * sequences);
      state_capacity_[training] = sequences;
    }
    return state_[training].data();
  }

  /// Host memory for a copy of the latest outputs, which their prediction shares. Two blocks take
  /// turns, so it allocates only for a caller who keeps more predictions than the last.
  TAUTNN_INLINE std::shared_ptr<T[]> room_for_prediction() {
    if (prediction_rows_ != capacity_ || predictions_[0].use_count() > 1) turn_predictions();
    return predictions_[0];
  }

 private:
  TAUTNN_NOINLINE void turn_predictions() {
    const bool grown = std::exchange(prediction_rows_, capacity_) != capacity_;
    predictions_[0].swap(predictions_[1]);
    if (grown) predictions_[1].reset(new T[capacity_ * Layout::Output::size]);
    if (grown || predictions_[0].use_count() > 1)
      predictions_[0].reset(new T[capacity_ * Layout::Output::size]);
  }

  PooledAnchor anchor_;
  Buffer fixed_{Layout::fixed_size}, batch_{}, state_[2]{};
  std::size_t capacity_ = 0, state_capacity_[2]{}, prediction_rows_ = 0;
  std::shared_ptr<T[]> predictions_[2]{};
};

template <class T, class L, std::size_t Rows>
class CallersMemory {
 public:
  using Layout = L;
  static constexpr std::size_t max_rows = Rows, max_sequences = Layout::carried > 0 ? 1 : Rows;

  CallersMemory(T* values, Anchor& anchor) : values_(values), anchor_(&anchor) {
    for (std::size_t i = 0; i < Layout::fixed_size; ++i) values[i] = 0;
  }

  Anchor* anchor() const { return anchor_; }
  T* fixed() { return values_; }
  T* state(bool training, std::size_t) {
    return values_ + Layout::fixed_size + (training ? Layout::carried : 0);
  }
  T* batch() { return values_ + Layout::fixed_size + 2 * Layout::carried; }
  static std::size_t reserve(std::size_t) { return Rows; }

 private:
  T* values_;
  Anchor* anchor_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// All the memory that a Trainer needs for batches of up to `Rows` samples, so that it uses no
/// heap. For a time series that is one sequence of up to `Rows` steps.
/// `Network` is a `View<Net>` or a `Model<Net>`. Its `sizeof` is the RAM that training takes.
template <class Network, class Optimizer, std::size_t Rows = 1, class Frozen = Freeze<>>
struct TrainerMemory {
  static_assert(Rows > 0, "tautnn: a TrainerMemory needs room for at least one sample");
  using Layout = detail::TrainingLayout<Network, Optimizer::state_slots, Frozen, 1>;
  using T = typename Network::Element;

  alignas(Workspace<typename Network::Network, T>)
      T values[Layout::fixed_size + 2 * Layout::carried + Layout::batch_size(Rows)] = {};
  detail::Anchor anchor{};
};

}  // namespace tautnn::inline TAUTNN_TARGET
