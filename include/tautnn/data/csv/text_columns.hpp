// Feature columns of categories, booleans or dates. Their numbers are certain only at the end of
// the file, so each column keeps its own until then.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/data/csv/dates.hpp"
#include "tautnn/data/csv/labels.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

inline constexpr double gap = math::not_a_number<double>;

inline constexpr std::string_view mixture_advice =
    "; correct it, or add it to .missing_markers, or name the column in .categorical or .drop";

class TextColumn {
 public:
  /// `is_known` if the column is that of a trained model, and so cannot change.
  TextColumn(EncodedColumn& column, bool is_known, const CsvOptions& options, const Source& source)
      : column_(column), is_known_(is_known), options_(options), source_(source) {}
  TextColumn(const TextColumn&) = delete;
  TextColumn& operator=(const TextColumn&) = delete;
  virtual ~TextColumn() = default;

  /// Samples that get no call are gaps.
  virtual void add(std::size_t sample, const Cell& cell, Place place) = 0;

  /// Completes the `EncodedColumn`, and gives each sample's number or category, or a `gap`.
  virtual std::vector<double> finish(std::size_t samples) = 0;

  /// The cell that made it a column of text, which may be in a row that was dropped.
  Label first_value{};

 protected:
  static void store(std::vector<double>& values, std::size_t sample, double value) {
    values.resize(sample, gap);
    values.push_back(value);
  }

  EncodedColumn& column_;
  bool is_known_;
  const CsvOptions& options_;
  const Source& source_;
};

class DateColumn final : public TextColumn {
 public:
  using TextColumn::TextColumn;

  void add(std::size_t sample, const Cell& cell, Place place) override {
    const std::optional<Moment> moment = parse_moment(cell.text);
    if (!moment || moment->kind != column_.kind) {
      fail(source_.at(place), "expected a ", column_.kind == ColumnKind::date ? "date" : "time",
           ", found ", show(cell.text), is_known_ ? "" : mixture_advice);
    }
    if (options_.date_order) column_.date_order = options_.date_order;
    const std::array<bool, date_orders> before = possible_;
    for (std::size_t order = 0; order < date_orders; ++order) {
      const bool allowed =
          !column_.date_order || *column_.date_order == static_cast<DateOrder>(order);
      const std::optional<double>& seconds = moment->seconds[order];
      possible_[order] = possible_[order] && allowed && seconds;
      if (possible_[order] && seconds) store(readings_[order], sample, *seconds);
    }
    if (std::count(possible_.begin(), possible_.end(), true) == 0) {
      fail(source_.at(place), show(cell.text),
           " has its day, month and year in another order than ",
           column_.date_order ? ".date_order or the training data"
                              : text("the date on line ", deciding_line_),
           "; correct it", column_.date_order ? ", or set .date_order" : "");
    }
    if (possible_ != before) deciding_line_ = place.line;
    if (moment->has_short_year && !short_year_)
      short_year_ = Label{std::string{cell.text}, {}, place};
    for (std::size_t a = 0; a < date_orders; ++a) {
      const std::size_t b = (a + 1) % date_orders;
      if (!doubts_[a] && moment->seconds[a] != moment->seconds[b])
        doubts_[a] = Label{std::string{cell.text}, {}, place};
    }
  }

  std::vector<double> finish(std::size_t samples) override {
    std::size_t order = 0;
    for (std::size_t a = 0; a < date_orders; ++a) {
      if (!possible_[a]) continue;
      order = a;
      const std::optional<Label>& doubt = doubts_[a];
      if (!doubt || !possible_[(a + 1) % date_orders]) continue;
      fail(source_.at(doubt->place), "cannot tell whether ", show(doubt->name),
           " has its day, month or year first; set .date_order to DateOrder::day_first, "
           "month_first or year_first");
    }
    if (std::count(possible_.begin(), possible_.end(), true) == 1)
      column_.date_order = static_cast<DateOrder>(order);
    std::vector<double> values = std::move(readings_[order]);
    values.resize(samples, gap);
    check_centuries(values);
    if (!is_known_ && column_.kind == ColumnKind::date) column_.origin = origin_of(values);
    for (double& value : values) {
      if (!math::is_nan(value))
        value = (value - static_cast<double>(column_.origin)) / seconds_per_day;
    }
    return values;
  }

 private:
  /// Years of two digits that lie far apart have likely wrapped around, as 68 and 69 do.
  void check_centuries(const std::vector<double>& values) const {
    if (!short_year_) return;
    double earliest = math::largest<double>, latest = -earliest;
    for (const double seconds : values) {
      if (math::is_nan(seconds)) continue;
      earliest = std::min(earliest, seconds);
      latest = std::max(latest, seconds);
    }
    if (latest - earliest <= 70 * 365.25 * seconds_per_day) return;
    fail(source_.at(short_year_->place), "cannot tell the centuries of dates such as ",
         show(short_year_->name),
         ", since they span over 70 years; write years with four digits, or name the column in "
         ".drop");
  }

