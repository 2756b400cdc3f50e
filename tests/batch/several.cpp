#include "batch/several.hpp"

#include "tautnn/io/weights.hpp"
#include "testing/folder.hpp"

using namespace several;

namespace {
constexpr std::array<float, 6> readings{1, 2, 3, -4, 5, 7};
constexpr Answer wanted = expected(readings.data(), 3, 2);
}  // namespace

// export_several.cpp writes this header during the build, which clang-tidy does not wait for.
#ifndef __clang_analyzer__
#include "heads_weights.hpp"
static_assert(View<Heads>{heads_weights}(readings, {3}, {2}) == wanted);
#endif

TEST_CASE_TEMPLATE("batches of several inputs and outputs", Backend, Cpu, PureXtensor) {
  check_heads<Backend>();
  check_mixer<Backend>();
}

TEST_CASE("two xtensors are still the spans of a network with one input") {
  Model<Sequential<Linear<1, 1, NoBias>>> model;
  model.set("0.weight", {3});
  const Tensor<float, 1> x{1, 2};
  Tensor<float, 1> y{0, 0};
  model(x, y);
  CHECK(y == Tensor<float, 1>{3, 6});
}

TEST_CASE_FIXTURE(testing::OutputFolder, "its Parameter and Buffer survive a file") {
  save(make_heads(), file);
  Model<Heads> loaded{Seed{5}};
  CHECK(loaded(readings, {3}, {2}) != wanted);
  load(loaded, file);
  CHECK(loaded(readings, {3}, {2}) == wanted);
}
