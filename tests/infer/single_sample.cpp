// Models and Views with the core alone: constants, weights, copies, and calls on arrays and spans.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "tautnn/core.hpp"
#include "testing/allocations.hpp"
#include "testing/misuse.hpp"

namespace single_sample_tests {

using namespace tautnn;
using testing::check_misuse;

namespace {

using Pima = Sequential<Linear<8, 12>, ReLU, Linear<12, 8>, ReLU, Linear<8, 1>, Sigmoid>;
static_assert(input_shape<Pima> == Shape<8>{} && output_shape<Pima> == Shape<1>{});
static_assert(parameter_count<Pima> == 9 * 12 + 13 * 8 + 9 && multiply_adds<Pima> == 96 + 96 + 8);
static_assert(weight_bytes<Pima> == 884 && weight_bytes<Pima, double> == 1768);
static_assert(scratch_bytes<Pima> == (12 + 8) * sizeof(float), "activations are fused");

using Grid = Sequential<Shape<5, 3>, Linear<3, 2, NoBias>>;
static_assert(output_shape<Grid> == Shape<5, 2>{} && multiply_adds<Grid> == 30);

/// Two hundred steps over one shared layer.
struct Deep {
  using Input = Shape<16>;
  Linear<16, 16> layer;

  constexpr auto forward(auto x) const {
    for (int i = 0; i < 67; ++i) x = x + tanh(layer(x));
    return x;
  }
};
static_assert(parameter_count<Deep> == 272 && multiply_adds<Deep> == std::size_t{67} * 256);
static_assert(scratch_bytes<Deep> == 2 * sizeof(float[16]),
              "each round is one task, and memory is reused");

// relu(1 * 3 + 2 * 4 + 5) * 2 + 1, and sigmoid(ln 3), worked out by the compiler.
using Tiny = Sequential<Linear<2, 1>, ReLU, Linear<1, 1>>;
constexpr std::array<float, 5> tiny_weights{3, 4, 5, 2, 1};
constexpr View<Tiny> tiny{tiny_weights};
static_assert(tiny({1, 2})[0] == 33 && tiny({-9, 2})[0] == 1);
static_assert(noexcept(tiny({1, 2})));
constexpr double ln_3[] = {1.0986122886681098};
static_assert(math::abs(View<Sequential<Linear<1, 1, NoBias>, Sigmoid>, double>{ln_3}({1})[0] -
                        0.75) < 1e-15);

struct Block {
  Linear<2, 2> inner;
  constexpr auto forward(auto x) const { return inner(inner(x)); }
};

class Listed {
 public:
  using Input = Shape<2>;
  constexpr void members(auto visit) const {
    visit("body", body_);
    visit("head", head_);
  }
  constexpr auto forward(auto x) const { return head_(relu(body_(x))); }

