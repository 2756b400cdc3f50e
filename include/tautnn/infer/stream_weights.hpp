// The weights that a Stream or Voices runs on.
#pragma once

#include <memory>
#include <utility>

#include "tautnn/infer/model.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Where a Stream finds its weights. A copy has the same ones, also after a move.
template <class T, bool Shares>
class StreamWeights {
 public:
  constexpr explicit StreamWeights(const T* viewed) noexcept : viewed_(viewed) {}
  const T* data() const noexcept { return viewed_; }

 private:
  const T* viewed_;
};

template <class T>
class StreamWeights<T, true> {
 public:
  constexpr explicit StreamWeights(const T* viewed) noexcept : viewed_(viewed) {}
  explicit StreamWeights(const SharedBlock<Cpu, T>& block) noexcept : lease_(block.for_stream()) {}
  StreamWeights(const StreamWeights&) noexcept = default;
  StreamWeights& operator=(const StreamWeights&) noexcept = default;
  ~StreamWeights() = default;

  const T* data() const noexcept { return lease_ ? lease_->data() : viewed_; }

 private:
  const T* viewed_ = nullptr;
  std::shared_ptr<const Lease<Cpu, T>> lease_{};
};

template <class Net, class T, bool Shares>
class OnWeights {
 public:
  /// Keeps a Model's weights alive for as long as it lasts.
  using Weights = StreamWeights<T, Shares>;

  /// The weights that `network` points at must last as long as they are in use.
  constexpr explicit OnWeights(const View<Net, T>& network) noexcept
      : weights_(network.tensors().block) {}
  explicit OnWeights([[maybe_unused]] const Model<Net, T>& model) noexcept {
    if constexpr (Shares)
      weights_ = Weights{model.shared_block()};
    else
      static_cast<void>(&fault::stream_cannot_share<Net>);
  }

  /// Goes on with other weights, from the present state. It gives the earlier ones: if their Model
  /// is gone, they are freed with that result.
  Weights use(const View<Net, T>& network) noexcept {
    return std::exchange(weights_, Weights{network.tensors().block});
  }
  Weights use(const Model<Net, T>& model) noexcept {
    return std::exchange(weights_, OnWeights{model}.weights_);
  }
  Weights use(const Model<Net, T>&&) = delete;

 protected:
  WholeWeights<Net, const T*> weights() const noexcept { return {weights_.data()}; }

 private:
  Weights weights_{nullptr};
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
