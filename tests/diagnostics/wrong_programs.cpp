// Wrong programs, one for each macro. Each must draw exactly one error of at most 15 lines that
// holds every part of its `expect` line. With no macro the file is a right program.
#include <iostream>
#include <tautnn/core.hpp>

using namespace tautnn;

#if defined(WRONG_SIZE)
// expect: At<2> | Linear<10, 8> | Expects<Shape<10>> | Receives<Shape<12>>
using Net = Sequential<Linear<8, 12>, ReLU, Linear<10, 8>, ReLU, Linear<7, 1>>;

#elif defined(WRONG_SIZE_NESTED)
// expect: At<1.1> | Linear<5, 1> | Expects<Shape<5>> | Receives<Shape<4>>
using Net = Sequential<Linear<8, 4>, Sequential<Tanh, Linear<5, 1>>>;

#elif defined(WRONG_SIZE_IN_CLASS)
// expect: At<head> | Linear<5, 1> | Expects<Shape<5>> | Receives<Shape<4>>
struct Net {
  using Input = Shape<8>;
  Linear<8, 4> hidden;
  Linear<5, 1> head;
  constexpr auto forward(auto x) const { return head(relu(hidden(x))); }
};

#elif defined(UNEQUAL_BRANCHES)
// expect: At<hidden> | Add | Expects<Shape<4>> | Receives<Shape<8>> | unequal shapes
struct Net {
  using Input = Shape<8>;
  Linear<8, 4> hidden;
  Linear<4, 1> head;
  constexpr auto forward(auto x) const { return head(hidden(x) + x); }
};

#elif defined(RESHAPING_ASSIGNMENT)
// expect: At<head> | Expects<Shape<8>> | Receives<Shape<1>> | use a new variable
struct Net {
  using Input = Shape<8>;
  Linear<8, 1> head;
  constexpr auto forward(auto x) const {
    x = head(x);
    return x;
  }
};

#elif defined(NOT_A_LAYER)
// expect: At<1> | int | not a layer
using Net = Sequential<Linear<8, 1>, int>;

#elif defined(NOT_A_NETWORK)
// expect: Net | not a layer
struct Net {};

#elif defined(EMPTY_NETWORK)
// expect: Sequential<> | empty
using Net = Sequential<>;

#elif defined(ZERO_SIZE)
// expect: At<0> | Linear<8, 0> | a size is zero
using Net = Sequential<Linear<8, 0>, ReLU, Linear<0, 1>>;

#elif defined(NO_INPUT_SHAPE)
// expect: Sequential<ReLU> | no input shape
using Net = Sequential<ReLU>;

#elif defined(LAYER_NOT_A_MEMBER)
// expect: Linear<8, 1> | data member
struct Net {
  using Input = Shape<8>;
  constexpr auto forward(auto x) const { return Linear<8, 1>{}(x); }
};

#elif defined(FORWARD_NOT_CONSTEXPR)
// expect: Net | must be constexpr
struct Net {
  using Input = Shape<8>;
  Linear<8, 1> head;
  auto forward(auto x) const { return head(x); }
};

#elif defined(NO_WORKSPACE)
// expect: 20000 | pass a Workspace<Net>
using Net = Sequential<Linear<8, 5000>, Linear<5000, 1>>;

#elif defined(WRONG_CHANNELS)
// expect: At<1> | Conv1d<2, 1, 2> | Expects<Shape<2, 2>> | Receives<Shape<3, 2>>
using Net = Sequential<Shape<2, 4>, Conv1d<2, 3, 3>, Conv1d<2, 1, 2>, Flatten>;

#elif defined(KERNEL_TOO_LARGE)
// expect: At<0> | Conv2d<1, 1 | Expects<Shape<1, 3, 4>> | Receives<Shape<1, 2, 4>> | larger
using Net = Sequential<Shape<1, 2, 4>, Conv2d<1, 1, 3>, GlobalAvgPool>;

#elif defined(IMAGE_WITHOUT_SHAPE)
// expect: no input shape
using Net = Sequential<Conv2d<1, 1, 3>, Flatten, Linear<8, 1>>;

#elif defined(SERIES_WITHOUT_STREAM)
// expect: GRU<8, 1 | through a Stream
using Net = Sequential<GRU<8, 1>>;

#elif defined(LAYER_LISTED_TWICE)
// expect: At<second> | Linear<8, 1> | under a second name
struct Net {
  using Input = Shape<8>;
  Linear<8, 1> head;
  constexpr void members(auto visit) const {
    visit("first", head);
    visit("second", head);
  }
  constexpr auto forward(auto x) const { return head(x); }
};

