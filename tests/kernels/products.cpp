#include <doctest/doctest.h>

#include <algorithm>

#include "block.hpp"
#include "tautnn/layers/activations.hpp"

using namespace testing;
using std::size_t;

namespace {

/// ReLU, but not declared cheap, so that kernels apply it as they do a long formula.
struct LongReLU {
  template <class V>
  TAUTNN_FN V operator()(V x) const {
    return tautnn::ReLU::value(x);
  }
};

template <class T, size_t In, size_t Out, class Rows, class Activation>
void check_forward(Rows rows, Activation activation) {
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

template <class T, size_t In, size_t... Outs>
void check_samples() {
  (check_forward<T, In, Outs>(Index<1>{}, tautnn::detail::ActivationValue<tautnn::ReLU>{}), ...);
}

template <class T, size_t In, size_t Out,
          class Activation = tautnn::detail::ActivationValue<tautnn::ReLU>>
void check_batches() {
  for (size_t rows = 1; rows <= 19; ++rows) {
    check_forward<T, In, Out>(rows, Activation{});
    check_backward<T, In, Out>(rows);
  }
}

}  // namespace

TEST_CASE("one sample, at widths around every register size") {
  check_samples<float, 1, 1, 5, 17>();
  check_samples<float, 7, 1, 2, 15, 31>();
  check_samples<float, 45, 1, 3, 4, 6, 13, 16, 20, 70>();
  check_samples<float, 131, 1, 8, 300>();
  check_samples<double, 37, 1, 3, 8, 10>();
  check_forward<float, 9, 37>(Index<1>{}, LongReLU{});
}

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