  static std::int64_t origin_of(const std::vector<double>& values) {
    double earliest = math::largest<double>;
    bool has_times = false;
    for (const double seconds : values) {
      if (math::is_nan(seconds)) continue;
      earliest = std::min(earliest, seconds);
      has_times = has_times || std::fmod(seconds, seconds_per_day) != 0;
    }
    return has_times ? static_cast<std::int64_t>(std::floor(earliest)) : 0;
  }

  // For each `DateOrder`: whether all dates so far fit it, their seconds, and the first date that
  // the next order reads otherwise.
  std::array<bool, date_orders> possible_{true, true, true};
  std::array<std::vector<double>, date_orders> readings_;
  std::array<std::optional<Label>, date_orders> doubts_;
  std::size_t deciding_line_ = 0;
  std::optional<Label> short_year_;
};

/// The pair that `name` is a part of, and which part.
inline std::optional<std::pair<std::size_t, bool>> parse_boolean(std::string_view name) {
  constexpr std::array<std::string_view, 18> spellings{
      "false", "true", "f",  "t",      "no",   "yes",  "n",    "y",     "off",
      "on",    "nein", "ja", "falsch", "wahr", "faux", "vrai", "falso", "verdadero"};
  const auto at = static_cast<std::size_t>(
      std::find(spellings.begin(), spellings.end(), fold_case(name)) - spellings.begin());
  if (at == spellings.size()) return std::nullopt;
  return std::pair{at / 2, at % 2 == 1};
}

class CategoryColumn final : public TextColumn {
 public:
  /// `is_declared` if the caller vouches for the column, whatever it holds.
  CategoryColumn(EncodedColumn& column, bool is_known, bool is_declared, const CsvOptions& options,
                 const Source& source)
      : TextColumn(column, is_known, options, source),
        is_declared_(is_declared),
        is_guess_(!is_known && !is_declared && column.kind != ColumnKind::index),
        labels_(column.categories, "category", source) {}

  void add(std::size_t sample, const Cell& cell, Place place) override {
    const std::optional<std::size_t> id = labels_.find(cell);
    store(ids_, sample, id ? static_cast<double>(*id) : read_new(cell, place));
    ++count_;
  }

  std::vector<double> finish(std::size_t samples) override {
    ids_.resize(samples, gap);
    if (unseen_ > 0 && options_.log != nullptr) {
      *options_.log << text(source_.at(first_unseen_.place), "let pass the unseen category ",
                            show(first_unseen_.name),
                            unseen_ > 1 ? text(", and ", unseen_ - 1, " more cells") : "", "\n");
    }
    if (is_known_) return std::move(ids_);
    std::vector<std::size_t> numbers = is_guess_ ? as_booleans() : std::vector<std::size_t>{};
    if (!numbers.empty()) {
      column_.kind = ColumnKind::boolean;
    } else if (count_ == 0) {
      fail(source_.name, ", ", column_text(column_.position, source_.header),
           ": it has no categories; name it in .drop");
    } else {
      if (is_guess_) check_repetition();
      if (!is_declared_) labels_.check_case("name the column in .categorical to keep both");
      auto sorted = labels_.sorted();
      column_.categories = std::move(sorted.first);
      numbers = std::move(sorted.second);
    }
    for (double& id : ids_) {
      if (!math::is_nan(id)) id = static_cast<double>(numbers[static_cast<std::size_t>(id)]);
    }
    return std::move(ids_);
  }

 private:
  static constexpr std::size_t most_guessed = 1000;

  TAUTNN_NOINLINE double read_new(const Cell& cell, Place place) {
    check_quotes(cell, place, source_);
    const std::optional<Number> number = parse_number(cell.text);
    Label label{unescape(cell), std::nullopt, place};
    if (is_guess_) check_is_word(label, number.has_value());
    // A double would merge longer codes.
    if (number && number->finite && cell.text.size() <= 15) {
      label.number = number->value;
      // pandas writes 2 as 2.0 in a column with gaps. Other spellings, such as 007, are codes.
      const std::string plain = spell(number->value);
      const std::size_t mark = label.name.find_first_of(".,");
      if (label.name.substr(0, mark) == plain &&
          label.name.find_first_not_of('0', mark + 1) == std::string::npos)
        label.name = plain;
    }
    if (const std::optional<std::size_t> id = labels_.find(label.name))
      return static_cast<double>(*id);
    if (is_known_) return read_unseen(label);
    const std::size_t id = labels_.add(std::move(label));
    if (is_guess_ && id == most_guessed)
      refuse_identifiers(text("over ", most_guessed, " different values"));
    return static_cast<double>(id);
  }