 private:
  [[no_unique_address]] Linear<2, 10, NoBias> head_;
  Sequential<Block, Tanh> body_;
};

}  // namespace

TEST_CASE("parameters are read and set in PyTorch's order") {
  Model<Sequential<Linear<2, 2>>> model;
  model.set("0.weight", {1, 2, 3, 4});
  model.set("0.bias", {0, 0});
  CHECK(model({1, 0}) == std::array<float, 2>{1, 3});
  std::array<float, 4> weight{};
  model.get("0.weight", weight);
  CHECK(weight == std::array<float, 4>{1, 2, 3, 4});

  Model<Sequential<Linear<2, 1, NoBias>>> plain;
  plain.set("0.weight", {2, 3});
  CHECK(plain({1, 1})[0] == 5);

  check_misuse([&] { plain.set("0.weight", weight); },
               "\"0.weight\" has 2 values, but the call gives 4");
  check_misuse([&] { plain.set("0.bias", weight); }, "the network has no tensor \"0.bias\"");
  CHECK(plain({1, 1})[0] == 5);
}

TEST_CASE("a seed gives the weights that SplitMix64 and one rounding define") {
  // Worked out with Python's integers, from the definitions in math/random.hpp.
  const Model<Sequential<Linear<3, 1>>, double> model{Seed{42}};
  CHECK(std::vector(model.data(), model.data() + 4) ==
        std::vector{0x1.1ad2abf6ac5dcp-1, -0x1.04652cfca7634p-3, 0x1.f1fcd55aaeda3p-4,
                    -0x1.f835f5b04e235p-7});
  CHECK(*Model<Sequential<Linear<3, 1>>>{Seed{42}}.data() == static_cast<float>(*model.data()));
  CHECK(*Model<Sequential<Linear<3, 1>>, double>{Seed{43}}.data() != *model.data());
}

TEST_CASE("one sample allocates nothing, and threads can share a model") {
  const Model<Pima> model{Seed{1}};
  const auto sum_of_outputs = [&] {
    float sum = 0;
    for (int i = 0; i < 2000; ++i)
      sum += model({static_cast<float>(i % 7), 1, 2, 3, 4, 5, 6, 7})[0];
    return sum;
  };
  float alone = 0, beside = 0;
  CHECK(testing::allocations_in([&] { alone = sum_of_outputs(); }) == 0);
  CHECK(testing::allocations_in([&] { CHECK(Model<Pima>{model}.data() != model.data()); }) >= 1);
  std::thread other{[&] { beside = sum_of_outputs(); }};
  CHECK(sum_of_outputs() == alone);
  other.join();
  CHECK(beside == alone);
}

TEST_CASE("models in a vector, and misaligned inputs and weights, give the same outputs") {
  const Model<Pima> model{Seed{1}};
  const std::array<float, 8> x{1, 2, 3, 4, 5, 6, 7, 8};
  std::vector<Model<Pima>> models;
  for (int i = 0; i < 5; ++i) models.push_back(model);  // NOLINT: growing moves them.
  for (const auto& copy : models) CHECK(copy(x) == model(x));

  std::vector<float> shifted(1 + x.size() + weight_count<Pima>);
  std::copy_n(model.data(), weight_count<Pima>, std::copy(x.begin(), x.end(), shifted.begin() + 1));
  const View<Pima> view{std::span<const float>{shifted}.subspan(1 + x.size())};
  std::array<float, 1> y{};
  view(std::span{shifted}.subspan(1, x.size()), y);
  CHECK(y == View<Pima>{model}(x));
}

TEST_CASE("a View follows its model through assignment") {
  Model<Pima> model{Seed{1}};
  const View<Pima>& base = model;
  const View<Pima> view = base;
  model = Model<Pima>{Seed{2}};
  const Model<Pima> second{Seed{2}};
  CHECK(view({1, 2}) == View<Pima>{second}({1, 2}));
}

TEST_CASE("swapping models frees neither block") {
  Model<Pima> first{Seed{1}}, second{Seed{2}};
  const float* const block = first.data();
  std::swap(first, second);
  CHECK(second.data() == block);
  CHECK(first({1, 2}) == Model<Pima>{Seed{2}}({1, 2}));
}

TEST_CASE("spans of the wrong size are reported, and nothing is written") {
  std::vector<float> x{1, 2, -9, 2}, y{7, 7};
  check_misuse(
      [&] { tiny(std::span{x}.first(3), y); },
      "the network expects spans of [rows, 2] and [rows, 1] values, but they hold 3 and 2");
  check_misuse([&] { tiny(x, std::span{x}.last(2)); },
               "the network cannot write its output over its input");
  CHECK(y == std::vector<float>{7, 7});
  tiny(x, y);
  CHECK(y == std::vector<float>{33, 1});
}

TEST_CASE("a network with much scratch memory takes a Workspace") {
  using Wide = Sequential<Linear<1, 8000, NoBias>, Linear<8000, 1, NoBias>>;
  static_assert(sizeof(Workspace<Wide>) == scratch_bytes<Wide>);
  const std::vector<float> ones(weight_count<Wide>, 1);
  const auto workspace = std::make_unique<Workspace<Wide>>();
  CHECK(View<Wide>{std::span{ones}}({2}, *workspace)[0] == 16000);
}

TEST_CASE("the summary names each layer") {
  std::ostringstream out;
  out << Model<Listed>{};
  CHECK(out.str() ==
        "Name          Layer                  Output  Parameters\n"
        "              Input                  [2]\n"
        "body.0.inner  Linear(2, 2)           [2]              6\n"
        "body.0.inner  Linear(2, 2)           [2]         shared\n"
        "body.1        Tanh                   [2]              0\n"
        "              ReLU                   [2]              0\n"
        "head          Linear(2, 10, NoBias)  [10]            20\n"
        "26 parameters, 28 multiply-adds, 104 bytes of weights, 16 bytes of scratch\n");
}

TEST_CASE("spans of any number of rows give each sample's own result") {
  // The first layer's weights are distant, and no size is a multiple of a register or a run.
  using Net = Sequential<Linear<331, 203>, Tanh, LayerNorm<203>, Linear<203, 5>, Softmax>;
  const Model<Net> model{Seed{1}};
  std::vector<float> x(std::size_t{45} * 331);
  for (std::size_t i = 0; i < x.size(); ++i)
    x[i] = static_cast<float>(Random{Seed{2}}.symmetric(i, 1));
  for (const std::size_t rows : {1U, 2U, 3U, 4U, 5U, 6U, 7U, 12U, 13U, 45U}) {
    std::vector<float> y(rows * 5 + 1, 7);
    CHECK(testing::allocations_in(
              [&] { model(std::span{x}.first(rows * 331), std::span{y}.first(rows * 5)); }) == 0);
    CHECK(y.back() == 7);
    for (std::size_t row = 0; row < rows; ++row) {
      std::array<float, 331> sample{};
      std::copy_n(&x[row * 331], sample.size(), sample.begin());
      const std::array expected = model(sample);
      for (std::size_t k = 0; k < 5; ++k)
        CHECK(y[row * 5 + k] == doctest::Approx(expected[k]).epsilon(1e-5).scale(0));
    }
  }
}

}  // namespace single_sample_tests
