// Built twice by mixed_simd.sh, with and without AVX2.
#include <tautnn/core.hpp>

using namespace tautnn;

struct Net {
  using Input = Shape<8>;
  Sequential<Linear<8, 20>, Tanh, BatchNorm1d<20>, Dropout<>, Linear<20, 3>> body;
  constexpr auto forward(auto x) const { return body(x); }
};

float predict(const Model<Net>& model) { return model(std::array<float, 8>{1, 2})[0]; }

float train() {
  Model<Net> model{Seed{1}};
  Trainer trainer{model, Adam{}};
  const auto loss = cross_entropy(trainer.forward(std::array<float, 16>{1, 2}), std::array{0, 1});
  loss.backward();
  trainer.step();
  return loss.item() + predict(model);
}
