#include "tautnn/data/csv.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <filesystem>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include "data/random_file.hpp"
#include "data/values.hpp"
#include "tautnn/math/random.hpp"
#include "testing/comma_locale.hpp"
#include "testing/errors.hpp"
#include "testing/folder.hpp"

using namespace tautnn;
using testing::check_error;
using testing::Floats;
using testing::Names;
using testing::values;

namespace {

Dataset parse(std::string_view text, const CsvOptions& options = {}) {
  return parse_csv(text, "t.csv", options);
}

void check_refused(std::string_view text, std::initializer_list<std::string_view> parts,
                   const CsvOptions& options = {}) {
  INFO(text.substr(0, 200));
  check_error([&] { parse(text, options); }, parts);
}

/// Checks that `text` holds the three flowers below.
void check_flowers(std::string_view text, const Names& names = {"a", "b"},
                   const CsvOptions& options = {}) {
  INFO(text);
  Dataset data;
  CHECK_NOTHROW(data = parse(text, options));
  CHECK(values(data.x) == Floats{1.5F, -2, 3, 4.25F, 5, 6});
  CHECK(values(data.y) == Floats{1, 0, 1});
  CHECK(data.class_names == Names{"iris", "rose"});
  CHECK(data.feature_names == names);
}

constexpr std::string_view flower_rows = "1.5,-2,rose\n3,4.25,iris\n5,6,rose\n";

std::string above_flowers(std::string_view top) { return std::string{top}.append(flower_rows); }

struct CsvFolder : testing::OutputFolder {
  Dataset read(std::string_view text, const CsvOptions& options) const {
    std::ofstream{file, std::ios::binary} << text;
    return read_csv(file, options);
  }
};

}  // namespace

TEST_CASE("a header is not read as data") {
  const Dataset data = parse("a,b\r\n0.5,2\r\n\r\n");
  CHECK(values(data.x) == Floats{0.5F});
  CHECK(values(data.y) == Floats{2});
  CHECK(data.target_names == Names{"b"});
}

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

TEST_CASE("files as people save them give the same data") {
  for (const std::string_view text : {
           "a;b;y\n1,5;-2;rose\n3;4,25;iris\n5;6;rose",
           "a\tb\ty\r1,5\t-2\trose\r3\t4,25\tiris\r5\t6\trose\r",
           "a|b|y\n1.5|-2|rose\n3|4.25|iris\n5|6|rose\n",
           "  a     b     y\n1.5    -2  rose\n  3  4.25  iris \n  5\t\t6  rose\n",
           "a b y\n1,5 -2 rose\n3 4,25 iris\n5 6 rose\n",
           "\"a\",\"b\",\"y\"\n\"1,5\",\"-2\",\"rose\"\n3, \"4,25\" ,\" iris\"\n5,6,rose\n",
           "\xEF\xBB\xBF\"a\",b,y\r\r\n1.5,-2,rose\r\r\n3,4.25,iris\r\r\n5,6,rose\r\r\n",
           "\n,,\na,b,y\n \n1.5,-2,rose\n,,\n3,4.25,iris\n\"\",\"\"\n5,6,rose\n,,\n\n",
           "a , b , y\n +1.5 ,\t−2 , rose\xC2\xA0\n3., 425e-2, iris\n5, .6E+1, rose\n",
           "a,b,y,,\n1.5,-2,rose,,\n3,4.25,iris,,\n5,6,rose\n",
           ",a,b,y\n7,1.5,-2,rose\n2,3,4.25,iris\n4,5,6,rose\n",
           ",Unnamed: 0,a,b,y\n0,0,1.5,-2,rose\n1,1,3,4.25,iris\n2,2,5,6,rose\n",
           "\"\";\"a\";\"b\";\"y\"\n\"p\";1,5;-2;rose\n\"q\";3;4,25;iris\n\"r\";5;6;rose\n",
           "\"a\" \"b\" \"y\"\n\"p\" 1.5 -2 \"rose\"\n\"q\" 3 4.25 \"iris\"\n\"r\" 5 6 \"rose\"\n",
           "     a     b     y\n0  1.5 -2.00  rose\n1  3.0  4.25  iris\n2  5.0  6.00  rose\n",
           "sep=;\na;b;y\n1,5;-2;rose\n3;4,25;iris\n5;6;rose\n",
           "Flowers of 2024\na b y\n1.5 -2 rose\n3 4.25 iris\n5 6 rose\n",
           "# a b y\n1.5 -2 rose\n3 4.25 iris\n5 6 rose\n",
           ",,,\n,a,b,y\n,1.5,-2,rose\n,3,4.25,iris\n,5,6,rose\n",
       }) {
    check_flowers(text);
  }
  check_flowers("sepal length  petal width  y\n1.5  -2  rose\n3  4.25  iris\n5  6  rose\n",
                {"sepal length", "petal width"});
  check_flowers(above_flowers("\"a, \"\"cm\"\"\",\"b\n2\",y\n"), {"a, \"cm\"", "b\n2"});
  check_flowers(flower_rows, {});
  check_flowers("a:b:y\n1.5:-2:rose\n3:4.25:iris\n5:6:rose", {"a", "b"}, {.separator = ':'});
}

