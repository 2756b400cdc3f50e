// What a training run works on, its memory and its network's weights, and whether it still may.
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "tautnn/infer/model.hpp"
#include "tautnn/train/ticket.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class Network, class Frozen, class Memory>
class Attachment {
  using Net = typename Network::Network;
  using T = typename Network::Element;
  using Backend = typename Network::Device;

 public:
  using Weights = std::conditional_t<OwnsWeights<Network>, OwnedWeights<Net, Backend, T>,
                                     SplitWeights<Net, Frozen, T>>;

  Memory memory;

  Attachment(const Network& network, Memory given)
      : memory(std::move(given)), source_(source_of(network)) {}

  // The anchor says which run is the live one. Trainer keeps that true when it moves or ends.
  bool is_tied() const { return memory.anchor() != nullptr && memory.anchor()->run == this; }
  void tie() { memory.anchor()->run = this; }
  void untie() {
    if (!is_tied()) return;
    end_pass();
    memory.anchor()->run = nullptr;
  }

  /// Whether this run and its model are still there for `call`. Reports if not.
  TAUTNN_INLINE bool is_usable(const char* call, MisuseHandler reporter) const {
    if (!is_tied()) [[unlikely]] {
      reporter(
          misuse("%s: the trainer was moved from, or another has taken its TrainerMemory", call));
      return false;
    }
    if constexpr (OwnsWeights<Network>) {
      if (!source_->has_model()) [[unlikely]] {
        reporter(misuse(
            "%s: the trainer's model is gone; it has ended, or a model with a trainer of its "
            "own was moved into it",
            call));
        return false;
      }
    }
    return true;
  }

  /// The lease on a Model, which is null once the run is moved from; or the weights of a View.
  const auto& source() const { return source_; }

  /// A Model's weights are wherever that model has been moved to.
  Weights weights() const {
    if constexpr (OwnsWeights<Network>) {
      return {source_ ? source_->data() : PointerTo<Backend, T>{}};
    } else {
      return source_;
    }
  }

 protected:
  std::uint64_t pass() const { return memory.anchor()->pass; }
  /// Makes every prediction and loss so far stale.
  void end_pass() { ++memory.anchor()->pass; }

 private:
  using Source =
      std::conditional_t<OwnsWeights<Network>, std::shared_ptr<const Lease<Backend, T>>, Weights>;

  Source source_of(const Network& network) {
    if constexpr (OwnsWeights<Network>) {
      return network.shared_block().for_trainer();
    } else {
      return {network.tensors().block, memory.fixed() + Memory::Layout::copied_weights};
    }
  }

  Source source_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
