#include "tautnn/data/generators.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include "data/values.hpp"
#include "tautnn/data/classes.hpp"
#include "testing/errors.hpp"

namespace generators_tests {

using namespace tautnn;
using doctest::Approx;
using testing::check_error;
using testing::values;
using Sizes = std::vector<std::size_t>;

namespace {

template <class Term>
double mean_of(std::size_t count, const Term& term) {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += term(i);
  return sum / static_cast<double>(count);
}

/// Whether the mean of `count` draws is within four standard errors of `expected`.
bool near(double mean, double expected, double variance, std::size_t count) {
  return std::abs(mean - expected) < 4 * std::sqrt(variance / static_cast<double>(count));
}

/// Checks that `result(i)` is a linear function of the first two features.
template <class Result>
void check_linear(const Tensor<double>& x, const Result& result) {
  const double determinant = x(0, 0) * x(1, 1) - x(0, 1) * x(1, 0);
  const double a = (result(0) * x(1, 1) - x(0, 1) * result(1)) / determinant;
  const double b = (x(0, 0) * result(1) - result(0) * x(1, 0)) / determinant;
  CHECK(std::abs(a * b) > 1e-6);
  for (std::size_t i = 2; i < x.shape()[0]; ++i)
    CHECK(result(i) == Approx(a * x(i, 0) + b * x(i, 1)));
}

}  // namespace

TEST_CASE("moons without noise are scikit-learn's") {
  const auto data = make_moons<double>({.n_samples = 7, .shuffle = false});
  const std::vector<double> expected{1,   0,   0,          1,   -1,         0, 0,
                                     0.5, 0.5, -0.3660254, 1.5, -0.3660254, 2, 0.5};
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK(data.x.data()[i] == Approx(expected[i]));
  CHECK(values(data.y) == testing::Floats{0, 0, 0, 1, 1, 1, 1});
}

TEST_CASE("the noise of the moons has the given deviation") {
  const auto clean = make_moons<double>({.n_samples = 5000});
  const auto noisy = make_moons<double>({.n_samples = 5000, .noise = 0.1});
  const auto square = [&](std::size_t i) {
    return std::pow(noisy.x.data()[i] - clean.x.data()[i], 2);
  };
  CHECK(near(mean_of(10'000, square), 0.01, 2e-4, 10'000));
}

TEST_CASE("regression targets are linear in the informative features") {
  const auto data = make_regression<double>(
      {.n_features = 5, .n_informative = 2, .n_targets = 2, .bias = 3, .shuffle = false});
  check_linear(data.x, [&](std::size_t i) { return data.y(i, 1) - 3; });
  const auto noise =
      make_regression<double>({.n_samples = 5000, .n_features = 1, .n_informative = 0, .noise = 2});
  CHECK(
      near(mean_of(5000, [&](std::size_t i) { return std::pow(noise.y(i, 0), 2); }), 4, 32, 5000));
  CHECK(near(mean_of(5000, [&](std::size_t i) { return std::pow(noise.x(i, 0), 2); }), 1, 2, 5000));
}

TEST_CASE("low-rank features have scikit-learn's singular values") {
  const auto data = make_regression<double>(
      {.n_samples = 50, .n_features = 10, .effective_rank = 3, .tail_strength = 0.25});
  const auto gram = [&](std::size_t a, std::size_t b) {
    return 50 * mean_of(50, [&](std::size_t i) { return data.x(i, a) * data.x(i, b); });
  };
  // The sums of their squares and of their fourth powers.
  CHECK(10 * mean_of(10, [&](std::size_t i) { return gram(i, i); }) == Approx(2.9419861));
  CHECK(100 * mean_of(100, [&](std::size_t i) { return std::pow(gram(i / 10, i % 10), 2); }) ==
        Approx(2.0443662));
}

TEST_CASE("classes have scikit-learn's sizes, and features their kinds") {
  CHECK(class_counts(make_classification({.n_samples = 103,
                                          .n_informative = 4,
                                          .n_classes = 3,
                                          .weights = {0.2, 0.3},
                                          .flip_y = 0})) == Sizes{21, 31, 51});
  const auto data = make_classification<double>(
      {.n_features = 5, .n_redundant = 1, .n_repeated = 1, .shuffle = false});
  const Tensor<double>& x = data.x;
  check_linear(x, [&](std::size_t i) { return x(i, 2); });
  CHECK(std::set{x(9, 0), x(9, 1), x(9, 2)}.contains(x(9, 3)));
  CHECK(std::set{x(9, 0), x(9, 1), x(9, 2), x(9, 4)}.size() == 4);
}

TEST_CASE("clusters lie at different corners, shifted and scaled") {
  const auto data = make_classification<double>({.n_samples = 4000,
                                                 .n_features = 2,
                                                 .n_redundant = 0,
                                                 .flip_y = 0.2,
                                                 .class_sep = 5,
                                                 .shift = 1,
                                                 .scale = 10,
                                                 .shuffle = false});
  std::set<std::pair<bool, bool>> corners;
  for (std::size_t cluster = 0; cluster < 4; ++cluster) {
    const auto centre = [&](std::size_t j) {
      return mean_of(1000, [&](std::size_t i) { return data.x(1000 * cluster + i, j) / 10 - 1; });
    };
    CHECK(near(std::abs(centre(0)), 5, 2, 1000));
    corners.emplace(centre(0) > 0, centre(1) > 0);
    const double ones = mean_of(1000, [&](std::size_t i) { return data.y(1000 * cluster + i, 0); });
    CHECK(near(ones, cluster % 2 == 0 ? 0.1 : 0.9, 0.09, 1000));
  }
  CHECK(corners.size() == 4);
}

TEST_CASE("labels and words have their Poisson counts") {
  constexpr std::size_t rows = 4000;
  const auto data = make_multilabel_classification<double>(
      {.n_samples = rows, .n_classes = 3, .n_labels = 1, .allow_unlabeled = false});
  const auto labels = [&](std::size_t i) { return data.y(i, 0) + data.y(i, 1) + data.y(i, 2); };
  // Poisson(1) on 1, 2, 3 has the chances 0.6, 0.3, 0.1.
  CHECK(near(mean_of(rows, labels), 1.5, 0.45, rows));
  CHECK(mean_of(rows, [&](std::size_t i) { return labels(i) == 0; }) == 0);
  CHECK(
      near(20 * mean_of(rows * 20, [&](std::size_t i) { return data.x.data()[i]; }), 50, 50, rows));
  CHECK(class_counts(make_multilabel_classification({.n_classes = 2, .n_labels = 0})) ==
        Sizes{0, 0});
}

TEST_CASE("a generator is a function of its seed") {
  const auto check = [](const auto& make) {
    CHECK(values(make(Seed{1}).x) == values(make(Seed{1}).x));
    CHECK(values(make(Seed{1}).x) != values(make(Seed{2}).x));
  };
  check([](Seed seed) { return make_moons({.seed = seed}); });
  check([](Seed seed) { return make_regression({.seed = seed}); });
  check([](Seed seed) { return make_classification({.seed = seed}); });
  check([](Seed seed) { return make_multilabel_classification({.seed = seed}); });
}

TEST_CASE("impossible options are refused") {
  check_error([] { make_moons({.noise = -1}); }, {"make_moons", "noise", "-1"});
  check_error([] { make_regression({.n_features = 0}); }, {"make_regression", "n_features"});
  check_error([] { make_classification({.n_features = 3}); }, {"n_features, which is 3"});
  check_error([] { make_classification({.n_classes = 3}); }, {"2^n_informative, which is 4"});
  check_error([] { make_classification({.weights = {0.7, 0.7}}); }, {"add up to 1.4"});
  check_error([] { make_multilabel_classification({.n_labels = 0, .allow_unlabeled = false}); },
              {"n_labels"});
}

}  // namespace generators_tests
