// Iterates over a data set in batches.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tautnn/data/batches.hpp"
#include "tautnn/data/dataset.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// `for (auto [x, y] : DataLoader{data, {.batch_size = 10}})`, or over `loader.epoch(e)` when it
/// shuffles. Iterating allocates nothing.
template <class T, std::size_t InputRank, std::size_t TargetRank>
class DataLoader {
 public:
  using Data = BasicDataset<T, InputRank, TargetRank>;

  /// Contiguous samples. Unshuffled, they view the data set. Shuffled, they view the loader's
  /// buffer, which the next batch overwrites.
  struct Batch {
    TensorView<const T, InputRank> x;
    TensorView<const T, TargetRank> y;
  };

  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Batch;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(DataLoader& loader, std::size_t epoch, std::size_t batch)
        : loader_(&loader), epoch_(epoch), batch_(batch) {}

    Batch operator*() const { return loader_->batch(epoch_, batch_); }
    Iterator& operator++() {
      ++batch_;
      return *this;
    }
    void operator++(int) { ++batch_; }
    bool operator==(const Iterator&) const = default;

   private:
    DataLoader* loader_ = nullptr;
    std::size_t epoch_ = 0;
    std::size_t batch_ = 0;
  };

  /// The batches of one epoch. `Loader` is a reference, or a temporary loader that is kept alive.
  template <class Loader>
  struct Epoch {
    Loader loader;
    std::size_t number;

    Iterator begin() { return {loader, number, 0}; }
    Iterator end() { return {loader, number, size()}; }
    std::size_t size() const { return loader.size(); }
  };

  /// Refers to `data`, which must outlive the loader.
  explicit DataLoader(const Data& data, const LoaderOptions& options = {})
      : data_(&data), rows_(data.size()), bounds_(rows_, options), shuffle_(options.shuffle) {
    data.check();
    if (shuffle_) {
      order_.resize(rows_);
      x_.resize(detail::shape_for(bounds_.largest(), data.x));
      y_.resize(detail::shape_for(bounds_.largest(), data.y));
    }
  }

  /// Keeps a temporary data set alive.
  explicit DataLoader(Data&& data, const LoaderOptions& options = {})
      : DataLoader(std::make_shared<const Data>(std::move(data)), options) {}
  explicit DataLoader(const Data&& data, const LoaderOptions& options = {})
      : DataLoader(std::make_shared<const Data>(data), options) {}

  /// The number of batches in an epoch.
  std::size_t size() const { return bounds_.count(); }

  /// The rows of the largest batch.
  std::size_t max_batch_size() const { return bounds_.largest(); }

  /// The batches in the order of epoch `number`, which depends on nothing else but the seed.
  Epoch<DataLoader&> epoch(std::size_t number) & { return {*this, number}; }
  Epoch<DataLoader> epoch(std::size_t number) && { return {std::move(*this), number}; }

  /// Throws if the loader shuffles. Counting epochs here would repeat one order whenever the loader
  /// is made inside the loop over epochs.
  Iterator begin() {
    if (shuffle_) {
      detail::fail(
          "DataLoader: a shuffled order depends on the epoch: write "
          "for (auto [x, y] : loader.epoch(e))");
    }
    return epoch(0).begin();
  }
  Iterator end() { return epoch(0).end(); }

 private:
  DataLoader(std::shared_ptr<const Data> owned, const LoaderOptions& options)
      : DataLoader(*owned, options) {
    owned_ = std::move(owned);
  }

  Batch batch(std::size_t number, std::size_t index) {
    check_unchanged(data_->x, x_);
    check_unchanged(data_->y, y_);
    const std::size_t first = bounds_.first(index);
    const std::size_t count = bounds_.size(index);
    if (!shuffle_) return {view(data_->x, first, count), view(data_->y, first, count)};

    if (ordered_for_ != number) detail::fill_epoch_order(order_, *shuffle_, number);
    ordered_for_ = number;
    const auto rows = std::span<const std::size_t>{order_}.subspan(first, count);
    detail::gather_samples(data_->x, rows, x_);
    detail::gather_samples(data_->y, rows, y_);
    return {view(x_, 0, count), view(y_, 0, count)};
  }

  template <std::size_t Rank>
  void check_unchanged(const Tensor<T, Rank>& samples, const Tensor<T, Rank>& buffer) const {
    const auto expected = detail::shape_for(rows_, shuffle_ ? buffer : samples);
    if (samples.shape() != expected) {
      detail::fail("DataLoader: the data set was resized after the loader was made: expected ",
                   detail::shape_text(expected), ", found ", detail::shape_text(samples.shape()));
    }
  }

  template <std::size_t Rank>
  static TensorView<const T, Rank> view(const Tensor<T, Rank>& samples, std::size_t first,
                                        std::size_t count) {
    return tensor_view(samples.data() + first * detail::sample_size(samples),
                       detail::shape_for(count, samples));
  }

  std::shared_ptr<const Data> owned_;
  const Data* data_;
  std::size_t rows_;
  detail::BatchBounds bounds_;
  std::optional<Seed> shuffle_;
  std::optional<std::size_t> ordered_for_;
  std::vector<std::size_t> order_;
  Tensor<T, InputRank> x_;
  Tensor<T, TargetRank> y_;
};

template <class T, std::size_t InputRank, std::size_t TargetRank>
DataLoader(const BasicDataset<T, InputRank, TargetRank>&, const LoaderOptions& = {})
    -> DataLoader<T, InputRank, TargetRank>;

}  // namespace tautnn::inline TAUTNN_TARGET