#else
using Net = Sequential<Linear<8, 1>>;
#endif

struct Twins {
  using Input = Shape<8>;
  Linear<8, 1> left, right;
  constexpr void members(auto visit) const {
    visit("head", left);
    visit("head", right);
  }
  constexpr auto forward(auto x) const { return left(x) + right(x); }
};

struct Pair {
  using Input = Inputs<Shape<2>, Shape<1>>;
  constexpr auto forward(auto x, auto y) const { return std::tuple{x + y, x * y}; }
};

// Uses the network in many ways, none of which may add an error.
int main() {
  Model<Net> model{Seed{1}};
  std::cout << model << parameter_count<Net> << model(std::array<float, 8>{})[0];
  Trainer trainer{model, Adam{}};
  mse_loss(trainer.forward(std::array<float, 8>{}), std::array<float, 1>{}).backward();
  trainer.step();

#if defined(WRONG_ARRAY_SIZE)
  // expect: Expects<std::array<float, 8>> | Receives<std::array<float, 7>>
  const std::array<float, 1> y = model(std::array<float, 7>{});
  std::cout << y[0];
#elif defined(WRONG_ARRAY_TYPE)
  // expect: Expects<std::array<float, 8>> | Receives<std::array<double, 8>>
  std::cout << model(std::array<double, 8>{})[0];
#elif defined(ONE_ARRAY_FOR_TWO_INPUTS)
  // expect: Expects<Inputs<std::array<float, 2>, std::array<float, 1>>> | for each input
  const auto [sum, product] = Model<Pair>{}(std::array<float, 2>{});
  std::cout << sum[0] << product[0];
#elif defined(WRONG_SECOND_ARRAY)
  // expect: Receives<Inputs<std::array<float, 2>, std::array<float, 3>>> | for each input
  const Model<Pair> pair;
  Stream{pair}.step(std::array<float, 2>{}, std::array<float, 3>{});
#elif defined(TOO_FEW_SPANS)
  // expect: a span for each input, and then one for each output
  const Model<Pair> pair;
  Stream{pair}.process(std::span<const float>{}, std::span<float>{});
#elif defined(BARE_SEQUENTIAL)
  // expect: Sequential<Linear<8, 1>> | Receives<std::array<float, 8>> | Model<Net>
  const auto y = Net{}(std::array<float, 8>{});
  std::cout << y[0];
#elif defined(ONE_KEY_TWICE)
  // expect: Twins | two tensors have one key
  Model<Twins>{}.get("head.bias", {});
#elif defined(VIEW_OF_TEMPORARY)
  // expect: deleted | would dangle
  const View<Net> view = Model<Net>{};
#elif defined(SIGMOID_AS_LOGITS)
  // expect: BCEWithLogitsLoss | ends in Sigmoid or Softmax
  Model<Sequential<Linear<8, 1>, Sigmoid>> squashed;
  binary_cross_entropy_with_logits(Trainer{squashed, SGD{}}.forward(std::array<float, 8>{}), 1);
#elif defined(SOFTMAX_AS_SCORES)
  // expect: CrossEntropyLoss | ends in Sigmoid or Softmax
  Model<Sequential<Linear<8, 2>, Softmax, Dropout<>>> squashed;
  cross_entropy(Trainer{squashed, SGD{}}.evaluate(std::array<float, 8>{}), 1);
#elif defined(STREAM_CANNOT_SHARE)
  // expect: Stream<Net, T, true>
  const Stream<Net, float, false> stream{model};
#elif defined(PREWARM_WITHOUT_END)
  // expect: prewarm(steps)
  const Model<Sequential<GRU<1, 2>>> recurrent;
  Stream{recurrent}.prewarm();
#elif defined(VOICES_OF_CONVOLUTION)
  // expect: CausalConv1d<1, 2, 3> | a Stream for each voice
  const Model<Sequential<CausalConv1d<1, 2, 3>>> filter;
  Voices<Sequential<CausalConv1d<1, 2, 3>>, 4>{filter}.process({}, {});
#elif defined(STREAM_NOT_CAUSAL)
  // expect: Conv1d<1, 1, 3> | needs a causal network
  const Model<Sequential<Shape<1, 4>, Conv1d<1, 1, 3>>> whole;
  std::cout << Stream{whole}.step({})[0];
#endif
}
