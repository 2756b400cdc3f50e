// What training keeps in memory, and the two places it can come from: the heap, or the caller.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "tautnn/graph/schedule.hpp"
#include "tautnn/infer/model.hpp"
#include "tautnn/train/options.hpp"
#include "tautnn/train/tracking.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// How many columns and rows of scratch a loss may use.
inline constexpr std::size_t loss_columns = 3, loss_rows = 2;

/// The sizes of one sample of some values that lie one after another.
template <class... Shapes>
struct SampleSizes {
  static constexpr std::size_t count = sizeof...(Shapes);
  static constexpr std::size_t total = (Shapes::size + ...);
  static constexpr std::size_t largest = std::max({Shapes::size...});
  static constexpr std::size_t most_rows = std::max({Shapes::rows...});
  static constexpr std::size_t most_columns = std::max({Shapes::columns...});

  /// The sum over those before `position` that have a bit in `mask`.
  static constexpr std::size_t before(std::size_t position, std::size_t mask = ~std::size_t{0}) {
    std::size_t sum = 0, k = 0;
    ((sum += k < position && (mask >> k) % 2 == 1 ? Shapes::size : 0, ++k), ...);
    return sum;
  }
};

template <class Net, std::size_t... K>
SampleSizes<InputShape<Net, K>...> input_sizes(std::index_sequence<K...>);

template <class Net, std::size_t... K>
SampleSizes<OutputShape<Net, K>...> output_sizes(std::index_sequence<K...>);

template <class Net>
using InputSizes = decltype(input_sizes<Net>(std::make_index_sequence<input_count<Net>>{}));

template <class Net>
using OutputSizes = decltype(output_sizes<Net>(std::make_index_sequence<output_count<Net>>{}));

/// Offsets into two blocks: a fixed one, and one that grows with the batch. A Model is trained in
/// place. Of a View, the tensors that change are copied.
template <class Network, std::size_t StateSlots, class FrozenLayers, std::size_t Losses,
          class... Options>
struct TrainingOffsets {
  using Net = typename Network::Network;
  using Frozen = FrozenLayers;
  using In = InputSizes<Net>;
  using Out = OutputSizes<Net>;
  /// A bit for each input that gets a gradient.
  static constexpr std::size_t required = (required_gradients<Options> | ... | std::size_t{0});
  using Mode = Training<Frozen, required>;
  static constexpr const auto& trained = trained_layout<Net, Frozen>;
  static constexpr std::size_t loss_slots = Losses, state_slots = StateSlots;
  /// The state of one sequence. Training and evaluation each have their own.
  static constexpr std::size_t carried = schedule<Net, Inference>.carried;

  // The fixed block starts with the gradients and the staged statistics.
  static constexpr std::size_t state_pitch = round_up(trained.parameter_count, line_elements);
  static constexpr std::size_t state = round_up(trained.staged_size, line_elements);
  static constexpr std::size_t copied_weights = state + StateSlots * state_pitch;
  static constexpr std::size_t numbers = copied_weights + (OwnsWeights<Network> ? 0 : trained.size);
  static constexpr std::size_t class_rows = numbers + 2;
  static constexpr std::size_t fixed_size = class_rows + loss_rows * Out::most_columns;

  // The offsets into the other block count elements per sample.
  template <std::size_t K>
  static constexpr std::size_t input = In::before(K);
  template <std::size_t K>
  static constexpr std::size_t output = In::total + Out::before(K);
  static constexpr std::size_t target = In::total + Out::total;
  /// Each output has a slot for each loss that waits for its backward(). Where there are several
  /// outputs, one more holds the zeros of an output without a loss, whose slots may all be in use.
  static constexpr std::size_t gradient_slots = Losses + (Out::count > 1 ? 1 : 0);
  template <std::size_t K>
  static constexpr std::size_t output_gradients =
      target + Out::largest + gradient_slots * Out::before(K);
  /// An input's gradient is there twice: from the latest backward pass, and then their sum.
  template <std::size_t K>
  static constexpr std::size_t input_gradients =
      output_gradients<Out::count> + 2 * In::before(K, required);
  static constexpr std::size_t loss_scratch = input_gradients<In::count>;
  static constexpr std::size_t scratch = loss_scratch + loss_columns * Out::most_rows;

  static constexpr std::size_t batch_size(std::size_t rows) {
    constexpr Extent training = schedule<Net, Mode>.scratch;
    constexpr Extent inference = schedule<Net, Inference>.scratch;
    return scratch * rows + std::max(training.per_sample * rows + training.per_batch,
                                     inference.per_sample * rows + inference.per_batch);
  }

  /// What a TrainerMemory has besides, for a traced loss.
  static constexpr std::size_t loss_room = divide_up(
      (loss_scratch_bytes<Options> + ... + std::size_t{0}), sizeof(typename Network::Element));
};

