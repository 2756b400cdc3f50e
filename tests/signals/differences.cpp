// The backward passes of the layers for sequences and images, against finite differences.
#include <doctest/doctest.h>

#include <cstddef>

#include "testing/differences.hpp"

using namespace tautnn;

namespace {

// Between them, these hold each convolution in its plain, grouped and depthwise forms, with a bias
// that no BatchNorm cancels.

using Recurrent = Sequential<GRU<2, 3, 2>, LSTM<3, 3, 2>, LastStep>;

using OverThePast = Sequential<CausalConv1d<2, 4, 4, Dilation<2>>, CausalConv1d<4, 4, 2, Groups<4>>,
                               CausalConv1d<4, 6, 2, Groups<2>>, GlobalAvgPool>;

using AlongOneAxis =
    Sequential<Shape<2, 15>, Conv1d<2, 4, 3, Stride<2>, Padding<2>, Dilation<2>>,
               MaxPool1d<2, Stride<1>, Padding<1>, Dilation<2>>, Conv1d<4, 4, 2, Groups<4>>,
               Conv1d<4, 6, 2, Groups<2>>, AvgPool1d<3, Stride<2>, Padding<1>>>;

using AlongTwoAxes =
    Sequential<Shape<2, 7, 6>, Conv2d<2, 4, Kernel{3, 2}, Stride<2, 1>, Padding<1, 2>>,
               MaxPool2d<2, Stride<1, 2>, Padding<1>>, Conv2d<4, 4, 2, Groups<4>>,
               Conv2d<4, 6, 2, Dilation<1, 2>, Groups<2>>, AvgPool2d<2, Padding<1, 0>>,
               GlobalAvgPool>;

}  // namespace

TEST_CASE_TEMPLATE("gradients equal finite differences", Net, Recurrent, OverThePast, AlongOneAxis,
                   AlongTwoAxes) {
  // One step is the shortest sequence, and nine outlast the reach of every causal convolution.
  for (const std::size_t steps : {1U, 9U}) {
    CAPTURE(steps);
    testing::check_differences<Net>({.seed = {steps}, .rows = 3, .steps = steps});
  }
}
