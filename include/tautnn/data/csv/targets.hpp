// Reads the target cells of a CSV file, as numbers or as class labels.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/data/csv/numbers.hpp"
#include "tautnn/data/csv/options.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

/// Whether `text` is a quantity such as "12%", "$5" or "1.5 kg". Taking those for labels would turn
/// a regression into a classification with a class for each value.
inline bool is_quantity(std::string_view text) {
  const std::size_t first = text.find_first_of("0123456789");
  if (first == std::string_view::npos) return false;
  // The bytes are those of the euro, pound and yen signs and of the no-break space.
  constexpr std::string_view signs = "+-(.,'$% \xE2\x82\xAC\xC2\xA3\xA5\xA0";
  if (text.find_first_not_of(signs) < first) return false;
  const std::string_view digits =
      text.substr(first, text.find_first_not_of("0123456789.,", first) - first);
  const std::string_view unit = text.substr(first + digits.size());
  return digits.find_first_of(".,") != std::string_view::npos ||
         (unit.find_first_not_of(signs) == std::string_view::npos && unit != "+") || unit == ")";
}

class TargetReader {
 public:
  TargetReader(const CsvOptions& options, NumberReader& numbers, const Source& source)
      : numbers_(numbers),
        source_(source),
        known_(options.class_names),
        encode_(options.encode_targets || !known_.empty()) {
    for (const std::string& name : known_) {
      if (!ids_.emplace(name, ids_.size()).second) {
        fail(source.name, ": .class_names has ", show(name), " twice");
      }
    }
  }

  /// Whether `text` is one of the caller's labels, which no missing-value marker overrides.
  bool is_known(std::string_view text) const { return !known_.empty() && ids_.contains(text); }

  /// The number in the cell, or the id of its label.
  TAUTNN_INLINE double read(const Cell& cell, Place place) {
    double value = 0;
    if (first_number_ && numbers_.read_quickly(cell.text, value)) return value;
    if (const auto seen = ids_.find(cell.text);
        seen != ids_.end() && cell.text.find('"') == std::string_view::npos) {
      return note(seen->second, place);
    }
    return read_new(cell, place);
  }

  /// Sorts the labels, replaces the ids in `targets` by class indices, and returns the names.
  template <class T>
  std::vector<std::string> finish(std::span<T> targets) const {
    if (!known_.empty() || labels_.empty()) return known_;
    check_one_set_of_labels();
    std::vector<std::size_t> order(labels_.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    const bool numeric = std::all_of(labels_.begin(), labels_.end(),
                                     [](const Label& label) { return label.number.has_value(); });
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return numeric ? labels_[a].number < labels_[b].number : labels_[a].name < labels_[b].name;
    });
    std::vector<std::string> names;
    std::vector<T> class_of(order.size());
    for (const std::size_t id : order) {
      class_of[id] = static_cast<T>(names.size());
      names.push_back(labels_[id].name);
    }
    for (T& target : targets) target = class_of[static_cast<std::size_t>(target)];
    return names;
  }

 private:
  struct Label {
    std::string name;
    std::optional<double> number;
    Place place;
  };

  static constexpr std::string_view label_advice =
      "; if all of them are class labels, set .encode_targets = true";

  /// A cell that is neither a plain number among numbers nor a label seen before.
  TAUTNN_NOINLINE double read_new(const Cell& cell, Place place) {
    if (!cell.quoted && (cell.text.starts_with('"') ||
                         std::count(cell.text.begin(), cell.text.end(), '"') % 2 == 1)) {
      fail(source_.at(place), "the target ", show(cell.text), " has a stray quote");
    }
    const std::optional<double> number = numbers_.read(cell.text, place);
    if (encode_) return read_label(number ? spell(*number) : unescape(cell), number, place);

    if (number ? !labels_.empty() : first_number_.has_value()) {
      const Label& first = first_number_ ? *first_number_ : labels_[0];
      fail(source_.at(place), "the targets mix numbers and text: found ", show(cell.text),
           " here and ", show(first.name), " on line ", first.place.line, label_advice);
    }
    if (number) {
      if (!first_number_) first_number_ = Label{std::string{cell.text}, number, place};
      return *number;
    }
    if (is_quantity(cell.text)) {
      fail(source_.at(place), "expected a plain number or a label, found ", show(cell.text),
           label_advice);
    }
    return read_label(unescape(cell), std::nullopt, place);
  }

  /// One spelling for each number, so that 1 and 1.0 are the same label.
  static std::string spell(double number) {
    if (std::abs(number) < 1e15 && number == std::floor(number)) {
      return std::to_string(static_cast<long long>(number));
    }
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
  }

  double read_label(const std::string& name, std::optional<double> number, Place place) {
    if (const auto seen = ids_.find(name); seen != ids_.end()) return note(seen->second, place);
    if (!known_.empty()) {
      fail(source_.at(place), "unknown label ", show(name), "; expected one of ", show(known_));
    }
    if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; })) {
      fail(source_.at(place), "the label ", show(name),
           " has a line break or a control character; look for a stray quote");
    }
    if (labels_.size() == csv_max_classes) {
      fail(source_.at(place), "the targets have more than the limit of ", csv_max_classes,
           " different labels");
    }
    const auto [twin, added] = folded_.emplace(fold_case(name), labels_.size());
    if (!added) {
      const Label& other = labels_[twin->second];
      fail(source_.at(place), "the label ", show(name), " differs only in case from ",
           show(other.name), " on line ", other.place.line,
           "; correct it, or list both in .class_names");
    }
    ids_.emplace(name, labels_.size());
    labels_.push_back({name, number, place});
    return note(labels_.size() - 1, place);
  }

  double note(std::size_t id, Place place) {
    ids_in_column_[place.column].insert(id);
    return static_cast<double>(id);
  }

  /// Several targets share one list of classes, which suits "yes" and "no" but not unrelated
  /// columns.
  void check_one_set_of_labels() const {
    for (const auto& column : ids_in_column_) {
      if (column.second.size() == labels_.size()) return;
    }
    if (labels_.size() <= 2) return;
    fail(source_.at(labels_.back().place), "the target columns have different labels, such as ",
         show(labels_.front().name), " and ", show(labels_.back().name),
         "; read them one at a time, or list the labels in .class_names");
  }

  NumberReader& numbers_;
  const Source& source_;
  const std::vector<std::string>& known_;
  bool encode_;
  std::optional<Label> first_number_;
  /// In the order of their first appearance, which gives their ids.
  std::vector<Label> labels_;
  std::map<std::string, std::size_t, std::less<>> ids_;
  std::map<std::string, std::size_t> folded_;
  std::map<std::size_t, std::set<std::size_t>> ids_in_column_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
