// Core under -ffast-math, -fno-exceptions and -fno-rtti, after min and max macros.
#include <doctest/doctest.h>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#include <tautnn/core.hpp>

static_assert(min(1, 2) == 1 && max(1, 2) == 2, "the user's macros are still there");

using namespace tautnn;

namespace {

template <class Activation, std::size_t N>
void check_all(float x, float expected, float tolerance) {
  volatile float hidden = x;
  std::array<float, N> sample{};
  sample.fill(+hidden);
  for (const float y : Model<Sequential<Shape<N>, Activation>>{}(sample)) {
    CHECK(math::is_finite(y));
    CHECK(math::abs(y - expected) <= tolerance);
  }
}

int reports = 0;

}  // namespace

TEST_CASE("activations saturate") {
  for (const float large : {100.0F, 1e30F}) {
    check_all<Sigmoid, 17>(-large, 0, 1e-30F);
    check_all<Sigmoid, 17>(large, 1, 1e-7F);
    check_all<Tanh, 17>(large, 1, 0);
    check_all<Tanh, 1>(-large, -1, 0);
    check_all<Softplus, 17>(-large, 0, 1e-30F);
    check_all<GELU, 17>(-large, 0, 1e-30F);
  }
  check_all<Tanh, 17>(0.5F, 0.46211716F, 1e-6F);
  check_all<Sigmoid, 1>(2, 0.88079708F, 1e-6F);
}

TEST_CASE("double precision") {
  const volatile double half = 0.5;
  const std::array<double, 3> x{half, half, half};
  CHECK(math::abs(Model<Sequential<Shape<3>, Sigmoid>, double>{}(x)[2] - 0.6224593312018546) <
        1e-14);
  CHECK(math::abs(Model<Sequential<Shape<3>, Softplus>, double>{}(x)[2] - 0.9740769841801067) <
        1e-14);
}

TEST_CASE("a saturated probability has a finite loss, and NaN never reaches the weights") {
  Model<Sequential<Linear<1, 3>, ReLU, Linear<3, 1>, Sigmoid>> model;
  model.set("2.bias", {-1000});
  Trainer trainer{model, Adam{}};
  const MisuseHandler before = set_misuse_handler([](const Misuse&) { ++reports; });
  const auto train_on = [&](float x) {
    const auto loss = binary_cross_entropy(trainer.forward(std::array{x}), 1);
    loss.backward();
    trainer.step();
    return loss.item();
  };
  CHECK(train_on(1) == 100);
  CHECK(reports == 0);
  const volatile float nan = math::not_a_number<float>;
  train_on(nan);
  CHECK(reports > 0);
  CHECK(trainer.steps() == 1);
  for (std::size_t i = 0; i < 10; ++i) CHECK(math::is_finite(model.data()[i]));
  set_misuse_handler(before);
}
