// Reads a data set from a CSV file, or from CSV text in memory.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "tautnn/data/csv/options.hpp"
#include "tautnn/data/csv/table.hpp"
#include "tautnn/data/dataset.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

/// Collects an unknown number of rows. Unlike one growing vector, blocks are never copied while
/// they grow, and are freed one by one as the tensor fills, so the rows are in memory only once.
template <class T>
class RowBlocks {
 public:
  void add(std::span<const double> row) {
    static_assert(csv_max_columns <= block_size);
    if (blocks_.empty() || blocks_.back().size + row.size() > block_size) {
      blocks_.push_back({std::unique_ptr<T[]>(new T[block_size])});
    }
    Block& block = blocks_.back();
    std::transform(row.begin(), row.end(), block.values.get() + block.size,
                   [](double value) { return static_cast<T>(value); });
    block.size += row.size();
  }

  void move_to(Tensor<T>& tensor, std::size_t rows, std::size_t columns) {
    tensor.resize({rows, columns});
    T* next = tensor.data();
    for (Block& block : blocks_) {
      next = std::copy_n(block.values.get(), block.size, next);
      block.values.reset();
    }
  }

 private:
  static constexpr std::size_t block_size = std::size_t{1} << 18;

  /// Not a vector, which would write zeros before each row.
  struct Block {
    std::unique_ptr<T[]> values;
    std::size_t size = 0;
  };

  std::vector<Block> blocks_;
};

/// `input` is a stream or a string view.
template <class T, class Input>
BasicDataset<T> read_dataset(Input& input, std::string_view name, const CsvOptions& options) {
  Source source{std::string{name}};
  RowReader rows{input, source};
  TableReader table{rows, options, precision_of<T>, source};
  RowBlocks<T> features;
  RowBlocks<T> targets;
  while (table.next()) {
    features.add(table.features());
    targets.add(table.targets());
  }
  BasicDataset<T> data;
  features.move_to(data.x, table.samples(), table.features().size());
  targets.move_to(data.y, table.samples(), table.targets().size());
  data.feature_names = table.feature_names();
  data.target_names = table.target_names();
  data.class_names = table.target_reader().finish(std::span<T>{data.y.data(), data.y.size()});
  data.dropped_rows = table.dropped_rows();
  data.filled_values = table.filled_values();
  return data;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv

namespace tautnn::inline TAUTNN_TARGET {

/// Reads a table of numbers whose last column, by default, is the target: numbers, or labels that
/// are encoded in sorted order. Whatever is wrong or ambiguous throws an `Error` with the file, the
/// line, the column and the cause. `read_csv<double>(path)` gives doubles.
template <std::floating_point T = float>
BasicDataset<T> read_csv(const std::filesystem::path& path, const CsvOptions& options = {}) {
  const std::string name = detail::path_text(path);
  std::ifstream file{path, std::ios::binary};
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) {
    detail::fail(name, ": expected a file, found a folder");
  }
  if (!file) {
    detail::fail(name, ": cannot open the file", error ? detail::text(": ", error.message()) : "");
  }
  return detail::csv::read_dataset<T>(file, name, options);
}

/// Like `read_csv`, for text in memory. Messages call the text `name`.
template <std::floating_point T = float>
BasicDataset<T> parse_csv(std::string_view text, std::string_view name,
                          const CsvOptions& options = {}) {
  return detail::csv::read_dataset<T>(text, name, options);
}

}  // namespace tautnn::inline TAUTNN_TARGET
