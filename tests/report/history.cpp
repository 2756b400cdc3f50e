#include "tautnn/report/history.hpp"

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "testing/errors.hpp"
#include "testing/text.hpp"

namespace history_tests {

using namespace tautnn;
using testing::check_error;

namespace {

/// How a label comes out in a CSV file.
std::string field(const std::string& label) {
  History history;
  history.add_epoch({{label, 0}});
  const std::string csv = to_csv(history);
  return csv.substr(6, csv.size() - std::string("epoch,\n1,0\n").size());
}

}  // namespace

TEST_CASE("a history keeps its series in order, and prints and saves them") {
  History history;
  history.add_epoch({{"loss", 0.123456789}, {"lr", 1e-5}});
  history.add_epoch({{"loss", 12.5}, {"lr", 0}});
  history.best_epoch = 0;
  history.stopped_early = true;
  CHECK(history["lr"] == std::vector{1e-5, 0.0});
  CHECK(to_csv(history) == "epoch,loss,lr\n1,0.123456789,1e-05\n2,12.5,0\n");
  CHECK(testing::printed(history) ==
        "epoch     loss         lr\n"
        "1       0.1235  1.000e-05\n"
        "2      12.5000     0.0000\n"
        "Best epoch: 1.\n"
        "Stopped early, after epoch 2.\n");

  check_error([&] { history["val_loss"]; }, {"\"val_loss\"", "loss, lr"});
  check_error([&] { history.add_epoch({{"loss", 1}}); }, {"epoch 3", "loss, lr", "found loss"});
  CHECK(history.epochs() == 2);
  check_error([] { History{}.add_epoch({{"a", 1}, {"a", 2}}); }, {"two series", "\"a\""});
  CHECK(to_csv(History{}) == "epoch\n");
}

TEST_CASE("labels in CSV stay text") {
  CHECK(field("plain é 猫 😀") == "plain é 猫 😀");
  CHECK(field("a,b") == "\"a,b\"");
  CHECK(field("say \"hi\"") == "\"say \"\"hi\"\"\"");
  CHECK(field("two\nlines") == "\"two\nlines\"");
  CHECK(field("=1+1") == "'=1+1");
  CHECK(field("@SUM(A1)") == "'@SUM(A1)");
  CHECK(field("-2+3") == "'-2+3");
  CHECK(field("+A1") == "'+A1");
  CHECK(field("\t=1") == "\"'\t=1\"");
  CHECK(field("-1") == "-1");
}

TEST_CASE("bytes that are not text are replaced") {
  const std::string mark = "\xEF\xBF\xBD";
  CHECK(field("caf\xE9!") == "caf" + mark + "!");
  CHECK(field("\x1B[2J") == mark + "[2J");
  CHECK(field(std::string("a\0z", 3)) == "a" + mark + "z");
  // Cut short, overlong, a surrogate, past U+10FFFF, a C1 control, and U+FFFF.
  for (const char* bytes :
       {"\xE7\x8C", "\xC0\xBC", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xC2\x9B", "\xEF\xBF\xBF"}) {
    const std::string written = field(bytes);
    CHECK(!written.empty());
    CHECK(testing::occurrences(written, mark) * mark.size() == written.size());
  }
}

}  // namespace history_tests
