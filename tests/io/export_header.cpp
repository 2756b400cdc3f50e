#include "tautnn/io/export_header.hpp"

#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

// Before the networks are declared, as a user may include them.
#include "io/samples/assorted_v1.hpp"
#include "io/samples/nested_v1.hpp"
// The rest.
#include "io/nested.hpp"
#include "io/own_layers.hpp"
#include "testing/errors.hpp"

namespace export_header_tests {

using namespace tautnn;
using namespace testing;
using doctest::Approx;
using stored::Nested;

TEST_CASE("the exported headers of version 1 compile, and give PyTorch's outputs") {
  constexpr View<Nested> nested{nested_v1};
  check_against_pytorch(nested, "f32");
  constexpr float first = nested(std::array<float, 3>{0.5, -1, 2.25})[0];
  CHECK(first == Approx(nested(std::array<float, 3>{0.5, -1, 2.25})[0]));
  CHECK(std::vector<std::string>(nested_v1_class_names.begin(), nested_v1_class_names.end()) ==
        sample_names.class_names);

  constexpr View<stored::Assorted, double> assorted{assorted_v1};
  static_assert(assorted.data() == assorted_v1.values.data());
}

TEST_CASE_FIXTURE(OutputFolder, "the header of version 2 is what export_header writes") {
  Model<stored::OwnLayers> model;
  load(model, io_folder / "samples" / "own_layers_v1.safetensors");
  export_header(model, file, "own_layers_v2");
  std::string written = content(file),
              sample = content(io_folder / "samples" / "own_layers_v2.hpp");
  if constexpr (!detail::lists_inline_namespaces) {
    // g++ wrote the sample, and the last four digits of a signature are of its qualified names.
    const std::size_t digits = sample.find("U, float") - 4;
    written.erase(digits, 4);
    sample.erase(digits, 4);
  }
  CHECK(written == sample);
}

namespace {

using detail::signature;
using Plain = Sequential<Linear<2, 3>, ReLU, Linear<3, 3>, Tanh>;

template <class Forward>
struct Pair {
  using Input = Shape<2>;
  Linear<2, 2> f, g;
  constexpr auto forward(auto x) const { return Forward{}(f, g, x); }
};

// clang-format off
struct Difference { constexpr auto operator()(auto& f, auto& g, auto x) { const auto a = f(x); return a - g(x); } };
struct Reordered { constexpr auto operator()(auto& f, auto& g, auto x) { const auto b = g(x); return f(x) - b; } };
struct Swapped { constexpr auto operator()(auto& f, auto& g, auto x) { return g(x) - f(x); } };
struct Chained { constexpr auto operator()(auto& f, auto& g, auto x) { return f(x) - g(f(x)); } };
// clang-format on

struct Named {
  using Input = Shape<2>;
  Linear<2, 3, KaimingNormal> first;
  Dropout<0.1> drop;
  Sequential<Linear<3, 3>> second;
  constexpr auto forward(auto x) const { return drop(tanh(second(relu(drop(first(x)))))); }
};

static_assert(signature<Plain> == signature<Named>);
static_assert(signature<Plain> != signature<Sequential<Linear<2, 3>, Tanh, Linear<3, 3>, ReLU>>);
static_assert(signature<Plain> != signature<Sequential<Linear<2, 3>, ReLU, Linear<3, 3>>>);
static_assert(signature<Pair<Difference>> == signature<Pair<Reordered>>);
static_assert(signature<Pair<Difference>> != signature<Pair<Swapped>>);
static_assert(signature<Pair<Difference>> != signature<Pair<Chained>>);
static_assert(signature<Sequential<Shape<1>, ELU<>>> != signature<Sequential<Shape<1>, ELU<0.5>>>);
static_assert(signature<Sequential<BatchNorm1d<2>>> != signature<Sequential<BatchNorm1d<2, 1e-3>>>);
static_assert(signature<Sequential<BatchNorm1d<2>>> ==
              signature<Sequential<BatchNorm1d<2, 1e-5, 0.5>>>);

}  // namespace

TEST_CASE_FIXTURE(OutputFolder, "an exported header holds exact values, and names as text") {
  Model<Sequential<Linear<2, 2, NoBias>>> model;
  model.set("0.weight", {0.1F, -0.0F, std::numeric_limits<float>::max(), -1.5F});
  export_header(model, file, "w", {.target_names = {"*/\"\n1?\?/"}});
  CHECK(has(content(file), "0x1.99999ap-4F, 0x1.fffffep+127F, -0x0p+0F, -0x1.8p+0F,\n}};"));
  CHECK(has(content(file), R"(w_target_names{)"
                           "\n    "
                           R"("*/\042\0121\077\077/",)"));

  export_header(Model<Sequential<Linear<2, 2, NoBias>>, double>{model}, file, "w");
  CHECK(has(content(file), "double, 4> w{{"));
  CHECK(has(content(file), "0x1.99999ap-4, 0x1.fffffep+127, -0x0p+0,"));
  for (const char* name : {"", "1st", "my-weights", "a; b", "int", "caf\xE9"}) {
    check_error([&] { export_header(model, file, name); }, {"a C++ variable"});
  }
}

TEST_CASE_FIXTURE(OutputFolder, "weights that are not finite never replace a header") {
  detail::write_file(file, "previous");
  const volatile std::uint32_t infinity = 0x7F800000;  // -ffast-math would fold a constant away.
  const std::array<float, 4> weights{0, 0, std::bit_cast<float>(+infinity), 0};
  const View<Sequential<Linear<2, 2, NoBias>>> model{weights};
  check_error([&] { export_header(model, file, "w"); }, {"\"0.weight\": holds a NaN"});
  CHECK(content(file) == "previous");
}

}  // namespace export_header_tests
