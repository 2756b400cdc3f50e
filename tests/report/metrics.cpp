#include "tautnn/report/metrics.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "tautnn/math/random.hpp"
#include "testing/comma_locale.hpp"
#include "testing/errors.hpp"
#include "testing/text.hpp"

namespace metrics_tests {

using namespace tautnn;
using testing::check_error;
using testing::has;
using testing::printed;

namespace {

using Vector = Tensor<double, 1>;
using Indices = Tensor<int, 1>;

/// One data set of tools/make_metric_fixtures.py.
struct Case {
  std::string kind;
  std::string name;
  std::map<std::string, std::vector<std::string>> lines;

  Tensor<double> tensor(const std::string& key) const {
    const std::size_t rows = std::stoul(lines.at("rows")[0]);
    const std::vector<std::string>& words = lines.at(key);
    auto values = Tensor<double>::from_shape({rows, words.size() / rows});
    for (std::size_t i = 0; i < words.size(); ++i) values.data()[i] = std::stod(words[i]);
    return values;
  }

  Prediction prediction() const {
    ThresholdOptions options;
    if (lines.contains("threshold")) options.threshold = std::stod(lines.at("threshold")[0]);
    if (kind == "labels") return Labels{tensor("outputs")};
    if (kind == "logits") return Logits{tensor("outputs"), options};
    return Probabilities{tensor("outputs"), options};
  }

  void check(const std::string& metric, std::optional<double> found, std::size_t index = 0) const {
    const std::string& expected = lines.at(metric).at(index);
    INFO(name, ": ", metric, "[", index, "] should be ", expected);
    CHECK(found.has_value() == (expected != "nan"));
    if (found && expected != "nan") {
      CHECK(*found == doctest::Approx(std::stod(expected)).epsilon(1e-8));
    }
  }

  /// A function throws where scikit-learn has no number.
  template <class Metric>
  void check_call(const std::string& metric, const Metric& call) const {
    if (lines.at(metric)[0] == "nan") return check_error(call, {": "});
    check(metric, call());
  }

  /// The CSV holds every score of the fixture, for the model and for the baseline, and no other.
  void check_csv(const std::string& csv) const {
    std::istringstream rows(csv.substr(csv.find('\n') + 1));
    std::size_t checked = 0;
    for (std::string metric, part, model, baseline;
         std::getline(rows, metric, ',') && std::getline(rows, part, ',') &&
         std::getline(rows, model, ',') && std::getline(rows, baseline);) {
      std::size_t index = part.empty() ? 0 : 2 * std::stoul(part);
      for (const std::string& field : {model, baseline}) {
        check(part.empty() ? metric : "each_" + metric,
              field.empty() ? std::nullopt : std::optional(std::stod(field)), index++);
        ++checked;
      }
    }
    std::size_t scores = 0;
    for (const auto& [key, words] : lines) {
      if (!has("rows outputs target threshold confusion", key)) scores += words.size();
    }
    CHECK(checked == scores);
  }

  void check_functions(const std::string& prefix, Average average) const {
    const Prediction p = prediction();
    const Tensor<double> y = tensor("target");
    check("accuracy", accuracy(p, y));
    check("matthews", matthews(p, y));
    check(prefix + "precision", precision(p, y, average));
    check(prefix + "recall", recall(p, y, average));
    check(prefix + "f1", f1(p, y, average));
    check(prefix + "f_beta", f_beta(p, y, 2, average));
    check_call(prefix + "roc_auc", [&] { return roc_auc(p, y, average); });
    check_call(prefix + "average_precision", [&] { return average_precision(p, y, average); });
  }
};

std::vector<Case> read_cases(const std::string& task) {
  std::ifstream file(TAUTNN_SOURCE_DIR "/tests/report/fixtures/" + task + ".txt");
  std::vector<Case> cases;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string key;
    words >> key;
    if (key == "case") {
      Case& next = cases.emplace_back();
      words >> next.kind >> next.name;
    }
    for (std::string word; words >> word;) cases.back().lines[key].push_back(word);
  }
  REQUIRE(!cases.empty());
  return cases;
}

/// Predictions and targets with the given outcomes.
std::pair<Labels, Indices> rows_with(const BinaryCounts& counts) {
  const auto [tp, fp, fn, tn] = counts;
  auto predicted = Indices::from_shape({tp + fp + fn + tn});
  Indices actual = predicted;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    predicted(i) = i < tp + fp;
    actual(i) = i < tp || (i >= tp + fp && i < tp + fp + fn);
  }
  return {Labels{predicted}, actual};
}

