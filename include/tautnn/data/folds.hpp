// Splits a data set several times over, for cross-validation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/data/split.hpp"

namespace tautnn {

/// Options of `k_fold` and `stratified_k_fold`.
struct FoldOptions {
  std::size_t n_splits = 5;
  /// Without a seed, each fold is a run of samples, or of each class's samples, as in scikit-learn.
  std::optional<Seed> shuffle{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The fold of each row. Dealing the rows out group by group tells how many of a group each fold
/// gets; they then take them in runs. `groups` are numbered from 0.
inline std::vector<std::size_t> assign_folds(std::span<const std::size_t> groups,
                                             const FoldOptions& options, std::string_view caller) {
  if (options.n_splits < 2 || options.n_splits > groups.size()) {
    fail(caller, ": expected n_splits from 2 to the ", groups.size(), " samples, found ",
         options.n_splits);
  }
  std::vector<std::size_t> order(groups.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  if (options.shuffle) fill_permutation(order, Random{*options.shuffle}.fork(fold_stream));
  std::vector<std::vector<std::size_t>> members(*std::max_element(groups.begin(), groups.end()) +
                                                1);
  for (const std::size_t row : order) members[groups[row]].push_back(row);

  std::vector<std::size_t> folds(groups.size());
  std::size_t dealt = 0;
  for (const std::vector<std::size_t>& rows : members) {
    std::vector<std::size_t> shares(rows.size());
    for (std::size_t& fold : shares) fold = dealt++ % options.n_splits;
    std::sort(shares.begin(), shares.end());
    for (std::size_t i = 0; i < rows.size(); ++i) folds[rows[i]] = shares[i];
  }
  return folds;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// `for (auto [train, test] : k_fold(data))`. Each sample is tested once. It holds one copy of the
/// data, and makes a split when it is asked for.
template <class Data>
class Folds {
 public:
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = TrainTest<Data>;
    using difference_type = std::ptrdiff_t;

    const Folds* folds = nullptr;
    std::size_t fold = 0;

    value_type operator*() const { return (*folds)[fold]; }
    Iterator& operator++() {
      ++fold;
      return *this;
    }
    void operator++(int) { ++fold; }
    bool operator==(const Iterator&) const = default;
  };

  Folds(Data data, std::vector<std::size_t> fold_of_row, std::size_t count)
      : data_(std::move(data)), fold_of_row_(std::move(fold_of_row)), count_(count) {}

  std::size_t size() const { return count_; }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, count_}; }

  /// The samples of both parts, in rising order.
  TrainTest<std::vector<std::size_t>> rows(std::size_t fold) const {
    if (fold >= count_) detail::fail("Folds: expected a fold below ", count_, ", found ", fold);
    TrainTest<std::vector<std::size_t>> parts;
    for (std::size_t row = 0; row < fold_of_row_.size(); ++row)
      (fold_of_row_[row] == fold ? parts.test : parts.train).push_back(row);
    return parts;
  }

  TrainTest<Data> operator[](std::size_t fold) const {
    const auto parts = rows(fold);
    return {subset(data_, parts.train), subset(data_, parts.test)};
  }

 private:
  Data data_;
  std::vector<std::size_t> fold_of_row_;
  std::size_t count_;
};

/// Like scikit-learn's `KFold`. The sizes of the folds differ by at most one.
template <class T, std::size_t InputRank, std::size_t TargetRank>
Folds<BasicDataset<T, InputRank, TargetRank>> k_fold(
    const BasicDataset<T, InputRank, TargetRank>& data, const FoldOptions& options = {}) {
  return {data, detail::assign_folds(std::vector<std::size_t>(data.size()), options, "k_fold"),
          options.n_splits};
}

/// Like `StratifiedKFold`: each class also has its share of every fold, to within one sample.
template <class T, std::size_t InputRank, std::size_t TargetRank>
Folds<BasicDataset<T, InputRank, TargetRank>> stratified_k_fold(
    const BasicDataset<T, InputRank, TargetRank>& data, const FoldOptions& options = {}) {
  constexpr std::string_view caller = "stratified_k_fold";
  return {data, detail::assign_folds(detail::class_groups(data, caller, "k_fold"), options, caller),
          options.n_splits};
}

}  // namespace tautnn::inline TAUTNN_TARGET
