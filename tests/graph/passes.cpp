// What the passes make of a plan, and the wirings that they must get right.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <tuple>

#include "tautnn/core.hpp"
#include "testing/differences.hpp"

namespace passes_tests {

namespace {

using namespace tautnn;

/// The loops and ops that one forward pass runs.
template <class Net, class Mode = detail::Inference>
constexpr std::size_t task_count() {
  std::size_t count = 0;
  for (const detail::Node& node : detail::schedule<Net, Mode>.nodes) count += node.runs() ? 1 : 0;
  return count;
}

using Training = detail::Training<Freeze<>>;

struct Chain {
  using Input = Shape<6>;
  Parameter<Shape<6>> gain;
  constexpr auto forward(auto x) const { return sum<-1>(clamp(x * gain - 1, -2, 2) / 3); }
};
static_assert(task_count<Chain>() == 1 && task_count<Chain, Training>() == 2);
static_assert(scratch_bytes<Chain> == 0);

struct AfterProduct {
  using Input = Shape<6>;
  Linear<6, 6> dense;
  constexpr auto forward(auto x) const { return x + 0.5 * tanh(dense(x)); }
};
static_assert(task_count<AfterProduct>() == 1 && task_count<AfterProduct, Training>() == 2);

/// In training too, each sum goes into a product's write, with any activation after it.
struct Sums {
  using Input = Shape<3>;
  Linear<3, 3> dense, side;
  constexpr auto forward(auto x) const {
    const auto once = tanh(side(x));
    const auto a = sigmoid(dense(x) + once);  // The addend's own slope goes into its gradient.
    const auto b = a + dense(a);              // The addend is also the product's operand.
    return side(side(b) + x) + b;
  }
};
static_assert(task_count<Sums, Training>() == 5);

/// In inference, both norms and all that follows them go into the second product's write.
struct Normed {
  using Input = Shape<2>;
  Linear<2, 2, NoBias> dense;
  BatchNorm1d<2, 1.0> first;
  BatchNorm1d<2, 1.0, 0.1, NoAffine> second;
  constexpr auto forward(auto x) const { return relu(second(x) + first(dense(x))); }
};
static_assert(task_count<Normed>() == 1 && task_count<Normed, Training>() == 3);
static_assert(
    task_count<Sequential<CausalConv1d<2, 4, 3>, ReLU, BatchNorm1d<4>>, detail::Streaming>() == 1);
// With no write to join, a norm is an op, and maps after it join its loop.
static_assert(task_count<Sequential<Shape<2>, Tanh, BatchNorm1d<2>>>() == 2);
static_assert(task_count<Sequential<Shape<2>, Tanh, BatchNorm1d<2>, Tanh>>() == 1);

struct Gated {
  using Input = Shape<4, 8>;
  Conv1d<4, 8, 1> conv;
  Linear<2, 3> head;

  constexpr auto forward(auto x) const {
    const auto [filter, gate] = chunk<2, 1>(conv(x));
    return head(narrow<2, 1, 2>(transpose<1, 2>(tanh(filter) * sigmoid(gate))));
  }
};
// The channels move last, and then the slices and the transposition are free.
static_assert(task_count<Gated>() == 4);

/// A slice outlives the last other reader of its value, whose memory must not be used again yet.
struct LongView {
  using Input = Shape<4>;
  constexpr auto forward(auto x) const {
    const auto h = x * 2;
    const auto early = narrow<1, 0, 2>(h);
    const auto later = flip<1>(flip<1>(flip<1>(h) + 1) + 1);
    return early + narrow<1, 0, 2>(later);
  }
};
constexpr std::array<float, 0> no_weights{};
static_assert(View<LongView>{no_weights}(std::array<float, 4>{1, 2, 3, 4}) ==
              std::array<float, 2>{2 + 8 + 2, 4 + 6 + 2});

/// Longer than one formula may be.
struct LongChain {
  using Input = Shape<3>;
  Parameter<Shape<>> step;
  constexpr auto forward(auto x) const {
    for (int i = 0; i < 8; ++i) x = x * 0.9 + step;
    return x;
  }
};
static_assert(task_count<LongChain>() == 2);

/// Its slope is derived.
struct Softsign : Activation<Softsign> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return x / (V(1) + math::abs(x));
  }
};

struct Block : Module<Block> {
  Linear<3, 3> dense;
  std::tuple<Softsign> alone;
  constexpr auto forward(auto x, auto gate) const { return std::get<0>(alone)(dense(x)) * gate; }
};

/// Layers on a Parameter alone, a sum that takes a broadcast, and one value as both factors.
struct Shared {
  using Input = Shape<2, 3>;
  Parameter<Shape<2, 3>, InitNormal<>> query;
  Block block;
  PReLU<> act;

