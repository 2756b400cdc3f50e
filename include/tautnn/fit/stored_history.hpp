// A History as a checkpoint holds it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tautnn/io/archive.hpp"
#include "tautnn/report/history.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

inline std::vector<NamedValue> values_at(const History& history, std::size_t epoch) {
  std::vector<NamedValue> values;
  for (const std::string& name : history.names()) values.push_back({name, history[name][epoch]});
  return values;
}

class StoredHistory {
 public:
  explicit StoredHistory(const History& history) : names_(history.names()) {
    for (std::size_t epoch = 0; epoch < history.epochs(); ++epoch) {
      for (const NamedValue& each : values_at(history, epoch)) values_.push_back(each.value);
    }
  }

  void transfer(io::Archive& archive) {
    archive.names("fit.series", names_);
    archive.series(text(io::checkpoint_prefix, "fit.history"), values_);
  }

  History history(std::size_t best_epoch) const {
    const std::size_t width = names_.size();
    if (width == 0 || values_.size() % width != 0 || best_epoch >= values_.size() / width) {
      fail("its history is damaged");
    }
    History history;
    std::vector<NamedValue> row(width);
    for (std::size_t first = 0; first < values_.size(); first += width) {
      for (std::size_t i = 0; i < width; ++i) row[i] = {names_[i], values_[first + i]};
      history.add_epoch(row);
    }
    history.best_epoch = best_epoch;
    return history;
  }

 private:
  std::vector<std::string> names_;
  std::vector<double> values_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
