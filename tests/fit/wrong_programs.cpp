// Each case is one mistake, and must give one short compiler error.
#include <tuple>

#include "tautnn/core.hpp"
#include "tautnn/fit/fit.hpp"

using namespace tautnn;

struct Heads {
  using Input = Shape<2>;
  Linear<2, 1> head;

  constexpr auto forward(auto x) const { return std::tuple{head(x), x}; }
};

struct Squared {
  constexpr auto forward(auto p, auto y) const { return (p - y) * (p - y); }
};

void use([[maybe_unused]] const Dataset& data) {
#if defined(FIT_SEVERAL_OUTPUTS)
  // expect: Heads | one input and one output
  Model<Heads> model;
  Trainer trainer{model, SGD{}};
  fit(trainer, data, mse_loss);
#elif defined(TRACED_LOSS_WITHOUT_SHAPES)
  // expect: Squared | using Input = Inputs<...>
  LossFunction<Squared>{}(data.x, data.y).item();
#endif
}
