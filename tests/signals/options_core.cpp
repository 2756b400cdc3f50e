// The layers' options with the core alone: at compile time, on single samples and in a Stream.
#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "signals/option_networks.hpp"
#include "testing/allocations.hpp"
#include "testing/fixtures.hpp"

namespace signals {
namespace {

using namespace testing;

/// Whether `Net` takes `x` to `expected` during compilation, with weights that count up by `step`.
template <class Net, std::size_t In, std::size_t Out>
constexpr bool gives(const double (&x)[In], const double (&expected)[Out], double step = 1) {
  std::array<double, weight_count<Net> + 1> weights{};
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = step * static_cast<double>(i + 1);
  const View<Net, double> view{std::span<const double>{weights}.first(weight_count<Net>)};
  const std::array<double, Out> y = view(std::to_array(x));
  for (std::size_t i = 0; i < Out; ++i) {
    if (math::abs(y[i] - expected[i]) > 1e-9) return false;
  }
  return true;
}

template <std::size_t Length, class Layer>
using Along = Sequential<Shape<1, Length>, Layer>;

static_assert(gives<Along<3, Conv1d<1, 1, 2, SamePadding, NoBias>>>({1, 2, 3}, {5, 8, 3}));
static_assert(gives<Along<3, AvgPool1d<2, CeilMode>>>({1, 2, 5}, {1.5, 5}));
static_assert(gives<Along<2, ConvTranspose1d<1, 1, 3, Stride<2>>>>({1, 10}, {5, 6, 17, 24, 34}));
static_assert(gives<Along<2, Upsample<ScaleFactor<2>, LinearMode>>>({0, 4}, {0, 1, 3, 4}));
static_assert(gives<Sequential<RMSNorm<2, 11.0>>>({1, 7}, {1. / 6, 14. / 6}));
static_assert(gives<Along<2, GroupNorm<1, 1, 3.0>>>({1, 3}, {1.5, 2.5}));

/// With weights of zero both gates are a half and the candidate is zero, so each step halves h.
struct Halving {
  using Input = Shape<2, 1>;
  GRU<1, 1, 1, Bidirectional> gru;
  constexpr auto forward(auto x) const {
    const auto [y, h] = gru(x, x);
    return side_by_side(y, h);
  }
};
static_assert(gives<Halving>({4, 40}, {2, 10, 1, 20, 1, 10}, 0));

// Files and headers tell layers apart by their labels.
static_assert(Conv2d<1, 2, 3, UnevenPadding<0, 1, 2, 3>>::label() ==
              "Conv2d(1, 2, 3, padding 2+3 x 0+1)");
static_assert(AvgPool1d<3, SamePadding, CeilMode, ExcludePadding>::label() ==
              "AvgPool1d(3, padding same, CeilMode, ExcludePadding)");
static_assert(ConvTranspose1d<2, 4, 3, Stride<2>, OutputPadding<1>, Groups<2>>::label() ==
              "ConvTranspose1d(2, 4, 3, stride 2, output padding 1, groups 2)");
static_assert(Upsample<ScaleFactor<1.5, 2>, LinearMode, AlignCorners>::label() ==
              "Upsample(scale 1.5x2, linear, AlignCorners)");
static_assert(GroupNorm<2, 4, 0.1, NoAffine>::label() == "GroupNorm(2, 4, 0.1, NoAffine)");
static_assert(LayerNorm<4, 1e-5, NoBias>::label() == "LayerNorm(4, NoBias)");
static_assert(RMSNorm<4>::label() == "RMSNorm(4)");
static_assert(GRULevel<2, 3, 0, ResetBefore, NoBias>::label() == "GRU(2, 3, NoBias, ResetBefore)");

/// One step of Primed, whose caller keeps the state.
struct OneStep {
  using Input = Inputs<Shape<1, 2>, Shape<1, 3>, Shape<1, 3>>;
  Parameter<Shape<1, 3>> h0, c0;
  LSTM<2, 3> lstm;
  constexpr auto forward(auto x, auto h, auto c) const { return lstm(x, h, c); }
};

template <class Net>
Model<Net> from_fixture(const Fixture& torch) {
  Model<Net> model;
  for (const auto& [key, values] : with_prefix(torch, "start:"))
    model.set(key, std::vector<float>(values.begin(), values.end()));
  return model;
}

template <class Net>
void check_samples(const std::string& name) {
  const Fixture torch = read_fixture("signals/fixtures/options.txt", name);
  const Model<Net> model = from_fixture<Net>(torch);
  const std::vector<float> x(torch.at("x").begin(), torch.at("x").end());
  std::vector<float> y(torch.at("inference").size());
  CHECK(allocations_in([&] { model(std::span{x}, std::span{y}); }) == 0);
  check_close(name, y, torch.at("inference"));
}

}  // namespace

TEST_CASE("single samples equal PyTorch's, and need no heap") {
  check_samples<Windows1d>("windows_1d");
  check_samples<Windows2d>("windows_2d");
  check_samples<Norms>("norms");
  check_samples<FixedLength>("fixed_length");
  check_samples<ResetsBefore>("resets_before");
}

TEST_CASE("a Stream starts from a given state after each reset, as a caller with the state does") {
  const Fixture torch = read_fixture("signals/fixtures/options.txt", "primed");
  const Model<Primed> model = from_fixture<Primed>(torch);
  const std::vector<float> x(torch.at("x").begin(), torch.at("x").end());
  constexpr std::size_t steps = 5;
  Stream stream{model};
  const Model<OneStep> one_step = from_fixture<OneStep>(torch);
  std::array<float, 3> y{}, h{}, c{};
  std::vector<float> streamed, called;
  for (std::size_t t = 0; t < x.size() / 2; ++t) {
    if (t % steps == 0) {
      stream.reset();
      model.get("h0", h);
      model.get("c0", c);
    }
    const std::array step{x[2 * t], x[2 * t + 1]};
    for (const float output : stream.step(step)) streamed.push_back(output);
    std::tie(y, h, c) = one_step(step, h, c);
    called.insert(called.end(), y.begin(), y.end());
  }
  check_close("streamed", streamed, torch.at("inference"));
  check_close("called", called, torch.at("inference"));
}

TEST_CASE("a transposed convolution's fan-in counts its output channels, as PyTorch's does") {
  const Model<Sequential<Shape<4, 1>, ConvTranspose1d<4, 400, 2, Groups<2>>>> model;
  for (const auto& [key, size] : {std::pair{"0.weight", 1600U}, std::pair{"0.bias", 400U}}) {
    std::vector<float> values(size);
    model.get(key, values);
    const double largest = size_of(numbers(values)), bound = 1 / std::sqrt(400. / 2 * 2);
    CHECK((largest > 0.95 * bound && largest <= bound));
  }
}

}  // namespace signals
