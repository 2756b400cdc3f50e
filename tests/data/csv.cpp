#include "tautnn/data/csv.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <filesystem>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include "data/parse.hpp"
#include "data/random_file.hpp"
#include "tautnn/math/random.hpp"
#include "testing/comma_locale.hpp"
#include "testing/folder.hpp"

template tautnn::Dataset tautnn::parse_csv(std::string_view, std::string_view, const CsvOptions&);

namespace csv_tests {

using namespace tautnn;
using namespace testing;

namespace {

struct CsvFolder : testing::OutputFolder {
  Dataset read(std::string_view text, const CsvOptions& options) const {
    std::ofstream{file, std::ios::binary} << text;
    return read_csv(file, options);
  }
};

}  // namespace

TEST_CASE("the bundled files have their documented contents") {
  const std::filesystem::path folder = TAUTNN_SOURCE_DIR "/examples/data";
  const Dataset pima = read_csv(folder / "pima.csv", {.feature_count = 8});
  CHECK(pima.size() == 768);
  CHECK(pima.x(0, 6) == 0.627F);
  CHECK(pima.feature_names.empty());
  CHECK(read_csv<double>(folder / "pima.csv").x(0, 6) == 0.627);
  const Dataset iris = read_csv(folder / "iris.csv", {.drop = {"Id"}, .feature_count = 4});
  CHECK(iris.size() == 150);
  CHECK(iris.class_names == Names{"Iris-setosa", "Iris-versicolor", "Iris-virginica"});
  CHECK(read_csv(folder / "ionosphere.csv").size() == 351);
  CHECK(read_csv(folder / "multilabel.csv", {.targets = {-3, -2, -1}}).target_names ==
        Names{"y1", "y2", "y3"});
  check_error([&] { read_csv(folder / "absent.csv"); }, {"absent.csv", "cannot open"});
  check_error([&] { read_csv(folder); }, {"found a folder"});
}

TEST_CASE("a column that its type cannot tell apart is refused") {
  // From 2^30 on, floats are 128 apart, and 1700000000 is one of them.
  constexpr std::string_view times = "t,y\n1700000000,0\n1700000020,1\n1700000050,0\n";
  check_refused(times, {"t.csv, line 4, column 1 (\"t\")", "\"1700000050\" by 50", "span only 50",
                        "subtract an offset", "read_csv<double>", ".drop"});
  check_refused(times, {"line 4, column 1", "apart"}, {.targets = {"t"}});
  CHECK(parse_csv<double>(times, "t.csv").x(2, 0) == 1700000050);
  CHECK(parse(times, {.targets = {"t"}, .encode_targets = true}).class_names.size() == 3);
  CHECK(parse(times, {.targets = {}, .drop = {"t"}}).size() == 3);

  // An error of 64 is a thousandth of 64,000.
  check_refused("t,y\n1700000000,0\n1700000064,0\n1700063872,0\n", {"line 3", "apart"});
  CHECK(parse("t,y\n1700000000,0\n1700000064,0\n1700064128,0\n").size() == 3);
  for (const std::string column :
       {"-16777216,0\n-16777217", "1.00000001,0\n1.00000002", "47.60621,0\n47.60622"}) {
    check_refused("t,y\n" + column + ",0\n", {"column 1", "apart"});
  }
  for (const std::string column :
       {"1700000050,0\n1700000050", "1700000000,0\n1700000128", "1700000001,0\n1800000001",
        "1e30,0\n3e30", "0.3,0\n0.30000000000000004", "1e-50,0\n1", "0,0\n3.27e-44",
        "16777215,0\n16777216", "1700000000000000001,0\n1700000000000000001"}) {
    CHECK(parse("t,y\n" + column + ",0\n").size() == 2);
  }

  // The few rows of a file to score say nothing of the range that the model knows.
  CHECK(parse(times, {.targets = {}, .feature_names = {"t"}}).size() == 3);
  CHECK(parse(times, {.targets = {"y"}, .feature_names = {"t"}, .optional_targets = true}).size() ==
        3);
  check_refused(times, {"apart"}, {.targets = {"y"}, .feature_names = {"t"}});

  // Neither a filled value nor a dropped row widens the range.
  check_refused(std::string{times} + ",0\n", {"apart"}, {.missing = Missing::fill, .log = nullptr});
  check_refused(std::string{times} + "5,\n", {"apart"}, {.missing = Missing::drop, .log = nullptr});
  check_error(
      [] { parse_csv<double>("t,y\n1700000000000000001,0\n1700000000000000003,0\n", "t.csv"); },
      {"line 3, column 1", "a double cannot", "by 3", "span only 2"});
}

TEST_CASE("faults are reported with the file, line, column and cause") {
  const auto check_row = [](std::string_view row, std::initializer_list<std::string_view> parts) {
    check_refused(above_flowers("a,b,y\n\n").append(row), parts);
  };
  check_row("1,2", {"t.csv, line 6, column 3", "expected 3 columns as on line 1, found 2"});
  check_row("1,2,rose,4", {"line 6, column 4", "found 4"});
  check_row("1,2x,rose", {"line 6, column 2 (\"b\")", "expected a number, found \"2x\""});
  for (const std::string bad :
       {"0x10", "0x1p3", "++1", "1.2.3", "1 2", "--1", "+-1", "1e", "-", ".", "\"7"}) {
    check_row(bad + ",2,rose", {"line 6, column 1", "expected a number"});
  }
  for (const std::string bad : {"inf", "-Infinity", "1e999", "1e-999", "1e39", "-nan"}) {
    check_row(bad + ",2,rose", {"line 6, column 1", "finite", bad});
  }
  check_row("1,,rose", {"line 6, column 2", "missing value"});
  check_row("1,nan,rose", {"line 6, column 2", "missing value (\"nan\")"});
  check_row("1,2,", {"line 6, column 3", "missing value"});
  check_row("1,2,Rose", {"line 6, column 3", "only in case", "\"rose\" on line 3"});
  check_row("1,2,\"rose\n3,4,iris\n", {"line 6, column 3", "stray quote"});
  check_row("1,2,\"rose\n3,4,iris\"\n", {"line 6, column 3", "stray quote"});
  check_row("a,b,y", {"line 6", "header is repeated"});
  check_refused("1,ÉTÉ\n2,été\n", {"only in case"});
  check_refused("n,a,y\n\"two\r\nlines\",1,2\nx,z,2\n", {"line 4, column 2"}, {.drop = {0}});
  check_refused(flower_rows, {"t.csv", "expected 8 features", "found 2"}, {.feature_count = 8});
  check_refused(",a,y\n0.5,1,2\n", {"line 2, column 1", "index or a feature"});
  check_refused(",a,y\n0,1,2\n1,3,4\nTotal,4,6\n", {"line 4, column 1", "totals"});
  check_refused("", {"t.csv", "no rows"});
  check_refused(" \n,,\n", {"no rows"});
  check_refused("a,b,y\n", {"no rows"});
  check_refused("1\n2\n", {"no column is left for the features"});
  check_refused({"\xFF\xFE"
                 "a\0,\0b\0",
                 8},
                {"line 1", "UTF-16"});
}

TEST_CASE("decimal marks and thousands are never guessed") {
  CHECK(values(parse("1,234;0\n0,5;1").x) == Floats{1.234F, 0.5F});
  CHECK(values(parse("1.234,0\n2.345,1").x) == Floats{1.234F, 2.345F});
  CHECK(values(parse("1.234,5;0\n1 000 000;1\n2,5;1").x) == Floats{1234.5F, 1e6F, 2.5F});
  CHECK(values(parse("\"1,234.5\",0\n1'000,1").x) == Floats{1234.5F, 1000});
  check_refused("\"1,234\",0\n5,1", {"line 1, column 1", "decimals or thousands", ".decimal"});
  check_refused("1,5 cats\n2,5 dogs", {"commas or spaces", ".separator"});
  CHECK(values(parse("1,5  cats\n2,5  dogs").x) == Floats{1.5F, 2.5F});
  check_refused("1.234;0\n5;1", {"decimals or thousands"});
  CHECK(values(parse("1.234;0\n5;1", {.decimal = ','}).x) == Floats{1234, 5});
  CHECK(values(parse("1.234;0\n5;1", {.decimal = '.'}).x) == Floats{1.234F, 5});
  check_refused("0.5;0\n1,234;1", {"line 2, column 1", "another decimal mark", "on line 1"});
  check_refused("0,5;0\n1.234;1", {"line 2, column 1", "another decimal mark"});
  check_refused("0,5;0\n1.5;1", {"line 2", "expected a number"}, {.decimal = ','});
  CHECK(values(parse("x\n1,5\n2,5\n", {.targets = {}, .separator = ';'}).x) == Floats{1.5F, 2.5F});
  check_refused("x\n1,5\n2,5\n", {"line 2", "expected 1 column"}, {.targets = {}});
}

TEST_CASE("numbers of every length are rounded correctly") {
  const Random random{Seed{1}};
  for (const char mark : {'.', ','}) {
    std::string text = "x;y\n";
    std::vector<double> expected;
    for (std::uint64_t row = 0; row < 4000; ++row) {
      std::string digits = std::to_string(random.bits(3 * row) >> random.below(3 * row + 1, 64));
      const std::size_t point = random.below(3 * row + 2, digits.size());
      const double size = std::stod(digits.insert(point, 1, '.'));
      expected.push_back(row % 3 == 0 ? -size : size);
      digits[point] = mark;
      text += (row % 3 == 0 ? "-" : "") + digits + ";0\n";
    }
    // Whole numbers, and one that a long double rounds to the middle between two doubles.
    for (std::string digits : {"7", "12345678", "123456789", "1234567890123456", "9007199254740993",
                               "12345678901234567890123456", "2.82541243472266701", "1.5e3"}) {
      expected.push_back(std::stod(digits));
      std::replace(digits.begin(), digits.end(), '.', mark);
      text += digits + ";0\n";
    }
    text += std::string(64, '\n');
    const auto data = parse_csv<double>(text, "t.csv");
    CHECK(std::equal(data.x.begin(), data.x.end(), expected.begin(), expected.end()));
  }
}

TEST_CASE("the global locale changes nothing") {
  const testing::CommaLocale locale;
  check_flowers(flower_rows, {});
  check_refused("a,y\n1,2" + std::string(1234, '\n') + "1,", {"line 1236,"});
}

TEST_CASE("the C locale changes nothing") {
  if (std::setlocale(LC_NUMERIC, "de_DE.UTF-8") == nullptr) {
    MESSAGE("skipped: the locale de_DE.UTF-8 is not installed");
    return;
  }
  check_flowers("1.5e0,-2,rose\n3,0.425e1,iris\n5,6,rose\n", {});
  std::setlocale(LC_NUMERIC, "C");
}

TEST_CASE("the ends of a double's range are read") {
  using Limits = std::numeric_limits<double>;
  const auto data = parse_csv<double>("a,b\n5e-324,1.7976931348623157e308\n", "t.csv");
  CHECK(data.x(0, 0) == Limits::denorm_min());
  CHECK(data.y(0, 0) == Limits::max());
}

TEST_CASE("targets and dropped columns are chosen by name or index") {
  constexpr std::string_view text = "id,p,a,q,b\nx,1,2,3,4\ny,5,6,7,8\n";
  const Dataset data = parse(text, {.targets = {"q", 1}, .drop = {0}});
  CHECK(values(data.x) == Floats{2, 4, 6, 8});
  CHECK(values(data.y) == Floats{3, 1, 7, 5});
  CHECK(data.target_names == Names{"q", "p"});
  CHECK(parse(text, {.targets = {}, .drop = {"id"}}).y.shape() == std::array<std::size_t, 2>{2, 0});
  check_refused(text, {R"("Q")", R"("id", "p")"}, {.targets = {"Q"}});
  check_refused(text, {"index 5", "5 columns"}, {.drop = {5}});
  check_refused(text, {"column 5 (\"b\") cannot be a target"}, {.drop = {"b"}});
  check_refused("a,a,y\n1,2,3", {"found 2"}, {.drop = {"a"}});
  check_refused("1,2,3", {"no header"}, {.targets = {"y"}});
}

TEST_CASE("a column that may be absent is dropped where it is present") {
  const CsvOptions options{.drop_if_present = {"id", "note"}};
  check_flowers("a,ID,b,y\n1.5,p,-2,rose\n3,q,4.25,iris\n5,r,6,rose\n", {"a", "b"}, options);
  check_flowers(above_flowers("a,b,y\n"), {"a", "b"}, options);
  check_flowers(flower_rows, {}, options);
  check_refused("a,id\n1,2", {"column 2 (\"id\") cannot be a target"}, options);
}

TEST_CASE("targets are numbers or labels, never a mixture") {
  CHECK(parse("1,b\n1,Z\n1,a10\n1,a9\n1,é").class_names == Names{"Z", "a10", "a9", "b", "é"});
  check_refused("1,0.5\n2,0.7\n3,o.9", {"line 3, column 2", "mix numbers and text"});
  check_refused("x,y\n1,cat\n2,7", {"line 3", "\"cat\" on line 2"});
  for (const std::string amount : {"12%", "$5", "5 €", "1.5 kg", "(3)"}) {
    check_refused("x,y\n1," + amount, {"line 2, column 2", "plain number", ".encode_targets"});
  }
  CHECK(parse("x,y\n1,18-25\n2,65+\n3,1st").class_names == Names{"18-25", "1st", "65+"});

  const Dataset numbered = parse("5,10\n5,-1\n5,2\n5,2.0", {.encode_targets = true});
  CHECK(numbered.class_names == Names{"-1", "2", "10"});
  CHECK(values(numbered.y) == Floats{2, 0, 1, 1});

  CHECK(values(parse("x,p,q\n1,yes,no\n2,no,no", {.targets = {1, 2}}).y) == Floats{1, 0, 0, 0});
  check_refused("x,p,q\n1,red,big\n2,blue,big", {"different labels"}, {.targets = {1, 2}});
}

TEST_CASE("missing values are dropped or filled on request, and reported") {
  constexpr std::string_view text = "a,b,y\n1,2,p\nNA,4,q\n5,?,r\n7,8,r\n";
  std::ostringstream log;
  const Dataset dropped = parse(text, {.missing = Missing::drop, .log = &log});
  CHECK(values(dropped.x) == Floats{1, 2, 7, 8});
  CHECK(dropped.class_names == Names{"p", "r"});
  CHECK(dropped.dropped_rows == 2);
  const Dataset filled = parse(text, {.missing = Missing::fill, .fill_value = -1, .log = &log});
  CHECK(values(filled.x) == Floats{1, 2, -1, 4, 5, -1, 7, 8});
  CHECK(filled.filled_values == 2);
  CHECK(log.str() ==
        "t.csv: dropped 2 of 4 rows for missing values, first on line 3\n"
        "t.csv: filled in -1 for 2 missing values, first on line 3\n");
  check_refused("a,y\n1,2\n3,", {"line 3, column 2", "missing"}, {.missing = Missing::fill});
  check_refused("a,y\n1,\n,2", {"no rows are left"}, {.missing = Missing::drop});
  check_refused("a,b,y\n1,2,3\n,x,3", {"line 3", "\"x\""}, {.missing = Missing::drop});
  check_refused("a,y\n1,2\n3,-999", {"line 3", "missing value"}, {.missing_markers = {"-999"}});
  check_refused("a,y\n1,2\n-999,3", {"line 3, column 1", "missing value"},
                {.missing_markers = {"-999"}});
  CHECK(parse("1,NA\n2,EU", {.missing_markers = {}}).class_names == Names{"EU", "NA"});
}

TEST_CASE("a new file is read as the training file was") {
  const CsvOptions saved{.targets = {"y"},
                         .feature_names = {"a", "b"},
                         .class_names = {"iris", "lily", "rose"},
                         .optional_targets = true};
  for (const std::string_view text : {"y,b,note,a\nrose,2,hello,1\n", "1,2,rose\n"}) {
    const Dataset data = parse(text, saved);
    CHECK(values(data.x) == Floats{1, 2});
    CHECK(values(data.y) == Floats{2});
    CHECK(data.class_names == saved.class_names);
    CHECK(data.feature_names == saved.feature_names);
  }
  for (const std::string_view text : {"b,a\n2,1\n", "1,2\n", "a,b,y\n1,2,\n", "1,2,?\n"}) {
    const Dataset data = parse(text, saved);
    CHECK(values(data.x) == Floats{1, 2});
    CHECK(data.y.shape() == std::array<std::size_t, 2>{1, 0});
  }
  check_refused("a,b,y\n1,2,Rose\n", {"line 2, column 3", "unknown label \"Rose\"", "\"lily\""},
                saved);
  check_refused("a,c,y\n1,2,rose\n", {"line 1", "\"b\"", "found 0"}, saved);
  check_refused("1,2,3,rose\n", {"expected 2 features", "found 3"}, saved);
  check_refused("a,b\n1,2\n", {"\"y\""}, {.targets = {"y"}, .feature_names = {"a", "b"}});
  CHECK(parse("1,2\n", {.feature_count = 2, .optional_targets = true}).y.size() == 0);
  CHECK(values(parse("1,2.0\n", {.class_names = {"1", "2"}}).y) == Floats{1});
}

TEST_CASE_FIXTURE(CsvFolder, "rows past the limits are refused, and rows at them are read") {
  const std::string longest = "1," + std::string(csv_max_row_bytes - 4, ' ') + ",3";
  const CsvOptions options{.drop = {1}, .separator = ','};
  CHECK(read(longest + "\r\n4,,5", options).size() == 2);
  check_error([&] { read("4,,5\n " + longest, options); }, {"line 2", "limit of 4194304 bytes"});
  std::string widest = "7";
  for (std::size_t i = 1; i < csv_max_columns; ++i) widest += ",7";
  CHECK(parse(widest).x.size() == csv_max_columns - 1);
  check_refused(widest + ",7", {"line 1", "limit of 100000 columns"});
}

TEST_CASE_FIXTURE(CsvFolder, "a file is read alike wherever its pieces end") {
  // Shifting the file byte by byte ends its first piece at every place in a row.
  const std::string row = "\"a\"\"\r\nb\",1.5,\"c\" \r\n";
  constexpr std::size_t rows = 15'000;
  std::string body;
  for (std::size_t i = 0; i < rows; ++i) body += row;
  for (std::size_t shift = 0; shift < row.size(); ++shift) {
    const std::string text = std::string(shift, ' ') + "n,x,y\n" + body + "n,oops,c";
    check_error([&] { read(text, {.drop = {0}}); }, {"line 30002, column 2", "oops"});
  }
}

TEST_CASE("random tables in random dialects are read exactly, and damaged ones safely") {
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    testing::RandomFile file{seed};
    INFO(seed, ": ", file.text.substr(0, 300));
    Dataset data;
    CHECK_NOTHROW(data = parse(file.text));
    CHECK(values(data.x) == file.x);
    CHECK(values(data.y) == file.y);

    file.damage();
    try {
      data = parse(file.text);
      CHECK(data.y.size() == data.size());
      CHECK(std::all_of(data.x.begin(), data.x.end(),
                        [](float value) { return math::is_finite(value); }));
    } catch (const Error& error) {
      CHECK(std::string_view{error.what()}.starts_with("t.csv"));
    }
  }
}

}  // namespace csv_tests
