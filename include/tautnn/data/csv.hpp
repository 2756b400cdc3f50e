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
#include "tautnn/data/metadata.hpp"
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

  /// `write(first, last, next)` writes whole rows to `next`, and gives the end of what it wrote.
  template <class Write>
  void move_to(Tensor<T>& tensor, std::size_t rows, std::size_t columns, const Write& write) {
    tensor.resize({rows, columns});
    T* next = tensor.data();
    for (Block& block : blocks_) {
      if (columns > 0) next = write(block.values.get(), block.values.get() + block.size, next);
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
    features.add(table.feature_reader().values());
    targets.add(table.targets());
  }
  BasicDataset<T> data;
  data.encoding = table.finish();
  const FeatureReader& reader = table.feature_reader();
  const auto copy = [](const T* first, const T* last, T* next) {
    return std::copy(first, last, next);
  };
  std::size_t sample = 0;
  const auto encode = [&](const T* first, const T* last, T* next) {
    if (!reader.has_text()) return copy(first, last, next);
    for (; first != last; first += reader.values().size())
      next = reader.encode(sample++, first, next);
    return next;
  };
  features.move_to(data.x, table.samples(), data.encoding.width(), encode);
  targets.move_to(data.y, table.samples(), table.has_targets() ? table.targets().size() : 0, copy);
  data.feature_names = table.feature_names(data.encoding);
  data.target_names = table.target_names();
  data.class_names = table.target_reader().finish(std::span<T>{data.y.data(), data.y.size()});
  data.dropped_rows = table.dropped_rows();
  (options.missing == Missing::keep ? data.missing_values : data.filled_values) = table.gaps();
  return data;
}

/// `options`, with all that they leave open as it was in training.
inline CsvOptions as_trained(const Metadata& trained, CsvOptions options) {
  const Encoding& encoding = options.encoding = trained.encoding;
  // Names that were given after reading take the place of the file's.
  const bool names_columns =
      trained.feature_names.size() == encoding.features.size() &&
      std::none_of(encoding.features.begin(), encoding.features.end(),
                   [](const auto& column) { return column.kind == ColumnKind::one_hot; });
  options.feature_names.clear();
  for (const EncodedColumn& column : encoding.features)
    options.feature_names.push_back(column.name);
  const auto is_empty = [](const std::string& name) { return name.empty(); };
  if (std::all_of(options.feature_names.begin(), options.feature_names.end(), is_empty))
    options.feature_names.clear();
  if (encoding.empty() || names_columns) options.feature_names = trained.feature_names;

  std::vector<CsvColumn> targets(trained.target_names.begin(), trained.target_names.end());
  if (!encoding.targets.empty() && targets.size() != encoding.targets.size()) {
    targets.clear();
    for (const EncodedColumn& column : encoding.targets) targets.emplace_back(column.name);
  }
  if (!options.targets.empty() && !(targets.empty() && encoding.empty())) options.targets = targets;
  options.optional_targets = true;
  if (options.class_names.empty()) options.class_names = trained.class_names;
  if (encoding.empty()) return options;

  if (!options.decimal) options.decimal = encoding.decimal;
  if (options.missing_markers == CsvOptions{}.missing_markers)
    options.missing_markers = encoding.missing_markers;
  // Dropping rows unasked would shift the predictions.
  if (options.missing == Missing::error && encoding.missing != Missing::drop) {
    options.missing = encoding.missing;
    options.fill_value = encoding.fill_value;
  }
  return options;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv

namespace tautnn::inline TAUTNN_TARGET {

/// Reads a table whose last column, by default, is the target: numbers, or labels that are encoded
/// in sorted order. Words become one-hot features, and booleans and dates become numbers. Whatever
/// is wrong or ambiguous throws an `Error` with the file, the line, the column and the cause.
/// `read_csv<double>(path)` gives doubles.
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

/// Reads a file to score as the training file was read: `read_csv(path, load(model, file))`, or
/// with the training data in place of `load`. Columns match by name, and the targets may be absent.
template <std::floating_point T = float, detail::HasNames Names>
BasicDataset<T> read_csv(const std::filesystem::path& path, const Names& trained,
                         const CsvOptions& options = {}) {
  return read_csv<T>(path, detail::csv::as_trained(detail::names_of(trained), options));
}

template <std::floating_point T = float, detail::HasNames Names>
BasicDataset<T> parse_csv(std::string_view text, std::string_view name, const Names& trained,
                          const CsvOptions& options = {}) {
  return parse_csv<T>(text, name, detail::csv::as_trained(detail::names_of(trained), options));
}

}  // namespace tautnn::inline TAUTNN_TARGET
