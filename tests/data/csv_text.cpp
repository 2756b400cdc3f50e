// Features that are words, booleans or dates, and gaps that are kept. Days are pandas'.
#include <sstream>

#include "data/parse.hpp"

namespace csv_text_tests {

using namespace tautnn;
using namespace testing;

namespace {

/// A table whose one feature, "a", has these cells.
std::string table(std::initializer_list<std::string_view> cells) {
  std::string text = "a;y\n";
  for (const std::string_view cell : cells) text.append(cell).append(";0\n");
  return text;
}

/// With 9 for a gap.
Floats read(std::initializer_list<std::string_view> cells, const CsvOptions& options = {}) {
  Floats x = values(parse(table(cells), options).x);
  for (float& value : x) value = math::is_nan(value) ? 9 : value;
  return x;
}

std::string numbered(std::string_view before, std::size_t rows, std::size_t period,
                     std::string_view after = "") {
  std::string text = "a;y\n";
  for (std::size_t row = 0; row < rows; ++row)
    text += detail::text(before, row % period, after, ";0\n");
  return text;
}

}  // namespace

TEST_CASE("a mixed table is encoded, with one line of log") {
  std::ostringstream log;
  const Dataset data = parse(
      "size,colour,ripe,picked,y\n1.5,red,yes,1970-01-03,p\n2,\"dark, green\",no,1970-01-02,q\n",
      {.log = &log});
  CHECK(values(data.x) == Floats{1.5F, 0, 1, 1, 2, 2, 1, 0, 0, 1});
  CHECK(data.feature_names == Names{"size", "colour=dark, green", "colour=red", "ripe", "picked"});
  CHECK(log.str() ==
        "t.csv: encoded \"colour\" (2 categories, one-hot), \"ripe\" (booleans, as 0 and 1), "
        "\"picked\" (dates, as days since 1970); that makes 5 features\n");
  CHECK(parse(table({"p", "q", "r"}), {.feature_count = 3}).size() == 3);
  check_refused(table({"p", "q"}), {"expected 1 features", "found 2 once encoded"},
                {.feature_count = 1});
}

TEST_CASE("booleans are 0 and 1 in any usual spelling") {
  CHECK(read({"True", "FALSE", "true", "T", "f"}) == Floats{1, 0, 1, 1, 0});
  CHECK(read({"Yes", "no", "Y", "n"}) == Floats{1, 0, 1, 0});
  CHECK(read({"off", "ON", "WAHR", "no"}) == Floats{0, 1, 1, 0});
  CHECK(read({"F", "M"}) == Floats{1, 0, 0, 1});
  CHECK(read({"F", "N"}) == Floats{1, 0, 0, 1});
  CHECK(read({"yes", "maybe"}) == Floats{0, 1, 1, 0});
  CHECK(parse("a,y\n1,True\n2,False\n").class_names == Names{"False", "True"});
}

TEST_CASE("dates are days since 1970") {
  for (const std::string_view day :
       {"2024-02-29", "2024/2/29", "29.02.2024", "2/29/2024", "2/29/24", "29 Feb 2024", "29-FEB-24",
        "February 29, 2024", "2024-02-29T00:00:00Z", "2024-02-29 01:30+01:30",
        "2/29/2024 12:00 AM"}) {
    INFO(day);
    CHECK(read({day}) == Floats{19782});
  }
  CHECK(read({"1949-01", "Feb 1949", "03/1949"}) == Floats{-7670, -7639, -7611});
  CHECK(read({"6:00", "18:00:00", "12:00 pm"}) == Floats{0.25F, 0.75F, 0.5F});
  // Ranges and seasons are no dates.
  CHECK(parse(table({"10-14", "3-5", "1-1000"})).x.shape()[1] == 3);
  check_refused(table({"2024-02-28", "2023-02-29"}), {"line 3, column 1", "expected a date"});
  check_refused(table({"2024-02-28", "6:00"}), {"line 3, column 1", "expected a date"});
  check_refused(table({"2024-02-3o", "2024-02-28"}),
                {"line 2, column 1", "expected a date as on line 3"});
}

TEST_CASE("dates with times count from the earliest, so that a float tells seconds apart") {
  const Dataset data = parse(table({"2024-02-29 10:00:01.5", "2024-02-29T05:00:00-05:00"}));
  CHECK(values(data.x) == Floats{static_cast<float>(1.5 / 86400), 0});
  CHECK(data.encoding.features[0].origin == 1709200800);
}

TEST_CASE("the order of day and month is never guessed") {
  CHECK(read({"01/02/1970", "13/01/1970"}) == Floats{31, 12});
  CHECK(read({"01/02/1970", "01/13/1970"}) == Floats{1, 12});
  CHECK(read({"01/01/1970", "02/02/1970"}) == Floats{0, 32});
  CHECK(read({"01/02/1970"}, {.date_order = DateOrder::day_first}) == Floats{31});
  CHECK(read({"01/02/03"}, {.date_order = DateOrder::year_first}) == Floats{11356});
  check_refused(table({"01/01/1970", "01/02/1970"}),
                {"line 3, column 1", "01/02/1970", ".date_order"});
  check_refused(table({"24-01-15"}), {"line 2", ".date_order"});
  check_refused(table({"13/01/1970", "01/13/1970"}), {"line 3", "another order", "line 2"});
  check_refused(table({"01/13/1970"}), {"line 2", "another order"},
                {.date_order = DateOrder::day_first});
}

TEST_CASE("what only looks like categories is refused, with its place and the remedy") {
  check_refused(table({"1", "2", "3.o"}),
                {"line 4, column 1 (\"a\")", "expected a number", "\"3.o\""});
  check_refused(table({"o", "2", "3"}), {"line 2, column 1", "as on line 3", ".categorical"});
  check_refused("a,y\nkg,\n1,0\n", {"line 2, column 1", "\"kg\"", ".skip_lines"},
                {.missing = Missing::keep});
  check_refused(table({"n/d", "none", "3"}),
                {"line 4, column 1", "among words", ".missing_markers"});
  check_refused(table({"12%", "15%"}), {"line 2", "expected a number"});
  check_refused(numbered("", 60, 13, " kg"), {"line 2", "unit"});
  check_refused(table({"red", "blue", "Red"}),
                {"line 4, column 1", "only in case", "line 2", ".categorical"});
  check_refused(table({"red", "\"blue"}), {"line 3", "stray quote"});
  for (const std::string& names :
       {numbered("n", 8, 8), numbered("n", 41, 21), numbered("n", 4000, 1001)}) {
    check_refused(names, {"line 2, column 1", "names or identifiers", ".drop", ".categorical"});
    CHECK(parse(names, {.categorical = {"a"}}).x.shape()[1] >= 8);
  }
  check_refused("First name,y\nAnn,1\nBob,2\n", {"names or identifiers"});
  CHECK(parse(numbered("n", 42, 21)).x.shape()[1] == 21);
  check_refused("a,y\n1,2\n", {"a target", ".encode_targets"}, {.categorical = {"y"}});
  check_refused(table({"p"}), {"read_csv(path, names)"}, {.targets = {}, .feature_names = {"a"}});
}

TEST_CASE("a column can be declared categorical, or indexed") {
  const Dataset data = parse(table({"10", "2", "2.0"}), {.categorical = {"a"}});
  CHECK(data.feature_names == Names{"a=2", "a=10"});
  CHECK(values(data.x) == Floats{0, 1, 1, 0, 1, 0});
  CHECK(read({"b", "B"}, {.categorical = {0}}) == Floats{0, 1, 1, 0});
  CHECK(read({"90071992547409921", "90071992547409922"}, {.indexed = {0}}) == Floats{0, 1});
  CHECK(read({"red", "blue", "7", "red"}, {.indexed = {"a"}}) == Floats{2, 1, 0, 2});
  check_refused(table({"b", "B"}), {"only in case"}, {.indexed = {0}});
}

TEST_CASE("gaps in text are errors, or are dropped, filled or kept") {
  check_refused(table({"p", "NA"}), {"line 3, column 1", "missing value", "Missing::keep"});
  CHECK(read({"?", "q", "p"}, {.missing = Missing::keep}) == Floats{9, 9, 0, 1, 1, 0});
  CHECK(read({"?", "q", "p"}, {.missing = Missing::fill}) == Floats{0, 0, 0, 1, 1, 0});
  CHECK(read({"", "1970-01-02", ""}, {.missing = Missing::keep}) == Floats{9, 1, 9});
  CHECK(read({"", "no"}, {.missing = Missing::keep}) == Floats{9, 0});
  CHECK(parse("a,b,y\np,1,0\nq,,0\nr,2,0\n", {.missing = Missing::drop}).feature_names ==
        Names{"a=p", "a=r", "b"});
  check_refused(table({"", ""}), {"no categories"}, {.categorical = {0}, .missing = Missing::keep});

  // The first value may come long after the rows that the layout is judged from.
  std::string text = "a,b,y\n";
  for (int row = 0; row < 150; ++row) text += "1,,0\n";
  std::ostringstream log;
  const Dataset data = parse(text + "2,q,\n,p,1\n", {.missing = Missing::keep, .log = &log});
  CHECK(data.feature_names == Names{"a", "b=p"});
  CHECK((math::is_nan(data.x(0, 1)) && math::is_nan(data.x(150, 0)) && data.x(150, 1) == 1));
  CHECK(data.missing_values == 151);
  CHECK(
      log.str().ends_with("t.csv: kept 151 missing values and dropped 1 of 152 rows for a missing "
                          "target, first on line 2\n"));
}

TEST_CASE("codes that are equal as numbers stay apart") {
  const Dataset data =
      parse(table({"007", "7", "7.0", "1.10", "1.1", "12E3"}), {.categorical = {"a"}});
  CHECK(data.encoding.features[0].categories ==
        std::vector<std::string>{"1.1", "1.10", "007", "7", "12E3"});
}

TEST_CASE("years of two digits must not wrap around") {
  check_refused(table({"6/17/47", "6/24/69"}), {"line 2", "centuries", "four digits"});
  CHECK(parse(table({"6/17/1947", "6/24/2069"})).size() == 2);
}

TEST_CASE("apostrophes in two cells are no quotes") {
  CHECK(values(parse("a,b,c,y\n1,'80s,rockin',0\n2,'x, y',z,1\n", {.drop = {1, 2}}).x) ==
        Floats{1, 2});
}

}  // namespace csv_text_tests