  constexpr auto forward(auto x) const {
    const auto q = block(query, sum<0>(query));
    const auto h = act(act(block(x, q)) - 0.3);
    const auto grid = matmul(h, transpose<1, 2>(x));
    return sum<-1>(matmul(grid, grid) + mean<1>(q)) + sum(q * 2 + narrow<0, 1, 1>(query));
  }
};
static_assert(detail::tensor_keys<Shared>[1] == "block.dense.weight");

/// One value as both factors, and indices in a Buffer.
struct Squared {
  using Input = Shape<3>;
  Parameter<Shape<3, 3>, InitUniform<>> matrix;
  Buffer<Shape<1>, InitConstant<1.0>> position;
  Embedding<2, 3> table;
  constexpr auto forward(auto x) const {
    return matmul(x, matmul(matrix, matrix)) + table(position);
  }
};

struct Sinc {
  using Input = Shape<2>;
  constexpr auto forward(auto x) const {
    return pad<0, 1, Number{-1.5}>(where(x < 0 || x > 0, (x + x) / x, 7));
  }
};
static_assert(View<Sinc>{no_weights}(std::array<float, 2>{0, 3}) ==
              std::array<float, 3>{7, 2, -1.5});

#if __cpp_nontype_template_args >= 201911L
static_assert(detail::Pad<1, 1, -1.5>::fill == -1.5);
#endif

/// Signatures see the inputs, a call of each cell and the two last states, but none of the slices.
struct Resumed {
  using Input = Inputs<Shape<3, 2>, Shape<2, 2>>;
  LSTM<2, 2, 2> lstm;
  constexpr auto forward(auto x, auto state) const { return lstm(x, state, state); }
};
static_assert(std::ranges::count_if(detail::plan<Resumed>.steps, detail::is_signed) == 2 + 2 + 2);

template <std::size_t Rows, std::size_t Columns>
struct Transposed {
  using Input = Shape<2, Rows, Columns>;
  constexpr auto forward(auto x) const { return transpose<2, 3>(x); }
};

template <std::size_t Rows, std::size_t Columns>
void check_transposed() {
  constexpr std::size_t size = Rows * Columns;
  std::array<float, 2 * size> x{}, expected{};
  for (std::size_t i = 0; i < x.size(); ++i)
    x[i] = expected[i / size * size + i % Columns * Rows + i % size / Columns] =
        static_cast<float>(i);
  CHECK(View<Transposed<Rows, Columns>>{no_weights}(x) == expected);
}

struct OnlyParameter {
  using Input = Shape<1>;
  Parameter<Shape<2>, InitConstant<1.5>> log_std;
  constexpr auto forward(auto) const { return exp(log_std); }
};
static_assert(output_shape<OnlyParameter> == Shape<2>{});

struct Detached {
  using Input = Shape<2>;
  Linear<2, 2> target, online;
  constexpr auto forward(auto x) const { return online(x) - detach(target(x)); }
};

}  // namespace

TEST_CASE("fused gradients agree with finite differences") {
  testing::check_differences<Chain>();
  testing::check_differences<AfterProduct>();
  testing::check_differences<Sums>();
  testing::check_differences<Normed>();
  testing::check_differences<Gated>();
  testing::check_differences<LongChain>();
  testing::check_differences<Shared>();
  testing::check_differences<Squared>();
  testing::check_differences<OnlyParameter>();
}

TEST_CASE("axes swap by whole registers") {
  check_transposed<3, 21>();
  check_transposed<21, 2>();
  check_transposed<5, 19>();
}

TEST_CASE("norms in the write of a product") {
  Model<Normed> model;
  model.set("dense.weight", {1, 2, 3, 4});
  model.set("first.weight", {4, 1});
  model.set("first.bias", {1, -9});
  model.set("first.running_mean", {2, 3});
  model.set("first.running_var", {3, 15});
  model.set("second.running_mean", {-1, 0});
  model.set("second.running_var", {15, 0});
  CHECK(model({3, 1}) == std::array<float, 2>{(5 - 2) * 2 + 1 + 1, 0});
  CHECK(model({3, 7}) == std::array<float, 2>{(17 - 2) * 2 + 1 + 1, (37 - 3) / 4.F - 9 + 7});
}

TEST_CASE("a layer behind detach is not even decayed") {
  Model<Detached> model;
  model.set("target.bias", {1, 2});
  model.set("online.bias", {1, 2});
  Trainer trainer{model, SGD{.lr = 0.5, .weight_decay = 1}};
  mse_loss(trainer.forward(std::array<float, 2>{}), std::array<float, 2>{}).backward();
  trainer.step();
  std::array<float, 2> bias{};
  model.get("target.bias", bias);
  CHECK(bias == std::array<float, 2>{1, 2});
  model.get("online.bias", bias);
  CHECK(bias == std::array<float, 2>{0.5, 1});
}

}  // namespace passes_tests
