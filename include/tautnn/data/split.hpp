// Splits a data set into a part for training and a part for testing.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "tautnn/data/batches.hpp"
#include "tautnn/data/classes.hpp"
#include "tautnn/data/dataset.hpp"

namespace tautnn {

/// Options of `random_split`, `stratified_split` and `ordered_split`.
struct SplitOptions {
  /// The share of the samples that goes to the test part, rounded up as in scikit-learn.
  double test_size = 0.25;
  Seed seed{};
};

/// `auto [train, test] = random_split(data, {.test_size = 0.2});`
template <class Data>
struct TrainTest {
  Data train;
  Data test;
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

/// How many rows of each group go to the test part: its share rounded down, and one more for the
/// groups that lost most by that. Of equals, the earlier group gets it.
inline std::vector<std::size_t> test_quotas(std::span<const std::size_t> sizes, std::size_t rows,
                                            std::size_t test_rows) {
  std::vector<std::size_t> quotas;
  std::multimap<std::uint64_t, std::size_t> by_loss;
  std::size_t left = test_rows;
  for (const std::uint64_t size : sizes) {
    by_loss.emplace(rows - size * test_rows % rows, quotas.size());
    quotas.push_back(static_cast<std::size_t>(size * test_rows / rows));
    left -= quotas.back();
  }
  for (auto group = by_loss.begin(); left > 0; ++group, --left) ++quotas[group->second];
  return quotas;
}

inline std::size_t count_test_rows(std::size_t rows, const SplitOptions& options,
                                   std::string_view caller) {
  if (!math::is_finite(options.test_size) || options.test_size <= 0 || options.test_size >= 1) {
    fail(caller, ": expected a test_size between 0 and 1, found ", options.test_size);
  }
  const auto test_rows =
      static_cast<std::size_t>(std::ceil(options.test_size * static_cast<double>(rows)));
  if (test_rows >= rows) {
    fail(caller, ": a test_size of ", options.test_size, " leaves none of the ", rows,
         " samples for training");
  }
  return test_rows;
}

/// Both parts in random order, each with its share of every group. `groups` are numbered from 0.
inline TrainTest<std::vector<std::size_t>> split_rows(std::span<const std::size_t> groups,
                                                      const SplitOptions& options,
                                                      std::string_view caller) {
  const std::size_t rows = groups.size();
  const std::size_t test_rows = count_test_rows(rows, options, caller);
  const Random random = Random{options.seed}.fork(split_stream);
  std::vector<std::size_t> order(rows);
  fill_permutation(order, random.fork(0));

  // The groups are numbered at random, so that ties between them favour none.
  std::vector<std::size_t> rank(*std::max_element(groups.begin(), groups.end()) + 1);
  fill_permutation(rank, random.fork(1));
  std::vector<std::size_t> sizes(rank.size());
  for (const std::size_t group : groups) ++sizes[rank[group]];
  std::vector<std::size_t> quotas = test_quotas(sizes, rows, test_rows);
  std::vector<bool> tested(rows);
  for (const std::size_t row : order) {
    std::size_t& quota = quotas[rank[groups[row]]];
    tested[row] = quota > 0;
    if (quota > 0) --quota;
  }

  // In the first order, the groups whose quotas ran out last would gather at the ends.
  fill_permutation(order, random.fork(2));
  TrainTest<std::vector<std::size_t>> parts;
  for (const std::size_t row : order) (tested[row] ? parts.test : parts.train).push_back(row);
  return parts;
}

/// Numbers each combination of targets in the order of its first appearance.
template <class Data>
std::vector<std::size_t> class_groups(const Data& data, std::string_view caller,
                                      std::string_view alternative) {
  data.check();
  const std::size_t width = sample_size(data.y);
  if (width == 0) fail(caller, ": the data set has no targets");
  std::map<std::vector<double>, std::size_t> group_of;
  std::vector<std::size_t> groups(data.size());
  std::vector<double> target;
  for (std::size_t row = 0; row < data.size(); ++row) {
    target.assign(data.y.data() + row * width, data.y.data() + (row + 1) * width);
    for (const double value : target) {
      if (!is_whole(value)) {
        fail(caller, ": row ", row, ": expected a class, found ", value, "; use ", alternative,
             " for regression");
      }
    }
    groups[row] = group_of.try_emplace(target, group_of.size()).first->second;
  }
  return groups;
}

template <class Data>
TrainTest<Data> split_by(const Data& data, std::span<const std::size_t> groups,
                         const SplitOptions& options, std::string_view caller) {
  const auto rows = split_rows(groups, options, caller);
  return {subset(data, rows.train), subset(data, rows.test)};
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Copies the samples into two parts, each in random order.
template <class T, std::size_t InputRank, std::size_t TargetRank>
TrainTest<BasicDataset<T, InputRank, TargetRank>> random_split(
    const BasicDataset<T, InputRank, TargetRank>& data, const SplitOptions& options = {}) {
  return detail::split_by(data, std::vector<std::size_t>(data.size()), options, "random_split");
}

/// Like `random_split`, and each class has its share of both parts to within one sample. With
/// several targets, each combination of them is a class.
template <class T, std::size_t InputRank, std::size_t TargetRank>
TrainTest<BasicDataset<T, InputRank, TargetRank>> stratified_split(
    const BasicDataset<T, InputRank, TargetRank>& data, const SplitOptions& options = {}) {
  constexpr std::string_view caller = "stratified_split";
  return detail::split_by(data, detail::class_groups(data, caller, "random_split"), options,
                          caller);
}

/// Keeps the order, and tests on the last samples, as a forecast must be.
template <class T, std::size_t InputRank, std::size_t TargetRank>
TrainTest<BasicDataset<T, InputRank, TargetRank>> ordered_split(
    const BasicDataset<T, InputRank, TargetRank>& data, const SplitOptions& options = {}) {
  const std::size_t test_rows = detail::count_test_rows(data.size(), options, "ordered_split");
  std::vector<std::size_t> order(data.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  const std::span<const std::size_t> rows{order};
  return {subset(data, rows.first(rows.size() - test_rows)), subset(data, rows.last(test_rows))};
}

}  // namespace tautnn::inline TAUTNN_TARGET
