#include "results.hpp"

#include <algorithm>
#include <iostream>

using namespace tautnn;

namespace example {
namespace {

Prediction as_prediction(Outputs meaning, const Tensor<>& outputs) {
  if (meaning == Outputs::probability) return Probabilities{outputs};
  return Logits{outputs};
}

}  // namespace

PredictionTable answers(Outputs meaning, const Tensor<>& outputs, const Metadata& names) {
  if (meaning == Outputs::numbers) return predicted_values(outputs, names.target_names);
  if (meaning == Outputs::label_logits)
    return predicted_labels(Logits{outputs}, names.target_names);
  return predicted_classes(as_prediction(meaning, outputs), names.class_names);
}

void Run::judge(const std::string& title, const Tensor<>& outputs, const Dataset& samples) const {
  const auto publish = [&](const auto& report) {
    std::cout << "\nOn " << title << ":\n" << report << '\n';
    save_csv(report, out / "report.csv");
    if constexpr (requires { report.confusion; })
      write(plot_confusion(report.confusion), "confusion.svg");
  };
  if (task.meaning == Outputs::numbers) {
    publish(regression_report(outputs, samples.y, {.names = samples.target_names}));
    return write(plot_predictions(outputs, samples.y), "predictions.svg");
  }
  const Prediction prediction = as_prediction(task.meaning, outputs);
  if (task.meaning == Outputs::label_logits)
    return publish(multilabel_report(prediction, samples.y, {.names = samples.target_names}));
  if (task.outputs <= 2)
    publish(binary_report(prediction, samples.y, {.names = samples.class_names}));
  else
    publish(multiclass_report(prediction, samples.y, {.names = samples.class_names}));

  // A curve needs rows of every class, which a small file to score may lack.
  const auto counts = class_counts(samples);
  if (counts.size() >= std::max<std::size_t>(task.outputs, 2) &&
      std::count(counts.begin(), counts.end(), 0) == 0) {
    write(plot_roc(prediction, samples.y, {.class_names = samples.class_names}), "roc.svg");
  }
}

void Run::write(const History& history) const {
  save_csv(history, out / "history.csv");
  write(plot_loss(history), "loss.svg");
  if (history.contains("accuracy")) write(plot_accuracy(history), "accuracy.svg");
}

void Run::write(const Plot& plot, const std::string& file) const { save_svg(plot, out / file); }

void Run::show(std::span<const float> sample, std::span<const float> outputs,
               const Dataset& samples) const {
  std::cout << "A new row:";
  for (const float value : sample) std::cout << ' ' << value;
  const Tensor<> row = tensor_view(outputs.data(), std::array{std::size_t{1}, outputs.size()});
  std::cout << '\n'
            << answers(task.meaning, row,
                       {.target_names = samples.target_names, .class_names = samples.class_names});
}

}  // namespace example
