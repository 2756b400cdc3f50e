// The functions of a forward() on single samples and streams, with core.hpp alone.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "ops/networks.hpp"
#include "testing/allocations.hpp"
#include "testing/fixtures.hpp"
#include "testing/misuse.hpp"

namespace {

using namespace op_networks;
using namespace testing;

Fixture read_case(const std::string& name) {
  return read_fixture("ops/fixtures/networks.txt", name);
}

std::vector<float> floats(const Numbers& values) { return {values.begin(), values.end()}; }

template <class Net>
Model<Net> model_of(const Fixture& torch) {
  Model<Net> model;
  for (const auto& [key, values] : with_prefix(torch, "start:")) model.set(key, floats(values));
  return model;
}

/// Numbers between -1 and 1.
template <std::size_t Count>
constexpr auto drawn = [] {
  std::array<float, Count> values{};
  for (std::size_t i = 0; i < Count; ++i)
    values[i] = static_cast<float>(Random{Seed{Count}}.symmetric(i, 1));
  return values;
}();

template <class Net>
void check_samples(const std::string& name) {
  const Fixture torch = read_case(name);
  const Model<Net> model = model_of<Net>(torch);
  const std::vector<float> x = floats(torch.at("x"));
  std::vector<float> y(torch.at("output").size());
  CHECK(allocations_in([&] { model(x, y); }) == 0);
  check_close(name, y, torch.at("output"));
}

/// The code that PyTorch's results have checked is the reference here.
template <class Net>
void check_constant() {
  constexpr View<Net> view{drawn<weight_count<Net>>};
  constexpr auto at_compile_time = view(drawn<input_shape<Net>.size>);
  const auto at_run_time = Model<Net>{view}(drawn<input_shape<Net>.size>);
  check_close("a constant", at_compile_time, numbers(at_run_time));
}

struct SmallAttention {
  using Input = Shape<2, 2>;
  TransformerEncoderLayer<2, 2, 2, Causal> encoder;
  constexpr auto forward(auto x) const { return encoder(x); }
};

/// A number, then an index into a table of three, then a number that is made into one.
struct Mixed {
  using Input = Shape<3>;
  Embedding<3, 2> table;

  constexpr auto forward(auto x) const {
    return cat(narrow<1, 0, 1>(x), table(select<1, 1>(flip<1>(x))), table(select<1, 2>(x) - 10));
  }
};

struct Unchanged {
  using Input = Shape<2>;
  constexpr auto forward(auto x) const { return x; }
};
static_assert(View<Unchanged>{drawn<0>}(std::array{1.0F, 2.0F}) == std::array{1.0F, 2.0F});

/// Axis 1 is that of the batch, though two tensors come first.
struct TensorsFirst {
  using Input = Shape<1, 2>;
  Buffer<Shape<2, 2>> rows;
  constexpr auto forward(auto x) const { return cat<1>(rows, rows, x); }
};
static_assert(output_shape<TensorsFirst>.rows == 5);

// A signature tells lists apart, however long they are, and not two spellings of one.
template <int... Last>
constexpr auto picks_label =
    detail::IndexSelect<1, detail::Listed<9, 0, 1, 2, 3, 4, 5, 6, Last...>>::label();
static_assert(picks_label<-1> == "index_select(1, 0, 1, 2, 3, 4, 5, 6, 8)");
static_assert(picks_label<7, 8> == picks_label<7, -1>.view());
static_assert(!(picks_label<7, 8> == picks_label<8, 7>.view()));

}  // namespace

TEST_CASE("single samples agree with PyTorch, and use no heap") {
  check_samples<Elementwise>("elementwise");
  check_samples<Shapes>("shapes");
  check_samples<Reductions>("reductions");
  check_samples<Picks>("picks");
  check_samples<Attention>("attention");
}

TEST_CASE("they run during compilation") {
  check_constant<Elementwise>();
  check_constant<Shapes>();
  check_constant<Reductions>();
  check_constant<Picks>();
  check_constant<SmallAttention>();
}

TEST_CASE("a stream delays, slices and reduces each step") {
  const Fixture torch = read_case("series");
  const Model<Series> model = model_of<Series>(torch);
  const std::vector<float> x = floats(torch.at("x"));
  std::vector<float> y(torch.at("output").size());
  for (std::size_t sequence = 0; sequence < 3; ++sequence) {
    Stream{model}.process(std::span{x}.subspan(sequence * x.size() / 3, x.size() / 3),
                          std::span{y}.subspan(sequence * y.size() / 3, y.size() / 3));
  }
  check_close("steps", y, torch.at("output"));
}

TEST_CASE("an Embedding checks just the inputs that it looks up") {
  Model<Mixed> model;
  model.set("table.weight", {1, 2, 3, 4, 5, 6});
  CHECK(model(std::array{-7.5F, 1.0F, 12.0F}) == std::array<float, 5>{-7.5, 3, 4, 5, 6});
  check_misuse([&] { model(std::array{0.0F, 3.0F, 10.0F}); }, "input 1 is 3");

  SUBCASE("a computed index that is wrong gives NaN, and no update") {
    const std::array x{0.0F, 0.0F, 1e9F};
    CHECK(math::is_nan(model(x)[3]));
    Trainer trainer{model, SGD{}};
    check_misuse(
        [&] {
          trainer.forward(x).backward(std::array<float, 5>{});
          mse_loss(trainer.forward(x), std::array<float, 5>{});
        },
        "not finite");
  }
}

namespace {

struct Extremes {
  using Input = Shape<1>;
  constexpr auto forward(auto x) const { return cat(x * -3.4028235e38, x * 3.4028236e38); }
};

}  // namespace

TEST_CASE("a plain number rounds to a float as a literal does") {
  const auto [lowest, beyond] = Model<Extremes>{}(std::array{1.0F});
  CHECK(lowest == std::numeric_limits<float>::lowest());
  CHECK(beyond == std::numeric_limits<float>::infinity());
}