BinaryReport report_on(const BinaryCounts& counts, const ReportOptions& options = {}) {
  const auto [prediction, target] = rows_with(counts);
  return binary_report(prediction, target, options);
}

}  // namespace

TEST_CASE("binary metrics equal scikit-learn's") {
  for (const Case& data : read_cases("binary")) {
    data.check_csv(to_csv(binary_report(data.prediction(), data.tensor("target"))));
    data.check_functions("", Average::Binary);
  }
}

TEST_CASE("multiclass metrics equal scikit-learn's") {
  for (const Case& data : read_cases("multiclass")) {
    data.check_csv(to_csv(multiclass_report(data.prediction(), data.tensor("target"))));
    data.check_functions("macro_", Average::Macro);
    data.check_functions("weighted_", Average::Weighted);
    const ConfusionMatrix matrix = confusion_matrix(data.prediction(), data.tensor("target"));
    const std::size_t k = matrix.classes();
    CHECK(k * k == data.lines.at("confusion").size());
    for (std::size_t i = 0; i < k * k; ++i) {
      data.check("confusion", static_cast<double>(matrix(i / k, i % k)), i);
    }
  }
}

TEST_CASE("multilabel metrics equal scikit-learn's") {
  for (const Case& data : read_cases("multilabel")) {
    const Tensor<double> target = data.tensor("target");
    data.check_csv(to_csv(multilabel_report(data.prediction(), target)));
    data.check("label_accuracy", label_accuracy(data.prediction(), target));
    data.check("exact_match_accuracy", exact_match_accuracy(data.prediction(), target));
  }
}

TEST_CASE("regression metrics equal scikit-learn's") {
  for (const Case& data : read_cases("regression")) {
    const Tensor<double> prediction = data.tensor("outputs");
    const Tensor<double> target = data.tensor("target");
    data.check_csv(to_csv(regression_report(prediction, target)));
    data.check("mse", mse(prediction, target));
    data.check("mae", mae(prediction, target));
    data.check_call("r2", [&] { return r2(prediction, target); });
  }
}

TEST_CASE("the published figures for TP 71, FP 8, FN 0, TN 26") {
  const BinaryReport report = report_on({71, 8, 0, 26});
  CHECK(std::abs(report.accuracy - 0.923810) < 5e-7);
  CHECK(std::abs(report.f1 - 0.946667) < 5e-7);
  CHECK(std::abs(report.matthews - 0.829016) < 5e-7);
  CHECK(std::abs(report.roc_auc.value_or(0) - 0.882353) < 5e-7);
  CHECK(std::abs(report.average_precision.value_or(0) - 0.898734) < 5e-7);
  CHECK(to_csv(report.confusion) == "true \\ predicted,0,1\n0,26,8\n1,0,71\n");
}

TEST_CASE("logits are cut at zero, and keep their order where a sigmoid would saturate") {
  const Indices target{0, 1, 1};
  CHECK(accuracy(Logits{Vector{-0.2, 0.2, 3}}, target) == 1);
  CHECK(roc_auc(Logits{Vector{800, 900, 1000}}, target) == 1);
  CHECK(roc_auc(Logits{Tensor<double>{{0, 800}, {0, 900}, {-1000, 0}}}, target) == 1);
  CHECK(accuracy(Probabilities{Tensor<float, 1>{0.3F, 0.31F, 1}, {.threshold = 0.3}}, target) == 1);
}

