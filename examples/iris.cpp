// Three species of iris. A class that holds a Sequential, text labels, and a look at the data.
#include <iostream>
#include <tautnn/tautnn.hpp>

#include "support/example.hpp"

using namespace tautnn;

struct Iris {
  using Input = Shape<4>;
  Sequential<Linear<4, 32>, ReLU, Linear<32, 32>, ReLU, Linear<32, 3>> layers;

  constexpr auto forward(auto x) const { return layers(x); }
};

template <class Backend>
static void train(const example::Run& run) {
  Model<Iris, float, Backend> model{run.seed};
  if (!run.load.empty()) return run.score(load(model, run.load), model);

  // In short: read_csv("iris.csv", {.drop = {"Id"}}).
  const Dataset data = run.read_data();
  const auto counts = class_counts(data);
  for (std::size_t c = 0; c < counts.size(); ++c)
    std::cout << data.class_names[c] << ": " << counts[c] << " rows\n";
  run.write(plot_pairs(data), "pairs.svg");
  const auto [training, test] = stratified_split(data, {.test_size = 0.2, .seed = run.seed});
  std::cout << '\n' << model << '\n';

  Trainer trainer{model, Adam{.lr = 0.01}};
  const example::Stopwatch stopwatch;
  const History history = fit(trainer, training, cross_entropy,
                              {.epochs = run.epochs, .batch_size = 10, .validation = &test});
  stopwatch.print();
  if (!run.save.empty()) save(model, run.save, data);

  run.write(history);
  run.judge("the test data", model(test.x), test);

  const std::array<float, 4> flower{5.9F, 2.8F, 4.3F, 1.3F};
  run.show(flower, model(flower), data);
}

int main(int argc, char** argv) {
  return example::main(
      argc, argv,
      {{.name = "iris",
        .description = "Tells three species of iris apart. A column named Id is left out.",
        .data = "iris.csv",
        .epochs = 10,
        .features = 4,
        .outputs = 3,
        .meaning = example::Outputs::class_scores,
        .train = example::on_device<Iris, train<Cpu>, train<example::Gpu>>,
        .ignored_columns = {"Id"}}});
}
