// Includes tautnn before xtensor and after min and max macros, and is built with XTENSOR_USE_XSIMD.
#include <doctest/doctest.h>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#include <tautnn/tautnn.hpp>

static_assert(min(1, 2) == 1 && max(1, 2) == 2, "the user's macros are still there");

using Sum = tautnn::Model<tautnn::Sequential<tautnn::Linear<33, 1, tautnn::NoBias>>>;

void replace_by_ones(tautnn::Dataset& data);
float sum_of_ones(const Sum& model);

TEST_CASE("a Dataset and a Model pass between files that disagree on XTENSOR_USE_XSIMD") {
  Sum model;
  model.set("0.weight", xt::ones<float>({1, 33}));
  CHECK(sum_of_ones(model) == 33);
  for (std::size_t rows = 1; rows < 9; ++rows) {
    tautnn::Dataset data{xt::zeros<float>({rows, rows}), xt::zeros<float>({rows})};
    replace_by_ones(data);
    xt::noalias(data.x) = data.x + data.x;
    CHECK(model(data.x)(rows - 1, 0) == 66);
  }
}
