// How a Model shares its weights with its streams and trainers, so that none of them can dangle.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "tautnn/infer/frame.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The names of a model's columns and classes, or null. Only io/kept_names.hpp looks inside.
using KeptNames = std::shared_ptr<const void>;

template <class Backend, class T>
struct ModelMemory {
  explicit ModelMemory(std::size_t size) : weights(size) {}

  typename Backend::template Buffer<T> weights;
  KeptNames names{};
};

template <class Backend, class T>
class SharedBlock;

/// What a stream or trainer holds of its model: it keeps the weights alive, and follows them.
template <class Backend, class T>
class Lease {
  using Memory = ModelMemory<Backend, T>;

 public:
  explicit Lease(std::shared_ptr<Memory> memory)
      : data_(memory->weights.data()), memory_(std::move(memory)) {}

  PointerTo<Backend, T> data() const noexcept { return latest().data_; }
  KeptNames& names() const noexcept { return latest().memory_->names; }
  /// False once the model is gone, so that nobody would see what training does.
  bool has_model() const noexcept { return latest().has_model_; }

 private:
  friend SharedBlock<Backend, T>;

  const Lease& latest() const noexcept {
    const Lease* lease = this;
    while (lease->successor_) [[unlikely]]
      lease = lease->successor_.get();
    return *lease;
  }

  /// After `a = std::move(b)` where both had streams, leads those of `b` on to the lease of `a`.
  std::shared_ptr<Lease> successor_;
  PointerTo<Backend, T> data_;
  bool has_model_ = true;
  std::shared_ptr<Memory> memory_;
};

/// What a Model holds: its memory, through one Lease for all its streams and one for all its
/// trainers. It is empty once it has been moved from.
template <class Backend, class T>
class SharedBlock {
  using Memory = ModelMemory<Backend, T>;
  using Handle = std::shared_ptr<Lease<Backend, T>>;

 public:
  explicit SharedBlock(std::size_t size)
      : streams_(lease_on(std::make_shared<Memory>(size))),
        trainers_(lease_on(streams_->memory_)) {}
  SharedBlock(SharedBlock&&) noexcept = default;
  SharedBlock& operator=(SharedBlock&& other) noexcept {
    streams_.swap(other.streams_);
    trainers_.swap(other.trainers_);
    return *this;
  }
  ~SharedBlock() {
    if (trainers_) trainers_->has_model_ = false;
  }

  PointerTo<Backend, T> data() const noexcept {
    return streams_ ? streams_->data_ : PointerTo<Backend, T>{};
  }
  KeptNames names() const noexcept { return streams_ ? streams_->names() : nullptr; }
  void keep_names(KeptNames names) noexcept {
    if (streams_) streams_->names() = std::move(names);
  }

  std::shared_ptr<const Lease<Backend, T>> for_stream() const noexcept { return streams_; }
  std::shared_ptr<const Lease<Backend, T>> for_trainer() const noexcept { return trainers_; }

  /// Sends the streams and trainers on to `heir`, after `heir_model = std::move(model)`. The memory
  /// stays where it is on both sides, because Views point at it.
  void bequeath(SharedBlock& heir) {
    if (trainers_.use_count() > 1) {
      // With a trainer on each side, the heir's is of a model that was replaced, as by `erase`.
      if (heir.trainers_.use_count() > 1) renew(heir.trainers_)->has_model_ = false;
      trade(trainers_, heir.trainers_);
    }
    if (streams_.use_count() == 1) return;
    if (heir.streams_.use_count() == 1) return trade(streams_, heir.streams_);
    const Handle held = renew(streams_);
    held->successor_ = heir.streams_;
    held->memory_ = nullptr;
  }

 private:
  static Handle lease_on(std::shared_ptr<Memory> memory) {
    return std::make_shared<Lease<Backend, T>>(std::move(memory));
  }

  /// Leaves `lease` to those who hold it, returns it, and puts a new one in its place.
  static Handle renew(Handle& lease) { return std::exchange(lease, lease_on(lease->memory_)); }

  /// Each side gets the other's lease, on its own memory.
  static void trade(Handle& a, Handle& b) noexcept {
    std::swap(a->memory_, b->memory_);
    std::swap(a->data_, b->data_);
    a.swap(b);
  }

  Handle streams_, trainers_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
