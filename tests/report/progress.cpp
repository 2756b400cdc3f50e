#include "tautnn/report/progress.hpp"

#include <doctest/doctest.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <sstream>
#include <string>
#include <thread>

#include "testing/allocations.hpp"
#include "testing/text.hpp"

namespace progress_tests {

using namespace tautnn;
using testing::has;
using testing::occurrences;

namespace {

/// What a run writes that stops after `completed` epochs.
std::string output_of(const ProgressOptions& options, std::size_t completed) {
  std::ostringstream out;
  {
    Progress progress{out, options};
    for (std::size_t epoch = 1; epoch <= completed; ++epoch) {
      for (std::size_t batch = 0; batch < options.batches; ++batch) progress.batch(0.5);
      progress.epoch({{"loss", static_cast<double>(epoch)}, {"val_loss", 0.25}});
    }
  }
  return out.str();
}

void wait_for_redraw() { std::this_thread::sleep_for(std::chrono::milliseconds(110)); }

}  // namespace

TEST_CASE("off a terminal there are few lines, and always the last epoch, once") {
  for (const std::size_t epochs : {1U, 2U, 20U, 21U, 39U, 40U, 41U, 1000U, 100'003U}) {
    for (const std::size_t completed : {epochs, (epochs + 1) / 2}) {
      const std::string text = output_of({.epochs = epochs, .batches = 3}, completed);
      CHECK(occurrences(text, "\n") <= 21);
      CHECK(!has(text, "\r"));
      CHECK(occurrences(text, detail::text(' ', completed, '/', epochs, "  loss ", completed,
                                           ".0000  val_loss 0.2500")) == 1);
    }
  }
  CHECK(output_of({.epochs = 0}, 0).empty());
}

TEST_CASE("the bar fits its line, and gives way to the last epoch") {
  for (const std::size_t columns : {1U, 10U, 40U, 60U, 80U, 120U, 1000U}) {
    const std::string text = output_of({.epochs = 1000, .batches = 100, .columns = columns}, 700);
    CHECK(occurrences(text, "\n") == 1);
    std::istringstream drawings(text);
    for (std::string drawing; std::getline(drawings, drawing, '\r');) {
      CHECK((drawing.size() < columns || drawing.starts_with("epoch  700/1000  loss 700.0000")));
    }
  }
}

TEST_CASE("the bar shows the epoch, the batch, the time left and the values") {
  std::ostringstream out;
  Progress progress{out, {.epochs = 2, .batches = 2, .columns = 100}};
  progress.epoch({{"loss", 0.75}, {"val_loss", 0.25}});
  wait_for_redraw();
  progress.batch(0.5);
  CHECK(has(out.str(), "\repoch 2/2 batch 1/2 [#######---] "));
  CHECK(has(out.str(), " left  loss 0.5000  val_loss 0.2500"));
}

TEST_CASE("the epochs before a resumption do not count as quick ones") {
  std::ostringstream out;
  Progress progress{out, {.epochs = 200'000, .batches = 2, .columns = 100}};
  progress.resume(100'000, std::array{NamedValue{"loss", 0.75}});
  CHECK(out.str().starts_with("epoch 100000/200000  loss 0.7500"));
  wait_for_redraw();
  progress.batch(0.5);
  // Each of 199,999 batches takes over 0.1 s, so the time left has hours: it is h:mm:ss.
  const std::string bar = out.str().substr(out.str().find('\r'));
  CHECK(has(bar, "epoch 100001/200000 batch 1/2 [#####-----] "));
  CHECK(occurrences(bar, ":") == 2);
}

TEST_CASE("a resumption past the last epoch says that nothing is left") {
  std::ostringstream out;
  Progress{out, {.epochs = 3}}.resume(30, std::array{NamedValue{"loss", 0.75}});
  CHECK(out.str() == "nothing left to do: resumed after epoch 30  loss 0.7500  elapsed 0:00\n");
}

TEST_CASE("redraws are at least a tenth of a second apart") {
  const auto start = std::chrono::steady_clock::now();
  const std::string text = output_of({.epochs = 10'000, .batches = 10, .columns = 80}, 10'000);
  const auto tenths = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(100);
  CHECK(occurrences(text, " left") <= static_cast<std::size_t>(tenths) + 1);
}

TEST_CASE("batches allocate nothing, even when they redraw, nor do epochs after the first") {
  struct FixedBuffer : std::streambuf {
    std::array<char, 8192> bytes{};
    FixedBuffer() { setp(bytes.data(), bytes.data() + bytes.size() - 1); }
  } buffer;
  std::ostream out(&buffer);
  Progress progress{out, {.epochs = 3, .batches = 1000, .columns = 150}};
  progress.epoch({{"a_name_too_long_for_a_small_string", 1}});
  wait_for_redraw();
  const std::size_t allocations = testing::allocations_in([&] {
    for (int batch = 0; batch < 1000; ++batch) progress.batch(0.5);
    progress.epoch({{"a_name_too_long_for_a_small_string", 2}});
  });
  CHECK(allocations == 0);
  CHECK(has(buffer.bytes.data(), "loss 0.5000"));
}

}  // namespace progress_tests
