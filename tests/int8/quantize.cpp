// quantize() against the float model.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <tautnn/tautnn.hpp>
#include <vector>

#include "arena.hpp"
#include "testing/errors.hpp"
#include "testing/misuse.hpp"
#include "testing/text.hpp"

namespace quantize_tests {

using namespace tautnn;

namespace {

using Dense = Sequential<Standardize<6>, Linear<6, 5>, BatchNorm1d<5>, ReLU>;

struct Softsign : Activation<Softsign> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return x / (V(1) + math::abs(x));
  }
};

struct Branches {
  using Input = Inputs<Shape<2, 16>, Shape<3>>;
  Conv1d<2, 4, 3, Padding<1>> first, second;
  MaxPool1d<3, Stride<2>> largest;
  AvgPool1d<3, Stride<2>, Padding<1>> average;
  Parameter<Shape<4, 1>, InitUniform<>> shift;
  Buffer<Shape<4>, InitUniform<>> offset;
  Embedding<300, 4> words;
  LayerNorm<4> norm;
  Linear<4, 4> project;

  constexpr auto forward(auto signal, auto tokens) const {
    const auto a = first(signal);
    const auto gated = a * sigmoid(a) + Softsign{}(2 * second(signal));
    const auto top = largest(pad<1, 0, Number{-1e30}>(gated));
    const auto both = cat<1>(top, flip<-1>(average(tanh(shift) - a)));
    const auto h = mean<2>(narrow<1, 2, 4>(both));
    const auto text = project(norm(words(tokens)));
    return std::tuple{both, h + offset, mean<1>(text) * h, both};
  }
};

/// Two features of unlike sizes, a code, and a mask of two actions.
struct RawInputs {
  using Input = Inputs<Shape<3>, Shape<2>>;
  Linear<3, 2> scores;

  constexpr auto forward(auto x, auto mask) const {
    const auto [large, small, code] = chunk<3, -1>(x);
    return softmax(scores(cat(large / 1000, small, code == 2)) + mask);
  }
};

struct OwnMask {
  using Input = Shape<2>;
  Linear<2, 2> scores;

  constexpr auto forward(auto x) const {
    const auto y = scores(x);
    return softmax(where(y > 0.5, -1e9, y));
  }
};

struct Averages {
  static constexpr bool is_fake_quantized = true;
  using Input = Shape<1, 8>;
  AvgPool1d<2> marked, plain;

  constexpr auto forward(auto x) const {
    return plain(fake_quantize<0.1, 0>(marked(fake_quantize<0.1, 0>(x))));
  }
};

Tensor<float, 2> drawn(std::size_t rows, std::size_t columns) {
  Tensor<float, 2> x = xt::zeros<float>({rows, columns});
  for (std::size_t i = 0; i < x.size(); ++i)
    x.data()[i] = static_cast<float>(Random{Seed{7}}.symmetric(i, 1));
  return x;
}

template <class Values>
double largest_difference(const Values& a, const Values& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    largest = std::max<double>(largest, std::abs(a.data()[i] - b.data()[i]));
  return largest;
}

/// The last word of the summary's first row that has `layer`.
std::string runs_in(const std::string& summary, const std::string& layer) {
  const std::size_t end = summary.find('\n', summary.find(layer) + 1),
                    start = summary.rfind(' ', end);
  return summary.substr(start + 1, end - start - 1);
}

}  // namespace

