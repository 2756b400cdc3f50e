// Start values have the bounds and moments that torch.nn.init gives.
#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "tautnn/core.hpp"

using namespace tautnn;

namespace {

constexpr std::size_t fan_in = 100, fan_out = 300;

template <class... Options>
using Dense = Linear<fan_in, fan_out, Options...>;

struct Variety {
  using Input = Shape<fan_in>;
  Dense<> usual, twin;
  Dense<KaimingUniform> kaiming_uniform;
  Dense<NoBias, KaimingNormal> kaiming_normal;
  Dense<XavierUniform, NoBias> xavier_uniform;
  Dense<XavierNormal> xavier_normal;
  LayerNorm<fan_out> norm;
  constexpr auto forward(auto x) const { return norm(usual(x)); }
};

std::vector<double> tensor(const std::string& key, Seed seed = {}) {
  const bool is_matrix = key.ends_with("weight") && !key.starts_with("norm");
  std::vector<double> values(is_matrix ? fan_in * fan_out : fan_out);
  Model<Variety, double>{seed}.get(key, values);
  return values;
}

/// Checks the first four moments of a symmetric distribution, each to five standard errors.
/// `even` holds its moments 2, 4, 6 and 8, in units of `scale`.
void check_moments(const std::string& key, double scale, const std::vector<double>& even) {
  const std::vector<double> values = tensor(key);
  const auto count = static_cast<double>(values.size());
  for (std::size_t power = 1; power <= 4; ++power) {
    double mean = 0;
    for (const double value : values) mean += std::pow(value / scale, power) / count;
    const double expected = power % 2 == 1 ? 0 : even[power / 2 - 1];
    const double standard_error = std::sqrt((even[power - 1] - expected * expected) / count);
    CHECK_MESSAGE(std::abs(mean - expected) < 5 * standard_error, key << ", moment " << power);
  }
}

void check_uniform(const std::string& key, double bound) {
  check_moments(key, bound, {1. / 3, 1. / 5, 1. / 7, 1. / 9});
  for (const double value : tensor(key)) REQUIRE_MESSAGE(std::abs(value) <= bound, key);
}

void check_normal(const std::string& key, double deviation) {
  check_moments(key, deviation, {1, 3, 15, 105});
}

}  // namespace

TEST_CASE("each initialisation has PyTorch's distribution") {
  check_uniform("usual.weight", std::sqrt(1. / fan_in));
  check_uniform("kaiming_uniform.weight", std::sqrt(6. / fan_in));
  check_normal("kaiming_normal.weight", std::sqrt(2. / fan_in));
  check_uniform("xavier_uniform.weight", std::sqrt(6. / (fan_in + fan_out)));
  check_normal("xavier_normal.weight", std::sqrt(2. / (fan_in + fan_out)));
  for (const char* key : {"usual.bias", "kaiming_uniform.bias", "xavier_normal.bias"}) {
    check_uniform(key, std::sqrt(1. / fan_in));
  }
  CHECK(tensor("norm.weight") == std::vector<double>(fan_out, 1));
  CHECK(tensor("norm.bias") == std::vector<double>(fan_out, 0));
}

TEST_CASE("start values depend on the seed and on the layer") {
  CHECK(tensor("usual.weight", Seed{1}) == tensor("usual.weight", Seed{1}));
  CHECK(tensor("usual.weight", Seed{1}) != tensor("usual.weight", Seed{2}));
  CHECK(tensor("usual.weight") != tensor("twin.weight"));
}
