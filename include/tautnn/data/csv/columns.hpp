// Decides which columns of a CSV file are features and which are targets.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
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
  /// The features that the caller's options of these names list.
  std::set<std::size_t> categorical{}, indexed{};

  /// Where the file's columns went, for a message.
  std::string account(std::size_t columns) const {
    const std::size_t all_targets = targets.size() + blank_targets.size();
    return text(" (columns: ", columns, ", targets: ", all_targets,
                ", left out: ", columns - features.size() - all_targets, ")");
  }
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

    const std::size_t named = options_.feature_names.size();
    if (named > 0 && !options_.encoding.empty() && named != options_.encoding.features.size())
      fail(here_, "expected a name in .feature_names for each column of .encoding, found ", named);

    Selection selection;
    if (!options_.encoding.empty() && !by_name_) {
      selection = as_in_training();
    } else {
      for (std::size_t i = 0; by_name_ && i < options_.feature_names.size(); ++i)
        selection.features.push_back(take(feature(i), "feature"));
      if (!options_.optional_targets || has_targets()) selection.targets = take_targets();
      if (!by_name_) selection.features = free_columns();
    }
    // Where gaps are kept, any row may lack its target.
    if (options_.optional_targets && options_.missing != Missing::keep &&
        are_blank(selection.targets)) {
      selection.targets.swap(selection.blank_targets);
    }
    selection.categorical = among_features(options_.categorical, selection, "categorical column");
    selection.indexed = among_features(options_.indexed, selection, "indexed column");
    check_width(selection);
    return selection;
  }

 private:
  std::vector<std::size_t> free_columns() const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < layout_.width; ++column) {
      if (!taken_[column]) columns.push_back(column);
    }
    return columns;
  }

  /// Of several columns with its name, it is the one where the training file had it.
  CsvColumn feature(std::size_t i) const {
    const std::string& name = options_.feature_names[i];
    if (i >= options_.encoding.features.size() || columns_.count(name) < 2) return name;
    const std::size_t position = options_.encoding.features[i].position;
    const bool is_there =
        layout_.width == options_.encoding.file_columns && layout_.header[position] == name;
    return is_there ? CsvColumn{position} : CsvColumn{name};
  }

  /// Without names to go by, the count tells whether the file has the training file's targets, and
  /// the columns that were left out of it.
  Selection as_in_training() const {
    const Encoding& trained = options_.encoding;
    const std::vector<std::size_t> free = free_columns();
    const std::size_t all = trained.file_columns, features = trained.features.size();
    const std::size_t targets = trained.targets.size(), found = free.size();
    if (found == features) return {free};
    const bool had_names = !options_.feature_names.empty();
    const bool lacks_left_out = found != all && found == features + targets;
    const bool lacks_targets = found != all && found + targets == all;
    if (found != all && lacks_left_out == lacks_targets) {
      fail(here_, lacks_targets ? "cannot tell whether the targets are there: " : "",
           "expected the ", all, " columns of the training file or its ", features,
           " features, found ", found, " columns; name the others in .drop",
           had_names ? ", or give the file a header" : "");
    }
    std::vector<bool> is_there(all, !lacks_left_out);
    for (const EncodedColumn& column : trained.features) is_there[column.position] = true;
    for (const EncodedColumn& column : trained.targets) is_there[column.position] = !lacks_targets;
    std::vector<std::size_t> place(all);
    for (std::size_t position = 0, next = 0; position < all; ++position) {
      if (is_there[position] && next < found) place[position] = free[next++];
    }
    Selection selection;
    for (const EncodedColumn& column : trained.features)
      selection.features.push_back(place[column.position]);
    for (std::size_t i = 0; !lacks_targets && !options_.targets.empty() && i < targets; ++i)
      selection.targets.push_back(place[trained.targets[i].position]);
    return selection;
  }

  std::set<std::size_t> among_features(const std::vector<CsvColumn>& wanted,
                                       const Selection& selection, std::string_view role) const {
    std::set<std::size_t> columns;
    for (const CsvColumn& each : wanted) {
      const std::size_t column = *columns.insert(find(each, role)).first;
      if (std::count(selection.targets.begin(), selection.targets.end(), column) == 0) continue;
      fail(here_, "the ", role, " is a target, ", column_text(column, layout_.header),
           "; to encode it, set .encode_targets");
    }
    return columns;
  }

  /// The name as the header has it.
  std::string spelled(const std::string& name) const {
    return columns_.contains(name) ? name : without_single_quotes(name);
  }

  std::size_t find(const CsvColumn& column, std::string_view role) const {
    if (!column.name) {
      const auto width = static_cast<std::ptrdiff_t>(layout_.width);
      if (column.index < -width || column.index >= width) {
        fail(here_, "the ", role, " has the index ", column.index, ", but there are ", width,
             " columns, counted from 0");
      }
      return static_cast<std::size_t>(column.index < 0 ? column.index + width : column.index);
    }
    const std::string name = spelled(*column.name);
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
        const auto column = target.name ? columns_.find(spelled(*target.name)) : columns_.end();
        return column != columns_.end() && !taken_[column->second];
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
    const std::string split = selection.account(layout_.width);
    // Categories may yet widen the features, so too few for `feature_count` shows only at the end.
    const std::size_t expected = options_.feature_names.empty()
                                     ? std::min(found, options_.feature_count.value_or(found))
                                     : options_.feature_names.size();
    if (expected != found) {
      fail(here_, "expected ", expected, " features for the network, found ", found, split);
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
