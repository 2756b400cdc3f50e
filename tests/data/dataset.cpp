#include "tautnn/data/dataset.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "data/values.hpp"
#include "tautnn/data/classes.hpp"
#include "tautnn/data/loader.hpp"
#include "tautnn/data/split.hpp"
#include "testing/allocations.hpp"
#include "testing/errors.hpp"

namespace dataset_tests {

using namespace tautnn;
using testing::check_error;
using testing::Floats;
using testing::Names;
using testing::values;
using Sizes = std::vector<std::size_t>;

namespace {

/// Sample `i` has the features `i` and `-i`, and class 1 if `i` is a multiple of 5.
struct Counting {
  std::size_t count;
  std::size_t size() const { return count; }
  std::pair<std::array<double, 2>, bool> operator[](std::size_t i) const {
    return {{static_cast<double>(i), -static_cast<double>(i)}, i % 5 == 0};
  }
};

Dataset counting(std::size_t count) { return Dataset{Counting{count}}; }

/// Adds the numbers of the samples to `ids`, and checks that each still has its own values.
template <class Samples>
void append_ids(const Samples& samples, Sizes& ids) {
  for (std::size_t row = 0; row < samples.x.shape()[0]; ++row) {
    ids.push_back(static_cast<std::size_t>(samples.x(row, 0)));
    CHECK(samples.x(row, 1) == -samples.x(row, 0));
    CHECK((samples.y(row, 0) == 1) == (ids.back() % 5 == 0));
  }
}

template <class Batches>
Sizes order_of(Batches&& batches) {
  Sizes ids;
  for (const auto batch : batches) append_ids(batch, ids);
  return ids;
}

bool is_each_once(Sizes ids, std::size_t count) {
  std::sort(ids.begin(), ids.end());
  return ids == order_of(DataLoader{counting(count)});
}

Sizes batch_sizes(std::size_t rows, const LoaderOptions& options) {
  DataLoader loader{counting(rows), options};
  Sizes sizes;
  for (auto [x, y] : loader.epoch(0)) sizes.push_back(y.shape()[0]);
  CHECK(loader.size() == sizes.size());
  if (rows > 0) CHECK(loader.max_batch_size() == *std::max_element(sizes.begin(), sizes.end()));
  return sizes;
}

}  // namespace

TEST_CASE("a data set copies any expressions, row by row") {
  const xt::xtensor<int, 2, xt::layout_type::column_major> table{{1, 2}, {3, 4}, {5, 6}};
  const Dataset data{table * 2, xt::arange(3)};
  CHECK(values(data.x) == Floats{2, 4, 6, 8, 10, 12});
  CHECK(data.y.shape() == std::array<std::size_t, 2>{3, 1});
  CHECK(values(data.y) == Floats{0, 1, 2});
  check_error([&] { Dataset{table, xt::arange(2)}; }, {"[2, 1]", "[3, 2]"});
  const auto cube = xt::xarray<float>::from_shape({3, 2, 2});
  check_error([&] { Dataset{cube, table}; }, {"x to have 2 axes", "[3, 2, 2]"});
}

TEST_CASE("labels are encoded in sorted order") {
  const Dataset data{xt::arange(4), encode_labels(Names{"b", "Z", "a", "b"})};
  CHECK(data.class_names == Names{"Z", "a", "b"});
  CHECK(values(data.y) == Floats{2, 0, 1, 2});
  CHECK(encode_labels(std::array{10, -1, 2}).indices == Sizes{2, 0, 1});
}

TEST_CASE("labels may be made on demand") {
  // Like a transform view, it gives each string by value.
  struct Letters {
    char letter;
    std::string operator*() const { return {letter}; }
    void operator++() { --letter; }
    bool operator==(const Letters&) const = default;
    Letters begin() const { return *this; }
    static Letters end() { return {'a'}; }
  };
  const EncodedLabels encoded = encode_labels(Letters{'d'});
  CHECK(encoded.class_names == Names{"b", "c", "d"});
  CHECK(encoded.indices == Sizes{2, 1, 0});
}

TEST_CASE("a data set copies a user's type") {
  std::vector<std::pair<Floats, std::string>> samples{{{1, 2}, "dog"}, {{3, 4}, "cat"}};
  const Dataset data{samples};
  CHECK(values(data.x) == Floats{1, 2, 3, 4});
  CHECK(values(data.y) == Floats{1, 0});
  samples.emplace_back(Floats{5}, "cat");
  check_error([&] { Dataset{samples}; }, {"sample 2", "[2]", "[1]"});
}

TEST_CASE("samples can have more axes") {
  const std::vector<std::pair<Tensor<int>, int>> images{{{{1, 2}, {3, 4}}, 0},
                                                        {{{5, 6}, {7, 8}}, 1}};
  const BasicDataset<float, 3> data{images};
  for (auto [x, y] : DataLoader{data, {.shuffle = Seed{1}}}.epoch(0)) {
    CHECK(x.shape() == std::array<std::size_t, 3>{1, 2, 2});
    CHECK(x(0, 1, 0) == 3 + 4 * y(0, 0));
  }
}

TEST_CASE("classes are counted") {
  Dataset data = counting(11);
  CHECK(class_counts(data) == Sizes{8, 3});
  data.class_names = {"p", "q", "r"};
  CHECK(class_counts(data) == Sizes{8, 3, 0});
  for (const float bad : {1.5F, -1.0F, 3.0F}) {
    data.y(4, 0) = bad;
    check_error([&] { class_counts(data); }, {"row 4", "0 to 2"});
  }
  data.y = {{1, 0, 1}, {1, 0, 0}};
  CHECK(class_counts(data) == Sizes{2, 0, 1});
}

TEST_CASE("a split has scikit-learn's sizes, and each sample once") {
  CHECK(random_split(counting(150), {.test_size = 0.2}).test.size() == 30);
  CHECK(random_split(counting(10)).test.size() == 3);
  Dataset data = counting(351);
  data.feature_names = {"up", "down"};
  const auto ids_for = [&](std::uint64_t seed) {
    const auto [train, test] = random_split(data, {.test_size = 0.3, .seed = Seed{seed}});
    CHECK(test.size() == 106);
    CHECK(test.feature_names == data.feature_names);
    Sizes ids;
    append_ids(train, ids);
    append_ids(test, ids);
    return ids;
  };
  CHECK(is_each_once(ids_for(1), 351));
  CHECK(ids_for(1) == ids_for(1));
  CHECK(ids_for(1) != ids_for(2));
  check_error([&] { random_split(data, {.test_size = 20}); }, {"between 0 and 1", "20"});
  check_error([] { random_split(counting(1)); }, {"none of the 1 samples"});
  check_error([&] { subset(data, Sizes{351}); }, {"below 351"});
}

TEST_CASE("a stratified split keeps the share of each class") {
  // 21 of 103 are of class 1, so its share of 31 test samples is 6.3.
  Dataset data = counting(103);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const auto [train, test] = stratified_split(data, {.test_size = 0.3, .seed = Seed{seed}});
    CHECK(class_counts(test) == Sizes{25, 6});
    CHECK(class_counts(train) == Sizes{57, 15});
  }
  data.y(7, 0) = 0.5F;
  check_error([&] { stratified_split(data); }, {"row 7", "0.5", "random_split"});
}

