// Who will develop diabetes? A network as a list of types, trained by a hand-written loop.
#include <iostream>
#include <tautnn/compiled_once.hpp>  // tautnn.hpp, but quicker to compile.

#include "support/example.hpp"

using namespace tautnn;

using Pima = Sequential<Linear<8, 12>, ReLU, Linear<12, 8>, ReLU, Linear<8, 1>, Sigmoid>;
static_assert(parameter_count<Pima> == 221);

template <class Backend>
static void train(const example::Run& run) {
  Model<Pima, float, Backend> model{run.seed};
  if (!run.load.empty()) return run.score(load(model, run.load), model);
  const Dataset data = run.read_data();
  std::cout << model << '\n';

  Trainer trainer{model, Adam{.lr = 1e-3}};
  DataLoader loader{data, {.batch_size = 10}};
  Progress progress{std::cout, {.epochs = run.epochs, .batches = loader.size()}};
  History history;
  const example::Stopwatch stopwatch;
  for (std::size_t epoch = 0; epoch < run.epochs; ++epoch) {
    double sum = 0;
    for (const auto [x, y] : loader) {
      const auto loss = binary_cross_entropy(trainer.forward(x), y);
      loss.backward();
      trainer.step();
      sum += loss.item() * static_cast<double>(x.shape()[0]);
      progress.batch(loss.item());
    }
    const NamedValue mean{"loss", sum / static_cast<double>(data.size())};
    history.add_epoch({mean});
    progress.epoch({mean});
  }
  stopwatch.print();
  if (!run.save.empty()) save(model, run.save, data);

  const Tensor<> probabilities = model(data.x);
  run.write(history);
  run.judge("the training data", probabilities, data);
  for (std::size_t row = 0; row < 5 && row < data.size(); ++row) {
    for (std::size_t column = 0; column < 8; ++column) std::cout << data.x(row, column) << ' ';
    std::cout << "=> predicted " << (probabilities(row, 0) > 0.5F) << ", true " << data.y(row, 0)
              << '\n';
  }

  // One sample needs no heap, and cannot throw.
  const std::array<float, 8> patient{2, 140, 70, 30, 100, 35.5F, 0.6F, 45};
  run.show(patient, model(patient), data);
}

int main(int argc, char** argv) {
  return example::main(argc, argv,
                       {{.name = "pima",
                         .description = "Predicts diabetes from eight measurements.",
                         .data = "pima.csv",
                         .epochs = 100,
                         .features = 8,
                         .outputs = 1,
                         .meaning = example::Outputs::probability,
                         .train = example::on_device<Pima, train<Cpu>, train<example::Gpu>>}});
}
