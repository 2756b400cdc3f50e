#include "table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iostream>
#include <set>
#include <utility>

#include "learner.hpp"

namespace tabular {
namespace {

using namespace tautnn;

/// A name, or a number from 1 as in messages, or from -1 at the end.
CsvColumn column(const std::string& word, const example::TableOptions& table) {
  int number = 0;
  const char* end = word.data() + word.size();
  const bool is_number = std::from_chars(word.data(), end, number).ptr == end && number != 0;
  if (!is_number || table.header == true) return word;
  return number > 0 ? number - 1 : number;
}

CsvOptions csv_options(const example::TableOptions& table) {
  CsvOptions options;
  options.targets = {table.target.empty() ? CsvColumn{-1} : column(table.target, table)};
  for (const std::string& word : table.drop) options.drop.push_back(column(word, table));
  for (const std::string& word : table.categorical)
    options.categorical.push_back(column(word, table));
  options.header = table.header;
  if (!table.separator.empty())
    options.separator = table.separator == "tab" ? '\t' : table.separator[0];
  if (!table.decimal.empty()) options.decimal = table.decimal[0];
  options.date_order = table.date_order;
  options.skip_lines = table.skip_lines;
  options.missing = Missing::keep;
  for (const std::string& marker : table.missing_markers) options.missing_markers.push_back(marker);
  options.encode_targets = table.task == "classification";
  options.allow_unseen = table.allow_unseen;
  options.log = &std::cout;
  return options;
}

/// The library's messages name its options, where the user of this program needs flags.
[[noreturn]] void throw_with_flags(std::string message) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> flags{
      {{" .drop", " --drop"},
       {" .categorical", " --categorical"},
       {" .header", " --header"},
       {" .separator", " --separator"},
       {" .decimal =", " --decimal"},
       {" .decimal", " --decimal"},
       {" .date_order", " --date-order"},
       {" DateOrder::", " "},
       {" .skip_lines", " --skip-lines"},
       {" .missing_markers", " --missing-markers"},
       {" .allow_unseen", " --allow-unseen"},
       {" .encode_targets = true", " --task classification"},
       {", or list both in .class_names", ""}}};
  for (const auto& [option, flag] : flags) {
    for (auto at = message.find(option); at != std::string::npos; at = message.find(option, at))
      message.replace(at, option.size(), flag);
  }
  throw Error(message);
}

/// Whole numbers are classes if there are few of them, or if they count up from 0 or 1 and recur.
bool are_classes(const Tensor<>& y) {
  std::set<float> values;
  for (const float value : y) {
    values.insert(value);
    if (value != std::floor(value) || std::abs(value) > 1e6F || values.size() > most_classes)
      return false;
  }
  const float first = *values.begin(), last = *values.rbegin();
  const bool count_up =
      (first == 0 || first == 1) && last - first + 1 == static_cast<float>(values.size());
  return values.size() <= 2 || (y.size() >= 3 * values.size() && (values.size() <= 10 || count_up));
}

std::string title(const EncodedColumn& column) {
  return column.name.empty() ? "column " + std::to_string(column.position + 1) : column.name;
}

void print_columns(const Dataset& data) {
  std::size_t first = 0;
  for (const EncodedColumn& column : data.encoding.features) {
    std::size_t gaps = 0;
    for (std::size_t row = 0; row < data.size(); ++row)
      gaps += math::is_nan(data.x(row, first)) ? 1U : 0U;
    std::cout << "  " << title(column) << ": " << to_string(column);
    if (gaps > 0) std::cout << "; " << gaps << " missing, to be filled in";
    std::cout << '\n';
    first += column.width();
  }
}

}  // namespace

Dataset read_training_table(const example::Run& run) {
  Dataset data;
  try {
    data = read_csv(run.data, csv_options(run.table));
  } catch (const Error& error) {
    throw_with_flags(error.what());
  }
  const std::string target = title(data.encoding.targets[0]), file = run.data.string() + ": ";
  const bool has_words = !data.class_names.empty();
  if (has_words && run.table.task == "regression")
    throw Error(file + "a regression needs numbers, but the target " + target + " holds words");
  const bool is_guess = !has_words && run.table.task.empty();
  if (is_guess && are_classes(data.y)) {
    const EncodedLabels labels = encode_labels(std::vector<int>(data.y.begin(), data.y.end()));
    std::transform(labels.indices.begin(), labels.indices.end(), data.y.begin(),
                   [](std::size_t index) { return static_cast<float>(index); });
    data.class_names = labels.class_names;
  }

  const std::size_t classes = data.class_names.size(), features = data.x.shape()[1];
  if (classes == 1 || classes > most_classes) {
    throw Error(file + "expected 2 to " + std::to_string(most_classes) +
                " classes, but the target " + target + " has " + std::to_string(classes) +
                "; choose another column with --target");
  }
  if (features > most_features) {
    throw Error(file + "expected at most " + std::to_string(most_features) +
                " features once encoded, found " + std::to_string(features) +
                "; leave some columns out with --drop");
  }

  std::cout << "Task: " << (classes > 0 ? "classification" : "regression") << " of " << target;
  if (classes > 0) std::cout << " into " << classes << " classes";
  if (is_guess)
    std::cout << " (--task " << (classes > 0 ? "regression" : "classification") << " changes that)";
  std::cout << "\nRead " << data.size() << " rows, as " << features << " features:\n";
  print_columns(data);
  return data;
}

Dataset read_table_to_score(const example::Run& run, const Metadata& trained) {
  try {
    return read_csv(run.data, trained, csv_options(run.table));
  } catch (const Error& error) {
    throw_with_flags(error.what());
  }
}

}  // namespace tabular
