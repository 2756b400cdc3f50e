// Which rows go into which batch. Nothing here touches the samples, wherever they are stored.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "tautnn/math/random.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn {

/// How a `DataLoader` forms its batches.
struct LoaderOptions {
  std::size_t batch_size = 1;
  /// With a seed, each epoch has its own order.
  std::optional<Seed> shuffle{};
  /// Leaves out a last batch that is shorter than `batch_size`.
  bool drop_last = false;
  /// A last batch shorter than this joins the one before it.
  std::size_t min_batch_size = 1;
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Labels for `Random::fork`, so that one seed given to several parts does not tie them together.
enum DataStream : std::uint16_t {
  epoch_stream = 0xDA70,
  split_stream,
  generator_stream,
  fold_stream
};

/// Fills `order` with a uniformly random permutation of 0, 1, 2, ...
inline void fill_permutation(std::span<std::size_t> order, const Random& random) {
  for (std::size_t i = 0; i < order.size(); ++i) {
    order[i] = i;
    std::swap(order[i], order[static_cast<std::size_t>(random.below(i, i + 1))]);
  }
}

/// Cuts the positions of an epoch into batches.
class BatchBounds {
 public:
  BatchBounds(std::size_t rows, const LoaderOptions& options) : step_(options.batch_size) {
    const std::size_t least = std::max<std::size_t>(options.min_batch_size, 1);
    if (step_ < least) {
      fail("DataLoader: expected a batch_size of at least ", least, ", found ", step_);
    }
    if (options.drop_last && rows < step_) {
      fail("DataLoader: drop_last would leave no batch: batch_size is ", step_, " and there are ",
           rows, " samples");
    }
    rows_ = options.drop_last ? rows - rows % step_ : rows;
    count_ = rows_ / step_;
    if (rows_ % step_ >= (count_ == 0 ? 1 : least)) ++count_;
  }

  std::size_t count() const { return count_; }
  std::size_t first(std::size_t batch) const { return batch * step_; }
  std::size_t size(std::size_t batch) const {
    return batch + 1 == count_ ? rows_ - first(batch) : step_;
  }
  std::size_t largest() const { return count_ == 0 ? 0 : std::max(size(0), size(count_ - 1)); }

 private:
  std::size_t step_;
  std::size_t rows_ = 0;
  std::size_t count_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
