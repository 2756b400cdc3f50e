// Notices a header whose names are numbers, such as wavelengths or years. It passes for data, since
// it has numbers above the numbers and words above the words: "400,410,label" or "site,2021,2022".
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/data/csv/preview.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

[[noreturn]] inline void fail_undecided(const Source& source, Place place,
                                        std::string_view reason) {
  fail(source.at(place), "cannot tell whether the first row is a header or data: ", reason,
       "; correct it, or set .header to true or false");
}

struct HeaderDoubt {
  const PreviewRow* first_row = nullptr;
  std::vector<std::size_t> text_columns;
  Place place;
  std::string reason;

  /// A column's name is not among its values, so one of the row's words further down shows it to be
  /// data. A copy of the whole row shows nothing, as files that were joined repeat their header.
  bool is_settled_by(std::span<const Cell> cells) const {
    const auto is_same = [&](std::size_t column) {
      return unescape(cells[column]) == first_row->cells[column].text;
    };
    if (std::none_of(text_columns.begin(), text_columns.end(), is_same)) return false;
    for (std::size_t column = 0; column < std::min(first_row->extent, cells.size()); ++column) {
      if (!is_same(column)) return true;
    }
    return false;
  }
};

/// Compares the first of some rows with the rest. A sample may well have a new label or the largest
/// value, so each sign of a header is one that samples seldom show.
class NumericHeader {
 public:
  NumericHeader(std::span<const PreviewRow> rows, const CsvOptions& options)
      : row_(rows[0]), below_(rows.subspan(1)), known_labels_(options.class_names) {
    for (std::size_t column = 0; column < row_.extent; ++column) {
      if (row_.kind(column) == Kind::number) {
        numeric_columns_.push_back(column);
      } else if (row_.kind(column) == Kind::word ||
                 (!below_.empty() && below_[0].kind(column) == Kind::word)) {
        text_columns_.push_back(column);
      }
    }
    numbers_ = numbers_of(row_);
  }

  std::optional<HeaderDoubt> doubt() const {
    if (below_.empty() || numbers_.empty()) return std::nullopt;
    for (const std::size_t column : text_columns_) {
      const std::string& word = row_.cells[column].text;
      if (std::count(known_labels_.begin(), known_labels_.end(), word) > 0) return std::nullopt;
    }
    for (const std::size_t column : text_columns_) {
      if (!is_name_of(column)) continue;
      const std::string word = show(row_.cells[column].text);
      return doubt_at(column, word + " looks like the name of its column");
    }
    if (!lies_far_out() && !is_a_scale() && !is_a_choice()) return std::nullopt;
    return doubt_at(numeric_columns_[0], "its numbers look like names, unlike those below them");
  }

 private:
  HeaderDoubt doubt_at(std::size_t column, std::string reason) const {
    return {&row_, text_columns_, {row_.line, column}, std::move(reason)};
  }

  std::vector<double> numbers_of(const PreviewRow& row) const {
    std::vector<double> numbers;
    for (const std::size_t column : numeric_columns_) {
      if (row.kind(column) == Kind::number) numbers.push_back(row.cells[column].value);
    }
    return numbers;
  }

