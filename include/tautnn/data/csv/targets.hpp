// Reads the target cells of a CSV file, as numbers or as class labels.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/data/csv/labels.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

class TargetReader {
 public:
  TargetReader(const CsvOptions& options, NumberReader& numbers, const Source& source)
      : numbers_(numbers),
        source_(source),
        known_(options.class_names),
        encode_(options.encode_targets || !known_.empty()),
        is_optional_(options.optional_targets),
        is_one_of_several_(options.targets.size() > 1),
        labels_(known_, "label", source) {}

  /// Whether `text` is one of the caller's labels, which no missing-value marker overrides.
  bool is_known(std::string_view text) const { return !known_.empty() && labels_.find(text); }

  TAUTNN_INLINE bool read_quickly(const Cell& cell, double& value) const {
    return first_number_ && numbers_.read_quickly(cell, value);
  }

  /// The number in the cell, or the id of its label.
  TAUTNN_INLINE double read(const Cell& cell, Place place) {
    double value = 0;
    if (read_quickly(cell, value)) return value;
    if (const std::optional<std::size_t> id = labels_.find(cell)) return note(*id, place);
    return read_new(cell, place);
  }

  /// Sorts the labels, replaces the ids in `targets` by class indices, and returns the names.
  template <class T>
  std::vector<std::string> finish(std::span<T> targets) const {
    if (!known_.empty() || labels_.all().empty()) return known_;
    labels_.check_case("list both in .class_names");
    check_one_set_of_labels();
    const auto [names, class_of] = labels_.sorted();
    for (T& target : targets) {
      if (!math::is_nan(static_cast<double>(target)))
        target = static_cast<T>(class_of[static_cast<std::size_t>(target)]);
    }
    return names;
  }

 private:
  static constexpr std::string_view label_advice =
      "; if all of them are class labels, set .encode_targets = true";

  /// A cell that is neither a plain number among numbers nor a label seen before.
  TAUTNN_NOINLINE double read_new(const Cell& cell, Place place) {
    check_quotes(cell, place, source_);
    const std::optional<double> number = numbers_.read(cell.text, place);
    if (encode_) return read_label(number ? spell(*number) : unescape(cell), number, place);

    if (number ? !labels_.all().empty() : first_number_.has_value()) {
      const Label& first = first_number_ ? *first_number_ : labels_.all()[0];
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

  double read_label(std::string name, std::optional<double> number, Place place) {
    if (const std::optional<std::size_t> id = labels_.find(name)) return note(*id, place);
    if (!known_.empty()) {
      fail(source_.at(place), "unknown label ", show(name), "; expected one of ", show(known_),
           is_optional_ ? "; to do without the targets, name the column in .drop" : "");
    }
    return note(labels_.add({std::move(name), number, place}), place);
  }

  double note(std::size_t id, Place place) {
    if (is_one_of_several_) ids_in_column_[place.column].insert(id);
    return static_cast<double>(id);
  }

  /// Several targets share one list of classes, which suits "yes" and "no" but not unrelated
  /// columns.
  void check_one_set_of_labels() const {
    const std::vector<Label>& all = labels_.all();
    for (const auto& column : ids_in_column_) {
      if (column.second.size() == all.size()) return;
    }
    if (all.size() <= 2 || !is_one_of_several_) return;
    fail(source_.at(all.back().place), "the target columns have different labels, such as ",
         show(all.front().name), " and ", show(all.back().name),
         "; read them one at a time, or list the labels in .class_names");
  }

  NumberReader& numbers_;
  const Source& source_;
  const std::vector<std::string>& known_;
  bool encode_;
  bool is_optional_;
  bool is_one_of_several_;
  std::optional<Label> first_number_;
  Labels labels_;
  std::map<std::size_t, std::set<std::size_t>> ids_in_column_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
