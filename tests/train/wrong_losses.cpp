// Each case is one mistake with a loss or a trainer, and must give one short compiler error.
#include <array>
#include <tuple>

#include "tautnn/core.hpp"

using namespace tautnn;

struct TwoHeads {
  using Input = Inputs<Shape<2>, Shape<>>;
  Linear<2, 3> wide, other;

  constexpr auto forward(auto x, auto gain) const { return std::tuple{wide(x), other(x), gain}; }
};

struct Difference {
#if defined(LOSS_WITH_PLAIN_NUMBER)
  // expect: Difference | data members are LossOptions
  double factor = 2;
#else
  LossOption factor = 2;
#endif
#if defined(LOSS_DECLARES_OTHER_SHAPE)
  // expect: Expects<Inputs<Shape<4>, Shape<4>>> | Receives<Inputs<Shape<3>, Shape<3>>>
  using Input = Inputs<Shape<4>, Shape<4>>;
#elif defined(LOSS_SHAPES_DIFFER)
  // expect: Shape<3> | Shape<2>
  using Input = Inputs<Shape<3>, Shape<2>>;
#endif

  constexpr auto forward(auto p, auto y) const { return factor * (p - y); }
};

void train() {
  Model<TwoHeads> model;
#if defined(LOSS_OVERFLOWS_STACK)
  // expect: LossScratch< | add this option to the TrainerMemory
  static TrainerMemory<Model<TwoHeads>, SGD, 4096> memory;
#else
  static TrainerMemory<Model<TwoHeads>, SGD, 4> memory;
#endif
  Trainer trainer{model, SGD{}, memory};
  const std::array<float, 3> y{};
  const auto predictions = trainer.forward(std::array<float, 2>{}, 1.F);
  const auto& first = std::get<0>(predictions);
  LossFunction<Difference>{}(first, y).backward();

#if defined(LOSS_ARGUMENT_TOO_MANY)
  // expect: Receives<Inputs<Shape<3>, Shape<3>, Shape<3>>> | takes these arguments
  LossFunction<Difference>{}(first, y, y).backward();
#elif defined(TARGET_IS_PREDICTION)
  // expect: MSELoss | gives its target no gradient
  mse_loss(first, std::get<1>(predictions)).backward();
#elif defined(TRAINER_INPUT_MISSING)
  // expect: Expects<Inputs<Shape<2>, Shape<>>> | one batch for each input
  mse_loss(std::get<0>(trainer.forward(std::array<float, 2>{})), y).backward();
#elif defined(GRADIENT_NOT_REQUIRED)
  // expect: RequiresGrad<K>
  std::array<float, 2> gradient{};
  trainer.copy_input_grad(gradient);
#endif
}
