// One network for four kinds of table, with BatchNorm and a Dropout that is used twice.
#pragma once

#include <iostream>
#include <tautnn/tautnn.hpp>

#include "support/example.hpp"

namespace tabular {

using namespace tautnn;

template <std::size_t Outputs>
struct Network {
  using Input = Shape<10>;
  BatchNorm1d<10> norm0;
  Linear<10, 200> linear1;
  BatchNorm1d<200> norm1;
  Linear<200, 70> linear2;
  BatchNorm1d<70> norm2;
  Linear<70, Outputs> head;
  Dropout<0.3> dropout;

  constexpr auto forward(auto x) const {
    const auto first = norm1(dropout(relu(linear1(norm0(x)))));
    const auto second = norm2(dropout(relu(linear2(first))));
    return head(second);
  }
};

/// A `Problem` names its network, loss and learning rate.
template <class Problem, class Backend>
void train_on(const example::Run& run) {
  Model<typename Problem::Net, float, Backend> model{run.seed};
  if (!run.load.empty()) return run.score(load(model, run.load), model);
  const auto [training, validation] =
      random_split(run.read_data(), {.test_size = 0.2, .seed = run.seed});
  fit_scalers(model, training);
  std::cout << model << '\n';

  Trainer trainer{model, Adam{.lr = Problem::learning_rate, .weight_decay = 0.001}};
  const example::Stopwatch stopwatch;
  const History history = fit(trainer, training, Problem::loss,
                              {.epochs = run.epochs, .batch_size = 256, .validation = &validation});
  stopwatch.print();
  if (!run.save.empty()) save(model, run.save, training);

  run.write(history);
  run.judge("the validation data", model(validation.x), validation);

  const std::array<float, 10> row{1, 2, 0.5F, 1, 0, 2, 1, 0.5F, 1, 2};
  run.show(row, model(row), training);
}

template <class Problem>
void train(const example::Run& run) {
  example::on_device<typename Problem::Net, train_on<Problem, Cpu>,
                     train_on<Problem, example::Gpu>>(run);
}

void regression(const example::Run& run);
void binary(const example::Run& run);
void multiclass(const example::Run& run);
void multilabel(const example::Run& run);
void any_table(const example::Run& run);

}  // namespace tabular
