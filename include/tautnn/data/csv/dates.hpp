// Reads dates and times of day.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "tautnn/data/csv/numbers.hpp"
#include "tautnn/data/encoding.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

inline constexpr std::size_t date_orders = 3;

struct Moment {
  /// Seconds since 1970, in UTC, under each `DateOrder` that gives a date.
  std::array<std::optional<double>, date_orders> seconds{};
  /// `date` or `time`.
  ColumnKind kind = ColumnKind::date;
  bool has_short_year = false;
};

/// A run of digits, or the name of a month, which has no `digits`. The value of nothing is -1.
struct DateField {
  int value = -1;
  std::size_t digits = 0;
};

inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline DateField take_digits(std::string_view& text, std::size_t most) {
  const std::size_t digits = std::min(leading_digits(text), most);
  DateField field{digits == 0 ? -1 : 0, digits};
  for (const char digit : text.substr(0, digits)) field.value = 10 * field.value + (digit - '0');
  text.remove_prefix(digits);
  return field;
}

inline DateField take_field(std::string_view& text) {
  constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  if (leading_digits(text) > 0) return take_digits(text, 4);
  const std::string_view name = text.substr(0, text.find_first_of("-/., "));
  text.remove_prefix(name.size());
  for (std::size_t i = 0; name.size() >= 3 && i < months.size(); ++i) {
    if (months[i].starts_with(name)) return {static_cast<int>(i) + 1};
  }
  return {};
}

/// The seconds of "9:05", "09:05:30.25z", "9:05 pm" or "09:05:30+01:00".
inline std::optional<double> parse_time(std::string_view text) {
  const auto sixtieths = [&] {
    const DateField field = take_digits(text, 2);
    return field.digits == 2 && field.value <= 60 ? field.value : -1;
  };
  int hour = take_digits(text, 2).value;
  const int minute = take_prefix(text, ":") ? sixtieths() : -1;
  double second = take_prefix(text, ":") ? sixtieths() : 0;
  if (hour < 0 || hour > 23 || minute < 0 || minute == 60 || second < 0) return std::nullopt;
  if (take_prefix(text, ".") || take_prefix(text, ",")) {
    for (double unit = 10; leading_digits(text) > 0; unit *= 10)
      second += take_digits(text, 1).value / unit;
  }
  take_prefix(text, " ");
  if (const bool is_pm = take_prefix(text, "pm"); is_pm || take_prefix(text, "am")) {
    if (hour < 1 || hour > 12) return std::nullopt;
    hour = hour % 12 + (is_pm ? 12 : 0);
    take_prefix(text, " ");
  }
  if (const bool is_west = take_prefix(text, "-"); is_west || take_prefix(text, "+")) {
    const DateField hours = take_digits(text, 2);
    const int minutes = take_prefix(text, ":") || !text.empty() ? sixtieths() : 0;
    if (hours.digits != 2 || hours.value > 14 || minutes < 0) return std::nullopt;
    second += (is_west ? 60 : -60) * (60 * hours.value + minutes);
  }
  if (!text.empty() && text != "z" && text != "utc" && text != "gmt") return std::nullopt;
  return 3600 * hour + 60 * minute + second;
}

/// Years of two digits are those from 1969 to 2068, as in POSIX.
inline std::optional<double> midnight(DateField year, DateField month, DateField day) {
  if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;
  if (year.value < 1000 || month.digits > 2 || day.digits == 0 || day.digits > 2) return {};
  const auto date = std::chrono::year{year.value} / month.value / day.value;
  if (!date.ok()) return std::nullopt;
  return seconds_per_day *
         static_cast<double>(std::chrono::sys_days{date}.time_since_epoch().count());
}

/// "2024-01-31", "31.1.2024", "1/31/24", "31 jan 2024", "jan 31, 2024", "2024-01" and the like.
inline Moment parse_day(std::string_view text) {
  std::array<DateField, 3> fields{};
  std::array<std::string_view, 3> marks{};
  std::size_t count = 0;
  for (; !text.empty(); ++count) {
    if (count == fields.size() || (count > 0 && marks[count - 1].empty())) return {};
    fields[count] = take_field(text);
    marks[count] = text.substr(0, text.find_first_not_of("-/., "));
    text.remove_prefix(marks[count].size());
    if (fields[count].value < 0 || marks[count].size() > 2) return {};
  }
  if (count < 2 || !marks[count - 1].empty()) return {};
  const auto [a, b, c] = fields;
  const auto certain = [](std::optional<double> day) { return Moment{{day, day, day}}; };
  if (a.digits > 0 && b.digits > 0) {
    const bool has_mark = marks[0] == "-" || marks[0] == "/" || (marks[0] == "." && count == 3);
    if (!has_mark || (count == 3 && marks[1] != marks[0])) return {};
  }
  if (count == 2) {
    const DateField year = a.digits == 4 ? a : b, month = a.digits == 4 ? b : a;
    // Not ranges and fractions, such as 10-20 or 1/2000.
    return year.digits == 4 && month.digits != 1 ? certain(midnight(year, month, {1, 1}))
                                                 : Moment{};
  }
  if (a.digits == 4) return certain(midnight(a, b, c));
  if (a.digits == 0) return certain(midnight(c, a, b));
  if (b.digits == 0) return certain(midnight(c, b, a));
  const bool padded = a.digits == 2 && b.digits == 2;
  if (c.digits != 4 && marks[0] == "." && !padded) return {};  // A version, such as 1.2.10.
  return {{midnight(c, b, a), midnight(c, a, b), padded ? midnight(a, b, c) : std::nullopt}};
}

/// A date, a time of day, or both.
inline std::optional<Moment> parse_moment(std::string_view cell) {
  if (cell.size() > 48 || std::none_of(cell.begin(), cell.end(), is_digit)) return std::nullopt;
  const std::string folded = fold_case(cell);
  std::string_view day = folded;
  std::optional<double> time = 0;
  if (const std::size_t colon = day.find(':'); colon != std::string_view::npos) {
    const std::size_t start = day.substr(0, colon).find_last_not_of("0123456789") + 1;
    time = parse_time(day.substr(start));
    if (time && start == 0) return Moment{{time, time, time}, ColumnKind::time};
    if (!time || (day[start - 1] != 't' && day[start - 1] != ' ')) return std::nullopt;
    day = trim(day.substr(0, start - 1));
    if (day.ends_with(',')) day.remove_suffix(1);
  }
  Moment moment = parse_day(day);
  moment.has_short_year = std::search_n(day.begin(), day.end(), 4, '0',
                                        [](char c, char) { return is_digit(c); }) == day.end();
  bool is_date = false;
  for (std::optional<double>& seconds : moment.seconds) {
    if (seconds) *seconds += *time;
    is_date = is_date || seconds;
  }
  return is_date ? std::optional{moment} : std::nullopt;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
