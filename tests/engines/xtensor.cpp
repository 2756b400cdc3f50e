// The xtensor engine's expressions, at widths that leave registers partly empty.
#include <doctest/doctest.h>

#include <algorithm>
#include <type_traits>
#include <vector>

#include "primitives.hpp"
#include "tautnn/engines/xtensor/engine.hpp"

namespace xtensor_tests {

using namespace testing;
using std::size_t;
namespace ops = tautnn::ops;
namespace detail = tautnn::detail;

namespace {

constexpr ops::Primitives<detail::XtensorEngine> lazy{};
constexpr Index<1> one;

/// Row `2 * i + j` is row `i` of the source, times `j + 1`.
struct Twice {
  template <class Source>
  TAUTNN_FN auto operator()(size_t i, size_t j, Source x) const {
    return j == 0 ? x(i) : x(i) + x(i);
  }
};

}  // namespace

TEST_CASE("element-wise work, broadcasts and reductions") {
  for (const size_t rows : {1UL, 2UL, 5UL, 16UL, 150UL}) {
    check_primitives<float, 7>(lazy, rows);
    check_primitives<float, 77>(lazy, rows);
    check_primitives<double, 1>(lazy, rows);
  }
}

TEST_CASE("assignments in one loop see those before them, add, and keep to a slice") {
  const size_t rows = 5;
  auto a = block<float>(rows, Index<40>{}, 1), out = block<float>(rows, Index<40>{}, 2);
  const auto before = out;
  const auto x = ops::columns<3, 19>(a.matrix());
  const auto left = ops::columns<0, 19>(out.matrix()), right = ops::columns<20, 19>(out.matrix());
  lazy.assign_all(assignment(left, x * 2), assignment(ops::destination(right, true), left + x));
  CHECK(out.holds([&](size_t r, size_t c) {
    if (c % 20 == 19) return before(r, c);
    return c < 20 ? 2 * a(r, c + 3) : before(r, c) + 3 * a(r, c - 17);
  }));
}

TEST_CASE("a gather and a small product are operands like any other") {
  const size_t rows = 6;
  constexpr Index<19> width;
  auto x = block<float>(rows / 2, width, 1);
  auto bias = block<float>(one, width, 2);
  auto out = block<float>(rows, width, 3);
  lazy.assign(out.matrix(), ops::gather<2>(Twice{}, x.matrix()) + bias.matrix());
  CHECK(out.holds([&](size_t r, size_t c) {
    return x(r / 2, c) * static_cast<float>(r % 2 + 1) + bias(0, c);
  }));

  auto left = block<float>(rows, Index<5>{}, 4);
  auto right = block<float>(Index<5>{}, width, 5);
  const auto before = out;
  lazy.assign(out.matrix(), matmul(left.matrix(), right.matrix()) - out.matrix());
  CHECK(out.holds([&](size_t r, size_t c) {
    return sum(5, [&](size_t k) { return left(r, k) * right(k, c); }) - before(r, c);
  }));
}

TEST_CASE("xtensor itself can broadcast, iterate and reduce a formula") {
  const size_t rows = 3;
  auto a = block<double>(rows, Index<4>{}, 1);
  auto row = block<double>(one, Index<4>{}, 2);
  auto column = block<double>(rows, one, 3);
  // With one lane, the registers are the elements.
  const detail::Strip<double, Index<1>, false> strip{rows, 4, 0, {}};
  const auto expression = as_expression(strip, a.matrix() * row.matrix() + column.matrix());
  static_assert(tautnn::Expression<decltype(expression)>);

  const tautnn::Tensor<double> values = expression + 1.0;
  REQUIRE(values.shape() == std::array<size_t, 2>{rows, 4});
  double total = 0;
  for (size_t r = 0; r < rows; ++r) {
    for (size_t c = 0; c < 4; ++c) {
      CHECK(values(r, c) == a(r, c) * row(0, c) + column(r, 0) + 1);
      total += values(r, c) - 1;
    }
  }
  CHECK(xt::sum(expression)() == total);
}

}  // namespace xtensor_tests
