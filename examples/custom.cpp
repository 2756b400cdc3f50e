// Your own activation, layer and loss. Each is written once, and then works in batches, on single
// samples, at compile time and on every back end.
#include <iostream>
#include <tautnn/tautnn.hpp>

#include "support/example.hpp"

using namespace tautnn;

/// x / (1 + |x|): saturates like Tanh, without an exponential. V is a number or a SIMD register.
struct Softsign : Activation<Softsign> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return x / (V(1) + math::abs(x));
  }

  template <class V>
  static TAUTNN_FN V slope_from_output(V y) {
    return math::square(V(1) - math::abs(y));
  }
};

/// Multiplies each of N features by a gain that it learns.
template <std::size_t N>
struct Gain : Layer<Gain<N>> {
  using Input = Shape<N>;
  static constexpr std::array state{State{"gain", {N}, Init::constant(1)}};

  // x and y have a row for each sample, and gain is one row, which is broadcast.
  static constexpr void forward(auto pass, auto x, auto y, auto gain) { pass.assign(y, x * gain); }

  static constexpr void backward(auto pass, auto x, auto y, auto gain) {
    pass.column_sums(gain.grad(), y.grad() * x);
    pass.assign(x.grad(), y.grad() * gain);
  }
};

/// log cosh(error): quadratic for small errors, and linear for large ones.
struct LogCosh {
  template <class V>
  TAUTNN_FN V value(V prediction, V target) const {
    const V error = prediction - target;
    return math::softplus(V(2) * error) - error - math::constant<V>(0.6931471805599453);
  }
};

constexpr LossFunction<LogCosh> log_cosh;

using Network = Sequential<Standardize<10>, Linear<10, 16>, Softsign, Gain<16>, Linear<16, 1>,
                           InverseStandardize<1>>;

template <class Backend>
static void train(const example::Run& run) {
  const GradientCheck check = check_gradients<Sequential<Gain<3>, Softsign>>();
  std::cout << "Largest gradient error: " << check.max_error << "\n\n";
  if (!check) throw Error(std::string("the gradient of ") + check.worst + " is wrong");

  Model<Network, float, Backend> model{run.seed};
  if (!run.load.empty()) return run.score(load(model, run.load), model);
  const auto [training, test] = random_split(run.read_data(), {.test_size = 0.2, .seed = run.seed});
  fit_scalers(model, training);
  std::cout << model << '\n';

  Trainer trainer{model, AdamW{.lr = 0.01}};
  const example::Stopwatch stopwatch;
  const History history = fit(trainer, training, log_cosh,
                              {.epochs = run.epochs,
                               .validation = &test,
                               .schedule = CosineAnnealingLR{.T_max = run.epochs}});
  stopwatch.print();
  if (!run.save.empty()) save(model, run.save, training);

  run.write(history);
  run.judge("the test data", model(test.x), test);

  const std::array<float, 10> row{1, 0, -1, 0.5F, 0, 0, 1, -0.5F, 0, 1};
  run.show(row, model(row), training);
}

int main(int argc, char** argv) {
  return example::main(
      argc, argv,
      {{.name = "custom",
        .description = "A regression with a user's own activation, layer and loss.",
        .data = "regression.csv",
        .epochs = 50,
        .features = 10,
        .outputs = 1,
        .meaning = example::Outputs::numbers,
        .train = example::on_device<Network, train<Cpu>, train<example::Gpu>>}});
}
