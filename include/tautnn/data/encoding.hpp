// How the columns of a table became features. It travels with a data set and with a saved model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tautnn/data/row_encoder.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn {

/// What to do about a missing value.
enum class Missing : std::uint8_t {
  error,
  /// Leave out its row.
  drop,
  /// Put `fill_value` for a missing feature. A missing target is still an error.
  fill,
  /// Put NaN for a missing feature, for `Impute` to fill in. A row without its target is left out.
  keep,
};

/// What 01/02/03 means.
enum class DateOrder : std::uint8_t { day_first, month_first, year_first };

struct EncodedColumn {
  /// Empty if the file had no header.
  std::string name{};
  /// Its index in the file.
  std::size_t position = 0;
  ColumnKind kind = ColumnKind::number;
  /// In the order of their features or indices.
  std::vector<std::string> categories{};
  /// What dates count from, in seconds since 1970. It is 0 unless they have times of day, which a
  /// float could not hold that far out: it is then the earliest of them.
  std::int64_t origin = 0;
  /// Set if the dates showed it, or the caller gave it.
  std::optional<DateOrder> date_order{};

  /// The number of its features.
  TAUTNN_INLINE std::size_t width() const {
    return kind == ColumnKind::one_hot ? categories.size() : 1;
  }
};

/// All it takes to read another file as the training file was read.
struct Encoding {
  /// In the order of `x` and of `y`.
  std::vector<EncodedColumn> features{};
  std::vector<EncodedColumn> targets{};
  /// With those that were left out.
  std::size_t file_columns = 0;

  // The `CsvOptions` that say what a cell means.
  std::optional<char> decimal{};
  Missing missing = Missing::error;
  double fill_value = 0;
  std::vector<std::string> missing_markers{};
  /// Whether the file showed decimal commas, after which a lone 1.234 may well be thousands.
  bool had_decimal_commas = false;

  TAUTNN_INLINE bool empty() const { return features.empty(); }

  /// The number of columns of `x`.
  TAUTNN_INLINE std::size_t width() const {
    std::size_t sum = 0;
    for (const EncodedColumn& column : features) sum += column.width();
    return sum;
  }
};

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

/// Such as "3 categories, one-hot".
inline std::string to_string(const EncodedColumn& column) {
  const std::size_t count = column.categories.size();
  const std::string categories = detail::text(count, count == 1 ? " category" : " categories");
  if (column.kind == ColumnKind::one_hot) return categories + ", one-hot";
  if (column.kind == ColumnKind::index) return categories + ", as indices";
  if (column.kind == ColumnKind::boolean) return "booleans, as 0 and 1";
  if (column.kind == ColumnKind::time) return "times of day, from 0 to 1";
  if (column.kind == ColumnKind::number) return "numbers";
  return column.origin == 0 ? "dates, as days since 1970" : "dates, as days since the earliest";
}

}  // namespace tautnn::inline TAUTNN_TARGET
