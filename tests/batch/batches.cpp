// The calls of a Model that take xtensor expressions.
#include "tautnn/batch/batches.hpp"

#include <doctest/doctest.h>

#include "tautnn/core.hpp"
#include "testing/errors.hpp"

namespace batches_tests {

using namespace tautnn;
using testing::check_error;

namespace {

/// Outputs x0 + 2 x1 and 3 x0 + 4 x1.
struct Fixture {
  Model<Sequential<Linear<2, 2, NoBias>>> model;
  Fixture() { model.set("0.weight", Tensor<int>{{1, 2}, {3, 4}}); }

  template <class E>
  bool predicts(const E& x) const {
    const Tensor<> y = model(x);
    bool right = y.shape()[0] == x.shape()[0] && y.shape()[1] == 2;
    for (std::size_t row = 0; right && row < y.shape()[0]; ++row) {
      const auto a = static_cast<float>(x(row, 0)), b = static_cast<float>(x(row, 1));
      right = y(row, 0) == a + 2 * b && y(row, 1) == 3 * a + 4 * b;
    }
    return right;
  }
};

/// Stands for an expression, and counts how often a walk starts from its first element.
struct CountedWalks {
  using value_type = int;
  static constexpr int values[] = {1, 2, 3, 4};
  int& starts;

  template <xt::layout_type>
  const int* cbegin() const {
    ++starts;
    return &values[0];
  }
};

}  // namespace

TEST_CASE_FIXTURE(Fixture,
                  "any expression or strided view is a batch, over several blocks of rows") {
  Tensor<> wide(std::array<std::size_t, 2>{601, 4});
  for (std::size_t i = 0; i < wide.size(); ++i) wide.data()[i] = static_cast<float>(i % 97);
  const Tensor<> x = xt::view(wide, xt::all(), xt::range(0, 2));
  CHECK(predicts(x));
  CHECK(predicts(x * 2 + 1));
  CHECK(predicts(xt::view(x, xt::range(3, 590), xt::all())));
  CHECK(predicts(xt::view(wide, xt::range(600, 0, -2), xt::range(1, 4, 2))));
  CHECK(predicts(xt::view(x, xt::keep(5, 1, 1), xt::all())));
  CHECK(predicts(xt::xtensor<float, 2, xt::layout_type::column_major>{x}));
  CHECK(predicts(xt::xarray<double>{x}));
  CHECK(predicts(xt::ones<int>({300, 2})));
  CHECK(model(xt::row(x, 1)) == Tensor<>{{4 + 2 * 5, 3 * 4 + 4 * 5}});
}

TEST_CASE("an expression is walked once, however many blocks it is read in") {
  int starts = 0;
  const CountedWalks source{starts};
  detail::ElementReader<float, CountedWalks> reader{source};
  std::array<float, 2> spare{};
  CHECK(reader.next(2, spare.data())[1] == 2);
  CHECK(reader.next(2, spare.data())[1] == 4);
  CHECK(starts == 1);
}

TEST_CASE_FIXTURE(Fixture, "a batch of another shape is an error that gives both") {
  check_error([&] { model(Tensor<>{{1, 2, 3}}); }, {"[rows, 2]", "[1, 3]"});
  check_error([&] { model(Tensor<>(std::array<std::size_t, 2>{0, 2})); },
              {"[rows, 2]", "[0, 2]", "at least one row"});
  check_error([&] { model(Array<>{1, 2, 3, 4}); }, {"[rows, 2]", "[4]"});
  check_error([&] { model(Array<>{{{1, 2}}}); }, {"[rows, 2]", "[1, 1, 2]"});
}

TEST_CASE_FIXTURE(Fixture, "tensors by key") {
  CHECK(model.get("0.weight") == Array<>{{1, 2}, {3, 4}});
  check_error([&] { model.get("0.bias"); }, {"\"0.bias\"", "it has 0.weight"});
  check_error([&] { model.set("0.weight", Tensor<>{{1, 2, 3}, {4, 5, 6}}); },
              {"0.weight", "[2, 2]", "[2, 3]"});
  check_error([&] { model.set("0.weight", {1, 2}); }, {"0.weight", "4 values"});
  check_error([&] { model.set("0.weight", Tensor<double>{{1, 2}, {3, 1e300}}); },
              {"0.weight", "element 3", "finite"});
  CHECK(model.get("0.weight") == Array<>{{1, 2}, {3, 4}});
}

}  // namespace batches_tests
