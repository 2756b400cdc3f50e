// One row times a matrix, in each arrangement, with inputs from memory and from registers.
#include <doctest/doctest.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "block.hpp"

namespace one_row_tests {

using namespace testing;
using std::size_t;
namespace kernels = tautnn::kernels;
namespace ops = tautnn::ops;

namespace {

template <class T, size_t In, size_t Out>
struct Product {
  Block<T, Index<1>, Index<In>> x{{}, {}, 1};
  Block<T, Index<In>, Index<Out>> w{{}, {}, 2};
  Block<T, Index<1>, Index<Out>> b{{}, {}, 3};

  template <class Activation = ShortReLU>
  void check(auto inputs, auto weights) {
    INFO(In << " x " << Out);
    auto y = block<T>(Index<1>{}, Index<Out>{}, 4);
    // Read-only, as a layer gets it, so that it cannot be the destination.
    const auto bias = ops::matrix(static_cast<const T*>(b.matrix().data), Index<1>{}, Index<Out>{});
    pass.assign(y.matrix(), map(Activation{}, matmul(inputs, weights) + bias));
    CHECK(y.holds([&](size_t, size_t c) {
      return std::max<T>(0, b(0, c) + sum(In, [&](size_t k) { return x(0, k) * w(k, c); }));
    }));
  }

  auto just_computed() { return ops::JustComputed<decltype(x.matrix())>{x.matrix()}; }

  /// The weights with blocks of `Rows` rows, in the widest registers.
  template <size_t Rows>
  auto packed() {
    constexpr size_t lanes = kernels::native_lanes<T>;
    constexpr kernels::Blocks cut{In, Out, lanes, std::min(Rows, lanes)};
    blocks_.assign(cut.size(), 0);
    kernels::pack_blocks<cut>(w.matrix().data, blocks_.data());
    return ops::Packed<decltype(w.matrix()), lanes, cut.rows>{w.matrix(), blocks_.data()};
  }

 private:
  std::vector<T> blocks_;
};

template <class T, size_t In, size_t Out>
void check_stored() {
  Product<T, In, Out> p;
  p.check(p.x.matrix(), p.w.matrix());
  p.check(p.just_computed(), p.w.matrix());
}

template <class T, size_t In, size_t... Outs>
void check_all_stored() {
  (check_stored<T, In, Outs>(), ...);
}

template <class T, size_t In, size_t Out, size_t Rows>
void check_packed() {
  INFO("blocks of " << Rows << " rows");
  Product<T, In, Out> p;
  p.check(p.x.matrix(), p.template packed<Rows>());
  p.check(p.just_computed(), p.template packed<Rows>());
}

}  // namespace

TEST_CASE("stored weights, at widths around every register size") {
  check_all_stored<float, 1, 1, 5, 17>();
  check_all_stored<float, 7, 1, 2, 31>();
  check_all_stored<float, 45, 1, 3, 4, 6, 16, 20, 70>();
  check_all_stored<float, 131, 1, 8, 300>();
  check_all_stored<double, 37, 1, 3, 10>();
  Product<float, 9, 37> p;
  p.check<LongReLU>(p.x.matrix(), p.w.matrix());
  // Several panels, whose long formula comes after them all.
  Product<float, 3, 401> wide;
  wide.check<LongReLU>(wide.x.matrix(), wide.w.matrix());
}

TEST_CASE("a long formula may read the wide row that it replaces") {
  Product<float, 3, 401> p;
  auto y = p.b;
  pass.assign(y.matrix(), map(LongReLU{}, matmul(p.x.matrix(), p.w.matrix()) + y.matrix()));
  CHECK(y.holds([&](size_t, size_t c) {
    return std::max<float>(0, p.b(0, c) + sum(3, [&](size_t k) { return p.x(0, k) * p.w(k, c); }));
  }));
}

TEST_CASE("large weights, in runs of whole rows") {
  Product<float, 65, 1043> p;
  p.check(p.x.matrix(), p.w.matrix());
}

TEST_CASE("packed weights, with blocks cut short in either direction") {
  check_packed<float, 3, 290, 1>();
  check_packed<float, 27, 21, 2>();
  check_packed<float, 12, 8, 2>();
  check_packed<float, 75, 10, 4>();
  check_packed<float, 22, 17, 4>();
  check_packed<float, 13, 3, 8>();
  check_packed<float, 39, 5, 16>();
  check_packed<double, 11, 7, 2>();
  check_packed<double, 19, 1, 8>();
}

TEST_CASE("an infinite input does not meet the zeros that pad a block") {
  Product<float, 5, 3> p;
  std::fill_n(p.w.matrix().data, 15, 1.0F);
  p.x.matrix().data[4] = std::numeric_limits<float>::infinity();
  p.check(p.x.matrix(), p.packed<2>());
  p.check(p.just_computed(), p.packed<4>());
}

}  // namespace one_row_tests