TEST_CASE("titles are passed over") {
  for (const std::string_view title :
       {"Flowers\n", "Flowers,,\n,,\n", "2024\n", "Rows,3\n", "\"Best\" flowers; a list\n",
        "Flowers, picked, measured\n\n", "Flowers, picked, dried, measured\n",
        "# one, two, three\n"}) {
    check_flowers(above_flowers(std::string{title} + "a,b,y\n"));
  }
  check_flowers(above_flowers("Flowers\n# picked today\n"), {});
  check_flowers(above_flowers("1,2,3\n\na,b,y\n"), {"a", "b"}, {.skip_lines = 1});
}

TEST_CASE("no row is taken for a title or a header") {
  check_refused(above_flowers("7,8\n"), {"line 1, column 3", "expected 3 columns as on line 2"});
  check_refused(above_flowers("7\n"), {"line 1", "found 1"});
  check_refused(above_flowers("7,8,rose,9\n"), {"line 1, column 4", "found 4"});
  check_refused(above_flowers("7;8;rose\n"), {"line 1"});
  check_refused(above_flowers("b;a;y\n"), {"line 2", "expected 1 column as on line 1"});
  check_refused(above_flowers("7,,\n"), {"line 1, column 2", "missing value"});
  check_refused(above_flowers("?,?,rose\n"), {"line 1, column 1", "missing value"});
  check_refused(above_flowers("a,b,y\ncm,cm,name\n"), {"line 2, column 1", "found \"cm\""});
  check_refused(above_flowers("a,b\n"), {"line 2, column 3", "expected 2 columns"});
  for (const std::string_view row :
       {"7,8o,rose\n", "7,b,y\n", "7o,8o,lily\n", "a,b,rose\n", "?,?,lily\n", "0,1,y\n"}) {
    check_refused(above_flowers(row), {"t.csv, line 1, column", "header or data", ".header"});
  }
  check_refused("0,1,2\n5,6,1\n", {"header or data"});
  check_refused("2020,2021,2022\n0.5,1.5,2.5\n", {"header or data"});
  check_flowers(above_flowers("0,1,2\n"), {"0", "1"}, {.header = true});
  check_flowers(",0,1,2\n0,1.5,-2,rose\n1,3,4.25,iris\n2,5,6,rose\n", {"0", "1"});
  CHECK(parse("0,1,2\n5,6,1\n", {.header = false}).size() == 2);
  CHECK(parse("1,2,3\n4,5,6\n").size() == 2);
  CHECK(parse(above_flowers("0,1,rose\n")).size() == 4);
  CHECK(parse(above_flowers("7,8,lily\n")).size() == 4);
}

