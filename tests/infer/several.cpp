// Several inputs and outputs with the core alone: arrays, spans and streams.
#include "infer/several.hpp"

#include <doctest/doctest.h>

#include <span>
#include <vector>

#include "testing/allocations.hpp"
#include "testing/misuse.hpp"

namespace several_tests {

using namespace several;
using testing::check_misuse;
using Values = std::vector<float>;

namespace {

constexpr View<Heads> view{weights};
constexpr std::array<float, 6> history{1, 2, 3, -4, 5, 7};
constexpr Answer wanted = expected(history.data(), 3, 2);
static_assert(view(history, {3}, {2}) == wanted);
static_assert(noexcept(view(history, {3}, {2})));

/// A tuple of one stays a tuple.
struct Single {
  using Input = Shape<>;
  constexpr auto forward(auto x) const { return std::tuple{x + 1}; }
};
constexpr std::array<float, 0> nothing{};
static_assert(View<Single>{nothing}({2}) == std::tuple{std::array{3.0F}});

}  // namespace

TEST_CASE("a Model, View and Trainer take an array for each input, and give a tuple") {
  auto model = make_heads();
  const Trainer trainer{model, SGD{}};
  Workspace<Heads> workspace;
  CHECK(testing::allocations_in([&] {
          CHECK(model(history, {3}, {2}) == wanted);
          CHECK(model(history, {3}, {2}, workspace) == wanted);
          CHECK(view(history, {3}, {2}) == wanted);
          CHECK(trainer(history, {3}, {2}) == wanted);
          CHECK(std::apply(model, Model<Heads>::Sample{history, {3}, {2}}) == wanted);
        }) == 0);
  check_misuse([&] { CHECK(model(history, {3}, {3}) == Answer{}); },
               "is 3, but must be a whole number from 0 to 2");
}

TEST_CASE("spans hold the same number of samples, and outputs overlap nothing") {
  const Values x = filled(Values(12), 9, 1), commands{2, -1}, tokens{1, 0};
  Values h(6), value(2), rows(4), halves(6);
  const auto refuses = [&](const char* message, const auto& call) {
    check_misuse(call, message);
    CHECK(h == Values(6));
  };
  refuses("the span of input 1 should hold [2, 1] values, but holds 1",
          [&] { view(x, std::span{commands}.first(1), tokens, h, value, rows, halves); });
  refuses("the span of output 2 should hold [2, 2] values, but holds 3",
          [&] { view(x, commands, tokens, h, value, std::span{rows}.first(3), halves); });
  refuses("one output over another", [&] { view(x, commands, tokens, h, value, rows, h); });
  refuses("its output over its input", [&] { view(x, commands, value, h, value, rows, halves); });
  refuses("input 1 is -1", [&] { view(x, commands, commands, h, value, rows, halves); });

  view(x, commands, tokens, h, value, rows, halves);
  for (std::size_t i = 0; i < 2; ++i) {
    const Answer got{{h[3 * i], h[3 * i + 1], h[3 * i + 2]},
                     {value[i]},
                     {rows[2 * i], rows[2 * i + 1]},
                     {halves[3 * i], halves[3 * i + 1], halves[3 * i + 2]}};
    CHECK(got == expected(&x[6 * i], commands[i], tokens[i]));
  }
}

TEST_CASE("a stream takes steps and blocks of several signals, also in place") {
  constexpr std::size_t steps = 7;
  const Values x = filled(Values(4 * steps), 9, 1), level = filled(Values(steps), 9, 2);
  Values changes(x.size()), mixes(steps), last(steps);
  for (std::size_t t = 0; t < steps; ++t) {
    for (std::size_t i = 0; i < 4; ++i) changes[4 * t + i] = change(x.data(), t, i);
    mixes[t] = mix(x.data(), level.data(), t);
  }

  Stream stream{View<Mixer>{nothing}};
  Workspace<Mixer> workspace;
  for (std::size_t t = 0; t < steps; ++t) {
    const std::array now{x[4 * t], x[4 * t + 1], x[4 * t + 2], x[4 * t + 3]};
    const auto [a, b, c] =
        t % 2 == 0 ? stream.step(now, {level[t]}) : stream.step(now, {level[t]}, workspace);
    CHECK(Values(a.begin(), a.end()) == Values(&changes[4 * t], &changes[4 * t] + 4));
    CHECK(b[0] == mixes[t]);
    CHECK(c[0] == level[t]);
  }

  stream.reset();
  Values first = x, second = level;
  check_misuse([&] { stream.process(first, second, first, second, second); },
               "one output over another");
  check_misuse([&] { stream.process(first, std::span{second}.first(6), first, second, last); },
               "the span of input 1 should hold [7, 1] values, but holds 6");
  CHECK(testing::allocations_in([&] { stream.process(first, second, first, second, last); }) == 0);
  CHECK(first == changes);
  CHECK(second == mixes);
  CHECK(last == level);
}

}  // namespace several_tests
