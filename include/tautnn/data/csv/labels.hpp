// The different labels of a target, or categories of a feature.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/data/csv/numbers.hpp"
#include "tautnn/data/csv/options.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::csv {

/// Whether `text` is a quantity such as "12%", "$5" or "1.5 kg". Taking those for labels would give
/// a class or a feature for each value.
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

/// One spelling for each number, so that 1 and 1.0 are the same label.
inline std::string spell(double number) {
  if (std::abs(number) < 1e15 && number == std::floor(number)) {
    return std::to_string(static_cast<long long>(number));
  }
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

struct Label {
  std::string name;
  std::optional<double> number;
  Place place;
};

/// A label's id is its position among the known ones, or else the order of its first appearance.
class Labels {
 public:
  /// Messages call a label `noun`.
  Labels(const std::vector<std::string>& known, std::string_view noun, const Source& source)
      : noun_(noun), source_(source) {
    for (const std::string& name : known) {
      if (!ids_.emplace(name, ids_.size()).second) {
        fail(source.name, ": the known ", noun, " ", show(name), " is listed twice");
      }
    }
    for (std::size_t id = 0; id < known.size(); ++id) {
      const std::string plain = without_single_quotes(known[id]);
      if (plain == known[id]) continue;
      const std::optional<Number> number = parse_number(plain);
      ids_.emplace(number && number->finite ? spell(number->value) : plain, id);
    }
  }

  std::optional<std::size_t> find(std::string_view name) const {
    const auto seen = ids_.find(name);
    return seen == ids_.end() ? std::nullopt : std::optional{seen->second};
  }

  /// Finds most cells without copying them.
  std::optional<std::size_t> find(const Cell& cell) const {
    const char quote = cell.quote == 0 ? '"' : cell.quote;
    return cell.text.find(quote) == std::string_view::npos ? find(cell.text) : std::nullopt;
  }

  /// Gives its id.
  std::size_t add(Label label) {
    const std::string& name = label.name;
    if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; })) {
      fail(source_.at(label.place), "the ", noun_, " ", show(name),
           " has a line break or a control character; look for a stray quote");
    }
    if (all_.size() == csv_max_classes) {
      fail(source_.at(label.place), "this ", noun_, " is past the limit of ", csv_max_classes,
           " different ones");
    }
    ids_.emplace(name, all_.size());
    all_.push_back(std::move(label));
    return all_.size() - 1;
  }

  /// Those that were added.
  const std::vector<Label>& all() const { return all_; }

  void check_case(std::string_view remedy) const {
    Ids folded;
    for (const Label& label : all_) {
      const auto [first, added] = folded.emplace(fold_case(label.name), folded.size());
      if (added) continue;
      const Label& twin = all_[first->second];
      fail(source_.at(label.place), "the ", noun_, " ", show(label.name),
           " differs only in case from ", show(twin.name), " on line ", twin.place.line,
           "; correct it, or ", remedy);
    }
  }

  /// The names in order, by value if all are numbers, and the position of each id among them.
  std::pair<std::vector<std::string>, std::vector<std::size_t>> sorted() const {
    const bool numeric = std::all_of(all_.begin(), all_.end(),
                                     [](const Label& label) { return label.number.has_value(); });
    std::multimap<double, std::size_t> order;  // Equal keys stay in the order of their names.
    for (const auto& [name, id] : ids_)
      order.emplace(numeric ? all_[id].number.value_or(0) : 0, id);
    std::vector<std::string> names;
    std::vector<std::size_t> positions(all_.size());
    for (const auto& [number, id] : order) {
      positions[id] = names.size();
      names.push_back(all_[id].name);
    }
    return {std::move(names), std::move(positions)};
  }

 private:
  using Ids = std::map<std::string, std::size_t, std::less<>>;

  std::string_view noun_;
  const Source& source_;
  std::vector<Label> all_;
  Ids ids_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::csv