TEST_CASE("a header whose names are numbers is not read as data") {
  const auto check_header = [](std::string_view text, CsvOptions options = {}) {
    check_refused(text, {"t.csv, line 1, column", "header or data", ".header"}, options);
    const auto lines = static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
    options.header = true;
    CHECK(parse(text, options).size() == lines - 1);
    options.header = false;
    CHECK(parse(text, options).size() == lines);
  };
  for (const std::string_view text : {
           "400,410,label\n0.1,0.2,a\n0.2,0.1,b\n",
           "400,410,Sorte\n0.1,0.2,a\n0.2,0.1,b\n",
           "4000.5,3990.2,3981,y\n0.1,0.2,0.3,a\n0.2,0.1,0.5,b\n",
           "7157,672,1956,y\n0.1,0.2,0.3,a\n0.2,0.1,0.5,b\n",
           "0.15,0.12,Class\n0.1,0.2,a\n0.2,0.1,b\n",
           "10,25,y\n5,30,a\n40,2,b\n12,19,a\n7,7,b\n",
           "1,2,y\n0.5,2.5,a\n1.5,0.5,b\n",
           "450,550,680,variety\n812,903,455,merlot\n640,702,380,syrah\n",
           "3,17,22,41,58,y\n9,4,30,12,77,a\n2,25,8,60,31,b\n",
           "1,2,3,y\n0,5,1,a\n4,1,7,b\n",
           "400,410,425\n0.1,0.2,1\n0.2,0.1,0\n",
           "10,20,30,40\n9.5,21,35.5,38.5\n12,18.5,29,44\n",
           "2019,2020,2021\n1500,2500,1800\n2500,1700,2400\n",
           "400,410,label\n0.1,0.2,a\n400,410,label\n0.2,0.1,b\n",
       }) {
    check_header(text);
  }
  for (const std::string_view text : {
           "site,2021,2022\nA,1.5,2.5\nB,1.7,2.9\n",
           "Land,2021,2022\nA,1500,2500\nB,2700,1900\n",
           ",2021,2022\nA,1.5,2.5\nB,1.7,2.9\n",
           "product,2015,2018,2023\nfigs,1500,2500,1800\npears,900,3100,2200\n",
           "state,2000,2010\nOhio,11353,11536\nUtah,1733,2763\nIowa,2926,3046\n",
           "store,202111,202112,202201\nOslo,150000,250000,190000\nBern,170000,290000,210000\n",
           "store,20240131,20240229\nOslo,15000000,25000000\nBern,27000000,19000000\n",
           "gene,0,6,24\nTP53,3.1,8.2,14.5\nMYC,12.7,2.9,30.1\n",
           ",10,25\nA,5,30\nB,40,2\n",
           "day,10,25\n2024-01-01,5,30\n2024-01-02,40,2\n",
       }) {
    check_header(text, {.drop = {0}});
  }
  check_header("410,400\n405,401\n", {.targets = {}, .feature_names = {"400", "410"}});
}

TEST_CASE("a first row that only stands out is still data") {
  CHECK(parse("1,2,a\n3,4,b\n").size() == 2);
  CHECK(parse("1,2,y\n5,7,n\n").size() == 2);
  CHECK(parse("A,1.5,2.5\nB,1.7,2.9\nC,1,2\n", {.drop = {0}}).size() == 3);
  CHECK(parse("0,0,0\n10.5,11.5,1\n10.6,11.2,1\n").size() == 3);
  CHECK(parse("5.1,3.5,rare\n1,2,a\n2,1,a\n6,2,b\n2,4,b\n").size() == 5);
  CHECK(parse("400,410,a\n0.1,0.2,b\n0.2,0.1,a\n").size() == 3);
  CHECK(parse("400,410,a\n0.1,0.2,b\n", {.class_names = {"a", "b"}}).size() == 2);
  CHECK(parse("Ann,1950,2010\nBob,1931,1999\nEve,1962,2020\n", {.drop = {0}}).size() == 3);
  CHECK(parse("Ann,3,17,22\nBob,9,4,30\nEve,25,8,6\n", {.drop = {0}}).size() == 3);
  CHECK(parse("Ann,1,40,70\nBob,2,31,80.5\nEve,1,28,66.5\n", {.drop = {0}}).size() == 3);
  // Its label comes again only after the rows that the layout is judged from.
  std::string text = "1,2,rare\n";
  for (int row = 0; row < 200; ++row) text += "0.5,0.25,usual\n";
  check_refused(text, {"header or data"});
  CHECK(parse(text + "3,4,rare\n").size() == 202);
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

TEST_CASE("rows that end in a separator need a header or a width") {
  constexpr std::string_view text = "1.5,-2,rose,\n3,4.25,iris,\n5,6,rose,\n";
  check_refused(text, {"line 1", "target without values"});
  check_flowers(text, {}, {.feature_count = 2});
  check_flowers(text, {}, {.targets = {2}});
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
      expected.push_back(std::stod(digits.insert(point, 1, '.')));
      digits[point] = mark;
      text += digits + ";0\n";
    }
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
