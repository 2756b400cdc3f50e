// Values that share memory: results in the place of an operand, or trailing it.
#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <vector>

#include "../../benchmarks/tiny/networks.hpp"
#include "tautnn/core.hpp"

namespace memory_tests {

namespace {

using namespace tautnn;

constexpr std::array<float, 0> no_weights{};

template <class Net>
constexpr std::size_t scratch = scratch_bytes<Net> / sizeof(float);

template <std::size_t N>
constexpr std::array<float, N> ramp = [] {
  std::array<float, N> values{};
  for (std::size_t i = 0; i < N; ++i) values[i] = static_cast<float>(i * i % 13);
  return values;
}();

/// Element i is the sum of the operand's elements from `Back` before its place up to that place. It
/// goes from first to last through its scratch, and so needs all the lead that it declares.
template <std::size_t Out, std::size_t Back, bool Leads>
struct Smear : detail::BuiltIn<Smear<Out, Back, Leads>> {
  template <class>
  using OutputOf = Shape<Out>;
  template <class>
  using Temporary = Scratch<PerSample<1, 1>>;
  template <class S>
  static constexpr std::size_t lead =
      !Leads ? detail::none : Back + (Out > S::size ? Out - S::size : 0);

  static constexpr void forward(auto pass, auto x, auto y) {
    float& sum = *get<0>(pass.temporary()).data;
    for (std::size_t i = 0; i < Out; ++i) {
      const std::size_t last = i * x.columns / Out;
      sum = 0;
      for (std::size_t j = last > Back ? last - Back : 0; j <= last; j += Back) sum += x.data[j];
      y.data[i] = sum;
    }
  }
};

/// Whether the network fits `Elements`, and gives the same as when no op has a lead.
template <template <bool> class Net, std::size_t Elements>
void check_overlaps() {
  static_assert(scratch<Net<true>> <= Elements);
  const auto& x = ramp<input_shape<Net<true>>.size>;
  CHECK(View<Net<true>>{no_weights}(x) == View<Net<false>>{no_weights}(x));
}

/// One value and three leads. The op's scratch needs a line too, and takes what the drift freed.
template <bool Leads>
struct Drift {
  using Input = Shape<128>;
  Smear<128, 16, Leads> smear;
  constexpr auto forward(auto x) const { return smear(smear(smear(smear(smear(x))))); }
};

/// The second value must lie at the top, for the third to fit in little more than its own size.
template <bool Leads>
using Widening = Sequential<Shape<160>, Smear<128, 16, Leads>, Smear<128, 16, Leads>,
                            Smear<256, 16, Leads>, Smear<64, 16, Leads>, Smear<128, 16, Leads>,
                            Smear<128, 16, Leads>, Smear<16, 16, Leads>>;

/// Operands that are read again, directly or through a view, are never trailed.
template <bool Leads>
struct ReadAgain {
  using Input = Shape<128>;
  Smear<128, 16, Leads> smear;
  constexpr auto forward(auto x) const {
    const auto first = smear(x);
    const auto second = smear(smear(first)) + first;
    const auto part = narrow<1, 64, 64>(second);
    return narrow<1, 0, 64>(smear(smear(second))) + part;
  }
};

/// The sum takes the place of `h`, which the product does not read.
struct Skip {
  using Input = Shape<2>;
  Linear<2, 2, NoBias> dense;
  constexpr auto forward(auto x) const {
    const auto h = dense(x);
    return dense(h + dense(dense(h)));
  }
};
constexpr std::array<float, 4> shear{1, 1, 0, 1};
static_assert(scratch<Skip> == 4);
// In a batch BLAS or a GPU may run the product, and store it before the sum has read `h`.
static_assert(detail::schedule<Skip, detail::Inference>.scratch.per_sample == 6);
static_assert(View<Skip>{shear}(std::array<float, 2>{1, 2}) == std::array<float, 2>{2, 10});

/// The product reads all of `h` for each part of its result, so the sum cannot take its place.
struct OwnSkip {
  using Input = Shape<40>;
  Linear<40, 40, NoBias> dense;
  constexpr auto forward(auto x) const {
    const auto h = flip<1>(x);
    return flip<1>(h + dense(h));
  }
};
static_assert(scratch<OwnSkip> == 48 + 40);

/// The kernel of a single column would store the bare product first, if it took `h` to lie
/// elsewhere.
struct NarrowSkip {
  using Input = Shape<3, 8>;
  Linear<8, 1, NoBias> dense;
  constexpr auto forward(auto x) const {
    const auto h = flip<1>(dense(x));
    return flip<1>(h - 3 * dense(x));
  }
};
static_assert(scratch<NarrowSkip> == 3 + 3);

/// A map takes the place of an operand that it reads twice.
struct Twice {
  using Input = Shape<2>;
  constexpr auto forward(auto x) const {
    const auto h = flip<1>(x);
    return flip<1>(h * h);
  }
};
static_assert(scratch<Twice> == 2);
static_assert(View<Twice>{no_weights}(std::array<float, 2>{2, 3}) == std::array<float, 2>{4, 9});

/// A sum is smaller than its operand, and a broadcast is read many times.
struct OtherSizes {
  using Input = Shape<2, 2>;
  constexpr auto forward(auto x) const {
    const auto sums = unsqueeze<-1>(sum<-1>(flip<1>(x)));
    return flip<1>(x * sums);
  }
};
static_assert(View<OtherSizes>{no_weights}(std::array<float, 4>{1, 2, 3, 4}) ==
              std::array<float, 4>{9, 12, 7, 14});

/// The sum reads an element of the operand later than the windows do, so the lead does not hold.
using SumOfOperand = Sequential<Shape<2, 8, 8>, Conv2d<2, 2, 1>,
                                Residual<Conv2d<2, 2, 3, Padding<1>>>, GlobalAvgPool>;
static_assert(scratch<SumOfOperand> == 128 + 128);

using Separable = Sequential<Shape<2, 8, 8>, tiny::Separable<2, 4>, GlobalAvgPool>;
static_assert(scratch<Separable> < 256 + 128);

static_assert(scratch_bytes<tiny::Kws> <= 40'000 && scratch_bytes<tiny::Vww> <= 180'000 &&
              scratch_bytes<tiny::ResNet> <= 140'000);

}  // namespace

TEST_CASE("convolutions that overlap give what they do in the memory of a batch") {
  const Model<Separable> model{Seed{3}};
  std::vector<float> apart(detail::schedule<Separable, detail::Inference>.scratch.per_sample);
  std::array<float, 4> expected{};
  const detail::SampleAddresses<Separable, float> sample{{ramp<128>.data()}, {expected.data()}};
  detail::run_forward<Separable, detail::Inference, Cpu::Engine>(
      sample.frame(model.tensors(), apart.data()));
  CHECK(model(ramp<128>) == expected);
}

TEST_CASE("a product's kernel knows that it writes over what the maps read") {
  const std::array<float, 8> first_input{1};
  const auto& x = ramp<24>;
  CHECK(View<NarrowSkip>{first_input}(x) ==
        std::array{x[0] - 3 * x[16], -2 * x[8], x[16] - 3 * x[0]});
}

TEST_CASE("results trail their operands by no less than the lead") {
  check_overlaps<Drift, 128 + 3 * 16>();
  check_overlaps<Widening, 256 + 2 * 16>();
  check_overlaps<ReadAgain, 2 * 128 + 3 * 16>();
}

}  // namespace memory_tests
