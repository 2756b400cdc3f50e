#include "tautnn/train/schedules.hpp"

#include <doctest/doctest.h>

#include "testing/fixtures.hpp"
#include "testing/misuse.hpp"

namespace schedules_tests {

using namespace tautnn;
using namespace testing;

namespace {

struct Rate {
  double lr = 0.5;
};

template <class Schedule>
void check_schedule(const char* name, Schedule schedule) {
  const Fixture problem = read_fixture("train/fixtures/schedules.txt", "problem");
  Rate optimizer;
  Numbers rates;
  for (const double loss : problem.at("losses")) {
    if constexpr (requires { schedule.patience; }) {
      schedule.step(optimizer, loss);
    } else {
      schedule.step(optimizer);
    }
    rates.push_back(optimizer.lr);
  }
  check_close(name, rates, read_fixture("train/fixtures/schedules.txt", name).at("rates"));
}

/// Whether a plateau with no patience lowers the rate `lr` when `loss` follows a loss of 1.
bool lowers(ReduceLROnPlateau schedule, double lr, double loss) {
  schedule.patience = 0;
  Rate optimizer{lr};
  schedule.step(optimizer, 1);
  schedule.step(optimizer, loss);
  return optimizer.lr < lr;
}

}  // namespace

TEST_CASE("schedules follow PyTorch's for 50 epochs") {
  check_schedule("step", StepLR{.step_size = 20});
  check_schedule("step_gamma", StepLR{.step_size = 3, .gamma = 0.8});
  check_schedule("cosine", CosineAnnealingLR{.T_max = 50});
  check_schedule("cosine_past_its_end", CosineAnnealingLR{.T_max = 15, .eta_min = 0.1});
  check_schedule("plateau", ReduceLROnPlateau{});
  check_schedule("plateau_cooldown",
                 ReduceLROnPlateau{.factor = 0.7, .patience = 1, .threshold = 0.1, .cooldown = 2});
  check_schedule("plateau_floor", ReduceLROnPlateau{.factor = 0.5, .patience = 0, .min_lr = 0.01});
  check_schedule("plateau_eps", ReduceLROnPlateau{.factor = 0.5, .patience = 0, .eps = 0.02});
}

TEST_CASE("a cosine schedule keeps a change by hand, as PyTorch's does") {
  CosineAnnealingLR schedule{.T_max = 10};
  Rate optimizer{1};
  schedule.step(optimizer);
  optimizer.lr *= 0.1;
  schedule.step(optimizer);
  check_close("the second rate", Numbers{optimizer.lr}, {0.09045084971874738});
  for (int epoch = 3; epoch <= 12; ++epoch) schedule.step(optimizer);
  check_close("past its end", Numbers{optimizer.lr}, {0.09549150281252665});
}

TEST_CASE("a plateau's threshold and eps decide on either side of their values") {
  constexpr double under = 0.9999, over = 1.0001;
  CHECK(lowers({}, 0.5, 1 - 1e-4 * under));
  CHECK(!lowers({}, 0.5, 1 - 1e-4 * over));
  CHECK(lowers({.threshold = 0}, 0.5, 1));
  // Halving takes off half the rate, which must be more than eps.
  CHECK(!lowers({.factor = 0.5}, 2e-8 * under, 1));
  CHECK(lowers({.factor = 0.5}, 2e-8 * over, 1));
}

TEST_CASE("a schedule with bad settings reports them, and leaves the rate") {
  Rate optimizer;
  check_misuse([&] { StepLR{}.step(optimizer); }, "step_size");
  check_misuse([&] { CosineAnnealingLR{}.step(optimizer); }, "T_max");
  check_misuse([&] { ReduceLROnPlateau{.factor = 1}.step(optimizer, 1); }, "factor");
  CHECK(optimizer.lr == 0.5);
}

}  // namespace schedules_tests
