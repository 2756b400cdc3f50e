// The kernels for convolutions, at sizes that reach each of them, and the promise of `lead`.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "tautnn/ops/causal_convolution.hpp"
#include "tautnn/ops/pooling.hpp"
#include "windows.hpp"

namespace convolutions_tests {

using namespace testing;
using std::size_t;
namespace ops = tautnn::ops;
namespace kernels = tautnn::kernels;

namespace {

/// Does each product in three shares, as threads would.
struct InShares : kernels::Engine<> {
  template <class A>
  static void multiply(const A& a) {
    for (const size_t i : {2UL, 0UL, 1UL}) {
      if constexpr (ops::LeftFactor<A>::transposed)
        kernels::Correlator<TAUTNN_HAS_SIMD, A>::run(a, 0, a.formula.left.count(), {i, 3});
      else
        kernels::convolve<TAUTNN_HAS_SIMD>(a, kernels::Share{i, 3});
    }
  }
};

// Each Along is size, taps, stride, padding and dilation.
using Strided = ConvolutionCase<float, 3, 20, 1, Along{7, 3, 2, 1}, Along{37, 3, 2, 1}>;
using Depthwise = ConvolutionCase<float, 40, 40, 40, Along{5, 3, 1, 2}, Along{7, 3, 1, 1}>;
using Multiplied = ConvolutionCase<float, 11, 22, 11, Along{4, 2, 1, 2}, Along{5, 3, 1, 2, 2}>;
using FewOutputs = ConvolutionCase<float, 15, 3, 1, Along{4, 2, 1, 1}, Along{9, 3}>;
using Widening = ConvolutionCase<float, 5, 70, 1, Along{5}, Along{5}>;
using LongTaps = ConvolutionCase<double, 6, 10, 2, Along{}, Along{90, 5, 5, 11, 4}>;
using Winograd = ConvolutionCase<float, 17, 19, 1, Along{9, 3, 1, 1}, Along{13, 3, 1, 1}>;
using WinogradAcross = ConvolutionCase<float, 17, 24, 1, Along{2, 1, 1, 1}, Along{17, 3, 1, 1}>;
using WinogradDown = ConvolutionCase<float, 16, 20, 1, Along{17, 3}, Along{6}>;

// One line and one position, and nothing at all.
static_assert(ConvolutionCase<float, 64, 64, 64, Along{25, 3, 1, 1}, Along{5, 3, 1, 1}>::lead ==
              384);
static_assert(ConvolutionCase<float, 64, 64, 1, Along{25}, Along{5}>::lead == 0);

}  // namespace

TEST_CASE("a convolution's output may overlap its input, from its lead on") {
  Strided::check_in_place();
  Depthwise::check_in_place();
  Multiplied::check_in_place<LongReLU>();
  FewOutputs::check_in_place();
  Widening::check_in_place();
  LongTaps::check_in_place();
  Winograd::check_in_place();
  WinogradAcross::check_in_place();
  WinogradDown::check_in_place();
}

TEST_CASE("so may that of pooling") {
  using Pool = tautnn::MaxPool2d<3, tautnn::Stride<1>, tautnn::Padding<1>>;
  using Input = tautnn::Shape<20, 3, 4>;
  auto x = block<float>(Index<12>{}, Index<20>{}, 1);
  for (const size_t ahead : {Pool::lead<Input>, Pool::lead<Input> + 7}) {
    std::vector<float> memory(ahead + 240);
    std::copy_n(x.matrix().data, 240, &memory[ahead]);
    pass.assign(ops::matrix(memory.data(), Index<12>{}, Index<20>{}),
                gather(tautnn::detail::WindowMaximum<Pool::Geometry<Input>, false>{},
                       ops::matrix(&memory[ahead], Index<12>{}, Index<20>{})));
    std::vector<float> expected(240, -9);
    for (size_t i = 0; i < size_t{240} * 12; ++i) {
      const size_t to = i / 240, from = i / 20 % 12, c = i % 20;
      if (to / 4 + 1 - from / 4 <= 2 && to % 4 + 1 - from % 4 <= 2)
        expected[to * 20 + c] = std::max(expected[to * 20 + c], x(from, c));
    }
    CHECK(std::equal(expected.begin(), expected.end(), memory.begin()));
  }
}

TEST_CASE("a convolution's gradients") {
  Strided::check_gradients(pass, 220);  // So many windows are summed in double.
  Depthwise::check_gradients(pass);
  FewOutputs::check_gradients(pass);
  LongTaps::check_gradients(ops::Primitives<InShares>{});
  Winograd::check_gradients(ops::Primitives<InShares>{});
  WinogradDown::check_gradients(pass);
}

TEST_CASE("windows over steps read the ring where they reach into the past") {
  constexpr size_t sequences = 3, steps = 30, gap = 5, ring = 16, position = 21;
  auto x = block<float>(steps * sequences, Index<5>{}, 1);
  auto past = block<float>(ring * sequences, Index<5>{}, 2);
  auto w = block<float>(Index<15>{}, Index<7>{}, 3), dw = w;
  auto y = block<float>(steps * sequences, Index<7>{}, 4);
  const auto under = [&](size_t row, size_t k) {
    const size_t step = position + row / sequences - (2 - k / 5) * gap, s = row % sequences;
    return step < position ? past(step % ring * sequences + s, k % 5)
                           : x((step - position) * sequences + s, k % 5);
  };
  const tautnn::detail::PastWindows<3, gap, size_t> geometry{sequences, steps, position};
  const auto windows = ops::windows<1>(geometry, x.matrix(), past.matrix());
  pass.assign(dw.matrix(), matmul(transpose(windows), y.matrix()));
  CHECK(dw.holds([&](size_t k, size_t o) {
    return sum(steps * sequences, [&](size_t r) { return under(r, k) * y(r, o); });
  }));
  pass.assign(y.matrix(), matmul(windows, w.matrix()));
  CHECK(y.holds([&](size_t r, size_t o) {
    return sum(15, [&](size_t k) { return under(r, k) * w(k, o); });
  }));
}

}  // namespace convolutions_tests
