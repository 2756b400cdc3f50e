// What a caller can tell the CSV reader, and the reader's limits.
#pragma once

#include <concepts>
#include <cstddef>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tautnn/data/encoding.hpp"

namespace tautnn {

/// The longest row, in bytes, and the most columns and different labels that a CSV file may have.
inline constexpr std::size_t csv_max_row_bytes = std::size_t{4} << 20;
inline constexpr std::size_t csv_max_columns = 100'000;
inline constexpr std::size_t csv_max_classes = 1'000'000;

/// A column by its name in the header, or by its index in the file: 0 is the first, -1 the last.
struct CsvColumn {
  template <std::integral Integer>
  CsvColumn(Integer position) : index(static_cast<std::ptrdiff_t>(position)) {}
  CsvColumn(std::string title) : name(std::move(title)) {}
  CsvColumn(const char* title) : name(title) {}

  std::optional<std::string> name;
  std::ptrdiff_t index = 0;
};

/// Options of `read_csv` and `parse_csv`. What is left empty is worked out from the file.
struct CsvOptions {
  /// The columns of `y`, in this order. `.targets = {}` reads a file without targets.
  std::vector<CsvColumn> targets{CsvColumn{-1}};
  /// Columns to leave out. They may hold anything.
  std::vector<CsvColumn> drop{};
  /// Names of more columns to leave out, which the file need not have. They match in any case,
  /// since one that was missed would silently become a feature.
  std::vector<std::string> drop_if_present{};
  /// Columns of categories, whatever they look like: numbers, names, or words that differ in case.
  std::vector<CsvColumn> categorical{};
  /// Columns whose categories come as indices from 0, for an `Embedding`, and not one-hot.
  std::vector<CsvColumn> indexed{};
  /// Whether the first row of the table names the columns.
  std::optional<bool> header{};
  /// `' '` stands for any run of spaces and tabs.
  std::optional<char> separator{};
  /// `'.'` or `','`. The other of the two may then group thousands.
  std::optional<char> decimal{};
  /// For dates such as 01/02/2024.
  std::optional<DateOrder> date_order{};
  /// Lines to pass over at the top of the file.
  std::size_t skip_lines = 0;

  Missing missing = Missing::error;
  double fill_value = 0;
  /// Words that mean a missing value, in any case. An empty cell always does.
  std::vector<std::string> missing_markers{"NA", "N/A", "#N/A", "<NA>", "NaN", "null", "?"};

  /// Encodes the targets as class labels even where they are numbers, or look like numbers.
  bool encode_targets = false;
  /// The number of features that the network takes, once encoded. Any other width is an error.
  std::optional<std::size_t> feature_count{};
  /// The columns of `x`, in this order; the file's other columns are left out. A file without a
  /// header must have the features in this order, then any targets that were given by name.
  std::vector<std::string> feature_names{};
  /// The known labels: each is encoded as its position here, and any other is an error.
  std::vector<std::string> class_names{};
  /// Accepts a file in which the targets are absent or left blank. `y` then has no columns.
  bool optional_targets = false;
  /// The features of a trained model. `read_csv(path, names)` sets it, and the options that go with
  /// it.
  Encoding encoding{};
  /// With an encoding, a category that it lacks is 0 in each one-hot feature, or a missing index.
  bool allow_unseen = false;

  /// Gets one line about encoded columns, and one about missing values. May be null.
  std::ostream* log = &std::cerr;
};

}  // namespace tautnn
