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
  const CsvOptions options = usual_options(task);
  Dataset samples =
      data.empty() ? parse_csv(embedded(task.data), task.data, options) : read_csv(data, options);
  const std::size_t classes = std::max<std::size_t>(task.outputs, 2);
  if (has_classes(task) && samples.class_names.size() != classes) {
    throw Error(data.string() + ": the network tells " + std::to_string(classes) +
                " classes apart, but the last column holds " +
                std::to_string(samples.class_names.size()));
  }
  return samples;
}

void Run::score_with(const Metadata& names, const Predict& predict) const {
  const CsvOptions options = usual_options(task);
  const Dataset samples = data.empty() ? parse_csv(embedded(task.data), task.data, names, options)
                                       : read_csv(data, names, options);
  const Tensor<> outputs = predict(samples.x);
  save_csv(answers(task.meaning, outputs, names), out / "predictions.csv");
  std::cout << "Wrote " << samples.size() << " rows to predictions.csv\n";
  if (samples.y.size() > 0) judge("the scored data", outputs, samples);
}

}  // namespace example
