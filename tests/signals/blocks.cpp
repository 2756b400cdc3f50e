// Streams that run in blocks, and Voices, against PyTorch; and the calls that a plugin needs.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "tautnn/core.hpp"
#include "testing/allocations.hpp"
#include "testing/fixtures.hpp"
#include "testing/misuse.hpp"

namespace blocks {

using namespace tautnn;
using namespace testing;
using Samples = std::vector<float>;

// The networks of tools/make_stream_fixtures.py.

/// Each line takes another path through the plan of a block.
struct Wave {
  using Input = Inputs<TimeSeries<1>, TimeSeries<2>>;
  Parameter<Shape<19>> gain;
  Linear<1, 3> lift;
  CausalConv1d<3, 6, 3, Dilation<70>> gated;
  Linear<2, 6, NoBias> mixin;
  CausalConv1d<3, 19, 2, Dilation<5>, NoBias> wide;
  BatchNorm1d<19> norm;
  Linear<19, 3> narrower;
  CausalConv1d<3, 3, 2, Groups<3>> depthwise;
  GRU<4, 2> gru;
  CausalConv1d<3, 1, 4> head;

  constexpr auto forward(auto signal, auto knobs) const {
    auto x = lift(signal);
    const auto [a, b] = chunk<2, -1>(gated(x) + mixin(knobs));
    x += tanh(a) * sigmoid(b);
    const auto many = LeakyReLU<>{}(norm(wide(x)));
    x = narrower(many * exp(gain) + gain);
    x = x * narrow<-1, 1, 1>(x);
    const auto side = gru(cat(depthwise(x), delay<3>(signal)));
    return std::tuple{0.5 * head(x) + signal, side};
  }
};

struct Synth {
  using Input = TimeSeries<2>;
  Parameter<Shape<1, 5>> start;
  GRU<2, 5> gru;
  LayerNorm<5> norm;
  LSTM<7, 7> lstm;
  Linear<4, 2> head;

  constexpr auto forward(auto x) const {
    const auto h = lstm(cat(norm(std::get<0>(gru(x, start))), x));
    return tanh(head(softmax(narrow<-1, 1, 4>(h)))) + unsqueeze<-1>(mean<-1>(h));
  }
};

using Echo = Sequential<CausalConv1d<1, 1, 2, Dilation<2>>, CausalConv1d<1, 1, 2, NoBias>>;

static_assert(detail::runs_in_blocks<Wave> == TAUTNN_HAS_SIMD);
static_assert(receptive_field<Echo> == 4 && receptive_field<Sequential<Linear<2, 2>>> == 1);
static_assert(receptive_field<Wave> == unbounded);

struct Branches {
  using Input = TimeSeries<1>;
  CausalConv1d<1, 1, 3, Dilation<4>> slow, unused;
  constexpr auto forward(auto x) const {
    static_cast<void>(unused(slow(x)));
    return delay<2>(slow(x) + delay<5>(x));
  }
};
static_assert(receptive_field<Branches> == 1 + 8 + 2);

namespace {

constexpr std::size_t steps = 700;

Samples pattern(std::size_t count, std::size_t first = 0) {
  Samples values;
  for (std::size_t i = first; i < first + count; ++i)
    values.push_back(static_cast<float>(i % 1009 * i % 1009) / 1024 - 0.5F);
  return values;
}

template <class Net>
Model<Net> filled() {
  Model<Net> model;
  std::size_t first = 50;
  for (const auto& tensor : tensor_list<Net>) {
    Samples values = pattern(tensor.size, first);
    for (float& value : values) value += tensor.key.ends_with("running_var") ? 1.0F : 0.0F;
    if (tensor.role != Role::counter) model.set(tensor.key, values);
    first += 100;
  }
  return model;
}

/// The `width` numbers of every `nth` row, from row `first` on.
Samples rows_of(const Samples& all, std::size_t width, std::size_t nth, std::size_t first = 0) {
  Samples some;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i / width % nth == first) some.push_back(all[i]);
  }
  return some;
}

/// Wave's two signals, which its outputs replace.
struct Buffers {
  Samples one = pattern(steps), two = pattern(2 * steps, 7);

  void run(Stream<Wave>& stream, std::size_t first, std::size_t count) {
    const auto x = std::span{one}.subspan(first, count);
    const auto y = std::span{two}.subspan(2 * first, 2 * count);
    stream.process(x, y, x, y);
  }
  bool operator==(const Buffers&) const = default;
};

Model<Echo> echo(float gain) {
  Model<Echo> model;
  model.set("0.weight", {10, 1});
  model.set("0.bias", {0.5});
  model.set("1.weight", {100, gain});
  return model;
}

}  // namespace

TEST_CASE("blocks equal PyTorch, and give the same bits for any cuts, without allocating") {
  const auto model = filled<Wave>();
  const auto stream = std::make_unique<Stream<Wave>>(model);
  Buffers whole;
  whole.run(*stream, 0, steps);
  const Fixture torch = read_fixture("signals/fixtures/blocks.txt", "wave");
  check_close("the first output", rows_of(whole.one, 1, 23), torch.at("out"));
  check_close("the second output", rows_of(whole.two, 2, 23), torch.at("side"));

  const Random random{Seed{1}};
  std::size_t cuts = 0;
  for (const std::size_t longest : {1U, 3U, 20U, 70U, 200U}) {
    Buffers cut;
    const auto in_pieces = [&] {
      stream->reset();
      for (std::size_t done = 0, count = 0; done < steps; done += count) {
        count = std::min<std::size_t>(random.below(cuts++, longest + 1), steps - done);
        cut.run(*stream, done, count);
      }
    };
    CHECK(allocations_in(in_pieces) == 0);
    CHECK(cut == whole);
  }
}

