// Decides which columns of a CSV file are features and which are targets.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/data/csv/layout.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

/// Columns of the file, in the order of `x` and `y`.
struct Selection {
  std::vector<std::size_t> features{};
  std::vector<std::size_t> targets{};
  /// Optional targets that the first rows leave blank, as all rows then must.
  std::vector<std::size_t> blank_targets{};
};

class ColumnSelector {
 public:
  ColumnSelector(const Layout& layout, const CsvOptions& options, const Source& source)
      : layout_(layout),
        options_(options),
        here_(source.at(layout.first_line)),
        by_name_(!options.feature_names.empty() && !layout.header.empty()),
        taken_(layout.width) {
    for (std::size_t column = 0; column < layout.header.size(); ++column) {
      columns_.emplace(layout.header[column], column);
    }
  }

  Selection select() {
    std::fill_n(taken_.begin(), layout_.index_columns, true);
    for (const CsvColumn& column : options_.drop) taken_[find(column, "dropped column")] = true;
    for (const std::string& name : options_.drop_if_present) {
      const std::string wanted = fold_case(name);
      for (const auto& [title, column] : columns_) {
        if (fold_case(title) == wanted) taken_[column] = true;
      }
    }

    Selection selection;
    if (by_name_) {
      for (const std::string& name : options_.feature_names) {
        selection.features.push_back(take(name, "feature"));
      }
    }
    if (!options_.optional_targets || has_targets()) selection.targets = take_targets();
    if (options_.optional_targets && are_blank(selection.targets)) {
      selection.targets.swap(selection.blank_targets);
    }
    for (std::size_t column = 0; !by_name_ && column < layout_.width; ++column) {
      if (!taken_[column]) selection.features.push_back(column);
    }
    check_width(selection);
    return selection;
  }

 private:
  std::size_t find(const CsvColumn& column, std::string_view role) const {
    if (!column.name) {
      const auto width = static_cast<std::ptrdiff_t>(layout_.width);
      if (column.index < -width || column.index >= width) {
        fail(here_, "the ", role, " has the index ", column.index, ", but there are ", width,
             " columns, counted from 0");
      }
      return static_cast<std::size_t>(column.index < 0 ? column.index + width : column.index);
    }
    const std::string& name = *column.name;
    if (layout_.header.empty()) {
      fail(here_, "the ", role, " ", show(name), " is given by name, but the file has no header");
    }
    if (columns_.count(name) != 1) {
      fail(here_, "expected one column named ", show(name), " for the ", role, ", found ",
           columns_.count(name), " among ", show(layout_.header));
    }
    return columns_.find(name)->second;
  }

  std::size_t take(const CsvColumn& wanted, std::string_view role) {
    const std::size_t column = find(wanted, role);
    if (taken_[column]) {
      fail(here_, column_text(column, layout_.header), " cannot be a ", role, ": it is ",
           column < layout_.index_columns ? "the unnamed index"
                                          : "already dropped, a feature or a target");
    }
    taken_[column] = true;
    return column;
  }

  std::vector<std::size_t> take_targets() {
    const bool by_position =
        layout_.header.empty() && (options_.optional_targets || !options_.feature_names.empty());
    std::vector<std::size_t> columns;
    auto from_end = -std::ssize(options_.targets);
    for (const CsvColumn& target : options_.targets) {
      if (target.index < 0 && layout_.open_ended && layout_.header.empty() &&
          !expected_features()) {
        fail(here_,
             "cannot tell whether the last column is a target without values or the rows end in a "
             "separator; set .feature_count, or give .targets counted from 0");
      }
      columns.push_back(take(by_position && target.name ? CsvColumn{from_end} : target, "target"));
      ++from_end;
    }
    return columns;
  }

  std::optional<std::size_t> expected_features() const {
    if (options_.feature_names.empty()) return options_.feature_count;
    return options_.feature_names.size();
  }

  bool has_targets() const {
    const std::vector<CsvColumn>& targets = options_.targets;
    if (targets.empty()) return false;
    if (!layout_.header.empty() && targets[0].name) {
      return std::any_of(targets.begin(), targets.end(), [&](const CsvColumn& target) {
        return target.name && columns_.contains(*target.name);
      });
    }
    if (by_name_) return !taken_[find(targets[0], "target")];
    const std::optional<std::size_t> expected = expected_features();
    if (!expected) {
      fail(here_, "cannot tell whether the optional targets are there; set .feature_count");
    }
    return std::cmp_greater(std::count(taken_.begin(), taken_.end(), false), *expected);
  }

  bool are_blank(const std::vector<std::size_t>& columns) const {
    for (const PreviewRow& row : layout_.data) {
      for (const std::size_t column : columns) {
        if (row.kind(column) != Kind::missing) return false;
      }
    }
    return true;
  }

  void check_width(const Selection& selection) const {
    const std::size_t found = selection.features.size();
    const std::size_t targets = selection.targets.size() + selection.blank_targets.size();
    const std::string split = text(" (columns: ", layout_.width, ", targets: ", targets,
                                   ", left out: ", layout_.width - found - targets, ")");
    for (const std::optional<std::size_t> expected :
         {options_.feature_count, expected_features()}) {
      if (expected && *expected != found) {
        fail(here_, "expected ", *expected, " features for the network, found ", found, split);
      }
    }
    if (found == 0) {
      fail(here_, "no column is left for the features", split,
           layout_.width == 1 ? "; if the separator is unusual, set .separator" : "");
    }
  }

  const Layout& layout_;
  const CsvOptions& options_;
  std::string here_;
  bool by_name_;
  std::multimap<std::string_view, std::size_t> columns_;
  std::vector<bool> taken_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
