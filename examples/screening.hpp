// A yes-or-no classifier for any number of features, with chosen initialisations. The programs
// ionosphere and thyroid share it.
#pragma once

#include <iostream>
#include <tautnn/tautnn.hpp>

#include "support/example.hpp"

namespace screening {

using namespace tautnn;

template <std::size_t Features>
using Network =
    Sequential<Linear<Features, 20, KaimingUniform>, ReLU, Linear<20, 10, KaimingUniform>, ReLU,
               Linear<10, 1, XavierUniform>, Sigmoid>;

/// Binary cross entropy in which each class has a weight.
struct WeightedBCE : BCELoss {
  double no = 1, yes = 1;

  template <class V>
  TAUTNN_FN V weight(V target) const {
    return math::constant<V>(no) + target * math::constant<V>(yes - no);
  }

  template <class V>
  TAUTNN_FN V value(V p, V target) const {
    return weight(target) * BCELoss::value(p, target);
  }

  template <class V>
  TAUTNN_FN V slope(V p, V target) const {
    return weight(target) * BCELoss::slope(p, target);
  }
};

template <std::size_t Features, class Backend>
void train_on(const example::Run& run) {
  Model<Network<Features>, float, Backend> model{run.seed};
  if (!run.load.empty()) return run.score(load(model, run.load), model);
  const auto [training, test] =
      stratified_split(run.read_data(), {.test_size = 0.3, .seed = run.seed});
  std::cout << model << '\n';

  LossFunction<WeightedBCE> loss;
  if (run.balance) {
    const auto counts = class_counts(training);
    const double half = static_cast<double>(training.size()) / 2;
    loss.criterion.no = half / static_cast<double>(counts[0]);
    loss.criterion.yes = half / static_cast<double>(counts[1]);
  }

  Trainer trainer{model, SGD{.lr = 0.01, .momentum = 0.9}};
  const example::Stopwatch stopwatch;
  const History history =
      fit(trainer, training, loss, {.epochs = run.epochs, .batch_size = 32, .validation = &test});
  stopwatch.print();
  if (!run.save.empty()) save(model, run.save, training);

  run.write(history);
  run.judge("the test data", model(test.x), test);

  // A new row, halfway between two that the network has not seen.
  std::array<float, Features> row{};
  for (std::size_t i = 0; i < Features; ++i)
    row[i] = (test.x(0, i) + test.x(test.size() - 1, i)) / 2;
  run.show(row, model(row), training);
}

template <std::size_t Features>
void train(const example::Run& run) {
  example::on_device<Network<Features>, train_on<Features, Cpu>, train_on<Features, example::Gpu>>(
      run);
}

}  // namespace screening
