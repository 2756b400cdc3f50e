// The networks of tools/make_signal_fixtures.py. Each packs in many layers, to compile quickly.
#pragma once

#include "tautnn/core.hpp"

namespace signals {

using namespace tautnn;

struct Series {
  using Input = TimeSeries<2>;
  GRU<2, 4, 2> gru;
  CausalConv1d<4, 4, 4, Dilation<2>> dilated;
  BatchNorm1d<4> norm;
  CausalConv1d<4, 4, 2, Groups<4>> depthwise;
  CausalConv1d<4, 6, 2, Groups<2>, NoBias> grouped;
  LSTM<6, 4, 2> lstm;
  Linear<4, 2> head;

  constexpr auto forward(auto x) const {
    const auto h = tanh(norm(dilated(gru(x))));
    return head(lstm(grouped(h + depthwise(h))));
  }
};

struct Tokens {
  using Input = TimeSeries<1>;
  Embedding<7, 4> embedding;
  GRU<4, 4> gru;
  LSTM<4, 4> lstm;
  Linear<4, 2> head;

  constexpr auto forward(auto x) const {
    const auto h = lstm(gru(embedding(x)));
    return head(last_step(h) - GlobalAvgPool{}(h));
  }
};

using Signal =
    Sequential<Shape<3>, Embedding<7, 12>, Conv1d<3, 4, 3, Stride<2>, Padding<2>, Dilation<2>>,
               BatchNorm1d<4>, MaxPool1d<2, Stride<1>, Padding<1>, Dilation<2>>,
               Conv1d<4, 8, 2, Groups<4>>, AvgPool1d<3, Stride<2>, Padding<1>>>;

struct Image {
  using Input = Shape<2, 9, 10>;
  Conv2d<2, 4, Kernel{3, 2}, Stride<2, 1>, Padding<1, 2>> first;
  MaxPool2d<3, Stride<1, 2>, Padding<1>> maximum;
  BatchNorm2d<4> norm;
  Conv2d<4, 4, 3, Padding<1>, Groups<4>> depthwise;
  Conv2d<4, 6, 2, Dilation<1, 2>, Groups<2>, NoBias> grouped;
  AvgPool2d<2, Padding<1, 0>> mean;
  Linear<42, 2> head;

  constexpr auto forward(auto x) const {
    const auto h = relu(norm(maximum(first(x))));
    const auto mixed = grouped(h + depthwise(h));
    return head(cat(flatten(mean(mixed)), GlobalAvgPool{}(mixed)));
  }
};

}  // namespace signals
