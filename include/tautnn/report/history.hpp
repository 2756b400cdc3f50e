// The losses and metrics of a training run, epoch by epoch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/report/table.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn {

/// One measurement of an epoch: `{"val_loss", 0.31}`.
struct NamedValue {
  std::string_view name{};
  double value = 0;
};

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

/// Named series with one value per epoch. Tables and plots number the epochs from 1.
class History {
 public:
  /// The index, in every series, of the best epoch, if one was chosen.
  std::optional<std::size_t> best_epoch;
  /// Whether training ended before its last planned epoch.
  bool stopped_early = false;

  /// Appends an epoch. The first one sets the names and their order, and the others must repeat it.
  void add_epoch(std::span<const NamedValue> values) {
    if (names_.empty()) start_series(values);
    const auto has_name = [](const NamedValue& a, const std::string& b) { return a.name == b; };
    if (!std::equal(values.begin(), values.end(), names_.begin(), names_.end(), has_name)) {
      detail::fail("History: expected epoch ", epochs() + 1, " to have ", listed(names_),
                   ", found ", listed(names_of(values)));
    }
    for (std::size_t i = 0; i < values.size(); ++i) series_[i].push_back(values[i].value);
  }
  void add_epoch(std::initializer_list<NamedValue> values) {
    add_epoch(std::span(values.begin(), values.size()));
  }

  std::size_t epochs() const { return series_.empty() ? 0 : series_.front().size(); }
  const std::vector<std::string>& names() const { return names_; }
  bool contains(std::string_view name) const { return position(name) < names_.size(); }

  /// The series called `name`. Throws Error, with the names that exist, if there is none.
  const std::vector<double>& operator[](std::string_view name) const {
    if (!contains(name)) {
      detail::fail("History: there is no series \"", name, "\"; it has ", listed(names_));
    }
    return series_[position(name)];
  }

  /// What `save_csv` writes.
  detail::Table table() const {
    detail::Table table{{{"epoch"}}};
    for (const std::string& name : names_) table.rows.back().emplace_back(name);
    for (std::size_t epoch = 0; epoch < epochs(); ++epoch) {
      table.rows.emplace_back().emplace_back(epoch + 1);
      for (const auto& series : series_) table.rows.back().emplace_back(series[epoch]);
    }
    return table;
  }

  friend std::ostream& operator<<(std::ostream& out, const History& history) {
    out << history.table().aligned();
    if (history.best_epoch) out << detail::text("Best epoch: ", *history.best_epoch + 1, ".\n");
    if (history.stopped_early) {
      out << detail::text("Stopped early, after epoch ", history.epochs(), ".\n");
    }
    return out;
  }

 private:
  static std::vector<std::string> names_of(std::span<const NamedValue> values) {
    std::vector<std::string> names;
    for (const NamedValue& value : values) names.emplace_back(value.name);
    return names;
  }

  static std::string listed(const std::vector<std::string>& names) {
    std::string list;
    for (const std::string& name : names) list.append(list.empty() ? "" : ", ").append(name);
    return names.empty() ? "no series" : list;
  }

  void start_series(std::span<const NamedValue> values) {
    const std::vector<std::string> names = names_of(values);
    if (names.empty()) detail::fail("History: an epoch needs at least one value");
    for (const std::string& name : names) {
      if (std::count(names.begin(), names.end(), name) > 1) {
        detail::fail("History: two series are called \"", name, "\"");
      }
    }
    series_.resize(names.size());
    names_ = names;
  }

  std::size_t position(std::string_view name) const {
    return static_cast<std::size_t>(std::find(names_.begin(), names_.end(), name) - names_.begin());
  }

  std::vector<std::string> names_;
  std::vector<std::vector<double>> series_;
};

}  // namespace tautnn::inline TAUTNN_TARGET
