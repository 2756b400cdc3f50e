// Two interleaved half-moons. A network as a class, and pictures of its decision boundary.
#include <iostream>
#include <tautnn/tautnn.hpp>

#include "support/example.hpp"

using namespace tautnn;

struct Moons {
  using Input = Shape<2>;
  Linear<2, 5> first;
  Linear<5, 5> second;
  Linear<5, 1> head;

  constexpr auto forward(auto x) const { return head(relu(second(relu(first(x))))); }
};

template <class Backend>
static void train(const example::Run& run) {
  Model<Moons, float, Backend> model{run.seed};
  if (!run.load.empty()) return run.score(load(model, run.load), model);
  const auto [training, test] = random_split(run.read_data(), {.test_size = 0.2, .seed = run.seed});
  std::cout << model << '\n';

  Trainer trainer{model, SGD{.lr = 0.1}};
  const example::Stopwatch stopwatch;
  const History history = fit(
      trainer, training, binary_cross_entropy_with_logits,
      {.epochs = run.epochs, .batch_size = training.size(), .shuffle = false, .validation = &test});
  stopwatch.print();
  if (!run.save.empty()) save(model, run.save, training);

  run.write(history);
  run.write(plot_decision_boundary<Logits>(model, training, {.title = "Training data"}),
            "boundary-training.svg");
  run.write(plot_decision_boundary<Logits>(model, test, {.title = "Test data"}),
            "boundary-test.svg");
  run.judge("the test data", model(test.x), test);

  const std::array<float, 2> point{1.5F, -0.3F};
  run.show(point, model(point), training);
}

int main(int argc, char** argv) {
  return example::main(argc, argv,
                       {{.name = "moons",
                         .description = "Separates two classes of points in the plane.",
                         .data = "moons.csv",
                         .epochs = 1000,
                         .features = 2,
                         .outputs = 1,
                         .meaning = example::Outputs::logit,
                         .train = example::on_device<Moons, train<Cpu>, train<example::Gpu>>}});
}
