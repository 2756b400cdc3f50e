// Core under -ffast-math, -fno-exceptions and -fno-rtti, after min and max macros.
#include <doctest/doctest.h>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#include <tautnn/core.hpp>

#include "testing/misuse.hpp"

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

/// Whether a NaN among the inputs makes the first output one, alone and in a batch.
template <class T, class... Layers>
bool passes_nan() {
  using Net = Sequential<Layers...>;
  static volatile T nan = math::not_a_number<T>;
  std::array<T, input_shape<Net>.size> x{};
  x[0] = nan;
  Model<Net, T> model;
  bool passes = true;
  if constexpr (parameter_count<Net> > 0)
    passes = !math::is_finite(Trainer{model, SGD{}}.evaluate(x)[0]);
  return passes && !math::is_finite(Stream{model}.step(x)[0]);
}

template <class... Activations>
void check_nan_passes() {
  const auto check = []<class A>(A) {
    INFO(A::label().view());
    CHECK(passes_nan<float, Shape<1>, A>());
    CHECK(passes_nan<float, Shape<19>, A>());
    CHECK(passes_nan<double, Shape<3>, A>());
  };
  (check(Activations{}), ...);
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

TEST_CASE("nothing overflows or cancels on the way") {
  const volatile float large = 88.4F;
  CHECK(math::abs(math::exp(+large) - 2.463956e38F) < 1e34F);
  check_all<ELU<>, 1>(1e-7F, 1e-7F, 0);
}

TEST_CASE("a probability never passes 1") {
  const Model<Sequential<Shape<32>, Sigmoid>> model;
  float most = 0;
  for (int step = 0; step < 1000; ++step) {
    std::array<float, 32> x{};
    for (std::size_t i = 0; i < x.size(); ++i)
      x[i] = 12 + static_cast<float>(i) + static_cast<float>(step) / 1000;
    for (const float y : model(x)) most = y > most ? y : most;
  }
  CHECK(most <= 1);
}

TEST_CASE("double precision") {
  const volatile double half = 0.5;
  const std::array<double, 3> x{half, half, half};
  CHECK(math::abs(Model<Sequential<Shape<3>, Sigmoid>, double>{}(x)[2] - 0.6224593312018546) <
        1e-14);
  CHECK(math::abs(Model<Sequential<Shape<3>, Softplus>, double>{}(x)[2] - 0.9740769841801067) <
        1e-14);
}

TEST_CASE("a NaN comes through every layer") {
  check_nan_passes<ReLU, Sigmoid, Tanh, LeakyReLU<>, ELU<>, GELU, SiLU, Softplus>();
  CHECK(passes_nan<float, Shape<19>, Softmax>());
  CHECK(passes_nan<double, Shape<2>, LogSoftmax>());
  CHECK(passes_nan<float, Linear<8, 12>, ReLU, Linear<12, 8>, ReLU, Linear<8, 1>, Sigmoid>());
  CHECK(passes_nan<float, GRU<1, 8>>());
  CHECK(passes_nan<float, LSTM<1, 1>>());

  const volatile float nan = math::not_a_number<float>;
  for (std::size_t place = 0; place < 3; ++place) {
    std::array<float, 12> x{};
    x[place] = nan;
    CHECK(!math::is_finite(Model<Sequential<Shape<4, 3>, MaxPool1d<3>>>{}(x)[0]));
    CHECK(!math::is_finite(Model<Sequential<Shape<1, 12>, MaxPool1d<3>>>{}(x)[0]));
  }
}

TEST_CASE("one sample through an unfitted scaler is refused") {
  const Model<Sequential<Standardize<2>, Linear<2, 1>, Sigmoid>> model;
  testing::check_misuse([&] { model({1, 2}); }, "is not fitted");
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
  testing::check_misuse([&] { trainer.clip_grad_norm(nan); }, "a limit above 0");
  for (std::size_t i = 0; i < 10; ++i) CHECK(math::is_finite(model.data()[i]));
  set_misuse_handler(before);
}
