// Keeps a data set on the GPU, and iterates over it in batches.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>

#include "tautnn/data/dataset.hpp"
#include "tautnn/data/epochs.hpp"
#include "tautnn/engines/cuda/backend.hpp"
#include "tautnn/engines/cuda/mirror.hpp"
#include "tautnn/graph/plan.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// Element i of a batch, whose samples are those at positions `first` and on of an order.
template <class T>
struct Pick {
  const T* samples;
  /// Null for the data set's own order.
  const std::size_t* order;
  std::size_t first, width;

  TAUTNN_FN T operator()(std::size_t i) const {
    const std::size_t position = first + i / width;
    return samples[(order == nullptr ? position : order[position]) * width + i % width];
  }
};

/// Gathers a batch from the position at `first`, and leaves the next gather's position at `next`.
template <class T, class U>
struct PickAndAdvance {
  Pick<T> pick;
  const std::size_t* first;
  std::size_t* next;
  std::size_t advance, end;
  U* to;

  TAUTNN_FN std::size_t after(std::size_t position) const { return (position + advance) % end; }

  TAUTNN_FN void operator()(std::size_t i) const {
    to[i] = static_cast<U>(Pick<T>{pick.samples, pick.order, *first, pick.width}(i));
    if (i == 0) *next = after(*first);
  }
};

/// Where a trainer's gathers find their positions. Each reads one and writes the other, so that no
/// thread writes what another reads: the inputs pass theirs on to the targets, and the targets
/// leave that of the next batch.
struct Positions {
  Mirror of_inputs, of_targets;
};

/// The inputs or targets of a batch. They are gathered straight into the memory of what takes them.
template <class T, std::size_t Rank>
struct Samples {
  /// Makes this a `Batch`.
  using expression_tag = void;

  std::array<std::size_t, Rank> extents;
  Pick<T> on_device;
  /// Only targets are on the host too, where they can be checked without waiting for the device.
  Pick<T> on_host;
  /// All values of the data set are whole numbers below this, unless it is `none`.
  std::size_t index_limit;
  /// The rows of the data set.
  std::size_t end;

  const std::array<std::size_t, Rank>& shape() const { return extents; }
  std::size_t size() const { return extents[0] * on_device.width; }

  bool are_targets() const { return on_host.samples != nullptr; }

  /// `count` values from value `first` on, which starts a sample. They are gathered into `room`,
  /// unless they lie in the data set as they are.
  template <class U>
  thrust::device_ptr<const U> read(std::size_t first, std::size_t count,
                                   thrust::device_ptr<U> room) const {
    Pick<T> from = on_device;
    from.first += first / from.width;
    if constexpr (std::is_same_v<T, U>) {
      if (from.order == nullptr)
        return thrust::device_ptr<const T>{from.samples + from.first * from.width};
    }
    for_each_index(count, device_thread::Generate<U, Pick<T>>{room.get(), from});
    return room;
  }

  /// Writes all values to a trainer's memory, in a launch that is the same for each batch.
  template <class U>
  void gather(Positions& positions, thrust::device_ptr<U> to) const {
    Mirror& own = are_targets() ? positions.of_targets : positions.of_inputs;
    Mirror& other = are_targets() ? positions.of_inputs : positions.of_targets;
    const PickAndAdvance<T, U> body{{on_device.samples, on_device.order, 0, on_device.width},
                                    own.holding(on_device.first),
                                    other.address<std::size_t>(),
                                    are_targets() ? extents[0] : 0,
                                    end,
                                    to.get()};
    for_each_index(size(), body);
    other.becomes(body.after(on_device.first));
  }
};

template <class E>
concept Resident = requires(const E& samples) { samples.on_device; };

/// All inputs, or all targets, of a data set.
template <class T, std::size_t Rank>
class StoredSamples {
 public:
  explicit StoredSamples(const Tensor<T, Rank>& samples)
      : shape_(samples.shape()), width_(sample_size(samples)), values_(samples.size()) {
    Memory::copy_from_host(samples.data(), samples.size(), values_.data());
    for (std::size_t i = 0; i < samples.size() && index_limit_ != none; ++i) {
      const auto value = static_cast<double>(samples.data()[i]);
      const bool is_index = math::is_index(value, std::size_t{1} << 31);
      index_limit_ = is_index ? std::max(index_limit_, static_cast<std::size_t>(value) + 1) : none;
    }
  }

  Samples<T, Rank> batch(std::size_t first, std::size_t count, const std::size_t* order,
                         const T* host = nullptr, const std::size_t* host_order = nullptr) const {
    std::array<std::size_t, Rank> shape = shape_;
    shape[0] = count;
    return {shape,
            {values_.data().get(), order, first, width_},
            {host, host_order, first, width_},
            index_limit_,
            shape_[0]};
  }

 private:
  std::array<std::size_t, Rank> shape_;
  std::size_t width_, index_limit_ = 0;
  Buffer<T> values_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device

namespace tautnn::inline TAUTNN_TARGET {

/// A `DataLoader` that copies the data set to the GPU, once, and gives the same batches from there:
/// `for (auto [x, y] : loader.epoch(e))`. A batch goes to a `Cuda` model, its Trainer or a loss,
/// and is valid until the loader starts another epoch.
template <class T, std::size_t InputRank, std::size_t TargetRank>
class DeviceLoader : public detail::Epochs<DeviceLoader<T, InputRank, TargetRank>> {
  using Base = detail::Epochs<DeviceLoader>;
  friend Base;

 public:
  struct Batch {
    detail::device::Samples<T, InputRank> x;
    detail::device::Samples<T, TargetRank> y;
  };

  explicit DeviceLoader(const BasicDataset<T, InputRank, TargetRank>& data,
                        const LoaderOptions& options = {})
      : Base(data.size(), options),
        x_(data.x),
        y_(data.y),
        targets_(data.y),
        device_order_(this->order().size()) {
    data.check();
  }

 private:
  Batch batch(std::size_t epoch, std::size_t first, std::size_t count) {
    const std::size_t* const on_host = this->shuffles() ? this->order().data() : nullptr;
    const std::size_t* const on_device = this->shuffles() ? device_order_.data().get() : nullptr;
    if (this->reorder(epoch))
      Cuda::copy_from_host(on_host, this->order().size(), device_order_.data());
    return {x_.batch(first, count, on_device),
            y_.batch(first, count, on_device, targets_.data(), on_host)};
  }

  detail::device::StoredSamples<T, InputRank> x_;
  detail::device::StoredSamples<T, TargetRank> y_;
  Tensor<T, TargetRank> targets_;
  Cuda::Buffer<std::size_t> device_order_;
};

}  // namespace tautnn::inline TAUTNN_TARGET
