// Iterating over the epochs of a loader, wherever it keeps its samples.
#pragma once

#include <cstddef>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "tautnn/data/batches.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The base of a `Loader` that has a type `Batch`, and gives one for `batch(epoch, first, count)`.
template <class Loader>
class Epochs {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = typename Loader::Batch;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(Loader& loader, std::size_t epoch, std::size_t batch)
        : loader_(&loader), epoch_(epoch), batch_(batch) {}

    value_type operator*() const {
      return loader_->batch(epoch_, loader_->bounds_.first(batch_), loader_->bounds_.size(batch_));
    }
    Iterator& operator++() {
      ++batch_;
      return *this;
    }
    void operator++(int) { ++batch_; }
    bool operator==(const Iterator&) const = default;

   private:
    Loader* loader_ = nullptr;
    std::size_t epoch_ = 0;
    std::size_t batch_ = 0;
  };

  /// The batches of one epoch. `Held` is a reference, or a temporary loader that is kept alive.
  template <class Held>
  struct Epoch {
    Held loader;
    std::size_t number;

    Iterator begin() { return {loader, number, 0}; }
    Iterator end() { return {loader, number, size()}; }
    std::size_t size() const { return loader.size(); }
  };

  /// The number of batches in an epoch.
  std::size_t size() const { return bounds_.count(); }

  /// The rows of the largest batch.
  std::size_t max_batch_size() const { return bounds_.largest(); }

  /// The batches in the order of epoch `number`, which depends on nothing else but the seed.
  Epoch<Loader&> epoch(std::size_t number) & { return {static_cast<Loader&>(*this), number}; }
  Epoch<Loader> epoch(std::size_t number) && { return {static_cast<Loader&&>(*this), number}; }

  /// Throws if the loader shuffles. Counting epochs here would repeat one order whenever the loader
  /// is made inside the loop over epochs.
  Iterator begin() {
    if (shuffles()) {
      fail(
          "DataLoader: a shuffled order depends on the epoch: write "
          "for (auto [x, y] : loader.epoch(e))");
    }
    return epoch(0).begin();
  }
  Iterator end() { return epoch(0).end(); }

 protected:
  Epochs(std::size_t rows, const LoaderOptions& options)
      : bounds_(rows, options), seed_(options.shuffle), order_(seed_ ? rows : 0) {}

  bool shuffles() const { return seed_.has_value(); }

  /// The row at each position of the latest epoch. Empty unless the loader shuffles.
  const std::vector<std::size_t>& order() const { return order_; }

  /// Makes `order()` that of epoch `number`, and says whether it had to change.
  bool reorder(std::size_t number) {
    if (!seed_ || std::exchange(ordered_for_, number) == number) return false;
    fill_permutation(order_, Random{*seed_}.fork(epoch_stream).fork(number));
    return true;
  }

 private:
  BatchBounds bounds_;
  std::optional<Seed> seed_;
  std::optional<std::size_t> ordered_for_;
  std::vector<std::size_t> order_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
