// The kernels that are no products, at widths that leave registers partly empty.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "block.hpp"
#include "tautnn/ops/activations.hpp"

using namespace testing;
using std::size_t;

namespace {

template <class T, size_t Width, class Rows>
void check_primitives(Rows rows) {
  INFO(size_t{rows} << " x " << Width);
  constexpr Index<Width> width;
  constexpr Index<1> one;
  auto a = block<T>(rows, width, 1), out = block<T>(rows, width, 2);
  auto row = block<T>(one, width, 3), row_out = row;
  auto column = block<T>(rows, one, 4), column_out = column;
  auto number = block<T>(one, one, 5);

  pass.assign(out.matrix(), square(a.matrix()) - 3);
  CHECK(out.holds([&](size_t r, size_t c) { return a(r, c) * a(r, c) - 3; }));
  pass.assign(out.matrix(), a.matrix() * row.matrix() + column.matrix());
  CHECK(out.holds([&](size_t r, size_t c) { return a(r, c) * row(0, c) + column(r, 0); }));

  // The added constant shows any unused lane that gets counted.
  pass.column_sums(row_out.matrix(), a.matrix() + 1);
  CHECK(row_out.holds(
      [&](size_t, size_t c) { return sum(rows, [&](size_t r) { return a(r, c) + 1; }); }));
  const auto row_sum = [&](size_t r, size_t = 0) {
    return sum(Width, [&](size_t c) { return a(r, c) + row(0, c) + 1; });
  };
  pass.row_sums(column_out.matrix(), a.matrix() + row.matrix() + 1);
  CHECK(column_out.holds(row_sum));
  pass.total(number.matrix(), a.matrix() + row.matrix() + 1);
  CHECK(number.holds([&](size_t, size_t) { return sum(rows, row_sum); }));
  pass.total(number.matrix(), a.matrix() + 1);
  CHECK(number.holds(
      [&](size_t, size_t) { return sum(rows * Width, [&](size_t i) { return a(0, i) + 1; }); }));
  pass.row_maxima(column_out.matrix(), -square(a.matrix()) - 1);
  CHECK(column_out.holds([&](size_t r, size_t) {
    T largest = -100;
    for (size_t c = 0; c < Width; ++c) largest = std::max(largest, -a(r, c) * a(r, c) - 1);
    return largest;
  }));
}

template <class Activation>
bool keeps_nan() {
  float values[19];
  std::fill_n(values, 19, std::numeric_limits<float>::quiet_NaN());
  const auto row = tautnn::ops::matrix(&values[0], Index<1>{}, Index<19>{});
  pass.assign(row, map(tautnn::detail::ActivationValue<Activation>{}, row));
  return std::all_of(values, values + 19, [](float y) { return std::isnan(y); });
}

}  // namespace

TEST_CASE("element-wise work, broadcasts and reductions") {
  for (size_t rows = 1; rows <= 18; ++rows) {
    check_primitives<float, 1>(rows);
    check_primitives<float, 7>(rows);
    check_primitives<float, 141>(rows);
    check_primitives<double, 11>(rows);
  }
  check_primitives<float, 31>(Index<1>{});
}

TEST_CASE("NaN comes through activations") {
  CHECK(keeps_nan<tautnn::ReLU>());
  CHECK(keeps_nan<tautnn::Tanh>());
  CHECK(keeps_nan<tautnn::Sigmoid>());
}
