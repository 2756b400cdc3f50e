// Columns that are constant but for rounding. The scales are scikit-learn's unless a comment says
// so.
#include "tautnn/fit/scalers.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "tautnn/batch/batches.hpp"
#include "tautnn/core.hpp"
#include "testing/errors.hpp"

namespace scalers_tests {

using namespace tautnn;
using doctest::Approx;

namespace {

/// The scales of Standardize and of InverseMinMax, for a model in `T`.
template <class T, class Data>
std::array<double, 2> scales(Data a, Data b, Data c) {
  Model<Sequential<Standardize<1>, InverseMinMax<1>>, T> model;
  const Tensor<Data> column{{a}, {b}, {c}};
  fit_scalers(model, BasicDataset<Data>{column, column});
  return {model.get("0.scale")(0), model.get("1.scale")(0)};
}

constexpr std::array<double, 2> unscaled{1, 1};

}  // namespace

TEST_CASE("a column that is constant but for rounding is not scaled") {
  const double sum = std::nextafter(0.3, 1.0);  // 0.1 + 0.2
  CHECK(scales<double>(0.3, sum, 0.3) == unscaled);
  CHECK(scales<float>(0.3, sum, 0.3) == unscaled);

  // In each of these scikit-learn multiplies a rounding error by over a million.
  CHECK(scales<double>(-1e9, std::nextafter(-1e9, 0.0), -1e9) == unscaled);
  CHECK(scales<float>(0.3F, std::nextafter(0.3F, 1.0F), 0.3F) == unscaled);
  CHECK(scales<double>(300.0F, std::nextafter(300.0F, 0.0F), 300.0F) == unscaled);
}

TEST_CASE("a column that varies is scaled, however small it is or far from zero") {
  const double deviation = std::sqrt(2.0 / 3);
  CHECK(scales<double>(1e9, 1e9 + 2, 1e9 + 1)[0] == Approx(deviation));
  CHECK(scales<double>(1e9, 1e9 + 2, 1e9 + 1)[1] == 2);
  CHECK(scales<float>(0x1p30F, 0x1p30F + 256, 0x1p30F + 128)[0] == Approx(128 * deviation));
  CHECK(scales<double>(0.3, 0.3 + 2e-10, 0.3 + 1e-10)[0] * 1e10 == Approx(deviation));
  CHECK(scales<double>(1e-40, 3e-40, 2e-40)[0] * 1e40 == Approx(deviation));
  // MinMaxScaler takes these for constant, as its limit does not depend on the size of the values.
  CHECK(scales<double>(1e-20, 3e-20, 2e-20)[1] * 1e20 == Approx(2));
  CHECK(scales<float>(4e-7F, 5e-7F, 7e-7F)[1] * 1e7 == Approx(3));
}

TEST_CASE("a column that the model's type cannot hold is refused") {
  testing::check_error([] { scales<float>(1e300, 1e300, 1e300); }, {"column 0", "too large"});
  // From 2^30 on, floats are 128 apart, and 1700000000 is one of them.
  testing::check_error([] { scales<float>(1700000000.0, 1700000020.0, 1700000050.0); },
                       {"column 0 of the inputs", "by 50", "span only 50", "subtract an offset"});
  testing::check_error([] { scales<float>(0.3, 0.3 + 1e-10, 0.3); }, {"subtract an offset"});
  CHECK(scales<float>(1700000000.0, 1700000064.0, 1700064128.0)[1] == 64128);
}

}  // namespace scalers_tests
