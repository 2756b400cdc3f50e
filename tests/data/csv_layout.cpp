// Separators, titles and headers.
#include <algorithm>

#include "data/parse.hpp"

namespace csv_layout_tests {

using namespace tautnn;
using namespace testing;

TEST_CASE("a header is not read as data") {
  const Dataset data = parse("a,b\r\n0.5,2\r\n\r\n");
  CHECK(values(data.x) == Floats{0.5F});
  CHECK(values(data.y) == Floats{2});
  CHECK(data.target_names == Names{"b"});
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

TEST_CASE("rows that end in a separator need a header or a width") {
  constexpr std::string_view text = "1.5,-2,rose,\n3,4.25,iris,\n5,6,rose,\n";
  check_refused(text, {"line 1", "target without values"});
  check_flowers(text, {}, {.feature_count = 2});
  check_flowers(text, {}, {.targets = {2}});
}

TEST_CASE("a table of words keeps its first row, unless that is a header") {
  constexpr std::string_view rows = "red,big,yes\nblue,big,no\nred,small,no\n";
  CHECK(parse(rows).size() == 3);
  CHECK(parse("2024-01-01,a\n2024-01-02,b\n2024-01-03,a\n").size() == 3);
  for (const std::string top : {"c,s,y\n", "c,s,y\n\n", "Paints\nc,s,y\n"}) {
    const Dataset data = parse(top + std::string{rows});
    CHECK(data.feature_names == Names{"c=blue", "c=red", "s=big", "s=small"});
    CHECK(data.size() == 3);
  }
  check_refused("red,s,y\n" + std::string{rows}, {"line 1", "header or data"});
  check_refused("c,s,y\n" + std::string{rows} + "c,s,y\n", {"line 5", "header is repeated"});
}

TEST_CASE("words do not mislead the choice of the separator") {
  CHECK(values(parse("a;b;c;1,5\na;b;c;2,5\n").y) == Floats{1.5F, 2.5F});
  CHECK(parse("r\tv\ty\nroom 1\t3\tp\nroom 2\t4\tq\n").feature_names ==
        Names{"r=room 1", "r=room 2", "v"});
  CHECK(parse("a,y\np,week 1\nq,week 2\n").class_names == Names{"week 1", "week 2"});
  CHECK(values(parse("2 Jan 1970\t3.5\n3 Jan 1970\t4.5\n").x) == Floats{1, 2});
}

TEST_CASE("single quotes enclose a cell, within its line") {
  check_flowers("'a','b','y'\n'1.5',-2,'rose'\n3, '4.25' ,'iris'\n5,6,rose\n");
  CHECK(parse("x,y\n1,'a, b'\n2,'it''s'\n3,'90s\n4,5's'\n").class_names ==
        Names{"'90s", "5's'", "a, b", "it's"});
  // Release 0.1.0 stored names with their quotes.
  const Metadata stored{{"'a'"}, {"'y'"}, {"'p'", "'-1'"}};
  const Dataset data = parse_csv("'y','a'\n'-1',7\n'p',8\n", "t.csv", stored);
  CHECK(values(data.x) == Floats{7, 8});
  CHECK(values(data.y) == Floats{1, 0});
  CHECK(data.class_names == stored.class_names);
}

}  // namespace csv_layout_tests
