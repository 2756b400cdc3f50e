// Networks that are deeper than compilers nest folds and templates.
#include <doctest/doctest.h>

#include <utility>

#include "tautnn/core.hpp"

using namespace tautnn;

namespace {

struct Block {
  Linear<2, 2> dense;
  BatchNorm1d<2> norm;
  constexpr auto forward(auto x) const { return norm(dense(x)); }
};

/// 261 tensors.
struct Normed {
  using Input = Shape<2>;
  Block blocks[29];
  constexpr auto forward(auto x) const {
    for (const Block& block : blocks) x = block.forward(x);
    return x;
  }
};

struct Thousand {
  using Input = Shape<2>;
  Linear<2, 2> stem;
  Linear<2, 2, NoBias> blocks[1000];
  Linear<2, 1> head;
  constexpr auto forward(auto x) const {
    x = stem(x);
    for (const auto& block : blocks) x = block(x);
    return head(x);
  }
};

template <std::size_t... I>
auto halvings(std::index_sequence<I...>)
    -> Sequential<std::conditional_t<I == 299, Linear<1, 1>,
                                     std::conditional_t<I % 3 == 0, LeakyReLU<0.5>, Dropout<>>>...>;

}  // namespace

static_assert(parameter_count<Thousand> == 6 + 4000 + 3 && multiply_adds<Thousand> == 4006);

TEST_CASE("a model of a thousand blocks") {
  Model<Thousand> model;
  model.set("blocks.999.weight", {1, 2, 3, 4});
  std::array<float, 4> weight{};
  model.get("blocks.999.weight", weight);
  CHECK(weight == std::array<float, 4>{1, 2, 3, 4});
}

TEST_CASE("more than 256 tensors") {
  Model<Normed> model;
  model.set("blocks.28.norm.weight", {0, 0});
  model.set("blocks.28.norm.bias", {3, 4});
  CHECK(model({1, 2}) == std::array<float, 2>{3, 4});
}

TEST_CASE("a Sequential of 300 layers") {
  Model<decltype(halvings(std::make_index_sequence<300>{}))> model;
  model.set("299.weight", {0x1p100F});
  model.set("299.bias", {0});
  CHECK(model({-3})[0] == -3);
}
