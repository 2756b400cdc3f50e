// Reading the data to train on or to score.
#include <algorithm>
#include <iostream>

#include "embedded.hpp"
#include "example.hpp"
#include "results.hpp"

using namespace tautnn;

namespace example {
namespace {

bool has_classes(const Task& task) {
  return task.meaning != Outputs::numbers && task.meaning != Outputs::label_logits;
}

Dataset read(const Run& run, const CsvOptions& options) {
  return run.data.empty() ? parse_csv(embedded(run.task.data), run.task.data, options)
                          : read_csv(run.data, options);
}

/// The targets are the last columns.
CsvOptions usual_options(const Task& task) {
  CsvOptions options{.drop_if_present = task.ignored_columns,
                     .encode_targets = has_classes(task),
                     .feature_count = task.features};
  options.targets.clear();
  for (int column = has_classes(task) ? 1 : static_cast<int>(task.outputs); column > 0; --column)
    options.targets.emplace_back(-column);
  return options;
}

}  // namespace

Dataset Run::read_data() const {
  Dataset samples = read(*this, usual_options(task));
  const std::size_t classes = std::max<std::size_t>(task.outputs, 2);
  if (has_classes(task) && samples.class_names.size() != classes) {
    throw Error(data.string() + ": the network tells " + std::to_string(classes) +
                " classes apart, but the last column holds " +
                std::to_string(samples.class_names.size()));
  }
  return samples;
}

void Run::score_with(const Metadata& names, const Predict& predict) const {
  CsvOptions options = usual_options(task);
  if (!names.target_names.empty())
    options.targets.assign(names.target_names.begin(), names.target_names.end());
  options.feature_names = names.feature_names;
  options.class_names = names.class_names;
  options.optional_targets = true;
  const Dataset samples = read(*this, options);
  const Tensor<> outputs = predict(samples.x);
  save_csv(answers(task.meaning, outputs, names), out / "predictions.csv");
  std::cout << "Wrote " << samples.size() << " rows to predictions.csv\n";
  if (samples.y.size() > 0) judge("the scored data", outputs, samples);
}

}  // namespace example
