// The three products of a batch, at sizes that reach each kernel.
#include <doctest/doctest.h>

#include <algorithm>

#include "block.hpp"

namespace products_tests {

using namespace testing;
using std::size_t;

namespace {

template <class T, size_t In, size_t Out, class Activation>
void check_forward(auto rows, Activation activation) {
  INFO(size_t{rows} << " x " << In << " x " << Out);
  auto x = block<T>(rows, Index<In>{}, 1);
  auto w = block<T>(Index<In>{}, Index<Out>{}, 2);
  auto b = block<T>(Index<1>{}, Index<Out>{}, 3);
  auto y = block<T>(rows, Index<Out>{}, 4);
  pass.assign(y.matrix(), map(activation, matmul(x.matrix(), w.matrix()) + b.matrix()));
  CHECK(y.holds([&](size_t r, size_t c) {
    return std::max<T>(0, b(0, c) + sum(In, [&](size_t k) { return x(r, k) * w(k, c); }));
  }));
}

template <class T, size_t In, size_t Out>
void check_backward(size_t rows) {
  INFO(rows << " x " << In << " x " << Out);
  auto x = block<T>(rows, Index<In>{}, 1), dx = x;
  auto w = block<T>(Index<In>{}, Index<Out>{}, 2), dw = w;
  auto dy = block<T>(rows, Index<Out>{}, 3);
  const bool adds = rows % 2 == 1;
  pass.assign(tautnn::ops::destination(dw.matrix(), adds),
              matmul(transpose(x.matrix()), dy.matrix()));
  CHECK(dw.holds([&](size_t i, size_t o) {
    return (adds ? w(i, o) : 0) + sum(rows, [&](size_t r) { return x(r, i) * dy(r, o); });
  }));
  pass.assign(dx.matrix(), matmul(dy.matrix(), transpose(w.matrix())) * x.matrix());
  CHECK(dx.holds([&](size_t r, size_t i) {
    return x(r, i) * sum(Out, [&](size_t o) { return dy(r, o) * w(i, o); });
  }));
}

template <class T, size_t In, size_t Out, class Activation = ShortReLU>
void check_batches() {
  for (size_t rows = 1; rows <= 19; ++rows) {
    check_forward<T, In, Out>(rows, Activation{});
    check_backward<T, In, Out>(rows);
  }
}

template <class Rows, size_t Columns>
using Of = tautnn::ops::Matrix<float*, Rows, Index<Columns>>;

/// Whether `assign` takes this product. It would compute any other past the end of a matrix.
template <class Target, class Left, class Right>
constexpr bool fits = tautnn::ops::product_fits<Target, decltype(matmul(Left{}, Right{}))>;

static_assert(fits<Of<size_t, 3>, Of<size_t, 5>, Of<Index<5>, 3>>);
static_assert(!fits<Of<size_t, 3>, Of<size_t, 5>, Of<Index<4>, 3>>, "the factors differ in depth");
static_assert(!fits<Of<size_t, 3>, Of<size_t, 5>, Of<Index<5>, 1>>, "a column is not broadcast");
static_assert(!fits<Of<size_t, 3>, Of<Index<1>, 5>, Of<Index<5>, 3>>, "nor is a row");

}  // namespace

TEST_CASE("batches of 1 to 19 rows, forward and both backward products") {
  check_batches<float, 1, 3>();
  check_batches<float, 21, 1>();
  check_batches<float, 37, 3>();
  check_batches<float, 70, 18>();
  check_batches<float, 6, 13, LongReLU>();
  check_batches<float, 19, 87>();
  check_batches<double, 3, 11>();
  // Too deep for a transposed panel on the stack.
  check_backward<float, 5, 2050>(3);
}

TEST_CASE("one sample's rows, with large weights and a long formula") {
  check_forward<float, 100, 93>(Index<15>{}, LongReLU{});
}

}  // namespace products_tests