  double read_unseen(const Label& label) {
    if (column_.kind == ColumnKind::boolean) {
      if (label.name == "0" || label.name == "1") return label.name == "1" ? 1 : 0;
      if (const auto truth = parse_boolean(label.name)) return truth->second ? 1 : 0;
      fail(source_.at(label.place), "expected true or false, found ", show(label.name));
    }
    for (const std::string& known : column_.categories) {
      if (known.size() != label.name.size() || fold_case(known) != fold_case(label.name)) continue;
      fail(source_.at(label.place), "the category ", show(label.name),
           " differs only in case from ", show(known), " of the training data; correct it");
    }
    // An index has no value for "none of these", so there it takes a way to deal with gaps.
    const bool is_index = column_.kind == ColumnKind::index;
    const bool has_gaps = options_.missing == Missing::keep || options_.missing == Missing::fill;
    if (!options_.allow_unseen || (is_index && !has_gaps)) {
      fail(source_.at(label.place), "unseen category ", show(label.name),
           "; the training data had ", show(column_.categories),
           "; correct it, or set .allow_unseen",
           is_index && !has_gaps ? " and .missing = Missing::keep" : "");
    }
    if (unseen_++ == 0) first_unseen_ = label;
    return is_index ? gap : -1;
  }

  /// Numbers or dates with a typo must not become categories. A lone word above them is the typo.
  void check_is_word(const Label& label, bool is_number) const {
    const bool is_date = !is_number && parse_moment(label.name);
    if (!is_number && !is_date && !is_quantity(label.name)) return;
    const std::vector<Label>& words = labels_.all();
    const std::string_view expected = is_date ? "date" : "number";
    if (label.place.line == first_value.place.line || (!is_number && !is_date)) {
      fail(source_.at(label.place), "expected a ", expected, ", found ", show(label.name),
           mixture_advice);
    }
    if (words.size() <= 1) {
      fail(source_.at(first_value.place), "expected a ", expected, " as on line ", label.place.line,
           ", found ", show(first_value.name), mixture_advice,
           "; if the table starts further down, set .skip_lines");
    }
    fail(source_.at(label.place), "found the ", expected, " ", show(label.name),
         " among words such as ", show(words[0].name), " on line ", words[0].place.line,
         mixture_advice);
  }

  /// The value of each id, or nothing. Single letters count only within a pair, since F and N may
  /// well be two categories.
  std::vector<std::size_t> as_booleans() const {
    std::vector<std::size_t> values;
    bool has_letter = false;
    std::array<bool, 3> families{};  // True and false, yes and no, and the rest.
    for (const Label& label : labels_.all()) {
      const auto truth = parse_boolean(label.name);
      if (!truth) return {};
      has_letter = has_letter || label.name.size() == 1;
      families[std::min<std::size_t>(truth->first / 2, 2)] = true;
      values.push_back(truth->second ? 1 : 0);
    }
    if (has_letter && std::count(families.begin(), families.end(), true) > 1) values.clear();
    return values;
  }

  /// Categories repeat, and names do not. Among a few rows, only the header can tell them apart.
  void check_repetition() const {
    const std::vector<Label>& all = labels_.all();
    const std::string title = fold_case(column_.name);
    const std::string last_part = title.substr(title.find_last_of(" _.-") + 1);
    const std::size_t telling = last_part == "id" || last_part == "name" ? 2 : 8;
    if ((all.size() == count_ && count_ >= telling) || (all.size() > 20 && 2 * all.size() > count_))
      refuse_identifiers(text(all.size(), " different values in ", count_, " rows"));

    const auto unit = [](std::string_view name) { return name.substr(leading_digits(name)); };
    const auto is_amount = [&](const Label& label) {
      return unit(label.name) == unit(all[0].name);
    };
    if (all.size() > 12 && std::all_of(all.begin(), all.end(), is_amount)) {
      fail(source_.at(all[0].place), "expected a number, found ", show(all[0].name),
           "; remove the unit, or name the column in .categorical or .drop");
    }
  }

  [[noreturn]] void refuse_identifiers(std::string_view evidence) const {
    const Label& first = labels_.all()[0];
    fail(source_.at(first.place), "this looks like a column of names or identifiers, with ",
         evidence, " such as ", show(first.name),
         "; name it in .drop, or in .categorical if they are categories");
  }

  bool is_declared_;
  /// Whether only its cells say that the column holds categories.
  bool is_guess_;
  Labels labels_;
  /// -1 stands for an unseen category.
  std::vector<double> ids_;
  std::size_t count_ = 0;
  std::size_t unseen_ = 0;
  Label first_unseen_{};
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
