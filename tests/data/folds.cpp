// Cross-validation and forecasting. The folds are scikit-learn's.
#include "tautnn/data/folds.hpp"

#include <doctest/doctest.h>

#include "data/values.hpp"
#include "tautnn/data/windows.hpp"
#include "testing/errors.hpp"

namespace folds_tests {

using namespace tautnn;
using testing::check_error;
using testing::Floats;
using testing::Names;
using testing::values;

namespace {

/// Each sample's input is its row.
Dataset eleven() {
  return {Tensor<float, 1>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10},
          Tensor<float, 1>{2, 0, 0, 2, 1, 0, 2, 1, 0, 1, 2}};
}

std::vector<Floats> tested(const Folds<Dataset>& folds) {
  std::vector<Floats> parts;
  for (const auto [train, test] : folds) {
    parts.push_back(values(test.x));
    Floats all = values(train.x);
    all.insert(all.end(), test.x.begin(), test.x.end());
    std::sort(all.begin(), all.end());
    CHECK(all == values(eleven().x));
  }
  return parts;
}

}  // namespace

TEST_CASE("k folds test each sample once") {
  CHECK(tested(k_fold(eleven(), {.n_splits = 3})) ==
        std::vector<Floats>{{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10}});
  CHECK(tested(stratified_k_fold(eleven(), {.n_splits = 3})) ==
        std::vector<Floats>{{0, 1, 3, 4}, {2, 5, 6, 7}, {8, 9, 10}});

  const auto shuffled = [](std::uint64_t seed) {
    return stratified_k_fold(eleven(), {.n_splits = 3, .shuffle = Seed{seed}});
  };
  CHECK(tested(shuffled(1)) == tested(shuffled(1)));
  CHECK(tested(shuffled(1)) != tested(shuffled(2)));
  std::vector<int> times(11);
  for (const auto [train, test] : shuffled(1)) {
    CHECK(class_counts(test)[1] == 1);
    for (const float row : test.x) ++times[static_cast<std::size_t>(row)];
  }
  CHECK(times == std::vector<int>(11, 1));
  check_error([] { k_fold(eleven(), {.n_splits = 1}); }, {"k_fold", "from 2 to the 11"});
  check_error([] { k_fold(eleven(), {.n_splits = 12}); }, {"found 12"});
  check_error([] { k_fold(eleven())[5]; }, {"below 5"});
}

TEST_CASE("windows see the past of features and targets, and forecast the targets") {
  Dataset series = eleven();
  series.feature_names = {"t"};
  series.target_names = {"v"};
  const auto windows = sliding_windows(series, {.steps = 2, .horizon = 2, .stride = 3});
  CHECK(windows.x.shape() == std::array<std::size_t, 3>{3, 2, 2});
  CHECK(values(windows.x) == Floats{0, 2, 1, 0, 3, 2, 4, 1, 6, 2, 7, 1});
  CHECK(values(windows.y) == Floats{0, 2, 0, 2, 0, 1});
  CHECK(windows.feature_names == Names{"t", "v"});
  CHECK(windows.target_names == Names{"v+1", "v+2"});

  const auto [past, future] =
      ordered_split(sliding_windows(Tensor<float, 1>{1, 2, 3, 4, 5}, {.steps = 2}));
  CHECK(values(past.x) == Floats{1, 2, 2, 3});
  CHECK(values(future.y) == Floats{5});
  CHECK(sliding_windows(series, {.steps = 11, .horizon = 0}).size() == 1);
  check_error([&] { sliding_windows(series, {.steps = 11}); }, {"11 steps", "too few"});
  check_error([&] { sliding_windows(series, {.stride = 0}); }, {"at least 1"});
  series.dropped_rows = 1;
  check_error([&] { sliding_windows(series, {}); }, {"dropped 1 steps"});
  const auto halves = ordered_split(series);  // Either may have had the gap.
  for (const Dataset* half : {&halves.train, &halves.test})
    check_error([&] { sliding_windows(*half, {.steps = 1}); }, {"dropped 1 steps"});
}

}  // namespace folds_tests