TEST_CASE("a folded filter is within its rounding errors of the float one") {
  Model<Dense> model;
  const Tensor<float, 2> x = drawn(50, 6);
  testing::check_error([&] { quantize(model, x); }, {"not fitted"});
  model.set("0.mean", {0, 0, 0, 0, 0, 0});
  model.set("0.scale", {1, 1, 1, 1, 1, 1});
  // Channels of very unlike sizes: a plain one, a small one, a dead one, one that is all bias, and
  // one that its bias switches off.
  const std::vector<float> gains{-2, 0.01F, 0, 1e-12F, 1};
  model.set("2.weight", gains);
  model.set("2.bias", {0.1F, 0.02F, 0, 0.7F, -1e9F});
  model.set("2.running_mean", {0.1F, -0.1F, 0, 0.2F, 0});

  const auto quantized = quantize(model, x);
  const Tensor<float, 2> exact = model(x), found = quantized(x);
  const double result_step = quantized.output_quantization().scale;
  CHECK(result_step == doctest::Approx(*std::max_element(exact.begin(), exact.end()) / 255));
  CHECK(quantized.output_quantization().zero_point == -128);
  // Six terms, with weights up to gain / sqrt(6) and inputs up to 1 that are each half a step off.
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const double terms = 6 * std::abs(gains[i % 5]) / std::sqrt(6.0) * (1.0 / 255 + 1.0 / 254);
    CHECK(std::abs(found.data()[i] - exact.data()[i]) <= terms + 0.76 * result_step);
  }

  SUBCASE("from spans, data sets and expressions") {
    const Dataset data{x, exact};
    const std::vector<float> flat(x.begin(), x.end());
    CHECK(largest_difference(quantize(View<Dense>{model}, flat)(x), found) == 0);
    CHECK(largest_difference(quantize(model, data)(x), found) == 0);
    CHECK(largest_difference(quantize(model, x * 1.0)(x), found) == 0);
  }

  SUBCASE("on int8s, although the scaler runs in float") {
    const Quantization input = quantized.input_quantization();
    std::array<std::int8_t, 6> bytes{-100, 0, 5, 127, -128, 60};
    std::array<float, 6> reals{};
    for (std::size_t i = 0; i < 6; ++i)
      reals[i] = input.scale * static_cast<float>(bytes[i] - input.zero_point);
    std::array<std::int8_t, 5> y{};
    quantized(std::span{bytes}, std::span{y});
    for (std::size_t i = 0; i < 5; ++i)
      CHECK(quantized(reals)[i] ==
            static_cast<float>(result_step) * static_cast<float>(y[i] + 128));
    testing::check_misuse([&] { quantized(std::span{bytes}.first(5), std::span{y}); },
                          "expects spans");
  }

  SUBCASE("with a report") {
    const QuantizationReport report = quantization_report(model, quantized, x);
    REQUIRE(report.layers.size() == 3);
    CHECK((report.layers[1].name == "0" && !report.layers[1].quantization));
    CHECK(report.layers[1].largest_error == 0);
    CHECK(report.layers[2].largest_error == doctest::Approx(largest_difference(found, exact)));
    CHECK(testing::has(testing::printed(report), "50 rows"));
  }

  SUBCASE("but not if that ruins the output") {
    // The one feature that counts is lost among another's steps.
    std::vector<float> weight(30);
    weight[1] = 1;
    model.set("1.weight", weight);
    model.set("1.bias", {0, 0, 0, 0, 0});
    model.set("2.bias", {0, 0, 0, 0, 0});
    Tensor<float, 2> unlike = x;
    unlike(0, 0) = 1e4F;
    testing::check_error([&] { quantize(model, unlike); },
                         {"relative error of", "max_error is 0.25"});
    CHECK(quantize(model, {.max_error = 2}, unlike).input_quantization().scale > 1e4F / 256);
  }

  SUBCASE("but not from wrong samples") {
    std::vector<float> flat(12);
    testing::check_error([&] { quantize(model, std::span{flat}.first(0)); }, {"found 0 values"});
    testing::check_error([&] { quantize(model, std::span{flat}.first(7)); },
                         {"samples of 6 values"});
    testing::check_error([&] { quantize(model, drawn(6, 5)); }, {"[rows, 6]", "[6, 5]"});
    testing::check_error([&] { quantize(model, drawn(0, 6)); }, {"at least one row"});
    flat[8] = INFINITY;
    testing::check_error([&] { quantize(model, flat); },
                         {"element 2 of calibration sample 1 is inf"});
    flat = {3e38F, 0, 0, 0, 0, 0, -3e38F, 0, 0, 0, 0, 0};
    model.set("2.weight", {1e9F, -1e9F, 1, 1, 1});
    testing::check_error([&] { quantize(model, flat); },
                         {"gives a NaN or infinity in or after layer \"1\""});
  }
}