/// A buffer that allocates again only for more elements than ever before, and then starts afresh.
template <class Buffer>
class GrowingBuffer {
 public:
  auto data() { return buffer_.data(); }

  auto with_room_for(std::size_t size) {
    if (size > capacity_) {
      buffer_ = Buffer(size);
      capacity_ = size;
    }
    return data();
  }

 private:
  Buffer buffer_{};
  std::size_t capacity_ = 0;
};

/// Host memory for a copy of an output, which its prediction shares. Two blocks take turns, so it
/// allocates only for a caller who keeps more predictions than the last.
template <class T>
class PredictionCopies {
 public:
  TAUTNN_INLINE std::shared_ptr<T[]> next(std::size_t size) {
    if (size > size_ || blocks_[0].use_count() > 1) turn(size);
    return blocks_[0];
  }

 private:
  TAUTNN_NOINLINE void turn(std::size_t size) {
    const bool grows = size > size_;
    if (grows) size_ = size;
    blocks_[0].swap(blocks_[1]);
    if (grows) blocks_[1].reset(new T[size_]);
    if (grows || blocks_[0].use_count() > 1) blocks_[0].reset(new T[size_]);
  }

  std::shared_ptr<T[]> blocks_[2]{};
  std::size_t size_ = 0;
};

/// Allocates again only for a larger batch than any before.
template <class Network, std::size_t StateSlots, class Frozen, class... Options>
class HeapMemory {
  using T = typename Network::Element;
  using Buffer = typename Network::Device::template Buffer<T>;

 public:
  /// Four losses of one prediction can wait for their backward() at a time.
  using Offsets = TrainingOffsets<Network, StateSlots, Frozen, 4, Options...>;
  static constexpr std::size_t max_rows = none, max_sequences = none;

  PredictionCopies<T> predictions[Offsets::Out::count]{};

  PassCounter* counter() const { return counter_.get(); }
  auto fixed() { return fixed_.data(); }
  auto batch() { return batch_.data(); }

  /// The samples to allot to each value, so that all start on a cache line.
  std::size_t reserve(std::size_t rows) {
    const std::size_t pitch = round_up(rows, line_elements);
    batch_.with_room_for(Offsets::batch_size(pitch));
    return pitch;
  }

  /// The state of `sequences` sequences. It survives unless there are more than ever before.
  auto state(bool training, std::size_t sequences) {
    return state_[training].with_room_for(Offsets::carried * sequences);
  }

  auto loss_room(std::size_t size) { return loss_room_.with_room_for(size); }

 private:
  PooledCounter counter_;
  Buffer fixed_{Offsets::fixed_size};
  GrowingBuffer<Buffer> batch_{}, state_[2]{}, loss_room_{};
};

template <class T, class TrainingOffsets, std::size_t Rows>
class CallersMemory {
 public:
  using Offsets = TrainingOffsets;
  static constexpr std::size_t max_rows = Rows, max_sequences = Offsets::carried > 0 ? 1 : Rows;

  CallersMemory(T* values, PassCounter& counter) : values_(values), counter_(&counter) {
    for (std::size_t i = 0; i < Offsets::fixed_size; ++i) values[i] = 0;
  }

  PassCounter* counter() const { return counter_; }
  T* fixed() { return values_; }
  T* state(bool training, std::size_t) {
    return values_ + Offsets::fixed_size + (training ? Offsets::carried : 0);
  }
  T* batch() { return values_ + Offsets::fixed_size + 2 * Offsets::carried; }
  T* loss_room(std::size_t) { return batch() + Offsets::batch_size(Rows); }
  static std::size_t reserve(std::size_t) { return Rows; }

 private:
  T* values_;
  PassCounter* counter_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// All the memory that a Trainer needs for batches of up to `Rows` samples, so that it uses no
/// heap. For a time series that is one sequence of up to `Rows` steps.
/// `Network` is a `View<Net>` or a `Model<Net>`. Its `sizeof` is the RAM that training takes.
/// `Options` are `RequiresGrad` and `LossScratch`.
template <class Network, class Optimizer, std::size_t Rows = 1, class Frozen = Freeze<>,
          class... Options>
struct TrainerMemory {
  static_assert(Rows > 0, "tautnn: a TrainerMemory needs room for at least one sample");
  using Offsets = detail::TrainingOffsets<Network, Optimizer::state_slots, Frozen, 1, Options...>;
  using T = typename Network::Element;

  alignas(Workspace<typename Network::Network, T>)
      T values[Offsets::fixed_size + 2 * Offsets::carried + Offsets::batch_size(Rows) +
               Offsets::loss_room] = {};
  detail::PassCounter counter{};
};

}  // namespace tautnn::inline TAUTNN_TARGET