  static bool rises(const std::vector<double>& numbers) {
    return std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal{}) ==
           numbers.end();
  }

  static bool is_usual_name(std::string_view word) {
    constexpr std::string_view names =
        " category city class classes country date diagnosis group id index label labels name "
        "outcome region sample site species station subject target time type ";
    return names.find(text(" ", fold_case(word), " ")) != std::string_view::npos;
  }

  /// Whether the row's word is a usual name, or stands out from its column beside rising numbers:
  /// it is blank, or the only one without a digit, or the only one that does not repeat.
  bool is_name_of(std::size_t column) const {
    const std::string& word = row_.cells[column].text;
    if (is_usual_name(word)) return true;
    std::map<std::string_view, std::size_t> counts;
    for (const PreviewRow& row : below_) {
      ++counts[row.kind(column) == Kind::word ? std::string_view{row.cells[column].text} : ""];
    }
    if (counts.contains(word) || !rises(numbers_)) return false;
    if (row_.kind(column) == Kind::missing) return word.empty() && column == 0;

    const auto has_digit = [](std::string_view cell) {
      return std::any_of(cell.begin(), cell.end(), is_digit);
    };
    std::size_t unrepeated = 0;
    bool all_have_digits = true;
    for (const auto& [other, count] : counts) {
      if (count == 1) ++unrepeated;
      all_have_digits = all_have_digits && has_digit(other);
    }
    if (below_.size() >= 2 && all_have_digits && !has_digit(word)) return true;
    // Among a few rows, a label is often alone by chance.
    const bool round_numbers = std::all_of(numbers_.begin(), numbers_.end(), is_whole);
    const bool enough_rows = below_.size() >= 20 || (round_numbers && counts.size() >= 2);
    return enough_rows && unrepeated * 20 <= below_.size();
  }

  /// The least and the greatest number below the row, or else the row's own.
  std::pair<double, double> range_of(std::size_t column) const {
    std::vector<double> values;
    for (const PreviewRow& row : below_) {
      if (row.kind(column) == Kind::number) values.push_back(row.cells[column].value);
    }
    if (values.empty()) values.push_back(row_.cells[column].value);
    const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
    return {*least, *greatest};
  }

  /// Whether the test holds for most columns of numbers; without a word to go by, for all of them.
  template <class Test>
  bool holds_widely(const Test& test) const {
    const auto count = static_cast<std::size_t>(
        std::count_if(numeric_columns_.begin(), numeric_columns_.end(), test));
    return text_columns_.empty() ? count == numbers_.size() : 2 * count > numbers_.size();
  }

  bool is_whole_above_fractions(std::size_t column) const {
    return is_whole(row_.cells[column].value) && first_fraction(below_, column) != nullptr;
  }

  /// Like 400, 410 above 0.1, 0.2. The fewer the rows, the less their range says.
  bool lies_far_out() const {
    const bool like_names = rises(numbers_) || rises({numbers_.rbegin(), numbers_.rend()}) ||
                            holds_widely([&](auto at) { return is_whole_above_fractions(at); });
    if (!like_names || numbers_.size() + text_columns_.size() < 2) return false;
    return holds_widely([&](std::size_t column) {
      const auto [least, greatest] = range_of(column);
      const double magnitude = std::max(std::abs(least), std::abs(greatest));
      const double margin =
          3 * (greatest - least) + 10 * magnitude / static_cast<double>(below_.size());
      const double value = row_.cells[column].value;
      return magnitude > 0 && (value < least - margin || value > greatest + margin);
    });
  }

  static bool is_year(double number) {
    return is_whole(number) && number >= 1900 && number <= 2100;
  }

  /// Like 2021, 202111 or 20211130.
  static bool is_date(double number) {
    const auto ends_within = [](double digits, double last) {
      const double end = std::fmod(digits, 100);
      return is_whole(digits) && end >= 1 && end <= last;
    };
    const auto is_month = [&](double digits) {
      return ends_within(digits, 12) && is_year(std::floor(digits / 100));
    };
    return is_year(number) || is_month(number) ||
           (ends_within(number, 31) && is_month(std::floor(number / 100)));
  }

  static bool is_round(double number) { return std::fmod(number, 5) == 0; }

  /// Whether the row's numbers pass the test, and those of hardly any row below do.
  template <class Test>
  bool is_alone_in(const Test& test) const {
    const auto passes = [&](const PreviewRow& row) { return test(numbers_of(row)); };
    const auto others =
        static_cast<std::size_t>(std::count_if(below_.begin(), below_.end(), passes));
    return test(numbers_) && others * 10 <= below_.size();
  }

  /// Whether the numbers look chosen, and those below measured. People choose rising whole numbers,
  /// such as dates, doses or wavelengths. A short sample often rises too, so that takes a second
  /// sign.
  bool is_a_choice() const {
    const auto all = [](bool (*is)(double)) {
      return
          [is](const std::vector<double>& row) { return std::all_of(row.begin(), row.end(), is); };
    };
    const std::size_t count = numbers_.size();
    if (count < 2 || !rises(numbers_) || !all(is_whole)(numbers_)) return false;
    if (is_alone_in(all(is_date))) return true;
    if (count < 3 || below_.size() < 2 || text_columns_.empty()) return false;
    const bool whole_alone = is_alone_in(all(is_whole)) &&
                             holds_widely([&](auto at) { return is_whole_above_fractions(at); });
    return whole_alone || is_alone_in(all(is_round)) || (count >= 5 && is_alone_in(rises));
  }

  /// The step between evenly spaced numbers, or zero.
  static double step_of(const std::vector<double>& numbers) {
    if (numbers.size() < 2) return 0;
    const double step = numbers[1] - numbers[0];
    for (std::size_t i = 2; i < numbers.size(); ++i) {
      if (std::abs(numbers[i] - numbers[i - 1] - step) > 1e-6 * std::abs(step)) return 0;
    }
    return step;
  }

  /// Like 2021, 2022 or 1, 2, 3 or 0.5, 1, 1.5, above rows that are not spaced so.
  bool is_a_scale() const {
    const double step = step_of(numbers_);
    const auto has_same_step = [&](const PreviewRow& row) {
      return std::abs(step_of(numbers_of(row)) - step) < 1e-6 * std::abs(step);
    };
    if (step == 0 || std::any_of(below_.begin(), below_.end(), has_same_step)) return false;

    const bool years = std::all_of(numbers_.begin(), numbers_.end(), is_year);
    const bool unlike_columns = holds_widely([&](std::size_t column) {
      const auto [least, greatest] = range_of(column);
      const double value = row_.cells[column].value;
      return value < least || value > greatest || is_whole_above_fractions(column);
    });
    const std::size_t count = numbers_.size();
    if (text_columns_.empty()) {
      return (years && count >= 3) || (count >= 4 && below_.size() >= 2 && unlike_columns);
    }
    const bool counts_from_one = numbers_[0] == 1 && step == 1;
    if (count > 2) return years || counts_from_one || unlike_columns || count > 4;
    // Any two numbers are evenly spaced.
    return (years && (std::abs(step) == 1 || unlike_columns)) ||
           (counts_from_one && holds_widely([&](auto at) { return is_whole_above_fractions(at); }));
  }

  const PreviewRow& row_;
  std::span<const PreviewRow> below_;
  const std::vector<std::string>& known_labels_;
  std::vector<std::size_t> numeric_columns_;
  std::vector<std::size_t> text_columns_;
  /// The row's values in `numeric_columns_`.
  std::vector<double> numbers_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
