// Iterates over a data set in batches.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "tautnn/data/dataset.hpp"
#include "tautnn/data/epochs.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// `for (auto [x, y] : DataLoader{data, {.batch_size = 10}})`, or over `loader.epoch(e)` when it
/// shuffles. Iterating allocates nothing.
template <class T, std::size_t InputRank, std::size_t TargetRank>
class DataLoader : public detail::Epochs<DataLoader<T, InputRank, TargetRank>> {
  using Base = detail::Epochs<DataLoader>;
  friend Base;

 public:
  using Data = BasicDataset<T, InputRank, TargetRank>;

  /// Contiguous samples. Unshuffled, they view the data set. Shuffled, they view the loader's
  /// buffer, which the next batch overwrites.
  struct Batch {
    TensorView<const T, InputRank> x;
    TensorView<const T, TargetRank> y;
  };

  /// Refers to `data`, which must outlive the loader.
  explicit DataLoader(const Data& data, const LoaderOptions& options = {})
      : Base(data.size(), options), data_(&data), rows_(data.size()) {
    data.check();
    if (this->shuffles()) {
      x_.resize(detail::shape_for(this->max_batch_size(), data.x));
      y_.resize(detail::shape_for(this->max_batch_size(), data.y));
    }
  }

  /// Keeps a temporary data set alive.
  explicit DataLoader(Data&& data, const LoaderOptions& options = {})
      : DataLoader(std::make_shared<const Data>(std::move(data)), options) {}
  explicit DataLoader(const Data&& data, const LoaderOptions& options = {})
      : DataLoader(std::make_shared<const Data>(data), options) {}

 private:
  DataLoader(std::shared_ptr<const Data> owned, const LoaderOptions& options)
      : DataLoader(*owned, options) {
    owned_ = std::move(owned);
  }

  Batch batch(std::size_t epoch, std::size_t first, std::size_t count) {
    check_unchanged(data_->x, x_);
    check_unchanged(data_->y, y_);
    if (!this->shuffles()) return {view(data_->x, first, count), view(data_->y, first, count)};

    this->reorder(epoch);
    const auto rows = std::span{this->order()}.subspan(first, count);
    detail::gather_samples(data_->x, rows, x_);
    detail::gather_samples(data_->y, rows, y_);
    return {view(x_, 0, count), view(y_, 0, count)};
  }

  template <std::size_t Rank>
  void check_unchanged(const Tensor<T, Rank>& samples, const Tensor<T, Rank>& buffer) const {
    const auto expected = detail::shape_for(rows_, this->shuffles() ? buffer : samples);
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
  Tensor<T, InputRank> x_;
  Tensor<T, TargetRank> y_;
};

template <class T, std::size_t InputRank, std::size_t TargetRank>
DataLoader(const BasicDataset<T, InputRank, TargetRank>&, const LoaderOptions& = {})
    -> DataLoader<T, InputRank, TargetRank>;

}  // namespace tautnn::inline TAUTNN_TARGET
