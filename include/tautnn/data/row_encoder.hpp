// Turns one row of a table into a network's input, without a heap, as `read_csv` did in training.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "tautnn/math/lanes.hpp"

namespace tautnn {

/// How the cells of a column become features.
enum class ColumnKind : std::uint8_t {
  number,
  /// 0 or 1.
  boolean,
  /// Days since the column's `origin`.
  date,
  /// A time of day, from 0 to 1.
  time,
  /// A feature for each category: 1 for the cell's, and 0 for the others.
  one_hot,
  /// The category's position, for an `Embedding`.
  index,
};

/// A column of the training data, as `export_header` writes it.
struct ExportedColumn {
  std::string_view name;
  ColumnKind kind;
  /// The place of its first feature in the input.
  std::size_t first;
  std::span<const std::string_view> categories{};
  /// In seconds since 1970.
  std::int64_t origin = 0;
};

template <std::size_t Columns>
struct ExportedEncoding {
  std::array<ExportedColumn, Columns> columns;
  /// Whether a missing value is `fill_value`, and not NaN.
  bool fills = false;
  double fill_value = 0;
};

namespace detail {
inline constexpr double seconds_per_day = 86'400;
}

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

/// An input of `Size` values. Each column starts as missing, and any values past the last are 0.
///
///     RowEncoder<32> row{weights_encoding};
///     if (row.set("age", 22) && row.set("sex", "male")) scores = net(row.values());
///
/// A column goes by its name, or by its place among the encoding's columns. `set` gives false, and
/// leaves the column missing, for an unseen category or a value of the wrong kind.
template <std::size_t Size, class T = float>
class RowEncoder {
 public:
  /// The encoding must outlive the encoder.
  template <std::size_t Columns>
  constexpr explicit RowEncoder(const ExportedEncoding<Columns>& encoding)
      : columns_(encoding.columns),
        gap_(encoding.fills ? static_cast<T>(encoding.fill_value) : math::not_a_number<T>) {
    for (const ExportedColumn& column : columns_) fill(column, gap_);
  }

  /// A number or a boolean; a date in seconds since 1970; a time in seconds since midnight.
  [[nodiscard]] constexpr bool set(std::size_t place, double value) {
    if (place >= columns_.size() || !fill(columns_[place], gap_)) return false;
    const ExportedColumn& column = columns_[place];
    if (column.kind == ColumnKind::one_hot || column.kind == ColumnKind::index) return false;
    if (column.kind == ColumnKind::boolean && value != 0 && value != 1) return false;
    if (column.kind == ColumnKind::date || column.kind == ColumnKind::time)
      value = (value - static_cast<double>(column.origin)) / detail::seconds_per_day;
    return fill(column, static_cast<T>(value));
  }

  [[nodiscard]] constexpr bool set(std::size_t place, std::string_view category) {
    if (place >= columns_.size() || !fill(columns_[place], gap_)) return false;
    const ExportedColumn& column = columns_[place];
    for (std::size_t i = 0; i < column.categories.size(); ++i) {
      if (column.categories[i] != category) continue;
      if (column.kind == ColumnKind::index) return fill(column, static_cast<T>(i));
      fill(column, 0);
      values_[column.first + i] = 1;
      return true;
    }
    return false;
  }

  /// The name is a template argument, or a place of 0 would pass for a null pointer.
  template <class Name, class Cell>
    requires std::is_convertible_v<const Name&, std::string_view>
  [[nodiscard]] constexpr bool set(const Name& name, const Cell& cell) {
    std::size_t place = 0;
    while (place < columns_.size() && columns_[place].name != std::string_view{name}) ++place;
    if constexpr (std::is_arithmetic_v<Cell>)
      return set(place, static_cast<double>(cell));
    else
      return set(place, std::string_view{cell});
  }

  constexpr const std::array<T, Size>& values() const { return values_; }

 private:
  /// False if the column lies past the end of the input.
  constexpr bool fill(const ExportedColumn& column, T value) {
    const std::size_t count = column.kind == ColumnKind::one_hot ? column.categories.size() : 1;
    if (column.first + count > Size) return false;
    for (std::size_t i = 0; i < count; ++i) values_[column.first + i] = value;
    return true;
  }

  std::span<const ExportedColumn> columns_;
  T gap_;
  std::array<T, Size> values_{};
};

}  // namespace tautnn::inline TAUTNN_TARGET
