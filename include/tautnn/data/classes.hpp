// Counts the samples of each class.
#pragma once

#include <cstddef>
#include <vector>

#include "tautnn/data/dataset.hpp"
#include "tautnn/data/rounding.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// For one target, the number of samples of each class index, from 0 to the last of `class_names`
/// or else the largest in `y`. For several targets of 0 or 1, the number of ones in each.
template <class T, std::size_t InputRank>
std::vector<std::size_t> class_counts(const BasicDataset<T, InputRank>& data) {
  const std::size_t columns = data.y.shape()[1];
  if (columns == 0) detail::fail("class_counts: the data set has no targets");
  // Past 2^24, a float no longer holds every index.
  const std::size_t classes = columns > 1                ? 2
                              : data.class_names.empty() ? std::size_t{1} << 24
                                                         : data.class_names.size();
  std::vector<std::size_t> counts(columns > 1 ? columns : data.class_names.size());
  for (std::size_t i = 0; i < data.y.size(); ++i) {
    const auto value = static_cast<double>(data.y.data()[i]);
    if (!detail::is_whole(value) || value < 0 || value >= static_cast<double>(classes)) {
      detail::fail("class_counts: row ", i / columns, ": expected a class index from 0 to ",
                   classes - 1, ", found ", value);
    }
    const auto index = static_cast<std::size_t>(value);
    if (columns > 1) {
      counts[i % columns] += index;
    } else {
      if (index >= counts.size()) counts.resize(index + 1);
      ++counts[index];
    }
  }
  return counts;
}

}  // namespace tautnn::inline TAUTNN_TARGET
