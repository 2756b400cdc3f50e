// Feeds `fit` from a data set on the device, and fetches the results of many batches at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "tautnn/cuda/loader.hpp"
#include "tautnn/cuda/loss.hpp"
#include "tautnn/engines/cpu.hpp"
#include "tautnn/fit/feed.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class T, class Data>
class Feed<Cuda, T, Data> {
 public:
  using Loader = decltype(DeviceLoader{std::declval<const Data&>()});

  template <class Prediction, class Targets, class Take>
  void add(const device::DeferredLoss<T>& loss, const Prediction& prediction, const Targets& y,
           const Take& take) {
    const std::size_t size = prediction.size();
    if (waiting_.size() == most_batches || used_ + size > outputs_.size()) flush(take);
    if (used_ == 0)
      outputs_.with_room_for(std::max(size, std::min(size * most_batches, most_outputs)));
    auto& state = prediction.storage().handle.owner_for("fit")->state;
    Cuda::copy(state.at(Prediction::storage_type::Owner::Offsets::template output<0>), size,
               outputs_.data() + static_cast<std::ptrdiff_t>(used_));
    used_ += size;
    waiting_.push_back({loss, size, y.on_host, y.shape()[0]});
  }

  /// The loader of the waiting batches must still be in their epoch.
  template <class Take>
  void flush(const Take& take) {
    host_outputs_.resize(used_);
    Cuda::copy_to_host(outputs_.data(), std::exchange(used_, 0), host_outputs_.data());
    const T* outputs = host_outputs_.data();
    for (const Waiting& batch : waiting_) {
      targets_.resize(batch.rows * batch.targets.width);
      Cpu::write(targets_.data(), targets_.size(), batch.targets);
      take(
          batch.loss.item(), std::span{outputs, batch.outputs},
          tensor_view(std::as_const(targets_).data(), std::array{batch.rows, batch.targets.width}));
      outputs += batch.outputs;
    }
    waiting_.clear();
  }

 private:
  using Target = typename decltype(Data::y)::value_type;

  struct Waiting {
    device::DeferredLoss<T> loss;
    std::size_t outputs;
    device::Pick<Target> targets;
    std::size_t rows;
  };

  static constexpr std::size_t most_batches = 256, most_outputs = std::size_t{1} << 24;

  std::vector<Waiting> waiting_;
  Cuda::Buffer<T> outputs_;
  std::size_t used_ = 0;
  std::vector<T> host_outputs_;
  std::vector<Target> targets_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
