// The list of a network's tensors, and setting them with failure reported by value.
#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <tautnn/core.hpp>
#include <utility>
#include <vector>

#include "testing/allocations.hpp"

namespace other_formats_tests {

using namespace tautnn;

namespace {

struct Inner {
  Linear<3, 2, NoBias> dense;
  Parameter<Shape<2>> gain;
};

struct Nested {
  using Input = Shape<2, 4>;
  Conv1d<2, 3, 4> conv;
  Buffer<Shape<2>> shift;
  BatchNorm1d<3> norm;
  std::array<Inner, 2> inner;
  Parameter<Shape<1>> scale;

  constexpr auto forward(auto x) const {
    auto h = flatten(norm(conv(x)));
    return scale * (inner[0].dense(h) * inner[0].gain + inner[1].dense(h) * inner[1].gain) + shift;
  }
};

template <class Net>
std::string listing() {
  std::string text;
  std::size_t offset = 0;
  for (const ListedTensor& tensor : tensor_list<Net>) {
    text.append(tensor.key).append("[");
    for (const std::size_t extent : tensor.shape) text += std::to_string(extent);
    text += "] ";
    CHECK(tensor.offset == offset);
    offset += tensor.size;
  }
  CHECK(offset == listed_count<Net>);
  return text;
}

static_assert(listed_count<Nested> == 59 && tensor_list<Nested>[1].role == Role::buffer);
static_assert(listed_count<Sequential<Shape<2>, ReLU>> == 0);

// It has derived tensors and, with SIMD, a packed copy.
using Net = Sequential<Linear<2, 3>, BatchNorm1d<3, 1e-12>, Linear<3, 1, NoBias>>;
using Tensors = std::map<std::string, std::vector<float>>;

constexpr std::array<float, listed_count<Net>> flat{1, 2, 3, 4, 5, 6, 1,  0, -1, 2, 4,  6,  0,
                                                    1, 2, 1, 2, 3, 4, 16, 1, 7,  1, 10, 100};

Tensors named() {
  Tensors tensors;
  for (const ListedTensor& tensor : tensor_list<Net>) {
    const auto values = std::span{flat}.subspan(tensor.offset, tensor.size);
    tensors[std::string{tensor.key}].assign(values.begin(), values.end());
  }
  return tensors;
}

// On {1, 10} the first layer gives {22, 43, 64}, and the norm {21, 42, 368}.
constexpr float expected = 21 + 420 + 36800;

bool gives(const Model<Net>& model, float value) {
  return std::abs(model(std::array<float, 2>{1, 10})[0] - value) < 0.02F;
}

std::vector<float> block_of(const Model<Net>& model) {
  return {model.data(), model.data() + weight_count<Net>};
}

}  // namespace

TEST_CASE("the list has the keys, shapes and order of PyTorch's state_dict") {
  CHECK(listing<Nested>() ==
        "scale[1] shift[2] conv.weight[324] conv.bias[3] norm.weight[3] norm.bias[3] "
        "norm.running_mean[3] norm.running_var[3] norm.num_batches_tracked[] inner.0.gain[2] "
        "inner.0.dense.weight[23] inner.1.gain[2] inner.1.dense.weight[23] ");
  CHECK(listing<Sequential<GRU<2, 3, 1, Bidirectional>>>() ==
        "0.weight_ih_l0[92] 0.weight_hh_l0[93] 0.bias_ih_l0[9] 0.bias_hh_l0[9] "
        "0.weight_ih_l0_reverse[92] 0.weight_hh_l0_reverse[93] 0.bias_ih_l0_reverse[9] "
        "0.bias_hh_l0_reverse[9] ");
}

TEST_CASE("each way of setting renews what is derived, without the heap") {
  Model<Net> model;
  Tensors tensors = named();
  const std::array<float, 3> ones{1, 1, 1}, zeros{};
  CHECK(testing::allocations_in([&] { CHECK(model.try_set_all(flat)); }) == 0);
  CHECK(gives(model, expected));
  std::array<float, 1> batches{};
  model.get("1.num_batches_tracked", batches);
  CHECK(batches[0] == 7);

  CHECK(model.try_set("1.running_var", {4, 16, 4}));
  CHECK(gives(model, 21 + 420 + 18500));
  CHECK(model.try_set({{"2.weight", ones}, {"1.bias", zeros}}));
  CHECK(gives(model, 21 + 41 + 183));

  tensors.erase("1.num_batches_tracked");
  CHECK(testing::allocations_in([&] { CHECK(*model.try_set_all(tensors).message() == 0); }) == 0);
  CHECK(gives(model, expected));
}

TEST_CASE("a failure names its cause and changes nothing") {
  Model<Net> model;
  const auto before = block_of(model);
  const auto refused = [&](const SetResult& result, const std::string& message) {
    CHECK(!result);
    CHECK(result.message() == message);
    CHECK(block_of(model) == before);
  };
  const auto with = [](const char* key, std::vector<float> values) {
    Tensors tensors = named();
    tensors[key] = std::move(values);
    return tensors;
  };

  refused(model.try_set("", {1}), R"(the network has no tensor "")");
  refused(model.try_set("1.scale", {1, 2, 3}), R"(the network has no tensor "1.scale")");
  refused(model.try_set(with("2.bias", {1})), R"(the network has no tensor "2.bias")");
  refused(model.try_set_all(with("2.weight", {1, 2})),
          R"("2.weight" has 3 values, but the call gives 2)");
  refused(model.try_set("2.weight", {1, std::numeric_limits<float>::infinity(), 3}),
          R"("2.weight": element 1 is inf, but must be finite; nothing was changed)");
  const std::array<float, 3> ones{1, 1, 1};
  refused(model.try_set({{"0.bias", ones}, {"0.bias", ones}}), R"("0.bias" is given twice)");
  refused(model.try_set_all({{"0.bias", ones}}), R"("0.weight" is missing)");
  refused(model.try_set_all(ones), "the network has 25 values, but the call gives 3");
  auto negative = flat;
  negative[20] = -1;
  refused(model.try_set_all(negative),
          R"("1.running_var": element 2 is -1, but cannot be negative; nothing was changed)");

  const Model<Net> taker = std::move(model);
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK(!model.try_set("0.bias", ones));
  CHECK(!model.try_set_all(flat));
  CHECK(!model.try_set_all(named()));
  // NOLINTEND(bugprone-use-after-move)
}

}  // namespace other_formats_tests
