// Reading another file as the training file was read.
#include <sstream>

#include "data/parse.hpp"

namespace csv_scoring_tests {

using namespace tautnn;
using namespace testing;

namespace {

Dataset score(std::string_view text, const Dataset& trained,
              const CsvOptions& options = {.log = nullptr}) {
  return parse_csv(text, "new.csv", trained, options);
}

}  // namespace

TEST_CASE("a file to score gets the training file's encoding, by name") {
  const Dataset trained =
      parse("y,colour,zip,ripe,day\np,red,20,yes,13/01/1970\nq,blue,10,no,02/01/1970\n",
            {.targets = {"y"}, .indexed = {"zip"}});
  const Dataset data = score("day,note,ripe,zip,colour\n01/02/1970,hello,1,20.0,red\n", trained);
  CHECK(values(data.x) == Floats{0, 1, 1, 1, 31});
  CHECK(data.feature_names == trained.feature_names);
  CHECK(data.y.size() == 0);
  CHECK(values(score("q,red,10,FALSE,1970-01-01\n", trained).y) == Floats{1});
  CHECK(values(score("red,10,n,1970-01-01\n", trained).x) == Floats{0, 1, 0, 0, 0});

  const auto refused = [&](std::string row, std::initializer_list<std::string_view> parts,
                           bool allow = false) {
    row.insert(0, "colour,zip,ripe,day\n");
    check_error([&] { score(row, trained, {.allow_unseen = allow}); }, parts);
  };
  refused("green,10,no,1970-01-01",
          {"new.csv, line 2, column 1 (\"colour\")", "unseen category \"green\"",
           R"("blue", "red")", ".allow_unseen"});
  refused("Red,10,no,1970-01-01", {"only in case"}, true);
  refused("red,30,no,1970-01-01", {"unseen category \"30\"", "Missing::keep"}, true);
  refused("red,10,maybe,1970-01-01", {"column 3", "true or false"});
  refused("red,10,no,01/13/1970", {"column 4", "another order"});
  refused("red,10,,1970-01-01", {"column 3", "missing value"});
  check_error([&] { score("colour,zip,day\nred,10,1970-01-01\n", trained); },
              {"\"ripe\"", "found 0"});

  std::ostringstream log;
  const Dataset unseen =
      score("green,10,no,1970-01-01\n", trained, {.allow_unseen = true, .log = &log});
  CHECK(values(unseen.x) == Floats{0, 0, 0, 0, 0});
  CHECK(log.str() == "new.csv, line 1, column 1: let pass the unseen category \"green\"\n");
}

TEST_CASE("a column of numbers stays one, and gaps mean what they did") {
  const Dataset trained =
      parse("a,y\n1,p\n-999,q\n", {.missing = Missing::keep, .missing_markers = {"-999"}});
  check_error([&] { score("a,y\nnone,p\n", trained); }, {"line 2, column 1", "expected a number"});
  // No row is dropped, so the predictions line up with the file.
  const Dataset data = score("a,y\n-999,\n2,q\n", trained);
  CHECK((math::is_nan(data.x(0, 0)) && math::is_nan(data.y(0, 0)) && data.y(1, 0) == 1));
  CHECK(score("a,y\n1,\n", trained).y.size() == 0);
  const Dataset dropping = parse("a,y\n1,p\n", {.missing = Missing::drop});
  check_error([&] { score("a,y\n1,p\n,p\n", dropping); }, {"missing value"});
}

TEST_CASE("without names, the count of columns tells which are there") {
  const Dataset trained =
      parse("7,0,red,1.5,x\n8,1,blue,2.5,x\n9,0,red,0.5,x\n", {.targets = {1}, .drop = {0, 4}});
  for (const std::string_view row : {"5,1,red,3,z", "5,red,3,z", "1,red,3", "red,3"}) {
    INFO(row);
    CHECK(values(score(row, trained).x) == Floats{0, 1, 3});
  }
  CHECK(values(score("1,red,3", trained).y) == Floats{1});
  const Dataset short_one = parse("7,red,1\n8,red,0\n", {.drop = {0}});
  check_error([&] { score("5,red\n", short_one); }, {"cannot tell", ".drop"});
  CHECK(values(score("5,red\n", short_one, {.drop = {0}}).x) == Floats{1});

  Dataset named = parse("1,5,0\n3,4,1\n");
  named.feature_names = {"a", "b"};
  CHECK(values(score("b,a\n2,1\n", named).x) == Floats{1, 2});
}

TEST_CASE("a header stays one above a blank last column and a first row without numbers") {
  const Dataset trained =
      parse("age,from,to,y\n1,rome,oslo,a\n2,oslo,rome,b\n", {.missing = Missing::keep});
  const Dataset data = score("age,to,from,y\n,rome,oslo,\n3,rome,oslo,\n4,rome,oslo,\n", trained);
  REQUIRE(data.size() == 3);
  CHECK(Floats(&data.x(1, 0), &data.x(2, 0)) == Floats{3, 1, 0, 0, 1});
  const Dataset noted =
      parse("colour,y,note\ngreen,c,\nred,a,\nred,a,\n", {.targets = {"y"}, .drop = {"note"}});
  CHECK(noted.size() == 3);
}

TEST_CASE("a file to score is refused where it could be read in two ways") {
  const Dataset with_id = parse("id,a,y\n1,1.5,7.5\n2,2.5,8.5\n", {.drop = {"id"}});
  check_error([&] { score("101,1.5\n102,2.5\n", with_id); }, {"cannot tell", "header"});
  const Dataset commas = parse("x\ty\n1.234,5\t0\n2,5\t1\n");
  check_error([&] { score("x\ty\n1.234\t0\n", commas); }, {"decimals or thousands"});
  CHECK(values(score("x\ty\n1.25\t0\n", commas).x) == Floats{1.25});
}

TEST_CASE("a row of nothing but gaps is scored too") {
  const Dataset trained = parse("a,b,y\n1,2,0\n3,4,1\n", {.missing = Missing::keep});
  const Dataset data = score("a,b\n,\n5,6\n\n,\n7,8\n", trained);
  REQUIRE(data.size() == 4);
  CHECK((math::is_nan(data.x(0, 0)) && data.x(1, 0) == 5 && data.x(3, 1) == 8));
}

}  // namespace csv_scoring_tests
