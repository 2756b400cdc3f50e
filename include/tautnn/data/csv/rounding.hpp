// Refuses a column whose numbers are too close together for their type, such as timestamps.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/data/csv/options.hpp"
#include "tautnn/data/csv/rows.hpp"
#include "tautnn/data/rounding.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

/// What the samples are stored as. Numbers are read as doubles, so a wider type gains nothing.
enum class Precision : std::uint8_t { float32, float64 };

template <class T>
inline constexpr Precision precision_of =
    std::same_as<T, float> ? Precision::float32 : Precision::float64;

constexpr double largest(Precision precision) {
  return precision == Precision::float32 ? largest_float : std::numeric_limits<double>::max();
}

/// Watches each column until its range is so wide that no later number can matter. For most columns
/// that takes two rows.
class RoundingCheck {
 public:
  RoundingCheck(const std::vector<std::size_t>& columns, Precision precision,
                const CsvOptions& options)
      : precision_(precision), options_(options) {
    for (std::size_t i = 0; i < columns.size(); ++i) watched_.push_back({i, columns[i]});
  }

  /// `values` are those of the columns in the current row of `rows`.
  TAUTNN_INLINE void add(std::span<const double> values, const RowReader& rows) {
    bool any_safe = false;
    for (Column& column : watched_) {
      const double value = values[column.in_values];
      if (value == column.quiet_from) continue;  // The quickest way through a constant column.
      if (value > column.quiet_from && value <= column.quiet_to &&
          std::abs(rounding_error(value)) <= column.worst_error) {
        continue;
      }
      note(column, value, rows);
      any_safe = any_safe || column.is_safe();
    }
    if (any_safe) std::erase_if(watched_, [](const Column& column) { return column.is_safe(); });
  }

  /// Call at the end of the file.
  void check(const Source& source) const {
    for (const Column& column : watched_) {
      if (!loses_too_much(column.worst_error, column.range(), column.first)) continue;
      const bool is_float = precision_ == Precision::float32;
      fail(source.at({column.worst_line, column.in_file}), "a ", is_float ? "float" : "double",
           " cannot tell the numbers of this column apart: ",
           rounding_text(show(column.worst_text), column.worst_error, column.range()),
           is_float ? " in the file or after read_csv<double>" : " in the file",
           ", or name the column in .drop");
    }
  }

 private:
  /// From here on, a double does not hold every whole number.
  static constexpr double gaps_from = 0x1p53;

  struct Column {
    std::size_t in_values = 0;
    std::size_t in_file = 0;
    /// Values between these cannot widen the range.
    double quiet_from = largest(Precision::float64), quiet_to = -quiet_from;
    bool started = false;
    /// The ends of the range count from the first value, which keeps digits past a double's.
    double first = 0, least = 0, greatest = 0;
    double worst_error = 0;
    std::size_t worst_line = 0;
    std::string worst_text{};

    double range() const { return greatest - least; }

    /// A later, larger number has a larger error, but widens the range by more.
    bool is_safe() const {
      using Float = std::numeric_limits<float>;
      return most_rounding_loss * range() >
             Float::epsilon() * (std::abs(first) + range()) + Float::min();
    }
  };

  TAUTNN_INLINE double rounding_error(double value) const {
    return precision_ == Precision::float32 ? lost_as_float(value) : 0;
  }

  TAUTNN_NOINLINE void note(Column& column, double value, const RowReader& rows) const {
    const std::string_view cell = rows.cells()[column.in_file].text;
    // A value that was filled in would widen the range, and hide the loss.
    if (math::is_nan(value)) return;
    if (value == options_.fill_value && is_missing(cell, options_.missing_markers)) return;
    const bool is_large = std::abs(value) >= gaps_from;
    const double lost = is_large ? lost_in_reading(cell, value) : 0;
    if (!is_large) {
      column.quiet_from = std::min(column.quiet_from, value);
      column.quiet_to = std::max(column.quiet_to, value);
    }

    const double offset = (column.started ? value - column.first : 0) + lost;
    if (!column.started) {
      column.started = true;
      column.first = value;
      column.least = column.greatest = offset;
    }
    column.least = std::min(column.least, offset);
    column.greatest = std::max(column.greatest, offset);

    if (const double error = std::abs(rounding_error(value) + lost); error > column.worst_error) {
      column.worst_error = error;
      column.worst_line = rows.line();
      column.worst_text = cell;
    }
  }

  /// How much more than `value` a 64-bit integer is, such as a time in nanoseconds.
  static double lost_in_reading(std::string_view cell, double value) {
    if (value < 0) return -lost_in_reading(cell.substr(1), -value);
    std::uint64_t exact = 0;
    const char* end = std::from_chars(cell.data(), cell.data() + cell.size(), exact).ptr;
    if (value >= 0x1p64 || end != cell.data() + cell.size()) return 0;
    return static_cast<double>(
        static_cast<std::int64_t>(exact - static_cast<std::uint64_t>(value)));
  }

  Precision precision_;
  const CsvOptions& options_;
  std::vector<Column> watched_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
