// Filling gaps inside the network. The values are those of scikit-learn's SimpleImputer.
#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "tautnn/tautnn.hpp"
#include "testing/errors.hpp"

namespace impute_tests {

using namespace tautnn;
using doctest::Approx;
using testing::check_error;

namespace {

constexpr float gap = math::not_a_number<float>;

Dataset with_gaps() {
  return {Tensor<>{{1, gap}, {gap, gap}, {9, gap}, {1, gap}, {5, gap}},
          Tensor<float, 1>{1, 2, 3, 4, 5}};
}

template <Imputation Strategy>
std::array<float, 2> filling(const Dataset& data = with_gaps()) {
  Model<Sequential<Impute<2, Strategy>>> model;
  fit_scalers(model, data);
  return model(std::array{gap, gap});
}

using Net = Sequential<Impute<2>, Standardize<2>, Linear<2, 1>>;

}  // namespace

TEST_CASE("Impute fills each column's gaps, with 0 if it has nothing else") {
  CHECK(filling<Imputation::mean>() == std::array<float, 2>{4, 0});
  CHECK(filling<Imputation::median>() == std::array<float, 2>{3, 0});
  CHECK(filling<Imputation::most_frequent>() == std::array<float, 2>{1, 0});
  Dataset data = with_gaps();
  data.x(2, 0) = math::infinity<float>;
  check_error([&] { filling<Imputation::mean>(data); }, {"row 2, column 0 is not finite"});

  static constexpr std::array<float, 2> fill{7, 8};
  static_assert(View<Sequential<Impute<2>>>{fill}(std::array{gap, 2.0F}) ==
                std::array<float, 2>{7, 2});
}

TEST_CASE("a scaler after Impute measures the filled data, and the network trains on gaps") {
  Dataset data = with_gaps();
  Model<Net> model{Seed{1}};
  fit_scalers(model, data);
  CHECK(model.get("1.mean")(0) == 4);
  CHECK(model.get("1.scale")(0) == Approx(std::sqrt(44.0 / 5)));
  Trainer trainer{model, SGD{.lr = 0.1}};
  fit(trainer, data, mse_loss, {.epochs = 100, .progress = nullptr});
  // The least-squares line goes through the means. A long batch takes the gaps in registers.
  CHECK(model(Tensor<>({100, 2}, gap))(70, 0) == Approx(3));

  data.y(3, 0) = gap;
  check_error([&] { fit(trainer, data, mse_loss, {.progress = nullptr}); },
              {"infinite target", "row 3 of the training"});
  Model<Sequential<Standardize<2>>> bare;
  check_error([&] { fit_scalers(bare, data); }, {"row 1, column 0", "Impute"});
}

TEST_CASE("indices of categories stay whole, and other categories are refused") {
  Dataset data = with_gaps();
  data.encoding.features = {{.kind = ColumnKind::index, .categories = {"p", "q"}}, {.position = 1}};
  Model<Net> model;
  fit_scalers(model, data);
  CHECK(model.get("0.fill")(0) == 1);
  CHECK((model.get("1.mean")(0) == 0 && model.get("1.scale")(0) == 1));

  Dataset other = data;
  other.encoding.features[0].categories[1] = "r";
  check_error([&] { fit_scalers(model, other); }, {"column 1 has other categories"});
  Trainer trainer{model, SGD{.lr = 0.1}};
  check_error([&] { fit(trainer, data, mse_loss, {.validation = &other}); },
              {"other categories", "read_csv(path, training_data)"});
}

}  // namespace impute_tests