TEST_CASE("maps and masks get their inputs unrounded") {
  const Model<RawInputs> model;
  Tensor<float, 2> x = drawn(60, 3), mask = xt::zeros<float>({60, 2});
  for (std::size_t i = 0; i < 60; ++i) {
    x(i, 0) *= 1000;
    x(i, 2) = static_cast<float>(i % 5);
    if (i % 4 == 0) mask(i, 0) = -1e9F;
  }
  // Three terms up to 1 / sqrt(3), each two half steps off, and the scores' own half step.
  const double scores_error = std::sqrt(3.0) * 2 / 254 + 2.4 / 255;
  CHECK(largest_difference(quantize(model, x, mask)(x, mask), model(x, mask)) < scores_error / 2);
}

TEST_CASE("a mask's large number stays out of int8") {
  const std::string summary = testing::printed(Model<OwnMask, std::int8_t>{});
  CHECK(runs_in(summary, "scores") == "int8");
  CHECK(runs_in(summary, "Where") == "float");
}

TEST_CASE("only a last softmax runs in int8") {
  const Model<Sequential<Linear<2, 3>, Softmax, Linear<3, 4>, Softmax>, std::int8_t> model;
  const std::string summary = testing::printed(model);
  CHECK(runs_in(summary, "\n1 ") == "float");
  CHECK(runs_in(summary, "\n3 ") == "int8");
}

TEST_CASE("a class that marks its int8 values averages in float unless it marks the average") {
  CHECK(runs_in(testing::printed(Model<Averages, std::int8_t>{}), "marked") == "int8");
  CHECK(runs_in(testing::printed(Model<Averages, std::int8_t>{}), "plain") == "float");
}

TEST_CASE("branches, tables and float layers") {
  constexpr std::size_t rows = 40;
  const Model<Branches> model{Seed{3}};
  const Tensor<float, 2> flat = drawn(rows, 32);
  const std::span<const float> signal{flat.data(), flat.size()};
  std::vector<float> tokens(3 * rows);
  for (std::size_t i = 0; i < tokens.size(); ++i) tokens[i] = static_cast<float>(i * 37 % 300);
  const auto quantized = quantize(model, signal, tokens);
  CHECK(testing::check_arena(detail::int8::outline_of<Branches>(),
                             scratch_bytes<Branches, std::int8_t>) >= 3);

  const std::string summary = testing::printed(quantized);
  for (const char* layer : {"first", "Sigmoid", "Softsign", "largest", "average", "cat", "project"})
    CHECK_MESSAGE(runs_in(summary, layer) == "int8", summary);
  for (const char* layer : {"words", "norm"})
    CHECK_MESSAGE(runs_in(summary, layer) == "float", summary);

  // A rounding is at most 1/510 of a value's range, or 1/255 of its size. No path has more than
  // seven of them, and no layer widens them much.
  for (std::size_t row = 0; row < rows; ++row) {
    Model<Branches>::Sample x;
    std::copy_n(&signal[32 * row], 32, std::get<0>(x).begin());
    std::copy_n(&tokens[3 * row], 3, std::get<1>(x).begin());
    const auto exact = std::apply(model, x), found = std::apply(quantized, x);
    const double bound = 3.5 * quantized.output_quantization().scale;
    CHECK(largest_difference(std::get<0>(found), std::get<0>(exact)) < bound);
    CHECK(largest_difference(std::get<1>(found), std::get<1>(exact)) < bound);
    CHECK(largest_difference(std::get<2>(found), std::get<2>(exact)) < bound);
    CHECK(std::get<3>(found) == std::get<0>(found));
  }
  // The padding before the maximum must not widen the range.
  CHECK(quantized.output_quantization().scale < 4.0F / 255);

  testing::check_error([&] { quantize(model, signal.first(32), tokens); }, {"input 1 has 40"});
  tokens[4] = 300;
  testing::check_error([&] { quantize(model, signal, tokens); }, {"Embedding"});
}

}  // namespace quantize_tests