TEST_CASE("any expression serves, in any layout and element type") {
  const xt::xtensor<float, 2, xt::layout_type::column_major> scores{{2, 1, 0}, {0, 1, 2}};
  const Tensor<std::uint8_t> table{{9, 0}, {9, 2}};
  CHECK(accuracy(Logits{scores * 2}, xt::col(table, 1)) == 1);
  CHECK(accuracy(Labels{xt::col(scores, 0) > 1}, xt::xarray<long>{1, 1}) == 0.5);
  CHECK(mse(Tensor<float>{{1}, {3}}, Indices{1, 1}) == 2);
}

TEST_CASE("a constant target that binary cannot hold still has an R² of 0") {
  CHECK(r2(Vector{0.1, 0.1, 0.2}, Vector{0.1, 0.1, 0.1}) == 0);
}

TEST_CASE("wrong input is an error that names the place") {
  const Vector three{0.1, 0.9, 0.4};
  const Indices target{0, 1, 1};
  const Tensor<double> wide{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const Logits one{three};
  const Logits several{wide};
  const Vector with_nan{0, math::from_bits<double>(0x7FF8000000000000), 1};

  check_error([&] { Probabilities{three * 2}; }, {"row 1", "0 to 1", "1.8", "Logits{"});
  check_error([&] { Labels{three}; }, {"row 0", "class index", "0.1", "Probabilities{"});
  check_error([&] { Labels{Indices{-1, 1}}; }, {"row 0", "found -1"});
  check_error([&] { Logits{with_nan}; }, {"Logits", "row 1", "finite", "nan"});
  check_error([&] { Logits{Vector{}}; }, {"not be empty", "[0]"});
  check_error([&] { Logits{Tensor<double, 3>{{{1}}}}; }, {"[n] or [n, k]", "[1, 1, 1]"});
  check_error([&] { Logits{three, {.threshold = 0}}; }, {"threshold", "found 0"});
  check_error([&] { accuracy(Logits{wide, {.threshold = 0.4}}, target); }, {"3 classes"});
  check_error([&] { accuracy(one, Indices{0, 1}); }, {"accuracy", "[3]", "[2]"});
  check_error([&] { accuracy(one, Indices{0, 2, 1}); }, {"row 1 of the target", "0 or 1", "2"});
  check_error([&] { accuracy(several, Vector{0, 1, 1.5}); }, {"row 2", "0 to 2", "1.5"});
  check_error([&] { accuracy(several, wide); }, {"one-hot", "multilabel_report"});
  check_error([&] { f1(several, target); }, {"f1", "3 classes", "Average::Macro"});
  check_error([&] { f_beta(one, target, -1); }, {"beta", "-1"});
  check_error([&] { roc_auc(one, Indices{1, 1, 1}); }, {"roc_auc", "no row of class 0"});
  check_error([&] { binary_report(several, target); }, {"multiclass_report"});
  check_error([&] { binary_report(one, target, {.names = {"a"}}); }, {"2 classes", "found 1"});
  check_error([&] { multilabel_report(several, wide * 2); }, {"row 0, column 0", "0 or 1"});
  check_error([&] { mse(wide, three); }, {"mse", "[3, 3]", "[3]"});
  check_error([&] { r2(three, with_nan); }, {"r2", "row 1 of the target"});
  check_error([&] { confusion_matrix(Labels{target * 5000}, target); }, {"4096", "5001"});
  check_error([&] { confusion_matrix(one, target)(0, 2); }, {"(0, 2)", "2 classes"});
}

TEST_CASE("a report says whether the model beats the baseline") {
  const BinaryReport tie = report_on({2, 2, 8, 88}, {.names = {"healthy", "sick"}});
  CHECK(!tie.beats_baseline);
  CHECK(has(printed(tie), "the majority class, \"healthy\""));
  CHECK(has(printed(tie), "DOES NOT BEAT the baseline: accuracy 0.9000 against 0.9000"));

  const BinaryReport narrow = report_on({3, 2, 7, 88});
  CHECK(narrow.beats_baseline);
  CHECK(has(printed(narrow), "may be chance"));
  const BinaryReport clear = report_on({10, 1, 0, 89});
  CHECK(has(printed(clear), "The model beats the baseline: accuracy 0.9900 against 0.9000"));
  CHECK(!has(printed(clear), "chance"));

  const Indices classes{2, 2, 0};
  CHECK(has(printed(multiclass_report(Labels{Indices{2, 2, 2}}, classes)), "DOES NOT BEAT"));
  const Tensor<int> tags{{1, 0}, {1, 0}, {0, 1}};
  CHECK(has(printed(multilabel_report(Labels{1 - tags}, tags)), "DOES NOT BEAT"));
  CHECK(multilabel_report(Labels{tags}, tags).beats_baseline);
  CHECK(has(printed(regression_report(classes * 3, classes)), "DOES NOT BEAT"));
  CHECK(regression_report(classes, classes).beats_baseline);
}

TEST_CASE("a report points out probabilities that were passed as logits") {
  const Indices target{0, 1};
  CHECK(has(binary_report(Logits{Vector{0.1, 0.9}}, target).verdict, "Probabilities{"));
  CHECK(!has(binary_report(Logits{Vector{-0.1, 0.9}}, target).verdict, "Probabilities{"));
}

TEST_CASE("names add classes that labels alone would not show") {
  const Indices rows{0, 1};
  CHECK(printed(confusion_matrix(Labels{rows}, rows, {"né", "猫", "c"})) ==
        "true \\ predicted  né  猫  c\n"
        "né                 1   0  0\n"
        "猫                 0   1  0\n"
        "c                  0   0  0\n");
}

TEST_CASE("reports are the same under any locale") {
  const auto written = [] {
    const BinaryReport report = report_on({1500, 20, 30, 2500}, {.beta = 0.5});
    return printed(report) + to_csv(report);
  };
  const std::string classic = written();
  const testing::CommaLocale locale;
  CHECK(written() == classic);
}

TEST_CASE("the prediction rule counts the right answers of a batch") {
  using detail::PredictionRule;
  const std::vector<float> outputs{0.2F, 0.2F, -1, -3, 0.7F, 0.1F};
  const std::vector<float> soft{0.9F, 0, 0, 0.1F, 1, 1};
  const std::vector<int> classes{0, 2};
  CHECK(PredictionRule::for_logits().count_correct<float, float>(outputs, soft) == 5);
  CHECK(PredictionRule::for_logits().count_correct<float, int>(outputs, classes) == 1);
  CHECK(PredictionRule::for_probabilities().count_correct<float, float>(outputs, soft) == 4);
  const std::array<float, 3> broken{5, math::not_a_number<float>, 1};
  CHECK(PredictionRule{}.count_correct<float, int>(broken, std::array{1}) == 0);
}

TEST_CASE("the first of the largest outputs is the right answer, at every width") {
  const Random random{Seed{3}};
  for (std::size_t width = 2; width < 40; ++width) {
    // Few values, so that some tie, and all negative, so that an unused lane's zero would win.
    std::vector<float> outputs(width);
    for (std::size_t c = 0; c < width; ++c)
      outputs[c] = -1 - static_cast<float>(random.fork(width).below(c, 8));
    const auto first = std::max_element(outputs.begin(), outputs.end()) - outputs.begin();
    for (int answer = 0; answer < std::ssize(outputs); ++answer) {
      CHECK(detail::PredictionRule{}.count_correct<float, int>(outputs, std::array{answer}) ==
            (answer == first ? 1 : 0));
    }
  }
}

TEST_CASE("tables of predictions, in which names stay text") {
  const Tensor<> outputs{{0.25F, -1}, {-2, 0.5F}};
  const Logits logits{outputs};
  CHECK(to_csv(predicted_classes(logits, {"=a", "b,c"})) == "row,class\n1,'=a\n2,\"b,c\"\n");
  CHECK(to_csv(predicted_labels(logits)) == "row,label 0,label 1\n1,1,0\n2,0,1\n");
  CHECK(to_csv(predicted_values(outputs, {"x", "y"})) == "row,x,y\n1,0.25,-1\n2,-2,0.5\n");
  check_error([&] { predicted_classes(logits, {"a"}); }, {"row 1", "1 names"});
}

}  // namespace metrics_tests
