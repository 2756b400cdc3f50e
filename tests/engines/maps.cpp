// The kernels that are no products, at widths that leave registers partly empty.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "primitives.hpp"
#include "tautnn/ops/activations.hpp"

namespace maps_tests {

using namespace testing;
using std::size_t;

namespace {

template <class Activation>
bool keeps_nan() {
  float values[19];
  std::fill_n(values, 19, std::numeric_limits<float>::quiet_NaN());
  const auto row = tautnn::ops::matrix(&values[0], Index<1>{}, Index<19>{});
  pass.assign(row, map(tautnn::detail::MapValue<Activation>{}, row));
  return std::all_of(values, values + 19, [](float y) { return std::isnan(y); });
}

}  // namespace

TEST_CASE("element-wise work, broadcasts and reductions") {
  for (size_t rows = 1; rows <= 18; ++rows) {
    check_primitives<float, 1>(pass, rows);
    check_primitives<float, 7>(pass, rows);
    check_primitives<float, 141>(pass, rows);
    check_primitives<double, 11>(pass, rows);
  }
  check_primitives<float, 31>(pass, Index<1>{});
}

TEST_CASE("NaN comes through activations") {
  CHECK(keeps_nan<tautnn::ReLU>());
  CHECK(keeps_nan<tautnn::Tanh>());
  CHECK(keeps_nan<tautnn::Sigmoid>());
}

}  // namespace maps_tests
