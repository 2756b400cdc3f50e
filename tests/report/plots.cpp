#include "tautnn/report/plots.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "testing/comma_locale.hpp"
#include "testing/errors.hpp"
#include "testing/text.hpp"

namespace plots_tests {

using namespace tautnn;
using testing::check_error;
using testing::has;
using testing::occurrences;

namespace {

struct Data {
  Tensor<> x;
  Tensor<> y;
  std::vector<std::string> feature_names;
  std::vector<std::string> class_names;
};

/// Random features in (-1, 1), with the classes in turn.
Data cloud(std::size_t rows, std::size_t columns, std::size_t classes) {
  Data data{Tensor<>::from_shape({rows, columns}), Tensor<>::from_shape({rows, 1}), {}, {}};
  const Random random{Seed{1}};
  for (std::size_t i = 0; i < data.x.size(); ++i) {
    data.x.data()[i] = static_cast<float>(random.uniform(2 * i) + random.uniform(2 * i + 1) - 1);
  }
  for (std::size_t r = 0; r < rows; ++r) data.y(r, 0) = static_cast<float>(r % classes);
  return data;
}

auto first_feature(const Tensor<>& x) { return xt::col(x, 0); }

/// One plot of each kind, with `label` wherever a user's text can go.
std::vector<std::string> every_plot(Data data, const std::string& label) {
  data.feature_names = {label, label};
  data.class_names = {label, label};
  const PlotOptions options{label, data.feature_names, data.class_names};
  History history;
  for (const float value : data.x) history.add_epoch({{label, value}});
  history.best_epoch = history.epochs() - 1;
  const Logits logits{data.x};
  return {plot_history(history, {label}, options).svg,
          plot_scatter(data, options).svg,
          plot_predictions(data.x, data.x, options).svg,
          plot_decision_boundary<Logits>(first_feature, data, options).svg,
          plot_pairs(data, options).svg,
          plot_confusion(confusion_matrix(logits, data.y, data.class_names), options).svg,
          plot_roc(logits, data.y, options).svg};
}

}  // namespace

TEST_CASE("labels in SVG stay text") {
  for (const std::string& svg : every_plot(cloud(10, 2, 2), "<b>&\x01\xFF\n'")) {
    CHECK(occurrences(svg, ">&lt;b&gt;&amp;\xEF\xBF\xBD\xEF\xBF\xBD '") >= 3);
    CHECK(!has(svg, "<b>"));
    CHECK(svg.find_first_of("\x01\xFF") == std::string::npos);
  }
}

TEST_CASE("a long label loses its middle, and keeps whole characters") {
  std::string label = "start";
  for (int i = 0; i < 5000; ++i) label += "é";
  for (const std::string& svg : every_plot(cloud(10, 2, 2), label + "end")) {
    CHECK(has(svg, ">starté"));
    CHECK(has(svg, "é…é"));
    CHECK(has(svg, "éend<"));
    CHECK(svg.size() < 20'000);
  }
}

TEST_CASE("plots are the same under any locale") {
  const std::vector<std::string> classic = every_plot(cloud(100, 2, 2), "x");
  const testing::CommaLocale locale;
  const bool same = every_plot(cloud(100, 2, 2), "x") == classic;
  CHECK(same);
}

TEST_CASE("one row, and constant or extreme values, give finite pictures") {
  for (const float value : {0.0F, -7.0F, 1e-44F, 3e38F}) {
    Data data = cloud(1, 2, 2);
    data.x.fill(value);
    for (const std::string& svg : every_plot(data, "x")) {
      CHECK(!has(svg, "nan"));
      CHECK(!has(svg, "inf"));
    }
  }
}

TEST_CASE("ticks lie on the axis, differ, and say their values") {
  using namespace detail::drawing;
  const Random random{Seed{2}};
  for (std::uint64_t i = 0; i < 3000; ++i) {
    const Random draws = random.fork(i);
    const double start = draws.symmetric(0, 1) * std::pow(10.0, draws.symmetric(1, 20));
    const double width = std::abs(start) * std::pow(10.0, draws.symmetric(2, 8) - 6);
    const Axis axis = axis_around("x", std::vector{start, start + width});
    const double span = axis.high - axis.low;
    const Ticks ticks = choose_ticks(axis, i % 3 == 0 ? 130 : 480, i % 2 == 0);
    INFO(start, " + ", width);
    CHECK((ticks.values.size() >= 2 && ticks.values.size() <= 11));
    CHECK(std::set(ticks.labels.begin(), ticks.labels.end()).size() == ticks.labels.size());
    for (std::size_t t = 0; t < ticks.values.size(); ++t) {
      CHECK(std::abs(axis.share(ticks.values[t]) - 0.5) < 0.501);
      CHECK(std::abs(std::stod(ticks.labels[t]) - ticks.values[t]) < span / 1000);
    }
  }
  CHECK(choose_ticks({"", -0.02, 1.02}, 400, true).labels ==
        std::vector<std::string>{"0.0", "0.2", "0.4", "0.6", "0.8", "1.0"});
}

TEST_CASE("points land where their values say") {
  // The margins are a twentieth of the range, so the ends lie 1/22 inside the 480 by 400 panel.
  const Plot plot = plot_scatter(Tensor<>{{0, 0}, {10, 1}}, Tensor<int, 1>{0, 1});
  CHECK(has(plot.svg, "#0072b2'>\n<path d='M21.8 381.8m"));
  CHECK(has(plot.svg, "#e69f00'>\n<path d='M458.2 18.2m"));
}

TEST_CASE("the boundary is where the outputs cross their threshold") {
  const Tensor<> x{{-1, -1}, {1, 1}};
  const Tensor<int, 1> y{0, 1};
  const std::string sides = plot_decision_boundary<Logits>(first_feature, x, y).svg;
  CHECK(occurrences(sides, "h240v2h-240z") == 400);
  CHECK(has(sides, "M0 398h240v2h-240z' fill='#0072b2'"));
  const auto upper = [](const Tensor<>& grid) { return xt::col(grid, 1) > 0; };
  CHECK(has(plot_decision_boundary<Labels>(upper, x, y).svg, "M0 198h480v2h-480z' fill='#e69f00'"));
  check_error([&] { plot_decision_boundary<Probabilities>(first_feature, x, y); }, {"Logits{"});
}

TEST_CASE("a ROC curve crosses tied scores on a slant") {
  const Tensor<float, 1> scores{3, 2, 2, 1};
  const std::string svg = plot_roc(Logits{scores}, Tensor<int, 1>{1, 1, 0, 0}).svg;
  CHECK(has(svg, "'M7.7 392.3 7.7 200 200 7.7 392.3 7.7'"));
  CHECK(has(svg, "(AUC 0.875)"));
  CHECK(has(plot_roc(Logits{scores}, Tensor<int, 1>{1, 1, 1, 1}).svg, "(AUC undefined)"));
}

TEST_CASE("a confusion plot has the true classes down its side") {
  const auto matrix = confusion_matrix(Labels{Tensor<int, 1>{1, 1, 1}}, Tensor<int, 1>{0, 0, 1});
  const std::string svg = plot_confusion(matrix).svg;
  const std::size_t top_right = svg.find("translate(270 90)");
  REQUIRE(top_right != std::string::npos);
  CHECK(svg.substr(svg.find('>', top_right), 3) == ">2<");
}

TEST_CASE("curves take validation series, and own up to values they cannot draw") {
  History history;
  history.add_epoch({{"loss", 1}, {"val_loss", math::from_bits<double>(0x7FF0000000000000)}});
  history.add_epoch({{"loss", 0.5}, {"val_loss", 0.7}});
  history.best_epoch = 1;
  const std::string svg = plot_loss(history).svg;
  CHECK(has(svg, ">val_loss (1 not finite)<"));
  CHECK(has(svg, ">best epoch: 2<"));
  check_error([&] { plot_accuracy(history); }, {"\"accuracy\"", "loss, val_loss"});
}

TEST_CASE("large data gives small files that keep the outliers") {
  Data data = cloud(100'000, 2, 2);
  data.x(77'777, 0) = 50;
  const std::vector<std::string> plots = every_plot(data, "x");
  for (const std::string& svg : plots) CHECK(svg.size() < 500'000);
  CHECK(has(plots[0], " 15.5 "));
  CHECK(has(plots[1], "<path d='M458.2 "));
  CHECK(has(plots[1], "a sample of the 100000 rows"));

  const Data wide = cloud(5000, 10, 100);
  CHECK(plot_pairs(wide.x, wide.y).svg.size() < 3'000'000);
}

TEST_CASE("a data set is marked by class only if its targets are classes") {
  Data data = cloud(9, 3, 3);
  CHECK(has(plot_pairs(data).svg, ">class 2<"));
  data.y(0, 0) = 0.5F;
  CHECK(!has(plot_pairs(data).svg, "class"));
  CHECK(has(plot_scatter(data, {.columns = {2, 0}}).svg, ">x2<"));
}

TEST_CASE("data that a plot cannot show is an error") {
  const Data data = cloud(200, 11, 200);
  const Data small = cloud(3, 2, 3);
  check_error([&] { plot_scatter(data); }, {"plot_scatter", "2 columns", "11", ".columns"});
  check_error([&] { plot_pairs(data); }, {"at most 10", "11"});
  check_error([&] { plot_scatter(data, {.columns = {0, 11}}); }, {"no column 11", "[200, 11]"});
  check_error([&] { plot_pairs(data.x, data.y, {.columns = {0}}); }, {"row 100", "0 to 99"});
  check_error([&] { plot_scatter(small.x, data.y); }, {"[3, 2]", "[200, 1]"});
  check_error([&] { plot_scatter(small, {.class_names = {"a", "b"}}); }, {"row 2", "0 or 1"});
  check_error([&] { plot_scatter(small, {.feature_names = {"a"}}); }, {"2 features", "found 1"});
  check_error([&] { plot_decision_boundary<Logits>(first_feature, data); }, {"[n, 2]"});
  check_error([&] { plot_roc(Labels{data.y}, data.y); }, {"at most 100", "200"});
  check_error([&] { plot_decision_boundary<Labels>([&](auto&) { return small.y; }, small); },
              {"a row of outputs", "[3, 1]"});
}

}  // namespace plots_tests