TEST_CASE("a stream goes on from the state of another") {
  const auto model = filled<Wave>();
  const auto from = std::make_unique<Stream<Wave>>(model),
             to = std::make_unique<Stream<Wave>>(model);
  Buffers whole, other;
  whole.run(*from, 0, steps);
  for (const std::size_t cut : {0U, 9U, 333U}) {
    Buffers handed;
    from->reset();
    handed.run(*from, 0, cut);
    other.run(*to, 0, 45);
    CHECK(allocations_in([&] { to->set_state(from->state()); }) == 0);
    handed.run(*to, cut, steps - cut);
    CHECK(handed == whole);
  }
}

TEST_CASE("the state is each layer's past inputs, oldest first") {
  const auto model = echo(1);
  Stream stream{model};
  for (const float x : {1.0F, 2.0F, 3.0F}) stream.step({x});
  CHECK(stream.state() == std::array{2.0F, 3.0F, 10 * 1 + 3 + 0.5F});
  stream.set_state({4, 5, 6});
  CHECK(stream.step({7})[0] == 100 * 6 + (10 * 4 + 7 + 0.5F));
}

// A composite gives the first its input in blocks, and the second a step at a time.
TEST_CASE_TEMPLATE("the state of a convolution holds what the layer before it gave", Conv,
                   CausalConv1d<2, 2, 4>, CausalConv1d<2, 2, 4, Groups<2>>) {
  const Model<Sequential<TimeSeries<2>, PReLU<2>, Conv>> model;
  Stream stream{model}, other{model};
  for (const float x : {1.0F, 2.0F, 3.0F, 4.0F, 5.0F}) stream.step({x, -4 * x});
  CHECK(stream.state() == std::array<float, 6>{3, -3, 4, -4, 5, -5});
  other.set_state(stream.state());
  CHECK(other.step({6, 7}) == stream.step({6, 7}));
}

TEST_CASE("after prewarm(), silence gives a steady output") {
  const auto model = echo(1);
  Stream stream{model};
  CHECK(stream.step({0})[0] == 0.5F);
  stream.step({9});
  stream.prewarm();
  CHECK(stream.step({0})[0] == 50.5F);

  stream.step({9});
  stream.prewarm(2);
  CHECK(stream.step({0})[0] == 100 * 90.5F + 0.5F);
}

TEST_CASE("use() changes the weights and keeps the state, without touching the heap") {
  auto first = std::make_unique<Model<Echo>>(echo(1));
  const auto second = echo(2);
  Stream stream{*first};
  first.reset();
  CHECK(stream.step({1})[0] == 1.5F);

  Stream<Echo>::Weights earlier{nullptr};
  CHECK(allocations_in([&] { earlier = stream.use(second); }) == 0);
  CHECK(earlier.data()[0] == 10);  // Still there, though its model is gone.
  CHECK(stream.step({2})[0] == 100 * 1.5F + 2 * 2.5F);
  stream.use(
      View<Echo>{std::span<const float, weight_count<Echo>>{earlier.data(), weight_count<Echo>}});
  CHECK(stream.step({0})[0] == 100 * 2.5F + 10.5F);
}

TEST_CASE("voices equal PyTorch, each with a state of its own") {
  constexpr std::size_t count = 19, length = 21;
  const auto model = filled<Synth>();
  const auto voices = std::make_unique<Voices<Synth, count>>(model);
  const Samples x = pattern(count * length * 2);
  Samples y = x;
  CHECK(allocations_in([&] { voices->process(y, y); }) == 0);
  const Fixture torch = read_fixture("signals/fixtures/blocks.txt", "voices");
  check_close("the first steps", rows_of(y, 2, length), torch.at("first"));
  check_close("the last steps", rows_of(y, 2, length, length - 1), torch.at("last"));

  // Voice 17 starts again, and a Stream goes on from where voice 3 is.
  voices->reset(17);
  Stream stream{model};
  stream.set_state(voices->state(3));
  const auto of_voice = [](const Samples& all, std::size_t voice) {
    return std::span{all}.subspan(voice * length * 2, length * 2);
  };
  Samples again(x.size()), alone(length * 2);
  voices->process(x, again);
  stream.process(of_voice(x, 3), alone);
  check_close("the voice that went on", of_voice(again, 3), numbers(alone));
  CHECK(std::ranges::equal(of_voice(again, 17), of_voice(y, 17)));
  CHECK(!std::ranges::equal(of_voice(again, 16), of_voice(y, 16)));

  voices->reset();
  for (std::size_t t = 0; t < length; ++t) {
    Samples now = rows_of(x, 2, length, t);
    voices->process(now, now);
    CHECK(now == rows_of(y, 2, length, t));
  }

  check_misuse([&] { voices->reset(count); }, "has voices 0 to 18, but not 19");
  check_misuse([&] { voices->process(alone, alone); }, "each of 19 voices, but has 21 in all");
}

}  // namespace blocks
