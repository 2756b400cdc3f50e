// Trains on any table, or scores one: `tabular` without a subcommand.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <numeric>
#include <utility>

#include "learner.hpp"
#include "support/results.hpp"
#include "table.hpp"

namespace tabular {
namespace {

using namespace tautnn;

/// The first `columns` of each row, with zeros for those that it lacks.
Tensor<> with_columns(const Tensor<>& rows, std::size_t columns) {
  const std::size_t count = rows.shape()[0], width = rows.shape()[1];
  Tensor<> result({count, columns}, 0.0F);
  for (std::size_t row = 0; row < count; ++row)
    std::copy_n(rows.data() + row * width, std::min(width, columns), result.data() + row * columns);
  return result;
}

std::size_t outputs_for(const std::vector<std::string>& class_names) {
  return std::max<std::size_t>(class_names.size(), 1);
}

/// A regression learns its target in deviations from the mean.
struct TargetScale {
  double mean = 0, deviation = 1;

  explicit TargetScale(const Tensor<>& y) {
    const auto count = static_cast<double>(y.size());
    mean = std::accumulate(y.begin(), y.end(), 0.0) / count;
    double squares = 0;
    for (const double value : y) squares += (value - mean) * (value - mean);
    if (squares > 0) deviation = std::sqrt(squares / count);
  }
};

/// Gives the data the network's sizes. In a regression, every output learns the one target.
void pad(Dataset& data, Size size, TargetScale scale) {
  data.x = with_columns(data.x, size.inputs);
  if (!data.class_names.empty()) return;
  Tensor<> y({data.size(), size.outputs}, 0.0F);
  for (std::size_t i = 0; i < y.size(); ++i)
    y.data()[i] =
        static_cast<float>((double{data.y(i / size.outputs, 0)} - scale.mean) / scale.deviation);
  data.y = std::move(y);
}

/// What a column is clamped to, so that one wrong cell cannot throw a prediction far off: the range
/// of all but a thousandth at each end, and half as much again on both sides.
std::pair<float, float> usual_range(const Tensor<>& x, std::size_t column) {
  std::vector<float> values;
  for (std::size_t row = 0; row < x.shape()[0]; ++row) {
    if (!math::is_nan(x(row, column))) values.push_back(x(row, column));
  }
  if (values.empty()) return {0.0F, 0.0F};
  const auto low = values.begin() + std::ssize(values) / 1000,
             high = values.end() - 1 - std::ssize(values) / 1000;
  std::nth_element(values.begin(), low, values.end());
  const float least = *low;
  std::nth_element(low, high, values.end());
  const float margin = *high / 2 - least / 2;
  if (margin > 0) return {least - margin, *high + margin};
  // In a column that is nearly constant, the rare values are all that it has to say.
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  return {*lowest, *highest};
}

void fit_inputs(Learner& learner, const Dataset& training) {
  learner.fit_scalers(training);
  const std::size_t inputs = learner.size.inputs;
  const std::vector<float> mean = learner.get("standardize.mean", inputs);
  std::vector<float> scale = learner.get("standardize.scale", inputs), low(inputs), high(inputs);
  std::size_t i = 0;
  for (const EncodedColumn& column : training.encoding.features) {
    for (const std::size_t end = i + column.width(); i < end; ++i) {
      // Standardized, the one of a rare category would be a huge number.
      const bool is_one_hot = column.kind == ColumnKind::one_hot;
      if (is_one_hot) scale[i] = 1;
      const auto [least, most] = is_one_hot ? std::pair{0.0F, 1.0F} : usual_range(training.x, i);
      low[i] = (least - mean[i]) / scale[i];
      high[i] = (most - mean[i]) / scale[i];
    }
  }
  learner.set("standardize.scale", scale);
  learner.set("low", low);
  learner.set("high", high);
}

/// Makes the network start as one of the table's own size would.
void adapt(Learner& learner, const Dataset& training) {
  const auto [inputs, hidden, outputs] = learner.size;
  const std::size_t features = training.encoding.width(), classes = training.class_names.size();
  std::vector<float> weight = learner.get("first.weight", hidden * inputs);
  const float gain = std::sqrt(static_cast<float>(inputs) / static_cast<float>(features));
  for (std::size_t i = 0; i < weight.size(); ++i) weight[i] *= i % inputs < features ? gain : 0;
  learner.set("first.weight", weight);

  // A spare class has the probability 0, and so gets no gradient.
  std::vector<float> bias = learner.get("head.bias", outputs);
  for (std::size_t i = classes; classes > 0 && i < outputs; ++i) bias[i] = -1e9F;
  learner.set("head.bias", bias);
}

/// Turns each output into the mean of all, in the target's own units.
void unscale_outputs(Learner& learner, TargetScale scale) {
  const std::size_t outputs = learner.size.outputs;
  const auto merge = [&](std::string_view key, std::size_t width, double offset) {
    std::vector<float> values = learner.get(key, outputs * width);
    std::vector<double> sums(width);
    for (std::size_t i = 0; i < values.size(); ++i) sums[i % width] += double{values[i]};
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<float>(
          sums[i % width] / static_cast<double>(outputs) * scale.deviation + offset);
    learner.set(key, values);
  };
  merge("head.weight", learner.size.hidden / 2, 0);
  merge("head.bias", 1, scale.mean);
}

Tensor<> predict(const Learner& learner, const Dataset& data) {
  return with_columns(learner.predict(with_columns(data.x, learner.size.inputs)),
                      outputs_for(data.class_names));
}

/// The header also gets the network's type, so that firmware needs nothing else.
void export_model(const Learner& learner, const example::TableOptions& table) {
  if (table.export_to.empty()) return;
  const std::string& name = table.name;
  learner.export_header(table.export_to, name);
  std::ofstream header{table.export_to, std::ios::app | std::ios::binary};
  header << "\n// NOLINTBEGIN\n"
         << network_source(learner.size, name + "_type") << "\nusing " << name
         << "_row = tautnn::RowEncoder<" << learner.size.inputs
         << ">;\ninline constexpr tautnn::View<" << name << "_type> " << name << "_network{" << name
         << "};\n// NOLINTEND\n";
  if (!header.flush()) throw Error("cannot write " + table.export_to.string());
  std::cout << "Exported " << name << "_network to " << table.export_to.string() << '\n';
}

/// Tells the reports what the outputs mean.
example::Run with_task(example::Run run, const std::vector<std::string>& class_names) {
  run.task.outputs = outputs_for(class_names);
  run.task.meaning =
      class_names.empty() ? example::Outputs::numbers : example::Outputs::class_scores;
  return run;
}

void train(const example::Run& given) {
  const Dataset data = read_training_table(given);
  const example::Run run = with_task(given, data.class_names);
  if (data.size() < 10)
    throw Error(run.data.string() + ": expected at least 10 rows to learn from and to test on");
  const auto split = [&](const Dataset& whole, double share) {
    const SplitOptions options{.test_size = share, .seed = run.seed};
    return data.class_names.empty() ? random_split(whole, options)
                                    : stratified_split(whole, options);
  };
  const auto [rest, test] = split(data, 0.2);
  auto [training, validation] = split(rest, 0.125);

  const auto learner = make_learner(data.x.shape()[1], run.task.outputs, run.seed);
  const Size size = learner->size;
  std::cout << "Network: " << size.inputs << " inputs, " << size.hidden << " and "
            << size.hidden / 2 << " hidden units, " << size.outputs
            << " outputs\nRows: " << training.size() << " to train on, " << validation.size()
            << " to stop by, " << test.size() << " to test on\n";
  const TargetScale scale{training.y};
  pad(training, size, scale);
  pad(validation, size, scale);
  fit_inputs(*learner, training);
  adapt(*learner, training);

  const example::Stopwatch stopwatch;
  const bool is_small = training.size() < 5000;
  const History history =
      learner->fit(training, AdamW{.lr = 0.002},
                   {.epochs = run.epochs,
                    .batch_size = is_small ? 32U : 128U,
                    .validation = &validation,
                    .schedule = ReduceLROnPlateau{.factor = 0.5, .patience = is_small ? 8U : 3U},
                    .patience = is_small ? 20 : 8});
  stopwatch.print();
  std::cout << "Kept the weights of epoch " << history.best_epoch.value_or(0) + 1 << " of "
            << history.epochs() << '\n';
  if (data.class_names.empty()) unscale_outputs(*learner, scale);
  if (!run.save.empty()) learner->save(run.save);
  export_model(*learner, run.table);

  run.write(history);
  run.judge("the test data", predict(*learner, test), test);
}

void score(const example::Run& given) {
  const Metadata trained = load_metadata(given.load);
  const example::Run run = with_task(given, trained.class_names);
  const auto learner = make_learner(trained.encoding.width(), run.task.outputs, run.seed);
  if (trained.encoding.empty() || !learner)
    throw Error(run.load.string() + ": expected a model that tabular saved without a subcommand");
  learner->load(run.load);
  export_model(*learner, run.table);
  if (run.data.empty()) return;

  const Dataset data = read_table_to_score(run, trained);
  const Tensor<> outputs = predict(*learner, data);
  save_csv(example::answers(run.task.meaning, outputs, trained), run.out / "predictions.csv");
  std::cout << "Wrote " << data.size() << " rows to predictions.csv\n";

  std::vector<std::size_t> labelled;
  for (std::size_t row = 0; row < data.y.size(); ++row) {
    if (!math::is_nan(data.y(row, 0))) labelled.push_back(row);
  }
  if (labelled.empty()) return;
  const Dataset known = subset(data, labelled);
  run.judge("the " + std::to_string(known.size()) + " rows with a target", predict(*learner, known),
            known);
}

}  // namespace

void any_table(const example::Run& run) { run.load.empty() ? train(run) : score(run); }

}  // namespace tabular