TEST_CASE("unshuffled batches view the data set in order") {
  const Dataset data = counting(25);
  std::size_t first = 0;
  for (auto [x, y] : DataLoader{data, {.batch_size = 10}}) {
    CHECK((x.data() == &data.x(first, 0)));
    CHECK((y.data() == &data.y(first, 0)));
    first += x.shape()[0];
  }
  CHECK(first == 25);
}

TEST_CASE("the last batch is shorter, dropped or joined") {
  CHECK(batch_sizes(25, {.batch_size = 10}) == Sizes{10, 10, 5});
  CHECK(batch_sizes(20, {.batch_size = 10}) == Sizes{10, 10});
  CHECK(batch_sizes(25, {.batch_size = 10, .drop_last = true}) == Sizes{10, 10});
  CHECK(batch_sizes(21, {.batch_size = 10, .shuffle = Seed{}, .min_batch_size = 2}) ==
        Sizes{10, 11});
  CHECK(batch_sizes(22, {.batch_size = 10, .min_batch_size = 2}) == Sizes{10, 10, 2});
  CHECK(batch_sizes(1, {.batch_size = 10, .min_batch_size = 2}) == Sizes{1});
  CHECK(batch_sizes(3, {.batch_size = SIZE_MAX, .shuffle = Seed{}}) == Sizes{3});
  CHECK(batch_sizes(0, {}).empty());
  check_error([] { batch_sizes(5, {.batch_size = 0}); }, {"at least 1, found 0"});
  check_error([] { batch_sizes(5, {.batch_size = 9, .drop_last = true}); }, {"no batch"});
}

TEST_CASE("a shuffled order depends on the seed and the epoch alone") {
  const Dataset data = counting(50);
  DataLoader loader{data, {.batch_size = 8, .shuffle = Seed{1}}};
  const Sizes second = order_of(loader.epoch(1));
  CHECK(is_each_once(second, 50));
  CHECK(order_of(loader.epoch(0)) != second);
  CHECK(order_of(loader.epoch(1)) == second);
  CHECK(order_of(DataLoader{counting(50), {.batch_size = 3, .shuffle = Seed{1}}}.epoch(1)) ==
        second);
  CHECK(order_of(DataLoader{data, {.shuffle = Seed{2}}}.epoch(1)) != second);
  check_error([&] { order_of(loader); }, {"loader.epoch(e)"});
}

TEST_CASE("all shuffled orders are equally likely") {
  DataLoader loader{counting(3), {.batch_size = 3, .shuffle = Seed{0}}};
  std::map<Sizes, int> seen;
  for (std::size_t epoch = 0; epoch < 6000; ++epoch) seen[order_of(loader.epoch(epoch))] += 1;
  CHECK(seen.size() == 6);
  const double deviation = std::sqrt(6000 * 5 / 36.0);
  for (const auto& entry : seen) CHECK(std::abs(entry.second - 1000) < 4 * deviation);
}

TEST_CASE("iterating allocates nothing") {
  const Dataset data = counting(21);
  DataLoader shuffled{data, {.batch_size = 10, .shuffle = Seed{1}, .min_batch_size = 2}};
  float sum = 0;
  const std::size_t allocations = testing::allocations_in([&] {
    for (auto [x, y] : DataLoader{data, {.batch_size = 10}})
      sum = std::accumulate(y.begin(), y.end(), sum);
    for (std::size_t epoch = 0; epoch < 3; ++epoch) {
      for (auto [x, y] : shuffled.epoch(epoch)) sum = std::accumulate(y.begin(), y.end(), sum);
    }
  });
  CHECK(allocations == 0);
  CHECK(sum == 4 * 5);
}

TEST_CASE("a loader notices that its data set was resized") {
  Dataset data = counting(20);
  DataLoader loader{data};
  data = counting(10);
  check_error([&] { order_of(loader); }, {"resized", "[20, 2]", "[10, 2]"});
}

}  // namespace dataset_tests
